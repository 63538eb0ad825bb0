"""For the review: the cheapest path that passes near a track's fixes, which is the reading that favours the driver.

The matcher seeks the likeliest route, and now and then draws a loop to reach the wrong carriageway or a stray fix.
Here any road near a fix will do, and a fix may be skipped if that saves more than a set price. Viterbi's algorithm
chooses among the candidates, and those that it chooses are the path's waypoints.

A candidate's cost is that of reaching the start of its edge, which is what a search over edges finds.
"""

from typing import NamedTuple

import numpy as np

from tripmill.detours.candidates import ReviewLattice, candidates_of, layer_of
from tripmill.detours.comparison import RouteComparison
from tripmill.detours.path_ends import end_credits
from tripmill.detours.route_scorer import RouteScorer
from tripmill.detours.routing import LandmarkRouter, LandmarkTicks, lower_bound
from tripmill.kernels import Floats, Ints, Records, in_threads, inner, lean, shares
from tripmill.roads.edges import NONE
from tripmill.roads.search import EdgeSearch, new_search, offer, restart, settle_next

# These values are judgements. `benchmarks/detours.py` measures the accuracy that they give.
# Prices are in seconds of driving, which each track turns into costs at its own rate.
SKIP_S = 80.0  # the price of skipping a fix
_MOST_SKIPPED = 2  # fixes in a row
_BEAM_S = 100.0  # the search for a layer ends this far beyond the layer's cheapest candidate

# A path between two fixes is tried only if it could have been driven in the time between them.
_MOST_SPEEDUP = 2.0  # a vehicle may go this many times as fast as usual
_EXTRA_TIME_S = 120.0  # and the path's usual time may be this much longer still

_STATE = np.dtype(
    [
        ("cost", "f8"),  # of the cheapest path to the start of the candidate's edge, less the credit of its start
        ("end_credit", "f8"),  # for ending the path at this candidate
        ("previous", "i8"),  # the candidate before it on that path, or NONE
    ]
)


class _WaypointJob(NamedTuple):
    """What the kernel reads and writes. `search` and `goal_ticks` are one thread's working memory."""

    lattice: ReviewLattice
    states: Records
    """A row for each candidate."""
    chosen: Ints
    """The result, with a row for each layer."""
    period: Ints
    cost_per_second: Floats
    router: LandmarkRouter
    search: EdgeSearch
    goal_ticks: LandmarkTicks
    """The landmark costs of the layer that is being sought, for `routing.lower_bound`."""


def find_waypoints(
    lattice: ReviewLattice, as_matched: RouteComparison, scorer: RouteScorer, threads: int | None
) -> Ints:
    """The candidate that is chosen in each layer, or NONE. A track that no path can follow has NONE throughout."""
    states = np.empty(len(lattice.candidates), _STATE)
    start_credit = end_credits(lattice, as_matched, scorer, threads, at_start=True)
    states["cost"] = -start_credit  # infinite at a candidate where no path may start
    states["end_credit"] = end_credits(lattice, as_matched, scorer, threads, at_start=False)
    states["previous"] = NONE
    chosen = np.full(len(lattice.layers), NONE)
    cost_per_second = as_matched.driven.cost / as_matched.driven.time_s
    router = scorer.lenient_router

    def choose_for_share(share: tuple[int, int]) -> None:
        search = new_search(router.turns)
        goal_ticks = np.empty_like(router.landmark_ticks[0])
        job = _WaypointJob(
            lattice, states, chosen, as_matched.driven.period, cost_per_second, router, search, goal_ticks
        )
        _choose_waypoints(job, *share)

    in_threads(choose_for_share, shares(lattice.bounds, threads), threads)
    return chosen


@lean
def _choose_waypoints(job: _WaypointJob, first_track: int, past_track: int) -> None:
    for track in range(first_track, past_track):
        first_layer = job.lattice.bounds[track]
        past_layer = job.lattice.bounds[track + 1]
        for row in candidates_of(first_layer, past_layer):
            may_start_here = job.states[row].cost < np.inf
            if may_start_here:  # such a path does not drive the part of the edge before the candidate
                job.states[row].cost -= _cost_into_edge(job, track, row)
        for layer in range(first_layer + 1, past_layer):
            _search_to_layer(job, track, layer)
        _trace_back(job, track)


@inner
def _search_to_layer(job: _WaypointJob, track: int, layer: int) -> None:
    """Find the cheapest path to each candidate of a layer, by one A* search from all candidates that may precede it.

    A label holds the cost to the start of its edge, less `base_cost`, plus the lower bound from there to the layer.
    """
    search = job.search
    router = job.router
    period = job.period[track]
    _aim_at_layer(job.lattice.candidates, router.landmark_ticks, layer, job.goal_ticks)
    base_cost, limit = _start_search(job, track, layer)
    edge = settle_next(search, limit)
    while edge != NONE:
        bound = lower_bound(router, period, edge, job.goal_ticks)
        cost = search.labels[edge].cost - bound
        if bound == 0:  # only then can the edge be that of a candidate
            arrival_cost = _record_arrival(job, track, layer, edge, base_cost + cost)
            limit = min(limit, arrival_cost - base_cost + _BEAM_S * job.cost_per_second[track])
        for turn in range(router.turns.bounds[edge], router.turns.bounds[edge + 1]):
            onto = router.turns.onto[turn]
            step_cost = router.edge_cost[period, edge] + router.turn_cost[turn]
            offer(search, onto, cost + step_cost + lower_bound(router, period, onto, job.goal_ticks), edge)
        edge = settle_next(search, limit)


@inner
def _aim_at_layer(candidates: Records, landmark_ticks: LandmarkTicks, layer: int, goal_ticks: LandmarkTicks) -> None:
    """Set `goal_ticks` so that the lower bound to it is a lower bound to every candidate of the layer."""
    goal_ticks[:] = np.iinfo(np.int32).max
    for row in candidates_of(layer, layer + 1):
        edge = candidates[row].edge
        if edge != NONE:
            for column in range(len(goal_ticks)):
                goal_ticks[column] = min(goal_ticks[column], landmark_ticks[edge, column])


@inner
def _start_search(job: _WaypointJob, track: int, layer: int) -> tuple[float, float]:
    """Queue the candidates that may precede a layer.

    Returns the least of their costs, from which labels are counted, and the greatest label that the time allows.
    """
    layers = job.lattice.layers
    base_cost = np.inf
    most_cost = -np.inf
    for source in _possible_sources(job.lattice.bounds, track, layer):
        cost = _cost_with_skips(job, track, source, layer)
        if cost < np.inf:
            elapsed_s = layers[layer].time_s - layers[layer_of(source)].time_s
            allowed_cost = (_MOST_SPEEDUP * elapsed_s + _EXTRA_TIME_S) * job.cost_per_second[track]
            base_cost = min(base_cost, cost)
            most_cost = max(most_cost, cost + _cost_into_edge(job, track, source) + allowed_cost)

    restart(job.search)
    for source in _possible_sources(job.lattice.bounds, track, layer):
        if job.states[source].cost < np.inf:
            edge = job.lattice.candidates[source].edge
            cost = _cost_with_skips(job, track, source, layer) - base_cost
            offer(job.search, edge, cost + lower_bound(job.router, job.period[track], edge, job.goal_ticks), NONE)
    return base_cost, most_cost - base_cost


@inner
def _record_arrival(job: _WaypointJob, track: int, layer: int, edge: int, cost: float) -> float:
    """If a candidate of the layer lies on a settled edge, keep the path to it.

    Returns the cost up to the candidate's position, or infinity if there is no such candidate.
    """
    for row in candidates_of(layer, layer + 1):
        if job.lattice.candidates[row].edge == edge:
            state = job.states[row]
            if cost < state.cost:
                state.cost = cost
                state.previous = _source_of_path(job, track, layer, edge)
            return cost + _cost_into_edge(job, track, row)
    return np.inf


@inner
def _source_of_path(job: _WaypointJob, track: int, layer: int, edge: int) -> int:
    """The candidate from which the search came to a settled edge."""
    first_edge = edge
    while job.search.labels[first_edge].previous != NONE:
        first_edge = job.search.labels[first_edge].previous
    cheapest = NONE
    least_cost = np.inf
    for source in _possible_sources(job.lattice.bounds, track, layer):
        if job.lattice.candidates[source].edge == first_edge:
            cost = _cost_with_skips(job, track, source, layer)
            if cost < least_cost:
                cheapest = source
                least_cost = cost
    return cheapest


@inner
def _possible_sources(bounds: Ints, track: int, layer: int) -> range:
    """The candidates that may come just before a layer on a path."""
    return candidates_of(max(bounds[track], layer - 1 - _MOST_SKIPPED), layer)


@inner
def _cost_with_skips(job: _WaypointJob, track: int, row: int, layer: int) -> float:
    """A candidate's cost, plus the price of the layers between it and a later layer."""
    skipped = layer - 1 - layer_of(row)
    return float(job.states[row].cost + skipped * SKIP_S * job.cost_per_second[track])


@inner
def _cost_into_edge(job: _WaypointJob, track: int, row: int) -> float:
    """The cost from the start of a candidate's edge to its position."""
    candidate = job.lattice.candidates[row]
    edge_cost = job.router.edge_cost[job.period[track], candidate.edge]
    return float(edge_cost * candidate.offset_m / job.router.length_m[candidate.edge])


@inner
def _trace_back(job: _WaypointJob, track: int) -> None:
    """Find the end with the least cost after its credit, and put the path that leads there in `chosen`."""
    row = NONE
    least_cost = np.inf
    past_layer = job.lattice.bounds[track + 1]
    possible_ends = _possible_sources(job.lattice.bounds, track, past_layer)  # as if one more layer followed the track
    for end in possible_ends:
        if job.states[end].cost < np.inf:
            cost = job.states[end].cost + _cost_into_edge(job, track, end) - job.states[end].end_credit
            if cost < least_cost:
                row = end
                least_cost = cost

    candidates = job.lattice.candidates
    while row != NONE:
        job.chosen[layer_of(row)] = row
        previous = job.states[row].previous
        if previous != NONE and candidates[previous].edge == candidates[row].edge:
            # Noise may put a waypoint behind the one before it, which would look like a lap of the block.
            candidates[previous].offset_m = min(candidates[previous].offset_m, candidates[row].offset_m)
        row = previous
