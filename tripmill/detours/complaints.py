"""Any one ride beside its best route and its peers, as a passenger's complaint calls for.

A run stores these only for its cases, and searches the map only for the rides that their peers leave in doubt.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely

from tripmill.detours.by_peers import NO_PEER, PeerSearch
from tripmill.detours.by_roads import compare_on_roads
from tripmill.detours.case_lines import joined_to_ends, lines_on_roads, without_doorsteps
from tripmill.detours.courses import TracedRides
from tripmill.detours.matches import MatchedFrames
from tripmill.detours.peers import Peers
from tripmill.detours.route_scorer import RouteScorer
from tripmill.kernels import Floats
from tripmill.settings.detours import DetourSettings
from tripmill.tracks import Ordered


class RouteAndBest(NamedTuple):
    """A ride's route on the map and the best one between its ends, as WKB, with their lengths and usual times."""

    driven_geometry: bytes
    reference_geometry: bytes
    driven_m: float
    reference_m: float
    expected_s: float
    reference_s: float


def route_and_best(
    fixes: Ordered,
    ride: TracedRides,
    period: int,
    matched: MatchedFrames,
    scorer: RouteScorer,
    settings: DetourSettings,
) -> RouteAndBest | None:
    """The two routes of one ride, or None if the map cannot judge it. A ride that took the best route is its own."""
    by_roads = compare_on_roads(fixes, ride.trips, np.array([period]), matched, scorer, settings, threads=1)
    if not len(by_roads.ride):
        return None
    driven, best, _ = by_roads.routes
    if best.cost[0] >= driven.cost[0]:
        best = driven
    lines = joined_to_ends(lines_on_roads(driven.paths, best.paths, scorer.roads), ride.courses).iloc[0]
    return RouteAndBest(
        driven_geometry=lines.driven_geometry,
        reference_geometry=lines.reference_geometry,
        driven_m=driven.length_m[0] + lines.joined_m,
        reference_m=best.length_m[0] + lines.joined_m,
        expected_s=driven.time_s[0],
        reference_s=best.time_s[0],
    )


def peer_trip_ids(ride: TracedRides, peers: Peers) -> list[str]:
    """The peers of one ride, nearest first."""
    [chosen], _ = PeerSearch.of(ride, peers).choose(np.array([0]))
    return list(peers.rides.trip_id.iloc[chosen[chosen != NO_PEER]])


def peer_tracks(lines: pd.Series) -> list[Floats]:
    """The longitudes and latitudes along some peers' WKB, less the ends, which are other passengers' doors."""
    tracks = map(without_doorsteps, shapely.from_wkb(lines.to_numpy(object)))
    return [track for track in tracks if len(track) > 1]
