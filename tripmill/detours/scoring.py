"""Detour scores: which trips can be judged, and how their cost compares with the least (Su et al.'s PC-ATD)."""

from typing import Protocol

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.detours.cases import COLUMNS, Comparison, describe, length_ratio
from tripmill.detours.costs import MIN_CONFIDENCE, Matches, RoadCosts, edge_rows, learn_costs
from tripmill.detours.paths import Spots, ends, picked, trip_rows
from tripmill.detours.periods import periods_at
from tripmill.detours.referee import Referee
from tripmill.detours.review import review
from tripmill.geodesy import distances_m
from tripmill.kernels import Flags, Floats, Ints
from tripmill.matching import match
from tripmill.roads import Roads
from tripmill.roads.shapes import Stretches, positions_at
from tripmill.settings import Settings
from tripmill.settings.detours import DetourSettings
from tripmill.tracks import Ordered, ordered
from tripmill.trips import detect_trips

NOT_FARES = ["too_short", "meter_stuck", "cut"]
STRAYS, STRAY_SHARE = 2, 0.05  # this many fixes off the map, or this share, are taken for strays
ROUNDABOUT, HOLE_M = 1.5, 400.0  # a best route this many times the straight line, which passes this far from any road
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
    driven, (origins, goals) = referee.measure(paths, period), ends(paths)
    compared = Comparison(
        driven, referee.best(period, origins, goals, driven.cost, threads), np.full(len(trips), np.nan)
    )
    score, doubtful = compared.cost_ratio, 1 + REVIEWED_FROM * (settings.gamma - 1)
    score[_skirt_a_hole(origins, goals, np.minimum(compared.best.metres, driven.metres), referee.roads)] = np.nan
    costly = np.flatnonzero(score > doubtful)
    shortest_m = referee.shortest_m(origins.take(costly), goals.take(costly), driven.metres[costly], threads)
    compared.shortest_m[costly] = shortest_m
    score[costly] = np.minimum(score[costly], length_ratio(driven.metres[costly], shortest_m, settings))
    verdicts = describe(compared, score, np.where(np.isnan(score), "off_map", "direct"), referee.roads)
    suspect = np.flatnonzero(score > doubtful)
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
    known, route = trips.reindex(columns=["status", "occupied"]), trip_rows(trips, matched.routes)
    pieces = np.bincount(route + 1, minlength=len(trips) + 1)[1:]
    unsure = np.isin(trips.index, route[matched.routes.confidence < MIN_CONFIDENCE])
    excuses = {
        "vacant": ~known.occupied.astype("boolean").to_numpy(bool, na_value=True),
        **{status: (known.status == status).to_numpy(bool) for status in NOT_FARES},
        "off_map": _leave_the_map(trips, matched.matched_fixes),
        "weak_match": (pieces == 0) | (settings.benefit_of_doubt & ((pieces > 1) | unsure)),
    }
    return np.select(list(excuses.values()), list(excuses), "")


def _leave_the_map(trips: pd.DataFrame, marks: pd.DataFrame) -> Flags:
    """Whether each trip begins or ends off the map, or has more fixes off it than could be strays."""
    trip, time_s, off = trip_rows(trips, marks) + 1, seconds(marks.time), (marks.status == "off_map").to_numpy(bool)
    first_s, last_s = np.full(len(trips) + 1, np.inf), np.full(len(trips) + 1, -np.inf)
    np.minimum.at(first_s, trip, time_s)
    np.maximum.at(last_s, trip, time_s)
    at_end = (time_s == first_s[trip]) | (time_s == last_s[trip])
    fixes, off_map, ends_off = (np.bincount(trip, which, len(trips) + 1)[1:] for which in (None, off, off & at_end))
    return np.asarray((ends_off > 0) | (off_map > np.maximum(STRAYS, STRAY_SHARE * fixes)))


def _skirt_a_hole(origins: Spots, goals: Spots, best_m: Floats, roads: Roads) -> Flags:
    """Whether each best route goes round a part with no roads, across which a better one may leave the map."""
    (lat, lon), (end_lat, end_lon) = (positions_at(roads.shapes, *spots) for spots in (origins, goals))
    skirts: Flags = best_m > ROUNDABOUT * distances_m(lat, lon, end_lat, end_lon)
    middle = (lat + end_lat) / 2, lon + ((end_lon - lon + 180) % 360 - 180) / 2
    skirts[skirts] = np.isinf(roads.distances_m(middle[0][skirts], middle[1][skirts], HOLE_M))
    return skirts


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
