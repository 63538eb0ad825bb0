"""Detour scores: how many times worse than the best route each trip was."""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.detours.cases import COLUMNS, Comparison, describe
from tripmill.detours.costs import RoadCosts, edge_rows, learn_costs
from tripmill.detours.excuses import MatchedFixes, excuses, skirt_a_hole
from tripmill.detours.paths import ends, trip_rows
from tripmill.detours.periods import periods_at
from tripmill.detours.published import as_published
from tripmill.detours.referee import Measured, Referee
from tripmill.detours.review import review
from tripmill.kernels import Floats, Ints
from tripmill.matching import match
from tripmill.roads import Roads
from tripmill.roads.shapes import Stretches
from tripmill.settings import Settings
from tripmill.settings.detours import DetourSettings
from tripmill.tracks import Ordered, ordered
from tripmill.trips import detect_trips

REVIEWED_FROM = 0.6  # of the way from 1 to gamma; a review only lowers a score, so it is wasted on the rest
DELAY_TIMES = 1.5  # the usual time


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
    referee, options = Referee.of(roads, costs, lenient=settings.detours.benefit_of_doubt), settings.detours

    period, excuse = _periods(found, trips, costs), excuses(trips, matched, options)
    judged = trips[excuse == ""]
    driven = referee.measure(_matched_paths(judged, matched.traversals, roads), period[judged.index])
    taken_s = seconds(judged.finished_at) - seconds(judged.started_at)
    if options.benefit_of_doubt:
        verdicts = _with_delays(_with_doubts(found, judged, driven, referee, options, threads), taken_s, options)
    else:
        verdicts = as_published(driven, taken_s, referee, options.gamma, threads)

    rows = trips[["subject", "trip_id", "started_at", "finished_at"]].join(verdicts.set_axis(judged.index))
    rows = rows.assign(reason=rows.reason.where(excuse == "", excuse), is_detour=rows.reason == "detour")
    rows = rows.assign(period=pd.array(costs.periods, "str").take(period))
    rows = rows.assign(map_version=roads.version, model_version=costs.version)
    return rows.reindex(columns=list(COLUMNS)).astype({name: kind for name, kind in COLUMNS.items() if kind})


def _with_doubts(
    fixes: Ordered,
    trips: pd.DataFrame,
    driven: Measured,
    referee: Referee,
    settings: DetourSettings,
    threads: int | None,
) -> pd.DataFrame:
    """A matched route costs what it usually does, so a jam adds nothing. One that is costly and long is reviewed."""
    origins, goals = ends(driven.paths)
    best, shortest_m = referee.best(driven.period, origins, goals, driven.cost, threads), np.full(len(trips), np.nan)
    compared, doubtful = Comparison(driven, best, shortest_m), 1 + REVIEWED_FROM * (settings.gamma - 1)
    off_map = skirt_a_hole(origins, goals, np.minimum(best.metres, driven.metres), referee.roads)
    costly = np.flatnonzero(~off_map & (compared.score(settings) > doubtful))
    shortest_m[costly] = referee.shortest_m(origins.take(costly), goals.take(costly), driven.metres[costly], threads)
    score = np.where(off_map, np.nan, compared.score(settings))
    verdicts = describe(compared, score, np.where(off_map, "off_map", "direct"), referee.roads)

    suspect = np.flatnonzero(score > doubtful)
    if not len(suspect):
        return verdicts
    tracks, _ = fixes.within(trips.iloc[suspect])
    reviewed = review(tracks, compared.take(suspect), referee, settings, threads)
    return pd.concat([verdicts.drop(suspect), reviewed.set_axis(suspect)]).sort_index()


def _with_delays(verdicts: pd.DataFrame, taken_s: Floats, settings: DetourSettings) -> pd.DataFrame:
    slow = taken_s > np.maximum(DELAY_TIMES * verdicts.expected_s, verdicts.expected_s + settings.min_delay_s)
    return verdicts.assign(reason=verdicts.reason.mask(slow & (verdicts.reason == "direct"), "delay"))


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
