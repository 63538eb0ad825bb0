"""The cheapest paths between pairs of positions."""

from typing import NamedTuple

import numpy as np

from tripmill.kernels import Flags, Floats, Ints, as_int64, in_threads, inner, kernel, shares
from tripmill.ragged import bounds_of
from tripmill.roads.edges import NONE, opposite
from tripmill.roads.graph import Graph
from tripmill.roads.paths import EdgePaths, EdgePositions
from tripmill.roads.search import Search, add_goal, add_origin, begin, new_search, next_arrival, turn_cost


class _RouteQueries(NamedTuple):
    """Routes to find, each from the end of the edge `origin` to the start of the edge `goal`."""

    origin: Ints
    goal: Ints
    is_straight_ahead: Flags
    """Whether the goal lies ahead on the origin's own edge, so that no search is needed."""
    limit: Floats


def cheapest_paths(
    graph: Graph, length_m: Floats, origins: EdgePositions, goals: EdgePositions, limit: Floats, threads: int | None
) -> EdgePaths:
    """The cheapest path from each origin to its goal. It is empty if the edges in between cost more than the limit."""
    is_straight_ahead = (origins.edge == goals.edge) & (origins.offset_m <= goals.offset_m)
    queries = _RouteQueries(origins.edge, goals.edge, is_straight_ahead, limit)

    def find_share(share: tuple[int, int]) -> tuple[Ints, Ints]:
        first, past = share
        some_queries = _RouteQueries._make(np.array(column[first:past]) for column in queries)
        return _find_paths(graph, new_search(graph), some_queries)

    found = in_threads(find_share, shares(np.arange(len(limit) + 1), threads), threads)
    sizes = np.concatenate([share_sizes for share_sizes, _ in found])
    edge = np.concatenate([share_edges for _, share_edges in found])

    bounds = bounds_of(sizes)
    is_found = sizes > 0
    first_row = bounds[:-1][is_found]
    last_row = bounds[1:][is_found] - 1
    from_m = np.zeros(len(edge))
    from_m[first_row] = origins.offset_m[is_found]
    to_m = length_m[edge]
    to_m[last_row] = goals.offset_m[is_found]
    return EdgePaths(bounds, edge, from_m, to_m)


@kernel
def _find_paths(graph: Graph, search: Search, queries: _RouteQueries) -> tuple[Ints, Ints]:
    """The number of edges in each path, and the edges of all paths, end to end."""
    sizes = np.zeros(len(queries.origin), np.int64)
    edges = [NONE for _ in range(0)]  # an empty list whose type Numba can tell
    for query in range(len(sizes)):
        state = NONE
        if not queries.is_straight_ahead[query]:
            state = _best_arrival(graph, search, queries.origin[query], queries.goal[query], queries.limit[query])
            if state == NONE:
                continue
        first = len(edges)
        edges.append(queries.goal[query])
        while state >= 0:
            edges.append(as_int64(graph.states[state].edge))
            state = search.labels[state].previous
        sizes[query] = len(edges) - first
        for k in range(sizes[query] // 2):  # the path was listed from its end, so reverse it
            edges[first + k], edges[-1 - k] = edges[-1 - k], edges[first + k]
    return sizes, np.array(edges)


@inner
def _best_arrival(graph: Graph, search: Search, origin: int, goal: int, limit: float) -> int:
    """The last state of the cheapest path from the end of one edge to the start of another, or NONE."""
    goal_start = graph.states[opposite(goal)]
    begin(search, float(goal_start.x), float(goal_start.y), float(goal_start.z), 0.0)
    add_goal(graph, search, goal)
    add_origin(graph, search, origin, 0.0, as_int64(0), limit)
    best = NONE
    while True:
        state = next_arrival(graph, search, limit)
        if state == NONE:
            return best
        cost = search.labels[state].cost + turn_cost(graph, state, goal)
        if cost < limit:
            best = state
            limit = cost
