"""PC-ATD's rule, as printed (Su et al.): a trip is anomalous if it costs over gamma times the least possible cost.

The paper stores the least costs between all pairs of junctions. Here each trip's is searched for when it is needed.
"""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.detours.case_lines import lines_on_roads
from tripmill.detours.cases import with_excess
from tripmill.detours.comparison import LEAST_BEST_COST, RouteComparison
from tripmill.detours.evidence import measure_routes
from tripmill.detours.exclusions import map_reasons
from tripmill.detours.explanations import explain_case
from tripmill.detours.matches import MatchedFrames, matched_paths
from tripmill.detours.route_scorer import RouteScorer
from tripmill.kernels import Ints
from tripmill.settings import Settings


def judge_as_published(
    rides: pd.DataFrame,
    period: Ints,
    matched: MatchedFrames,
    scorer: RouteScorer,
    settings: Settings,
    threads: int | None,
) -> pd.DataFrame:
    """Judge each matched route by its own metres, and by the seconds that its ride really took."""
    exclusion = pd.Series(map_reasons(rides, matched, settings.detours), rides.index, "str")
    judged = rides[exclusion == ""]
    driven = scorer.measure(matched_paths(judged, matched.traversals, scorer.roads), period[exclusion == ""])
    origins = driven.paths.origins()
    goals = driven.paths.destinations()
    actual_cost = scorer.costs.cost(driven.length_m, seconds(judged.finished_at) - seconds(judged.started_at))
    known_cost = np.maximum(actual_cost, driven.cost)  # it limits the search, which a quick trip must not cut short
    best = scorer.best_routes(driven.period, origins, goals, known_cost, threads)
    shortest_m = scorer.shortest_m(origins, goals, driven.length_m, threads)

    score = np.where(np.isfinite(best.cost), actual_cost / best.cost.clip(min=LEAST_BEST_COST), np.nan)
    rows = measure_routes(RouteComparison(driven, best, shortest_m), score)
    rows["detour_score"] = score.round(4)
    rows["reason"] = np.select([np.isnan(score), score > settings.detours.gamma], ["off_map", "detour"], "direct")
    rows["basis"] = rows.reason.map({"detour": "roads", "direct": "roads"})

    case = np.flatnonzero(rows.reason == "detour")
    rows.loc[case, "reference_m"] = best.length_m[case]
    rows = with_excess(rows, settings.tariff)
    if len(case):
        lines = lines_on_roads(driven.paths.take(case), best.paths.take(case), scorer.roads).set_axis(case)
        cases = rows.iloc[case].assign(via_words=None).to_dict("records")
        rows = rows.join(lines.assign(explanation=[explain_case(each, settings.tariff) for each in cases]))
    rows = rows.set_axis(judged.index).reindex(rides.index)
    return rows.assign(reason=exclusion.mask(exclusion == "", rows.reason))
