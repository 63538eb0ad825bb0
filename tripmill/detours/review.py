"""The second look at a trip whose matched route seems too costly. Every doubt goes the driver's way."""

from typing import NamedTuple

import numpy as np

from tripmill.detours.candidates import ReviewLattice, build_lattice
from tripmill.detours.comparison import RouteComparison, length_ratio
from tripmill.detours.route_scorer import RouteScorer
from tripmill.detours.waypoint_paths import WaypointPaths
from tripmill.detours.waypoints import find_waypoints
from tripmill.kernels import Floats, Ints
from tripmill.settings.detours import DetourSettings
from tripmill.tracks import Tracks

# By judgement: the length that counts as driven is at most this many times the straight lines between the waypoints.
_WINDING_RATIO = 1.25


class Reviewed(NamedTuple):
    """A row for each `track` that a path could follow."""

    track: Ints
    comparison: RouteComparison
    score: Floats


def review(
    tracks: Tracks, as_matched: RouteComparison, scorer: RouteScorer, settings: DetourSettings, threads: int | None
) -> Reviewed:
    """Judge each track by its matched route or by the cheapest path near its fixes, whichever scores lower.

    `as_matched` compares each track's matched route with the best one. A track that no path can follow is left out.
    """
    lattice = build_lattice(tracks, scorer.roads)
    chosen = find_waypoints(lattice, as_matched, scorer, threads)
    paths = WaypointPaths.through(lattice, chosen, as_matched.driven.period, scorer, threads)

    by_waypoints = RouteComparison(paths.driven, paths.best, paths.shortest_m)
    comparison = as_matched.take(paths.track).with_lower_score(by_waypoints, settings)
    highest_proven_score = length_ratio(_proven_length_m(lattice, paths), paths.shortest_m, settings)
    score = np.minimum(comparison.score(settings), highest_proven_score)
    return Reviewed(paths.track, comparison, score)


def _proven_length_m(lattice: ReviewLattice, paths: WaypointPaths) -> Floats:
    """The most that each path's fixes show to have been driven. A loop that no fix shows does not count."""
    next_layer = np.roll(paths.layer, -1)  # wrong for the last waypoint of a path, but that one begins no step
    to_next_waypoint_m = lattice.straight_m(paths.layer, next_layer)
    return np.asarray(_WINDING_RATIO * paths.sum_over_steps(to_next_waypoint_m))
