"""The cheapest route between two spots, by A* with landmarks (Goldberg and Harrelson's ALT).

A route from here to a goal costs at least the difference between their costs from any landmark, or to it.
That bound steers Dijkstra's search, and changes nothing but its speed.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.detours.paths import Spots
from tripmill.kernels import Floats, Ints, in_threads, inner, kernel, lean, shares
from tripmill.roads import Roads
from tripmill.roads.search import NONE, Search, TurnCosts, new_search, reach, relax, restart, settle
from tripmill.roads.shapes import Stretches
from tripmill.roads.turns import Turns

LANDMARKS = (2, 16)  # the fewest and the most
LANDMARK_EDGES = 2_000_000  # each landmark takes two searches of the whole map, so a large map gets fewer
_TICKS = 64  # to a unit of cost


class Router(NamedTuple):
    """`edge_cost` has a row for each period. In a period, `landmarks` bound costs when multiplied by its `scale`."""

    turns: Turns
    length_m: Floats
    edge_cost: NDArray[np.float32]
    turn_cost: TurnCosts
    landmarks: NDArray[np.int32]
    scale: Floats


def new_router(roads: Roads, edge_cost: np.ndarray, turn_cost: np.ndarray, hub: int) -> Router:
    """A router whose landmarks lie around the edge `hub`. They also serve for any costs that are no lower."""
    edge_cost = edge_cost.astype(np.float32, copy=False)
    scale = edge_cost.mean(axis=1, dtype=np.float64)
    least = reduce(np.minimum, map(np.divide, edge_cost, scale)) * scale.mean()
    bounds = _landmarks(roads.turns, least, hub, int(np.clip(LANDMARK_EDGES // len(least), *LANDMARKS)))
    scale = scale / scale.mean() / _TICKS
    return Router(roads.turns, np.array(roads.length_m), edge_cost, turn_cost.astype(np.float32), bounds, scale)


def _landmarks(turns: Turns, cost: Floats, hub: int, count: int) -> NDArray[np.int32]:
    """Each landmark is the junction farthest, both ways, from those before it. Opposite costs search backwards."""
    search, free = new_search(turns), np.zeros(len(turns.onto), np.float32)
    opposite = np.arange(len(cost)) ^ 1

    def spread(source: int, cost: Floats) -> Floats:
        _flood(search, turns, free, cost, source)
        return np.where(search.labels["settled_in"] == search.state["number"], search.labels["cost"], 0)

    bounds, nearest = np.empty((len(cost), 2 * count), np.int32), spread(hub, cost)
    for column in range(count):
        landmark = int(nearest.argmax())
        away, back = spread(landmark, cost), spread(landmark, cost[opposite])
        bounds[:, column], bounds[:, count + column] = away * _TICKS, back * -_TICKS
        nearest = np.minimum(nearest if column else np.inf, np.minimum(away, back))
    return bounds


@lean
def _flood(search: Search, turns: Turns, turn_cost: TurnCosts, cost: Floats, source: int) -> None:
    restart(search)
    relax(search, turns, turn_cost, source, 0.0)
    edge = settle(search, np.inf)
    while edge != NONE:
        relax(search, turns, turn_cost, edge, search.labels[edge].cost + cost[edge])
        edge = settle(search, np.inf)


def best_routes(
    router: Router, period: Ints, origins: Spots, goals: Spots, limit: Floats, threads: int | None
) -> Stretches:
    """The cheapest route from each origin to its goal. It is empty if there is none within the limit."""
    stays = (origins.edge == goals.edge) & (origins.offset_m <= goals.offset_m)

    def find(share: tuple[int, int]) -> tuple[Ints, Ints]:
        queries = (np.array(column[slice(*share)]) for column in (period, origins.edge, goals.edge, stays, limit))
        return _routes(router, new_search(router.turns), *queries)

    found = in_threads(find, shares(np.arange(len(period) + 1), threads), threads)
    sizes, edge = (np.concatenate(part) for part in zip(*found, strict=True))
    bounds, some = np.concatenate([[0], np.cumsum(sizes)]), sizes > 0
    from_m, to_m = np.zeros(len(edge)), router.length_m[edge]
    from_m[bounds[:-1][some]], to_m[bounds[1:][some] - 1] = origins.offset_m[some], goals.offset_m[some]
    return Stretches(bounds, edge, from_m, to_m)


@kernel
def _routes(
    router: Router, search: Search, period: Ints, origin: Ints, goal: Ints, stays: np.ndarray, limit: Floats
) -> tuple[Ints, Ints]:
    """The number of edges in each route, and the edges of all."""
    sizes, edges = np.zeros(len(period), np.int64), [0][:0]
    for query in range(len(period)):
        first = len(edges)
        if not stays[query]:
            if not _seek(router, search, period[query], origin[query], goal[query], limit[query]):
                continue
            edge = goal[query]
            while edge != NONE:
                edges.append(edge)
                edge = search.labels[edge].before
        edges.append(origin[query])
        sizes[query] = len(edges) - first
        for k in range(sizes[query] // 2):
            edges[first + k], edges[-1 - k] = edges[-1 - k], edges[first + k]
    return sizes, np.array(edges)


@inner
def _seek(router: Router, search: Search, period: int, origin: int, goal: int, limit: float) -> bool:
    """Search from the end of one edge to the start of another.

    A label holds the cost to the end of its edge, plus the bound from there, where its opposite starts;
    the goal's holds the cost alone.
    """
    restart(search)
    turns, aim, edge, before, spent = router.turns, router.landmarks[goal], origin, NONE, 0.0
    while True:
        for turn in range(turns.bounds[edge], turns.bounds[edge + 1]):
            onto = turns.onto[turn]
            cost = spent + router.turn_cost[turn]
            if onto == goal:
                reach(search, onto, cost, before)
            elif router.edge_cost[period, onto] < np.inf:
                reach(
                    search,
                    onto,
                    cost + router.edge_cost[period, onto] + at_least(router, period, onto ^ 1, aim),
                    before,
                )
        edge = before = settle(search, limit)
        if edge in (NONE, goal):
            return edge == goal
        spent = search.labels[edge].cost - at_least(router, period, edge ^ 1, aim)


@inner
def at_least(router: Router, period: int, edge: int, goal: NDArray[np.int32]) -> float:
    """A bound on the cost from the start of an edge to a goal, which is given as its row of `landmarks`."""
    ticks = np.int32(0)
    for column in range(len(goal)):
        ticks = max(ticks, np.int32(goal[column] - router.landmarks[edge, column]))
    return float(ticks * router.scale[period])
