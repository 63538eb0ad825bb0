"""The chain's step for pois, and what follows from them."""

from tripmill.chain.given import Frames, Given, Tables
from tripmill.pois import find_pois


def compute(given: Given, tables: Tables) -> Frames:
    places = find_pois(
        tables.fixes,
        tables.stops,
        tables.trips,
        given.settings,
        names=given.names,
        zones=given.zones,
        corrections=given.corrections,
        threads=given.threads,
    )
    return places._asdict() | {"tracked_flows": places.flows}
