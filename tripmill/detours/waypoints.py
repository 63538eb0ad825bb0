"""The reading of a track that favours the driver: the cheapest walk over edges that passes near its fixes.

A matcher seeks the likeliest route, and now and then draws a loop to reach the wrong carriageway or a stray fix.
Here any road near a fix will do, and a fix may be passed over if that saves more than a set price.
"""

from typing import NamedTuple

import numpy as np

from tripmill.detours.routing import Router
from tripmill.geodesy import distance_m
from tripmill.kernels import Floats, Ints, in_threads, lean, shares
from tripmill.roads import Roads
from tripmill.roads.grid import NEAR, Grid, streets_near
from tripmill.roads.search import NONE, Search, new_search, reach, relax, restart, settle
from tripmill.roads.shapes import Shapes
from tripmill.tracks import Tracks

SPACING_M = 100.0  # closer fixes add nothing to the shape of a route
HALT_M = 40.0  # a vehicle that keeps within this is standing still
REACH_M = 100.0  # a fix with no road this near says nothing of the route
DOUBT_M = 30.0  # any road this much farther than the nearest may be the one driven
STREETS = 6  # the most that are tried for one fix
MOST_SKIPPED = 2  # fixes in a row
SKIP_S = 70.0  # the price of passing over a fix
BEAM_S = 45.0  # an option that costs this much more than its fix's best is dropped
HASTE, GRACE_S = 2.0, 120.0  # nobody drives in some seconds what usually takes more than twice as many, and these

WAYPOINT = np.dtype([("fix", "i8"), ("halt_s", "f8"), ("edge", "i8"), ("offset_m", "f8")])
"""A fix that the walk passes, the longest halt before the next one, and its spot on the road."""
_OPTION = np.dtype([("edge", "i8"), ("offset_m", "f8"), ("cost", "f8"), ("before", "i8")])
"""A spot that a fix may stand for, the cost of the walk to the start of its edge, and the option before it."""
_WIDTH = 2 * STREETS


class _Job(NamedTuple):
    tracks: Tracks
    period: Ints
    per_second: Floats
    router: Router
    shapes: Shapes
    grid: Grid
    search: Search
    near: np.ndarray
    options: np.ndarray
    waypoints: np.ndarray


def find_waypoints(
    tracks: Tracks, period: Ints, per_second: Floats, roads: Roads, router: Router, threads: int | None
) -> tuple[Ints, np.ndarray]:
    """The bounds of each track's waypoints, and the waypoints. A track that no walk can follow has none.

    `per_second` is what a second of each track's driving costs.
    """
    waypoints = np.full(len(tracks.time_s), NONE, WAYPOINT)

    def follow(share: tuple[int, int]) -> None:
        options = np.empty(_WIDTH * np.diff(tracks.bounds).max(initial=0), _OPTION)
        room = new_search(roads.turns), np.empty(STREETS, NEAR), options
        _follow(_Job(tracks, period, per_second, router, roads.shapes, roads.grid, *room, waypoints), *share)

    in_threads(follow, shares(tracks.bounds, threads), threads)
    kept = np.flatnonzero(waypoints["edge"] != NONE)
    return np.searchsorted(kept, tracks.bounds), waypoints[kept]


@lean
def _follow(job: _Job, first: int, past: int) -> None:
    """Viterbi's algorithm, over layers of options."""
    for track in range(first, past):
        layers = _lay_out(job, track)
        for layer in range(layers):
            _advance(job, track, layer)
        _trace_back(job, track, layers)


@lean
def _lay_out(job: _Job, track: int) -> int:
    """Choose fixes that are well apart and near a road, with the last, and list their options. Returns how many."""
    bounds, time_s, lat, lon = job.tracks
    start, layers, still_since = bounds[track], 0, bounds[track]
    for fix in range(start, bounds[track + 1]):
        last = job.waypoints[start + layers - 1].fix if layers else fix
        due = not layers or distance_m(lat[last], lon[last], lat[fix], lon[fix]) > SPACING_M
        if (due or fix == bounds[track + 1] - 1) and _list_options(job, fix, layers):
            job.waypoints[start + layers].fix = fix
            layers += 1
        if distance_m(lat[still_since], lon[still_since], lat[fix], lon[fix]) > HALT_M:
            still_since = fix
        waypoint = job.waypoints[start + max(layers - 1, 0)]
        waypoint.halt_s = max(waypoint.halt_s, time_s[fix] - time_s[still_since])
    return layers


@lean
def _list_options(job: _Job, fix: int, layer: int) -> bool:
    """Both directions of each street that is about as near as the nearest."""
    count = streets_near(job.shapes, job.grid, job.tracks.lat[fix], job.tracks.lon[fix], REACH_M, job.near)
    for slot in range(_WIDTH):
        option, street = job.options[layer * _WIDTH + slot], job.near[slot >> 1]
        option.edge, option.cost, option.before = NONE, np.inf, NONE
        if slot >> 1 < count and street.distance_m <= job.near[0].distance_m + DOUBT_M:
            option.edge = 2 * street.street + (slot & 1)
            option.offset_m = job.shapes.length_m[option.edge] - street.along_m if slot & 1 else street.along_m
    return count > 0


@lean
def _advance(job: _Job, track: int, layer: int) -> None:
    """Find the cheapest way to each option of a layer. If none leads to an early layer, the walk may begin there."""
    search, period, per_second = job.search, job.period[track], job.per_second[track]
    here, earliest = layer * _WIDTH, max(0, layer - 1 - MOST_SKIPPED)
    least = np.inf
    for source in range(earliest * _WIDTH, here):
        least = min(least, _leaving_cost(job, track, source, layer))
    restart(search)
    for source in range(earliest * _WIDTH, here):
        if job.options[source].cost < np.inf:
            reach(search, job.options[source].edge, _leaving_cost(job, track, source, layer) - least, NONE)
    limit, reached = _feasible(job, track, layer) - least, False
    edge = settle(search, limit)
    while edge != NONE:
        cost = search.labels[edge].cost
        for slot in range(here, here + _WIDTH):
            if job.options[slot].edge == edge:
                job.options[slot].cost, job.options[slot].before = least + cost, _source(job, track, edge, layer)
                limit, reached = min(limit, cost + _into_edge(job, period, slot) + BEAM_S * per_second), True
        relax(search, job.router.turns, job.router.turn_cost, edge, cost + job.router.edge_cost[period, edge])
        edge = settle(search, limit)
    if not reached and layer <= MOST_SKIPPED:
        for slot in range(here, here + _WIDTH):
            if job.options[slot].edge != NONE:
                job.options[slot].cost = -_into_edge(job, period, slot)


@lean
def _feasible(job: _Job, track: int, layer: int) -> float:
    """The most that a walk may have cost by a layer, given the time since the layers before."""
    most, start = -np.inf, job.tracks.bounds[track]
    for before in range(max(0, layer - 1 - MOST_SKIPPED), layer):
        elapsed_s = (
            job.tracks.time_s[job.waypoints[start + layer].fix] - job.tracks.time_s[job.waypoints[start + before].fix]
        )
        best = _best(job, track, before)
        if best != NONE:
            spent = _leaving_cost(job, track, best, layer) + _into_edge(job, job.period[track], best)
            most = max(most, spent + (HASTE * elapsed_s + GRACE_S) * job.per_second[track])
    return most


@lean
def _leaving_cost(job: _Job, track: int, option: int, layer: int) -> float:
    """An option's cost, with the price of the fixes between it and a later layer."""
    return float(job.options[option].cost + (layer - 1 - option // _WIDTH) * SKIP_S * job.per_second[track])


@lean
def _into_edge(job: _Job, period: int, option: int) -> float:
    """The cost from the start of an option's edge to its spot."""
    spot = job.options[option]
    return float(job.router.edge_cost[period, spot.edge] * spot.offset_m / job.router.length_m[spot.edge])


@lean
def _source(job: _Job, track: int, edge: int, layer: int) -> int:
    """The option from which the search came to a settled edge."""
    while job.search.labels[edge].before != NONE:
        edge = job.search.labels[edge].before
    best, least = NONE, np.inf
    for source in range(max(0, layer - 1 - MOST_SKIPPED) * _WIDTH, layer * _WIDTH):
        cost = _leaving_cost(job, track, source, layer)
        if job.options[source].edge == edge and cost < least:
            best, least = source, cost
    return best


@lean
def _best(job: _Job, track: int, layer: int) -> int:
    """The option of a layer whose spot costs least, or NONE."""
    best, least = NONE, np.inf
    for option in range(layer * _WIDTH, (layer + 1) * _WIDTH):
        if job.options[option].cost < np.inf:
            cost = job.options[option].cost + _into_edge(job, job.period[track], option)
            if cost < least:
                best, least = option, cost
    return best


@lean
def _trace_back(job: _Job, track: int, layers: int) -> None:
    """Give the fixes on the cheapest walk their spots. Noise must not make a spot lie behind the one before."""
    option = NONE
    for layer in range(max(0, layers - 1 - MOST_SKIPPED), layers):
        best = _best(job, track, layer)
        option = option if best == NONE else best
    edge, offset_m = NONE, 0.0
    while option != NONE:
        spot, waypoint = job.options[option], job.waypoints[job.tracks.bounds[track] + option // _WIDTH]
        edge, offset_m = spot.edge, min(offset_m, spot.offset_m) if spot.edge == edge else spot.offset_m
        waypoint.edge, waypoint.offset_m, option = edge, offset_m, spot.before
