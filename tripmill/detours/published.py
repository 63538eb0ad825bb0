"""PC-ATD's rule, as printed (Su et al.): a trip is anomalous if it costs over gamma times the least possible cost.

The paper stores the least costs between all pairs of junctions. Here each trip's is searched for when it is needed.
"""

import numpy as np
import pandas as pd

from tripmill.detours.cases import describe_routes
from tripmill.detours.comparison import LEAST_BEST_COST, RouteComparison
from tripmill.detours.route_scorer import MeasuredPaths, RouteScorer
from tripmill.kernels import Floats


def judge_as_published(
    driven: MeasuredPaths, taken_s: Floats, scorer: RouteScorer, gamma: float, threads: int | None
) -> pd.DataFrame:
    """Judge each matched route by its own metres, and by the seconds that its trip really took."""
    origins = driven.paths.origins()
    goals = driven.paths.destinations()
    actual_cost = scorer.costs.cost(driven.length_m, taken_s)
    known_cost = np.maximum(actual_cost, driven.cost)  # it limits the search, which a quick trip must not cut short
    best = scorer.best_routes(driven.period, origins, goals, known_cost, threads)

    has_best = np.isfinite(best.cost)
    score = np.where(has_best, actual_cost / best.cost.clip(min=LEAST_BEST_COST), np.nan)
    reason = np.select([np.isnan(score), score > gamma], ["off_map", "detour"], default="direct")

    shortest_m = scorer.shortest_m(origins, goals, driven.length_m, threads)
    return describe_routes(RouteComparison(driven, best, shortest_m), score, reason, scorer.roads)
