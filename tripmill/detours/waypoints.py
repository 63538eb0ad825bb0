"""The reading of a track that favours the driver: the walk near its fixes that wastes least.

A matcher seeks the likeliest route, and now and then draws a loop to reach the wrong carriageway or a stray fix.
Here any road near a fix will do, and a fix may be passed over if that saves more than a set price. A start or an end
from which the best route is long earns a credit, so doubtful ends go the driver's way too.
"""

from typing import NamedTuple

import numpy as np

from tripmill.detours.options import WIDTH, Layers
from tripmill.detours.paths import Spots
from tripmill.detours.referee import Measured, Referee
from tripmill.detours.routing import Router, at_least
from tripmill.kernels import Floats, Ints, in_threads, inner, lean, shares
from tripmill.roads.search import NONE, Search, new_search, reach, restart, settle

MOST_SKIPPED = 2  # fixes in a row
SKIP_S = 80.0  # the price of passing over a fix
END_SKIP_S = 120.0  # over the first or the last, which also moves the best route
BEAM_S = 100.0  # an option that costs this much more than its fix's best is dropped
HASTE, GRACE_S = 2.0, 120.0  # nobody drives in some seconds what usually takes more than twice as many, and these
CREDITED = 0.3  # of what an end adds to the best route; more would excuse any ride that ends beneath a flyover

_STATE = np.dtype([("cost", "f8"), ("credit", "f8"), ("before", "i8")])
"""An option's cost up to the start of its edge, its credit if the walk ends there, and the option before it."""


class _Job(NamedTuple):
    """`per_second` is what a second of each track costs. `search` and `aim` are the thread's own."""

    layers: Layers
    states: np.ndarray
    chosen: Ints
    period: Ints
    per_second: Floats
    router: Router
    search: Search
    aim: np.ndarray


def find_waypoints(layers: Layers, matched: Measured, halfway: Spots, referee: Referee, threads: int | None) -> Ints:
    """The option that the kindest walk takes in each layer, or NONE. A track that no walk can follow has only NONE.

    `halfway` is a spot in the middle of each track's best route.
    """
    per_second, chosen = matched.cost / matched.time_s, np.full(len(layers.fixes), NONE)
    states, router = np.full(len(layers.options), NONE, _STATE), referee.driver
    states["cost"] = -_credits(layers, matched, halfway, referee, threads, starting=True)
    states["credit"] = _credits(layers, matched, halfway, referee, threads, starting=False)

    def follow(share: tuple[int, int]) -> None:
        room = new_search(router.turns), router.landmarks[0].copy()
        _follow(_Job(layers, states, chosen, matched.period, per_second, router, *room), *share)

    in_threads(follow, shares(layers.bounds, threads), threads)
    return chosen


def _credits(
    layers: Layers, matched: Measured, halfway: Spots, referee: Referee, threads: int | None, *, starting: bool
) -> Floats:
    """What it is worth to start, or else to end, at each option; minus infinity where a walk may not.

    In the outermost layer that grows with the best route from there to `halfway`, or from `halfway` to there.
    The layer next to it pays for a skip.
    """
    track = np.flatnonzero(np.diff(layers.bounds) > 1)
    first, last = layers.bounds[track], layers.bounds[track + 1] - 1
    outer, second, other = (first, first + 1, last) if starting else (last, last - 1, first)
    edge = layers.options["edge"].reshape(-1, WIDTH)
    lawful, credit = (edge != NONE) & ~referee.roads.wrong_way[edge], np.full(edge.shape, -np.inf)

    row, slot = lawful[outer].nonzero()
    spots, own, cost = layers.spots(outer[row] * WIDTH + slot), track[row], np.full((len(track), WIDTH), np.inf)
    pairs = (spots, halfway.take(own)) if starting else (halfway.take(own), spots)
    cost[row, slot] = referee.best(matched.period[own], *pairs, matched.cost[own], threads).cost
    least = cost.min(axis=1, keepdims=True, initial=np.finfo(float).max)
    credit[outer] = np.where(np.isfinite(cost), CREDITED * (cost - least), -np.inf)

    progress_m, spare = layers.apart_m(outer, other) - layers.apart_m(second, other), last - first > 3
    price = (END_SKIP_S / matched.time_s[track] + progress_m / matched.metres[track]) * matched.cost[track]
    credit[second[spare]] = -price[spare, None]
    return np.where(lawful, credit, -np.inf).ravel()


@lean
def _follow(job: _Job, first: int, past: int) -> None:
    """Viterbi's algorithm. A walk starts at a spot, so the part of its edge before that is taken off."""
    for track in range(first, past):
        for option in range(job.layers.bounds[track] * WIDTH, job.layers.bounds[track + 1] * WIDTH):
            if job.states[option].cost < np.inf:
                job.states[option].cost -= _into_edge(job, track, option)
        for layer in range(job.layers.bounds[track] + 1, job.layers.bounds[track + 1]):
            _advance(job, track, layer)
        _trace_back(job, track)


@inner
def _advance(job: _Job, track: int, layer: int) -> None:
    """Find the cheapest way to each option of a layer, by one A* search from all the options that may precede it."""
    search, router, turns, period = job.search, job.router, job.router.turns, job.period[track]
    _take_aim(job, layer)
    least, limit = _set_out(job, track, layer)
    edge = settle(search, limit)
    while edge != NONE:
        ahead = at_least(router, period, edge, job.aim)
        cost = search.labels[edge].cost - ahead
        if ahead == 0:
            limit = min(limit, _arrive(job, track, layer, edge, least + cost) - least + BEAM_S * job.per_second[track])
        for turn in range(turns.bounds[edge], turns.bounds[edge + 1]):
            onward = router.edge_cost[period, edge] + router.turn_cost[turn]
            reach(search, turns.onto[turn], cost + onward + at_least(router, period, turns.onto[turn], job.aim), edge)
        edge = settle(search, limit)


@inner
def _arrive(job: _Job, track: int, layer: int, edge: int, cost: float) -> float:
    """If the edge is an option of the layer, note the way to it and give the cost of its spot."""
    for option in range(layer * WIDTH, (layer + 1) * WIDTH):
        if job.layers.options[option].edge == edge:
            state = job.states[option]
            if cost < state.cost:
                state.cost, state.before = cost, _source(job, track, edge, layer)
            return cost + _into_edge(job, track, option)
    return np.inf


@inner
def _take_aim(job: _Job, layer: int) -> None:
    """A goal that is no farther from anywhere than any option of the layer."""
    job.aim[:] = np.iinfo(np.int32).max
    for option in job.layers.options[layer * WIDTH : (layer + 1) * WIDTH]:
        if option.edge != NONE:
            for column in range(len(job.aim)):
                job.aim[column] = min(job.aim[column], job.router.landmarks[option.edge, column])


@inner
def _set_out(job: _Job, track: int, layer: int) -> tuple[float, float]:
    """Begin the search for a layer. Its costs are counted from `least`, and time allows none beyond `limit`."""
    least, limit, fixes = np.inf, -np.inf, job.layers.fixes
    for source in _sources(job, track, layer):
        cost = _leaving_cost(job, track, source, layer)
        if cost < np.inf:
            allowed_s = HASTE * (fixes[layer].time_s - fixes[source // WIDTH].time_s) + GRACE_S
            least = min(least, cost)
            limit = max(limit, cost + _into_edge(job, track, source) + allowed_s * job.per_second[track])
    restart(job.search)
    for source in _sources(job, track, layer):
        if job.states[source].cost < np.inf:
            edge, cost = job.layers.options[source].edge, _leaving_cost(job, track, source, layer) - least
            reach(job.search, edge, cost + at_least(job.router, job.period[track], edge, job.aim), NONE)
    return least, limit - least


@inner
def _sources(job: _Job, track: int, layer: int) -> range:
    """The options that may precede a layer."""
    return range(max(job.layers.bounds[track], layer - 1 - MOST_SKIPPED) * WIDTH, layer * WIDTH)


@inner
def _leaving_cost(job: _Job, track: int, option: int, layer: int) -> float:
    """An option's cost, with the price of the fixes between it and a later layer."""
    return float(job.states[option].cost + (layer - 1 - option // WIDTH) * SKIP_S * job.per_second[track])


@inner
def _into_edge(job: _Job, track: int, option: int) -> float:
    """The cost from the start of an option's edge to its spot."""
    spot = job.layers.options[option]
    return float(job.router.edge_cost[job.period[track], spot.edge] * spot.offset_m / job.router.length_m[spot.edge])


@inner
def _source(job: _Job, track: int, edge: int, layer: int) -> int:
    """The option from which the search came to a settled edge."""
    while job.search.labels[edge].before != NONE:
        edge = job.search.labels[edge].before
    best, least = NONE, np.inf
    for source in _sources(job, track, layer):
        if job.layers.options[source].edge == edge and _leaving_cost(job, track, source, layer) < least:
            best, least = source, _leaving_cost(job, track, source, layer)
    return best


@inner
def _trace_back(job: _Job, track: int) -> None:
    """Mark the options of the walk that wastes least. Noise must not make a spot lie behind the one before."""
    option, least, options = NONE, np.inf, job.layers.options
    for end in _sources(job, track, job.layers.bounds[track + 1]):
        if job.states[end].cost < np.inf:
            waste = job.states[end].cost + _into_edge(job, track, end) - job.states[end].credit
            option, least = (end, waste) if waste < least else (option, least)
    while option != NONE:
        job.chosen[option // WIDTH], before = option, job.states[option].before
        if before != NONE and options[before].edge == options[option].edge:
            options[before].offset_m = min(options[before].offset_m, options[option].offset_m)
        option = before
