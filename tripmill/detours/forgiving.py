"""For the review: matching with a forgiving costing, which finds the cheapest path that passes near a track's fixes.

The usual costing seeks the likeliest route, and now and then draws a loop to reach the wrong carriageway or a stray
fix. In this one every metre counts at its learned cost, any road near a fix will do, and a fix is skipped if that saves
more than a set price. That is the reading that favours the driver.
"""

from typing import NamedTuple

import numpy as np

from tripmill.detours.comparison import RouteComparison
from tripmill.detours.path_ends import end_prices
from tripmill.detours.route_scorer import RouteScorer
from tripmill.geodesy import distances_m
from tripmill.kernels import Flags, Floats, Ints, Records, in_threads, lean
from tripmill.matching.batches import in_track_order
from tripmill.matching.graph import CostedMap, edge_records
from tripmill.matching.job import MATCHED, metres_between
from tripmill.matching.model import MatchModel
from tripmill.matching.workers import METHODS, BatchMatcher, FixesToMatch, track_batches
from tripmill.ragged import bounds_of, group_of_items
from tripmill.roads.edges import NONE
from tripmill.roads.grid import distances_to_streets
from tripmill.roads.paths import EdgePaths
from tripmill.tracks import Tracks, without_fixes

# These values are judgements. `benchmarks/detours.py` measures the accuracy that they give.
_SPACING_M = 100.0  # closer fixes add nothing to the shape of a route
_SECONDS_PER_COST = 10.0  # of driving at the usual speed
_MOST_SPEEDUP = 2.0  # a vehicle may go this many times as fast as usual
_EXTRA_TIME_S = 120.0  # and a path's usual time may be this much longer still
FORGIVING = MatchModel(
    radius_m=100.0,
    noise_m=30.0,
    max_gap_s=np.inf,
    noise_memory=1.0,
    move_sigmas=0.0,
    least_move_m=0.0,
    margin_sigmas=0.0,
    least_margin_m=30.0,
    scale_per_metre=0.0,
    free_share=0.0,
    softened_from=np.inf,
    least_beam=100 / _SECONDS_PER_COST,
    skip_cost=80 / _SECONDS_PER_COST,
    most_skipped=2.0,
    most_skipped_s=np.inf,
    wrong_way_cost=0.0,  # the scorer's costs already count against a wrong-way edge
    wrong_way_fix_cost=0.0,
)
_WITHOUT_EXTENDING = METHODS["likelihood"]._replace(extend_ends=lambda *_: None)


class ForgivingPaths(NamedTuple):
    """A row for each `track` that a path could follow."""

    track: Ints
    paths: EdgePaths
    between_fixes_m: Floats
    """The sum of the straight lines between the fixes that the path passes."""


def match_forgivingly(
    tracks: Tracks, as_matched: RouteComparison, scorer: RouteScorer, threads: int | None
) -> ForgivingPaths:
    """The cheapest path near the fixes of each track, in the period of its matched route."""
    tracks = _thinned(tracks, scorer)
    period = as_matched.driven.period
    scale_m = _SECONDS_PER_COST * scorer.usual_mps
    cost_per_unit = (scale_m * scorer.usual_cost_per_m)[period]
    start_costs, end_costs = (
        end_prices(tracks, as_matched, scorer, FORGIVING, cost_per_unit, threads, at_start=at_start)
        for at_start in (True, False)
    )
    fixes = FixesToMatch.of(tracks, np.full(len(tracks.time_s), np.nan))
    fixes = fixes._replace(start_costs=start_costs, end_costs=end_costs)

    batches = []
    for one_period in np.unique(period).tolist():
        model = FORGIVING._replace(
            least_scale_m=scale_m[one_period] - FORGIVING.noise_m,
            usual_mps=_MOST_SPEEDUP * scorer.usual_mps[one_period],
            spare_m=_EXTRA_TIME_S * scorer.usual_mps[one_period],
        )
        matcher = BatchMatcher(fixes, scorer.roads.shapes, _costed_map(scorer, one_period), model, _WITHOUT_EXTENDING)
        chosen = track_batches(tracks, np.flatnonzero(period == one_period), threads)
        batches += in_threads(matcher.match, chosen, threads)

    found = in_track_order(batches)
    paths = EdgePaths(bounds_of(found["traversal_count"]), found["edge"], found["from_m"], found["to_m"])
    return ForgivingPaths(found["track"], paths, _between_fixes_m(tracks, fixes.results)[found["track"]])


def _costed_map(scorer: RouteScorer, period: int) -> CostedMap:
    graph = scorer.lenient_graph(period)
    length_m = scorer.roads.length_m
    weight = graph.states["cost"][: len(length_m)] / length_m.clip(min=1e-9)
    return CostedMap(graph, edge_records(scorer.roads, weight, np.inf, scorer.rules.is_wrong_way), scorer.grid)


def _thinned(tracks: Tracks, scorer: RouteScorer) -> Tracks:
    """The fixes that are near a road, and are well away from the one before or are the last of their track."""
    distance_m = distances_to_streets(scorer.roads.shapes, scorer.grid, tracks.lat, tracks.lon, FORGIVING.radius_m)
    is_dropped = np.isinf(distance_m)
    _drop_close_fixes(tracks, is_dropped)
    return without_fixes(tracks, is_dropped)


@lean
def _drop_close_fixes(tracks: Tracks, is_dropped: Flags) -> None:
    for track in range(len(tracks.bounds) - 1):
        last_kept = NONE
        for fix in range(tracks.bounds[track], tracks.bounds[track + 1] - 1):
            is_dropped[fix] |= last_kept != NONE and metres_between(tracks, last_kept, fix) <= _SPACING_M
            if not is_dropped[fix]:
                last_kept = fix


def _between_fixes_m(tracks: Tracks, results: Records) -> Floats:
    passed = np.flatnonzero(results["status"] == MATCHED)
    track = group_of_items(tracks.bounds)[passed]
    lat = tracks.lat[passed]
    lon = tracks.lon[passed]
    step_m = distances_m(lat[:-1], lon[:-1], lat[1:], lon[1:]) * (track[:-1] == track[1:])
    return np.asarray(np.bincount(track[:-1], step_m, len(tracks.bounds) - 1), np.float64)
