"""The reading of a track that favours the driver: the walk near its fixes that wastes least.

A matcher seeks the likeliest route, and now and then draws a loop to reach the wrong carriageway or a stray fix.
Here any road near a fix will do, and a fix may be passed over if that saves more than a set price. A walk is credited
with what the best route from its start costs, and the best route to its end, so doubtful ends go the driver's way too.
"""

from typing import NamedTuple

import numpy as np

from tripmill.detours.options import WIDTH, Layers
from tripmill.detours.paths import Spots, ends, owners
from tripmill.detours.referee import Measured, Referee
from tripmill.detours.routing import Router
from tripmill.kernels import Floats, Ints, in_threads, lean, shares
from tripmill.roads.search import NONE, Search, new_search, reach, relax, restart, settle

MOST_SKIPPED = 2  # fixes in a row
SKIP_S = 80.0  # the price of passing over a fix
BEAM_S = 60.0  # an option that costs this much more than its fix's best is dropped
HASTE, GRACE_S = 2.0, 120.0  # nobody drives in some seconds what usually takes more than twice as many, and these
CREDITED = 0.25

_STATE = np.dtype([("cost", "f8"), ("credit", "f8"), ("before", "i8")])
"""An option's cost up to the start of its edge, its credit if the walk ends there, and the option before it."""


class _Job(NamedTuple):
    layers: Layers
    states: np.ndarray
    period: Ints
    per_second: Floats
    router: Router
    search: Search
    chosen: Ints


def find_waypoints(layers: Layers, period: Ints, matched: Measured, referee: Referee, threads: int | None) -> Ints:
    """The option that the kindest walk takes in each layer, or NONE. A track that no walk can follow has only NONE."""
    per_second, chosen = matched.cost / matched.time_s, np.full(len(layers.fixes), NONE)
    states = _credited_ends(layers, period, matched, referee, threads)

    def follow(share: tuple[int, int]) -> None:
        _follow(
            _Job(layers, states, period, per_second, referee.driver, new_search(referee.roads.turns), chosen), *share
        )

    in_threads(follow, shares(layers.bounds, threads), threads)
    return chosen


def _credited_ends(
    layers: Layers, period: Ints, matched: Measured, referee: Referee, threads: int | None
) -> np.ndarray:
    """A walk begins in the first layer and ends in the last, or in their neighbours at the price of a skip."""
    states = np.full(len(layers.options), np.array((np.inf, -np.inf, NONE), _STATE))
    option = np.flatnonzero((layers.options["edge"] != NONE) & ~referee.roads.wrong_way[layers.options["edge"]])
    track, (origins, goals) = owners(layers.bounds)[option // WIDTH], ends(matched.paths)
    spare = np.diff(layers.bounds)[track] > 4
    for starting, skipped in (
        (True, option // WIDTH - layers.bounds[track]),
        (False, layers.bounds[track + 1] - 1 - option // WIDTH),
    ):
        rows, own, skipped = (column[skipped <= spare] for column in (option, track, skipped))
        spots = Spots(layers.options["edge"][rows], layers.options["offset_m"][rows])
        pairs = (spots, goals.take(own)) if starting else (origins.take(own), spots)
        cost = referee.best(period[own], *pairs, matched.cost[own], threads).cost
        per_second, least = (matched.cost / matched.time_s)[own], np.full(len(layers.fixes), np.inf)
        np.minimum.at(least, rows // WIDTH, cost)
        credit = (1 - CREDITED) * least[rows // WIDTH] + CREDITED * cost - skipped * SKIP_S * per_second
        credit[np.isinf(cost)] = -np.inf
        if starting:
            into_edge = (
                referee.driver.edge_cost[period[own], spots.edge] * spots.offset_m / referee.roads.length_m[spots.edge]
            )
            states["cost"][rows] = -credit - into_edge
        else:
            states["credit"][rows] = credit
    return states


@lean
def _follow(job: _Job, first: int, past: int) -> None:
    """Viterbi's algorithm."""
    for track in range(first, past):
        for layer in range(job.layers.bounds[track] + 1, job.layers.bounds[track + 1]):
            _advance(job, track, layer)
        _trace_back(job, track)


@lean
def _advance(job: _Job, track: int, layer: int) -> None:
    """Find the cheapest way to each option of a layer, by one search from all the options that may precede it."""
    search, router, options = job.search, job.router, range(layer * WIDTH, (layer + 1) * WIDTH)
    least, limit = _set_out(job, track, layer)
    edge = settle(search, limit)
    while edge != NONE:
        cost = search.labels[edge].cost
        for option in options:
            if job.layers.options[option].edge == edge:
                state = job.states[option]
                if least + cost < state.cost:
                    state.cost, state.before = least + cost, _source(job, track, edge, layer)
                limit = min(limit, cost + _into_edge(job, track, option) + BEAM_S * job.per_second[track])
        relax(search, router.turns, router.turn_cost, edge, cost + router.edge_cost[job.period[track], edge])
        edge = settle(search, limit)


@lean
def _set_out(job: _Job, track: int, layer: int) -> tuple[float, float]:
    """Begin the search for a layer. Its costs are counted from `least`, and time allows none beyond `limit`."""
    least, limit, fixes = np.inf, -np.inf, job.layers.fixes
    for source in _sources(job, track, layer):
        cost = _leaving_cost(job, track, source, layer)
        if cost < np.inf:
            allowed_s = HASTE * (fixes[layer].time_s - fixes[source // WIDTH].time_s) + GRACE_S
            least, limit = (
                min(least, cost),
                max(limit, cost + _into_edge(job, track, source) + allowed_s * job.per_second[track]),
            )
    restart(job.search)
    for source in _sources(job, track, layer):
        if job.states[source].cost < np.inf:
            reach(job.search, job.layers.options[source].edge, _leaving_cost(job, track, source, layer) - least, NONE)
    return least, limit - least


@lean
def _sources(job: _Job, track: int, layer: int) -> range:
    """The options that may precede a layer."""
    return range(max(job.layers.bounds[track], layer - 1 - MOST_SKIPPED) * WIDTH, layer * WIDTH)


@lean
def _leaving_cost(job: _Job, track: int, option: int, layer: int) -> float:
    """An option's cost, with the price of the fixes between it and a later layer."""
    return float(job.states[option].cost + (layer - 1 - option // WIDTH) * SKIP_S * job.per_second[track])


@lean
def _into_edge(job: _Job, track: int, option: int) -> float:
    """The cost from the start of an option's edge to its spot."""
    spot = job.layers.options[option]
    return float(job.router.edge_cost[job.period[track], spot.edge] * spot.offset_m / job.router.length_m[spot.edge])


@lean
def _source(job: _Job, track: int, edge: int, layer: int) -> int:
    """The option from which the search came to a settled edge."""
    while job.search.labels[edge].before != NONE:
        edge = job.search.labels[edge].before
    best, least = NONE, np.inf
    for source in _sources(job, track, layer):
        if job.layers.options[source].edge == edge and _leaving_cost(job, track, source, layer) < least:
            best, least = source, _leaving_cost(job, track, source, layer)
    return best


@lean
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
