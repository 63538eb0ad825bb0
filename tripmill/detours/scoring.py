"""Detour scores: how many times worse than the best route each trip was."""

import numpy as np
import pandas as pd

from tripmill.arguments import checked_settings, checked_threads
from tripmill.clock import seconds
from tripmill.detours.cases import as_anomalies, describe_routes
from tripmill.detours.comparison import RouteComparison
from tripmill.detours.costs import RoadCosts, learn_costs
from tripmill.detours.exclusions import exclusion_reasons, goes_round_a_hole
from tripmill.detours.matches import MatchedFrames, check_matched, matched_paths
from tripmill.detours.periods import periods_at
from tripmill.detours.published import judge_as_published
from tripmill.detours.review import review
from tripmill.detours.route_scorer import MeasuredPaths, RouteScorer
from tripmill.errors import InputError
from tripmill.kernels import Floats, Ints
from tripmill.matching import match
from tripmill.matching.selection import SPAN_COLUMNS, checked_trips, detect_travel
from tripmill.roads.network import Roads, checked_roads
from tripmill.settings import Settings
from tripmill.settings.detours import DetourSettings
from tripmill.tracks import Ordered, ordered

# By judgement: a trip is reviewed if its score is over this share of the way from 1 to gamma. A review can only lower
# a score, so a trip that is not reviewed could not have become a case.
_REVIEW_FROM_SHARE = 0.6
_DELAY_RATIO = 1.5  # by judgement: a delayed trip took at least this many times its route's usual time

_NEEDED_COLUMNS = {
    "routes": ["confidence"],
    "traversals": ["sequence", "edge_id", "offset_m", "length_m"],
    "matched_fixes": ["time", "status"],
}


def score_detours(
    fixes: pd.DataFrame,
    roads: Roads,
    trips: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    matched: MatchedFrames | None = None,
    costs: RoadCosts | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Judge each trip. The result is a frame like the table `anomalies`.

    Unless they are given, trips are detected and matched as by `tripmill.match`, and costs are learned from them.
    """
    ordered_fixes = ordered(fixes)
    roads = checked_roads(roads)
    trips = None if trips is None else checked_trips(trips)
    settings = checked_settings(settings)
    threads = checked_threads(threads)
    if matched is not None:
        check_matched(matched, _NEEDED_COLUMNS)
    if not isinstance(costs, RoadCosts | None):
        raise InputError(f"`costs` must be the result of tripmill.learn_costs, but it is a {type(costs).__name__}")

    to_match = trips
    if trips is None:
        trips, to_match = detect_travel(ordered_fixes, settings, threads)
    if matched is None:
        matched = match(ordered_fixes.frame, roads, to_match, settings, threads=threads)
    if costs is None:
        costs = learn_costs(matched, roads, settings)
    scorer = RouteScorer.cached(roads, costs, avoids_rare_roads=settings.detours.benefit_of_doubt)
    return _judge_trips(ordered_fixes, trips, matched, scorer, settings.detours, threads)


def _judge_trips(
    fixes: Ordered,
    trips: pd.DataFrame,
    matched: MatchedFrames,
    scorer: RouteScorer,
    settings: DetourSettings,
    threads: int | None,
) -> pd.DataFrame:
    trips = trips.astype({"subject": "str", "trip_id": "str"})
    trips = trips.sort_values(["subject", "started_at"], ignore_index=True)
    period = _starting_periods(fixes, trips, scorer.costs)
    exclusion = exclusion_reasons(trips, matched, settings)
    is_judged = exclusion == ""

    judged = trips[is_judged]
    driven = scorer.measure(matched_paths(judged, matched.traversals, scorer.roads), period[is_judged])
    taken_s = seconds(judged.finished_at) - seconds(judged.started_at)
    if settings.benefit_of_doubt:
        results = _judge_with_benefit_of_doubt(fixes, judged, driven, scorer, settings, threads)
        results = _with_delays(results, taken_s, settings)
    else:
        results = judge_as_published(driven, taken_s, scorer, settings.gamma, threads)

    rows = trips[SPAN_COLUMNS].join(results.set_axis(judged.index))
    rows["reason"] = rows.reason.where(is_judged, exclusion)
    rows["is_detour"] = rows.reason == "detour"
    rows["period"] = pd.array(scorer.costs.periods, "str").take(period)
    rows["map_version"] = scorer.roads.version
    rows["model_version"] = scorer.costs.version
    return as_anomalies(rows)


def _judge_with_benefit_of_doubt(
    fixes: Ordered,
    trips: pd.DataFrame,
    driven: MeasuredPaths,
    scorer: RouteScorer,
    settings: DetourSettings,
    threads: int | None,
) -> pd.DataFrame:
    """Score each matched route by what it usually costs, so that a jam adds nothing, and review the high scores."""
    origins = driven.paths.origins()
    goals = driven.paths.destinations()
    best = scorer.best_routes(driven.period, origins, goals, driven.cost, threads)
    is_off_map = goes_round_a_hole(origins, goals, np.minimum(best.length_m, driven.length_m), scorer.roads)
    review_from = 1 + _REVIEW_FROM_SHARE * (settings.gamma - 1)

    # The shortest route can only lower a score, so it is sought only where the score by cost alone is high.
    shortest_m = np.full(len(trips), np.nan)
    score_by_cost = RouteComparison(driven, best, shortest_m).score(settings)
    costly = np.flatnonzero(~is_off_map & (score_by_cost > review_from))
    shortest_m[costly] = scorer.shortest_m(origins.take(costly), goals.take(costly), driven.length_m[costly], threads)

    comparison = RouteComparison(driven, best, shortest_m)
    score = np.where(is_off_map, np.nan, comparison.score(settings))
    reason = np.where(is_off_map, "off_map", "direct")
    results = describe_routes(comparison, score, reason, scorer.roads)

    suspect = np.flatnonzero(score > review_from)
    if not len(suspect):
        return results
    suspect_tracks, _ = fixes.within(trips.iloc[suspect])
    reviewed = review(suspect_tracks, comparison.take(suspect), scorer, settings, threads)
    return pd.concat([results.drop(suspect), reviewed.set_axis(suspect)]).sort_index()


def _with_delays(results: pd.DataFrame, taken_s: Floats, settings: DetourSettings) -> pd.DataFrame:
    """Call a `direct` trip a `delay` if it took much longer than its route usually does."""
    delayed_from_s = np.maximum(_DELAY_RATIO * results.expected_s, results.expected_s + settings.min_delay_s)
    is_delayed = (results.reason == "direct") & (taken_s > delayed_from_s)
    return results.assign(reason=results.reason.mask(is_delayed, "delay"))


def _starting_periods(fixes: Ordered, trips: pd.DataFrame, costs: RoadCosts) -> Ints:
    """The period of each trip's first fix. It is 0 for a trip with no fix, or if the costs have only one period."""
    period = np.zeros(len(trips), np.int64)
    if len(costs.periods) > 1:
        first, past = fixes.spans(trips)
        has_fixes = past > first
        fix = first[has_fixes]
        period[has_fixes] = periods_at(fixes.tracks.time_s[fix], fixes.tracks.lat[fix], fixes.tracks.lon[fix])
    return period
