"""Detour scores: which trips can be judged, and how their cost compares with the least (Su et al.'s PC-ATD)."""

from typing import Protocol

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.detours.cases import COLUMNS, Comparison, describe
from tripmill.detours.costs import MIN_CONFIDENCE, Matches, RoadCosts, edge_rows, learn_costs
from tripmill.detours.paths import ends, picked, trip_rows
from tripmill.detours.periods import periods_at
from tripmill.detours.referee import Referee
from tripmill.detours.review import review
from tripmill.kernels import Ints
from tripmill.matching import match
from tripmill.roads import Roads
from tripmill.roads.shapes import Stretches
from tripmill.settings import Settings
from tripmill.settings.detours import DetourSettings
from tripmill.tracks import Ordered, ordered
from tripmill.trips import detect_trips

NOT_FARES = ["too_short", "meter_stuck", "cut"]
STRAYS, STRAY_SHARE, MOST_OFF_MAP = 2, 0.05, 0.25  # this many fixes off the map are taken for strays, up to a quarter
REVIEWED_FROM = 0.6  # of the way from 1 to gamma
DELAY_TIMES = 1.5


class MatchedFixes(Matches, Protocol):
    """What `tripmill.match` returns, or the tables of the same names."""

    @property
    def matched_fixes(self) -> pd.DataFrame: ...


def score_detours(
    fixes: pd.DataFrame,
    roads: Roads,
    trips: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    matched: MatchedFixes | None = None,
    costs: RoadCosts | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Judge each trip, giving a frame like the table `anomalies`.

    Unless they are given, trips are detected and matched, and costs are learned from those same trips.
    """
    settings, found = settings or Settings(), ordered(fixes)
    if trips is None:
        trips = detect_trips(found.frame, settings=settings, threads=threads)
    trips = trips.astype({"subject": "str", "trip_id": "str"}).sort_values(["subject", "started_at"], ignore_index=True)
    matched = matched or match(found.frame, roads, trips, settings, threads=threads)
    costs = costs or learn_costs(matched, roads, settings)
    referee = Referee.of(roads, costs, lenient=settings.detours.benefit_of_doubt)

    period, reason = _periods(found, trips, costs), _excuses(trips, matched, settings.detours)
    judged = trips[reason == ""]
    paths = _matched_paths(judged, matched.traversals, roads)
    judge = _with_benefit_of_doubt if settings.detours.benefit_of_doubt else _as_published
    verdicts = judge(found, judged, paths, period[judged.index], referee, settings.detours, threads)
    anomalies = trips[["subject", "trip_id", "started_at", "finished_at"]].join(verdicts.set_axis(judged.index))
    anomalies = anomalies.assign(period=pd.array(costs.periods, "str").take(period), map_version=roads.version)
    anomalies["reason"] = anomalies.reason.where(reason == "", reason)
    anomalies = anomalies.assign(is_detour=anomalies.reason == "detour", model_version=costs.version)
    return anomalies.reindex(columns=list(COLUMNS)).astype({name: kind for name, kind in COLUMNS.items() if kind})


def _as_published(
    fixes: Ordered,
    trips: pd.DataFrame,
    paths: Stretches,
    period: Ints,
    referee: Referee,
    settings: DetourSettings,
    threads: int | None,
) -> pd.DataFrame:
    """A trip is anomalous if its own metres and seconds cost over gamma times the least cost between its ends."""
    driven = referee.measure(paths, period)
    own_cost = referee.costs.cost(driven.metres, _durations_s(trips))
    best = referee.best(period, *ends(paths), np.maximum(own_cost, driven.cost), threads)
    compared = Comparison(driven, best, referee.shortest_m(*ends(paths), driven.metres, threads))
    score = np.where(np.isfinite(best.cost), own_cost / best.cost.clip(min=1), np.nan)
    reason = np.select([score > settings.gamma, score <= settings.gamma], ["detour", "direct"], "off_map")
    return describe(compared, score, reason, referee.roads)


def _with_benefit_of_doubt(
    fixes: Ordered,
    trips: pd.DataFrame,
    paths: Stretches,
    period: Ints,
    referee: Referee,
    settings: DetourSettings,
    threads: int | None,
) -> pd.DataFrame:
    """The matched route costs what it usually does, so a jam adds nothing. If it still looks bad, it is reviewed."""
    driven = referee.measure(paths, period)
    compared = Comparison(driven, referee.best(period, *ends(paths), driven.cost, threads), None)
    score = compared.score
    verdicts = describe(compared, score, np.full(len(score), "direct"), referee.roads)
    suspect = np.flatnonzero(score > 1 + REVIEWED_FROM * (settings.gamma - 1))
    if len(suspect):
        tracks, _ = fixes.within(trips.iloc[suspect])
        first_look = referee.measure(picked(paths, suspect), period[suspect])
        reviewed = review(tracks, period[suspect], first_look, score[suspect], referee, settings, threads)
        verdicts = pd.concat([verdicts.drop(suspect), reviewed.set_axis(suspect)]).sort_index()
    late_s = _durations_s(trips) - verdicts.expected_s
    delayed = (late_s > settings.min_delay_s) & (late_s > (DELAY_TIMES - 1) * verdicts.expected_s)
    return verdicts.assign(reason=verdicts.reason.mask(delayed & (verdicts.reason == "direct"), "delay"))


def _excuses(trips: pd.DataFrame, matched: MatchedFixes, settings: DetourSettings) -> np.ndarray:
    """Why each trip cannot be judged, or nothing."""

    def count(rows: pd.DataFrame, weights: pd.Series | None = None) -> np.ndarray:
        return np.bincount(trip_rows(trips, rows) + 1, weights, len(trips) + 1)[1:]

    known = trips.reindex(columns=["status", "occupied"])
    routes, marks = matched.routes, matched.matched_fixes
    pieces, unsure = count(routes), count(routes[routes.confidence < MIN_CONFIDENCE])
    fixes, off_map = count(marks), count(marks, marks.status == "off_map")
    excuses = {
        "vacant": ~known.occupied.astype("boolean").to_numpy(bool, na_value=True),
        **{status: known.status == status for status in NOT_FARES},
        "off_map": off_map > np.minimum(np.maximum(STRAYS, STRAY_SHARE * fixes), MOST_OFF_MAP * fixes),
        "weak_match": (pieces == 0) | (settings.benefit_of_doubt & ((pieces > 1) | (unsure > 0))),
    }
    return np.select([np.asarray(applies, bool) for applies in excuses.values()], list(excuses), "")


def _matched_paths(trips: pd.DataFrame, traversals: pd.DataFrame, roads: Roads) -> Stretches:
    trip = trip_rows(trips, traversals)
    rows = np.flatnonzero(trip >= 0)
    rows = rows[np.argsort(trip[rows] << 32 | traversals.sequence.to_numpy()[rows], kind="stable")]
    from_m, length_m = traversals.offset_m.to_numpy()[rows], traversals.length_m.to_numpy()[rows]
    bounds = np.searchsorted(trip[rows], np.arange(len(trips) + 1))
    return Stretches(bounds, edge_rows(roads, traversals[["edge_id"]].take(rows)), from_m, from_m + length_m)


def _periods(fixes: Ordered, trips: pd.DataFrame, costs: RoadCosts) -> Ints:
    """The period in which each trip began."""
    period, (first, past) = np.zeros(len(trips), np.int64), fixes.spans(trips)
    if len(costs.periods) > 1:
        seen = past > first
        period[seen] = periods_at(*(column[first[seen]] for column in fixes.tracks[1:]))
    return period


def _durations_s(trips: pd.DataFrame) -> np.ndarray:
    return seconds(trips.finished_at) - seconds(trips.started_at)
