"""Ports, anchorages and offshore places, and the port that each halt belongs to.

DMDO runs twice: on the berths, which gives the ports, and on the other stops. So a busy roadstead neither draws a
port's centre out to sea nor makes one place with it.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Ints
from tripmill.pois.distances import apart_m, nearest, pairs_within
from tripmill.pois.dmdo import EvidenceThresholds, Regions, dmdo
from tripmill.pois.evidence import points_of
from tripmill.settings import Settings
from tripmill.settings.pois import PoiSettings
from tripmill.ships.kinds import is_at_work
from tripmill.ships.timeline import is_direct, neighbours

NOWHERE = -1


class SeaPlaces(NamedTuple):
    """The places that DMDO found, and the halts among them.

    ports, others: the regions of the ports, and those of the anchorages and offshore places.
    other_kind, other_port: the kind of each of the `others`, and the port that it serves or `NOWHERE`.
    halts: the halts with their final `kind`, the `region` that they lie in among the ports or the others, and the
        `port` at which they are part of a call. Turnarounds in no port are left out.
    """

    ports: Regions
    others: Regions
    other_kind: pd.Index
    other_port: Ints
    halts: pd.DataFrame


def find_sea_places(
    halts: pd.DataFrame, evidence: pd.DataFrame, thresholds: EvidenceThresholds, settings: Settings
) -> SeaPlaces:
    """`halts` are those of a `Timeline`, each with its `ship_type`. `evidence` comes from `sea_evidence`."""
    rules = settings.pois
    at_berths = evidence[evidence.is_at_berth]
    ports = _regions(at_berths, thresholds, rules)
    if rules.regions == "peaks":
        ports = _centred_on_berths(ports, at_berths, rules)
    others = _regions(evidence[~evidence.is_at_berth], thresholds, rules)

    halts = _with_unseen_berths(halts)
    is_berth = halts.kind == "berth"
    halts["region"] = np.where(is_berth, ports.locate(halts.lat, halts.lon), others.locate(halts.lat, halts.lon))
    halts = halts[halts.stop_id.notna() | (halts.region != NOWHERE)].reset_index(drop=True)

    halts["kind"] = halts.kind.mask((halts.kind == "anchorage") & _is_at_work(halts, settings), "offshore")
    other_kind = _usual_kinds(halts, len(others.lat))
    follows_its_place = (halts.kind != "berth") & (halts.region != NOWHERE) & (halts.nav_status != "at_anchor")
    halts.loc[follows_its_place, "kind"] = other_kind[halts.region[follows_its_place]]

    halts["port"] = _ports_by_track(halts, settings)
    other_port = _owners(halts, others, ports, settings)
    other_port[other_kind != "anchorage"] = NOWHERE
    unplaced = halts[(halts.kind == "anchorage") & (halts.port == NOWHERE)]
    owner = np.append(other_port, NOWHERE)[unplaced.region]
    halts.loc[unplaced.index, "port"] = np.where(owner != NOWHERE, owner, ports.locate(unplaced.lat, unplaced.lon))
    return SeaPlaces(ports, others, other_kind, other_port, halts)


def _regions(evidence: pd.DataFrame, thresholds: EvidenceThresholds, settings: PoiSettings) -> Regions:
    visitor = evidence.groupby(["subject", "repeat"]).ngroup()
    return dmdo(points_of(evidence.assign(subject=visitor), settings), thresholds, settings)


def _centres(regions: Regions) -> pd.DataFrame:
    return pd.DataFrame({"lat": regions.lat, "lon": regions.lon})


def _centred_on_berths(ports: Regions, berths: pd.DataFrame, settings: PoiSettings) -> Regions:
    """The mean of a bay's quays lies out in the water. So a centre with no berth within a cell moves to the nearest."""
    berths = ports.inside(berths[["lat", "lon"]])
    own_centres = _centres(ports).iloc[berths.region].set_axis(berths.index)
    berths = berths.assign(metres=apart_m(berths, own_centres))
    closest = berths.sort_values(["region", "metres", "lat", "lon"]).drop_duplicates("region")
    is_adrift = closest.metres.to_numpy() > settings.cell_m
    lat = np.where(is_adrift, closest.lat, ports.lat)
    lon = np.where(is_adrift, closest.lon, ports.lon)
    return ports._replace(lat=lat, lon=lon)


def _with_unseen_berths(halts: pd.DataFrame) -> pd.DataFrame:
    """The halts, with each turnaround that was not seen moved to a known berth in its circle, or else left out."""
    unseen = halts[halts.radius_m > 0]
    known = halts[halts.kind == "berth"].drop(index=unseen.index)
    berth, metres = nearest(known, unseen)
    is_found = metres <= unseen.radius_m.to_numpy()
    halts = halts.drop(index=unseen.index[~is_found])
    halts.loc[unseen.index[is_found], ["lat", "lon"]] = known[["lat", "lon"]].to_numpy()[berth[is_found]]
    return halts


def _is_at_work(halts: pd.DataFrame, settings: Settings) -> pd.Series:
    last_berth, next_berth = neighbours(halts, halts.kind == "berth")
    is_round_trip = apart_m(last_berth, next_berth) <= settings.pois.width_m
    return is_at_work(halts, is_round_trip, _is_within_reach(halts, next_berth, settings))


def _is_within_reach(halts: pd.DataFrame, berths: pd.DataFrame, settings: Settings) -> pd.Series:
    """Whether each halt could be the wait for the berth in its row."""
    return (apart_m(halts, berths) <= settings.ships.anchorage_m) & is_direct(halts, berths, settings.pois.width_m)


def _usual_kinds(halts: pd.DataFrame, count: int) -> pd.Index:
    """The kind of most stops in each place that is no port. A tie, or a place with no stop, is `offshore`."""
    inside = halts[(halts.kind != "berth") & (halts.region != NOWHERE)]
    votes = np.bincount(inside.region, np.where(inside.kind == "anchorage", 1, -1), count)
    return pd.Index(["offshore", "anchorage"])[(votes > 0).astype(int)]


def _ports_by_track(halts: pd.DataFrame, settings: Settings) -> pd.Series:
    """A berth's port. For a ship at anchor, the port at which it berths next, or else the one that it has just left."""
    port = halts.region.where(halts.kind == "berth", NOWHERE)
    last_halt, next_halt = neighbours(halts.assign(port=port), halts.kind != "anchorage")
    for berth in (next_halt, last_halt):
        is_linked = (halts.kind == "anchorage") & (port == NOWHERE) & _is_within_reach(halts, berth, settings)
        port = port.mask(is_linked, berth.port)
    return port.astype(np.int64)


def _owners(halts: pd.DataFrame, anchorages: Regions, ports: Regions, settings: Settings) -> Ints:
    """The port that most of each anchorage's ships came for. With no such ship, the one that `_draws_most`."""
    owner = _draws_most(ports, anchorages, settings.ships.anchorage_m)
    linked = halts[(halts.kind == "anchorage") & (halts.region != NOWHERE) & (halts.port != NOWHERE)]
    votes = linked.groupby(["region", "port"], as_index=False).size()
    winners = votes.sort_values("size", ascending=False, kind="stable").drop_duplicates("region")
    owner[winners.region] = winners.port
    return owner


def _draws_most(ports: Regions, anchorages: Regions, reach_m: float) -> Ints:
    """The port in reach with the most evidence over the square of its distance, if it lies within half the reach.

    So the roads of a great port do not fall to a marina that happens to be nearer.
    """
    pairs = pairs_within(_centres(anchorages), _centres(ports), reach_m)
    pairs["pull"] = ports.evidence[pairs.other] / pairs.metres.clip(1) ** 2
    strongest = pairs.sort_values(["pull", "other"], ascending=False).drop_duplicates("row")
    strongest = strongest[strongest.metres <= reach_m / 2]
    owner = np.full(len(anchorages.lat), NOWHERE)
    owner[strongest.row] = strongest.other
    return owner
