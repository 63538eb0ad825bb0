"""Judging rides: by their peers where they have enough, and else by the best route on the map."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.arguments import checked_settings, checked_threads
from tripmill.detours.by_peers import compare_with_peers
from tripmill.detours.by_roads import compare_on_roads
from tripmill.detours.cases import as_anomalies, judge_rides
from tripmill.detours.costs import RoadCosts, learn_costs
from tripmill.detours.courses import TracedRides
from tripmill.detours.evidence import needs_map, weigh_peers, weigh_roads
from tripmill.detours.exclusions import unpaid_reasons
from tripmill.detours.matches import MatchedFrames, check_matched, in_mode
from tripmill.detours.peers import Peers, fit_peers, paid_rides, summarise_rides
from tripmill.detours.periods import PERIODS, periods_at
from tripmill.detours.published import judge_as_published
from tripmill.detours.route_scorer import RouteScorer
from tripmill.detours.verdicts import checked_verdicts, with_verdicts
from tripmill.errors import InputError
from tripmill.kernels import Ints
from tripmill.matching import match
from tripmill.matching.selection import SPAN_COLUMNS, checked_trips, detect_travel
from tripmill.roads.network import Roads, checked_roads
from tripmill.settings import Settings
from tripmill.tracks import Ordered, ordered, ranges

MATCHED_COLUMNS = {
    "routes": ["mode", "confidence"],
    "traversals": ["mode", "sequence", "edge_id", "offset_m", "length_m"],
    "matched_fixes": ["mode", "time", "status"],
}
"""What scoring needs of the matched frames, besides `subject` and `trip_id`. Their rows may be in any order."""


class _OnMap(NamedTuple):
    """The rides' matched routes, and the map with its costs."""

    matched: MatchedFrames
    scorer: RouteScorer


def score_detours(
    fixes: pd.DataFrame,
    roads: Roads | None = None,
    trips: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    matched: MatchedFrames | None = None,
    costs: RoadCosts | None = None,
    peers: Peers | None = None,
    verdicts: pd.DataFrame | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Judge each trip. The result is a frame like the table `anomalies`. Without `roads`, only peers can judge.

    Unless they are given, trips are detected and matched as by `tripmill.match`, and both the costs and the peers are
    learned from them. `verdicts` has `trip_id, verdict` and may have `note`.
    """
    ordered_fixes = ordered(fixes)
    roads = None if roads is None else checked_roads(roads)
    trips = None if trips is None else checked_trips(trips)
    settings = checked_settings(settings)
    threads = checked_threads(threads)
    verdicts = checked_verdicts(verdicts)
    _check_models(roads, matched, costs, peers, settings)

    to_match = trips
    if trips is None:
        trips, to_match = detect_travel(ordered_fixes, settings, threads)
    on_map = None
    if roads is not None:
        if matched is None:
            matched = match(ordered_fixes.frame, roads, to_match, settings, threads=threads)
        if costs is None:
            costs = learn_costs(matched, roads, settings)
        costs = costs.for_mode(getattr(matched, "trip_mode", costs.mode))
        scorer = RouteScorer.cached(roads, costs, avoids_rare_roads=settings.detours.benefit_of_doubt)
        on_map = _OnMap(in_mode(matched, costs.mode), scorer)
    judged = _judge_trips(ordered_fixes, trips, on_map, peers, settings, threads)
    return with_verdicts(judged, verdicts)


def _check_models(roads: Roads | None, matched: object, costs: object, peers: object, settings: Settings) -> None:
    if matched is not None:
        check_matched(matched, MATCHED_COLUMNS)
    if not isinstance(costs, RoadCosts | None):
        raise InputError(f"`costs` must be the result of tripmill.learn_costs, but it is a {type(costs).__name__}")
    if not isinstance(peers, Peers | None):
        raise InputError(f"`peers` must be the result of tripmill.learn_peers, but it is a {type(peers).__name__}")
    if roads is None and (matched is not None or costs is not None):
        raise InputError("`matched` and `costs` need the `roads` that they were made on")
    if roads is None and not settings.detours.benefit_of_doubt:
        raise InputError("the paper's method, with detours.benefit_of_doubt off, needs `roads`")


def _judge_trips(
    fixes: Ordered,
    trips: pd.DataFrame,
    on_map: _OnMap | None,
    peers: Peers | None,
    settings: Settings,
    threads: int | None,
) -> pd.DataFrame:
    trips = trips.astype({"subject": "str", "trip_id": "str"})
    trips = trips.sort_values(["subject", "started_at"], ignore_index=True)
    periods = on_map.scorer.costs.periods if on_map else PERIODS
    period = _starting_periods(fixes, trips) if len(periods) > 1 else np.zeros(len(trips), np.int64)
    rides = paid_rides(fixes, trips)
    ride_period = period[rides.trips.index]

    if on_map and not settings.detours.benefit_of_doubt:
        results = judge_as_published(rides.trips, ride_period, on_map.matched, on_map.scorer, settings, threads)
    else:
        peers = peers or fit_peers(summarise_rides(rides, settings.detours.min_halt_s))
        results = _judge_with_benefit_of_doubt(fixes, rides, ride_period, on_map, peers, settings, threads)

    rows = trips[SPAN_COLUMNS].join(results)
    unpaid = pd.Series(unpaid_reasons(trips), dtype="str")
    rows["reason"] = unpaid.mask(unpaid == "", rows.reason).fillna("weak_match" if on_map else "few_peers")
    rows["is_detour"] = rows.reason == "detour"
    rows["period"] = pd.array(periods, "str").take(period)
    rows["driver"] = _drivers(fixes, trips)
    if on_map:
        rows["map_version"] = on_map.scorer.roads.version
        rows["model_version"] = on_map.scorer.costs.version
    return as_anomalies(rows)


def _judge_with_benefit_of_doubt(
    fixes: Ordered,
    rides: TracedRides,
    period: Ints,
    on_map: _OnMap | None,
    peers: Peers,
    settings: Settings,
    threads: int | None,
) -> pd.DataFrame:
    by_peers = compare_with_peers(rides, peers, settings.detours, threads)
    evidence = weigh_peers(rides, by_peers, settings.detours)
    why_unjudged = pd.Series("few_peers", evidence.measures.index, "str")
    if on_map:
        asked = np.flatnonzero(needs_map(by_peers, settings.detours))
        by_roads = compare_on_roads(
            fixes, rides.trips.iloc[asked], period[asked], on_map.matched, on_map.scorer, settings.detours, threads
        )
        evidence = weigh_roads(evidence, by_peers, asked, by_roads, settings.detours)
        why_unjudged.iloc[asked] = by_roads.reason

    rows = judge_rides(rides, evidence, by_peers, peers, on_map.scorer.roads if on_map else None, settings)
    rows = rows.assign(reason=rows.reason.fillna(why_unjudged), peers_version=peers.version)
    return rows.set_axis(rides.trips.index)


def _starting_periods(fixes: Ordered, trips: pd.DataFrame) -> Ints:
    """The period of each trip's first fix. It is 0 for a trip with no fix."""
    period = np.zeros(len(trips), np.int64)
    first, past = fixes.spans(trips)
    has_fixes = past > first
    fix = first[has_fixes]
    period[has_fixes] = periods_at(fixes.tracks.time_s[fix], fixes.tracks.lat[fix], fixes.tracks.lon[fix])
    return period


def _drivers(fixes: Ordered, trips: pd.DataFrame) -> pd.Series:
    """The driver whom most of each trip's fixes name. A tie goes to the first."""
    if "driver" not in fixes.frame:
        return pd.Series(None, trips.index, "str")
    first, past = fixes.spans(trips)
    driver = fixes.frame.driver.array.take(ranges(first, past))
    named = pd.DataFrame({"trip": np.repeat(trips.index, past - first), "driver": driver}).dropna()
    counts = named.groupby(["trip", "driver"], sort=False).size().reset_index(name="fixes")
    most_named = counts.sort_values("fixes", ascending=False, kind="stable").drop_duplicates("trip")
    return most_named.set_index("trip").driver.astype("str").reindex(trips.index)
