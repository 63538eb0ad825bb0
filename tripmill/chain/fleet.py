"""The chain's step for a fleet: its detours, and its everyday figures."""

from tripmill.chain.given import Frames, Given, Tables
from tripmill.detours import learn_peers, score_detours
from tripmill.fleet import rate_drivers, rate_vehicles, tabulate_fleet
from tripmill.fleet.speeds import find_passages, summarise_passages


def compute(given: Given, tables: Tables) -> Frames:
    settings = given.settings
    frames: Frames = {}
    if settings.detours.judge and (given.roads is not None or settings.detours.benefit_of_doubt):
        frames |= _detours(given, tables)
    if settings.fleet.tabulate:
        frames |= tabulate_fleet(tables.fixes, tables.stops, tables.trips, frames.get("anomalies"), settings)._asdict()
    if settings.fleet.tabulate and given.roads is not None and given.roads.names:
        frames["road_passages"] = find_passages(tables.traversals, given.roads)
        frames["road_speeds"] = summarise_passages(frames["road_passages"])
    return frames


def _detours(given: Given, tables: Tables) -> Frames:
    frames = {}
    peers = None
    if given.settings.detours.benefit_of_doubt:
        peers = learn_peers(tables.fixes, tables.trips, given.settings, threads=given.threads)
        frames["peer_rides"] = peers.rides
    anomalies = score_detours(
        tables.fixes,
        given.roads,
        tables.trips,
        given.settings,
        matched=None if given.roads is None else tables,
        peers=peers,
        verdicts=given.verdicts,
        threads=given.threads,
    )
    rates = {"vehicle_rates": rate_vehicles(anomalies), "driver_rates": rate_drivers(anomalies)}
    return frames | {"anomalies": anomalies} | rates
