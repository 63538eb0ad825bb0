"""The second look at a trip whose matched route seems too costly. Every doubt goes the driver's way."""

from typing import NamedTuple

import numpy as np

from tripmill.detours.comparison import RouteComparison, length_ratio
from tripmill.detours.forgiving import match_forgivingly
from tripmill.detours.route_scorer import RouteScorer
from tripmill.kernels import Floats, Ints
from tripmill.settings.detours import DetourSettings
from tripmill.tracks import Tracks

# By judgement: the length that counts as driven is at most this many times the straight lines between the fixes.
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
    track, paths, between_fixes_m = match_forgivingly(tracks, as_matched, scorer, threads)
    driven = scorer.measure(paths, as_matched.driven.period[track])
    origins = paths.origins()
    goals = paths.destinations()
    best = scorer.best_routes(driven.period, origins, goals, driven.cost, threads)
    shortest_m = scorer.shortest_m(origins, goals, driven.length_m, threads)

    comparison = as_matched.take(track).with_lower_score(RouteComparison(driven, best, shortest_m), settings)
    highest_proven_score = length_ratio(_WINDING_RATIO * between_fixes_m, shortest_m, settings)  # no unseen loop counts
    return Reviewed(track, comparison, np.minimum(comparison.score(settings), highest_proven_score))
