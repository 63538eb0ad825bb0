"""Setting each ride's route beside the best one on the map, with every doubt going the driver's way."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.detours.comparison import RouteComparison
from tripmill.detours.exclusions import goes_round_a_hole, map_reasons
from tripmill.detours.matches import MatchedFrames, matched_paths
from tripmill.detours.review import review
from tripmill.detours.route_scorer import RouteScorer
from tripmill.kernels import Floats, Ints
from tripmill.settings.detours import DetourSettings
from tripmill.tracks import Ordered

# By judgement: a ride is reviewed if its score is over this share of the way from 1 to gamma. A review can only lower
# a score, so a ride that is not reviewed could not have become a case.
_REVIEW_FROM_SHARE = 0.6


class RoadComparison(NamedTuple):
    """What the map says of some rides."""

    reason: np.ndarray
    """For each ride, `off_map` or `weak_match` if the map cannot judge it, and else ""."""
    ride: Ints
    """The other rides, in order. `routes` and `score` have a row for each."""
    routes: RouteComparison
    score: Floats


def compare_on_roads(
    fixes: Ordered,
    trips: pd.DataFrame,
    period: Ints,
    matched: MatchedFrames,
    scorer: RouteScorer,
    settings: DetourSettings,
    threads: int | None,
) -> RoadComparison:
    """Score each matched route by what it usually costs, so that a jam adds nothing, and review the high scores."""
    reason = map_reasons(trips, matched, settings).astype(object)
    ride = np.flatnonzero(reason == "")
    driven = scorer.measure(matched_paths(trips.iloc[ride], matched.traversals, scorer.roads), period[ride])
    origins = driven.paths.origins()
    goals = driven.paths.destinations()
    best = scorer.best_routes(driven.period, origins, goals, driven.cost, threads)
    is_off_map = goes_round_a_hole(origins, goals, np.minimum(best.length_m, driven.length_m), scorer.roads)
    reason[ride[is_off_map]] = "off_map"

    # The shortest route can only lower a score, so it is sought only where the score is high without it.
    review_from = 1 + _REVIEW_FROM_SHARE * (settings.gamma - 1)
    routes = RouteComparison(driven, best, shortest_m=np.full(len(ride), np.nan))
    costly = np.flatnonzero(~is_off_map & (routes.score(settings) > review_from))
    routes.shortest_m[costly] = scorer.shortest_m(
        origins.take(costly), goals.take(costly), driven.length_m[costly], threads
    )
    score = routes.score(settings)

    suspect = costly[score[costly] > review_from]
    if len(suspect):
        suspect_tracks, _ = fixes.within(trips.iloc[ride[suspect]])
        reviewed = review(suspect_tracks, routes.take(suspect), scorer, settings, threads)
        reason[ride[np.delete(suspect, reviewed.track)]] = "weak_match"
        routes = routes.with_rows(suspect[reviewed.track], reviewed.comparison)
        score[suspect[reviewed.track]] = reviewed.score

    judged = np.flatnonzero(reason[ride] == "")
    return RoadComparison(reason, ride[judged], routes.take(judged), score[judged])
