"""The cheapest route between two positions, by A* with landmarks (Goldberg and Harrelson's ALT).

By the triangle inequality, a route costs at least the difference between its two ends' costs from any landmark, or to
any landmark. That lower bound steers Dijkstra's search toward the goal, and changes nothing but its speed.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.kernels import Flags, Floats, Ints, in_threads, inner, kernel, lean, shares
from tripmill.ragged import bounds_of
from tripmill.roads import Roads
from tripmill.roads.edges import NONE, opposite
from tripmill.roads.paths import EdgePaths, EdgePositions
from tripmill.roads.search import EdgeSearch, TurnCosts, new_search, offer, relax, restart, settle_next, settled_costs
from tripmill.roads.turns import Turns

# Each landmark takes two searches of the whole map, so a large map gets fewer.
_FEWEST_LANDMARKS = 2
_MOST_LANDMARKS = 16  # the ticks of one edge then fill two cache lines
_LANDMARKS_TIMES_EDGES = 2_000_000  # this affects only speed: a map of up to 125,000 edges gets the most landmarks
_TICKS_PER_COST = 64  # costs to landmarks are whole ticks, which the processor compares many at a time

LandmarkTicks = NDArray[np.int32]


class LandmarkRouter(NamedTuple):
    """A map with costs for its edges and turns. An infinite cost closes an edge or a turn."""

    turns: Turns
    length_m: Floats
    edge_cost: NDArray[np.float32]
    """A row for each period, and a column for each edge."""
    turn_cost: TurnCosts
    landmark_ticks: LandmarkTicks
    """A row for the start of each edge: the cost from each landmark, and then minus the cost to each landmark."""
    cost_per_tick: Floats
    """What a tick is worth in each period."""


class _RouteQueries(NamedTuple):
    """Routes to find, each from the end of the edge `origin` to the start of the edge `goal`."""

    period: Ints
    origin: Ints
    goal: Ints
    is_straight_ahead: Flags
    """Whether the goal lies ahead on the origin's own edge, so that no search is needed."""
    limit: Floats


def new_landmark_router(roads: Roads, edge_cost: np.ndarray, turn_cost: np.ndarray, hub: int) -> LandmarkRouter:
    """A router whose landmarks lie far out from the edge `hub`. They stay valid if any of its costs are raised.

    One set of landmarks serves all periods. Each period's costs are divided by their mean, and each edge takes the
    least of its results. A bound from those costs holds in any period, once it is multiplied by that period's mean.
    """
    edge_cost = edge_cost.astype(np.float32, copy=False)
    edge_count = edge_cost.shape[1]
    period_mean = edge_cost.mean(axis=1, dtype=np.float64)
    least_relative_cost = np.full(edge_count, np.inf)
    for cost, mean in zip(edge_cost, period_mean, strict=True):
        least_relative_cost = np.minimum(least_relative_cost, cost / mean)
    landmark_count = int(np.clip(_LANDMARKS_TIMES_EDGES // edge_count, _FEWEST_LANDMARKS, _MOST_LANDMARKS))
    return LandmarkRouter(
        turns=roads.turns,
        length_m=np.array(roads.length_m),
        edge_cost=edge_cost,
        turn_cost=turn_cost.astype(np.float32),
        landmark_ticks=_place_landmarks(roads.turns, least_relative_cost * period_mean.mean(), hub, landmark_count),
        cost_per_tick=period_mean / period_mean.mean() / _TICKS_PER_COST,
    )


def _place_landmarks(turns: Turns, cost: Floats, hub: int, count: int) -> LandmarkTicks:
    """The first landmark is the junction farthest from the hub. Each other is the farthest from those before it."""
    search = new_search(turns)
    free_turns = np.zeros(len(turns.onto), np.float32)
    reverse_cost = cost[opposite(np.arange(len(cost)))]  # a search with these finds the costs toward its source

    def costs_around(source: int, edge_cost: Floats) -> NDArray[np.float32]:
        _search_whole_map(search, turns, free_turns, edge_cost, source)
        return settled_costs(search)

    ticks = np.empty((len(cost), 2 * count), np.int32)
    landmark = int(costs_around(hub, cost).argmax())
    to_nearest_landmark = np.full(len(cost), np.inf, np.float32)
    for number in range(count):
        from_landmark = costs_around(landmark, cost)
        to_landmark = costs_around(landmark, reverse_cost)
        ticks[:, number] = from_landmark * _TICKS_PER_COST
        ticks[:, count + number] = to_landmark * -_TICKS_PER_COST
        to_nearest_landmark = np.minimum(to_nearest_landmark, np.minimum(from_landmark, to_landmark))
        landmark = int(to_nearest_landmark.argmax())
    return ticks


@lean
def _search_whole_map(search: EdgeSearch, turns: Turns, turn_cost: TurnCosts, edge_cost: Floats, source: int) -> None:
    """Settle every edge that can be reached from the end of the edge `source`."""
    restart(search)
    relax(search, turns, turn_cost, source, 0.0)
    edge = settle_next(search, np.inf)
    while edge != NONE:
        relax(search, turns, turn_cost, edge, search.labels[edge].cost + edge_cost[edge])
        edge = settle_next(search, np.inf)


@inner
def lower_bound(router: LandmarkRouter, period: int, edge: int, goal_ticks: LandmarkTicks) -> float:
    """The least that a route can cost from the start of an edge to a goal, given the goal's `landmark_ticks`."""
    ticks = np.int32(0)
    for column in range(len(goal_ticks)):
        ticks = max(ticks, np.int32(goal_ticks[column] - router.landmark_ticks[edge, column]))
    return float(ticks * router.cost_per_tick[period])


def cheapest_paths(
    router: LandmarkRouter,
    period: Ints,
    origins: EdgePositions,
    goals: EdgePositions,
    limit: Floats,
    threads: int | None,
) -> EdgePaths:
    """The cheapest path from each origin to its goal. It is empty if the edges in between cost more than the limit."""
    is_straight_ahead = (origins.edge == goals.edge) & (origins.offset_m <= goals.offset_m)
    queries = _RouteQueries(period, origins.edge, goals.edge, is_straight_ahead, limit)

    def find_share(share: tuple[int, int]) -> tuple[Ints, Ints]:
        first, past = share
        some_queries = _RouteQueries._make(np.array(column[first:past]) for column in queries)
        return _find_paths(router, new_search(router.turns), some_queries)

    found = in_threads(find_share, shares(np.arange(len(period) + 1), threads), threads)
    sizes = np.concatenate([share_sizes for share_sizes, _ in found])
    edge = np.concatenate([share_edges for _, share_edges in found])

    bounds = bounds_of(sizes)
    is_found = sizes > 0
    first_row = bounds[:-1][is_found]
    last_row = bounds[1:][is_found] - 1
    from_m = np.zeros(len(edge))
    from_m[first_row] = origins.offset_m[is_found]
    to_m = router.length_m[edge]
    to_m[last_row] = goals.offset_m[is_found]
    return EdgePaths(bounds, edge, from_m, to_m)


@kernel
def _find_paths(router: LandmarkRouter, search: EdgeSearch, queries: _RouteQueries) -> tuple[Ints, Ints]:
    """The number of edges in each path, and the edges of all paths, end to end."""
    sizes = np.zeros(len(queries.period), np.int64)
    edges = [NONE for _ in range(0)]  # an empty list whose type Numba can tell
    for query in range(len(sizes)):
        origin = queries.origin[query]
        goal = queries.goal[query]
        first = len(edges)
        if not queries.is_straight_ahead[query]:
            if not _search_to_goal(router, search, queries.period[query], origin, goal, queries.limit[query]):
                continue
            edge = goal
            while edge != NONE:
                edges.append(edge)
                edge = search.labels[edge].previous
        edges.append(origin)
        sizes[query] = len(edges) - first
        for k in range(sizes[query] // 2):  # the path was listed from its end, so reverse it
            edges[first + k], edges[-1 - k] = edges[-1 - k], edges[first + k]
    return sizes, np.array(edges)


@inner
def _search_to_goal(
    router: LandmarkRouter, search: EdgeSearch, period: int, origin: int, goal: int, limit: float
) -> bool:
    """Search from the end of one edge to the start of another, and say whether a path was found.

    The goal's label holds the cost to its start. Any other label holds the cost to the end of its edge, plus the lower
    bound from there. The end of an edge is the start of its opposite, which is where that bound is looked up.
    """
    turns = router.turns
    goal_ticks = router.landmark_ticks[goal]
    restart(search)
    edge = origin
    previous = NONE  # the origin is not labelled, because a path may come round to it again
    cost_so_far = 0.0
    while True:
        for turn in range(turns.bounds[edge], turns.bounds[edge + 1]):
            onto = turns.onto[turn]
            cost_to_start = cost_so_far + router.turn_cost[turn]
            if onto == goal:
                offer(search, onto, cost_to_start, previous)
            elif router.edge_cost[period, onto] < np.inf:
                cost_to_end = cost_to_start + router.edge_cost[period, onto]
                offer(search, onto, cost_to_end + lower_bound(router, period, opposite(onto), goal_ticks), previous)
        edge = settle_next(search, limit)
        if edge in (NONE, goal):
            return edge == goal
        previous = edge
        cost_so_far = search.labels[edge].cost - lower_bound(router, period, opposite(edge), goal_ticks)
