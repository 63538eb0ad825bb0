"""Tables of road distances, one for each vertex that a trip has set out from, filled on demand.

A table holds every vertex that costs at most its `reach_m` from its source. It is a small hash table in one block
of memory that all threads share, and never changes once it is published: a table that proves too small is
replaced. When the block is full, a table goes to its thread's spare block, and lasts for one use.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.kernels import Ints, kernel, lean
from tripmill.matching.atomics import fetch_and_add, publish, published
from tripmill.matching.graph import Graph, turn_cost_m
from tripmill.roads.search import NONE, Search, new_search, reach, restart, settle
from tripmill.roads.turns import Turns

ENTRY = np.dtype(
    [("vertex", "i4"), ("arc", "i4"), ("cost_m", "f4"), ("length_m", "u2"), ("heading", "u1"), ("back", "u1")]
)
"""The cheapest path to a vertex: its last arc, or NONE at the source, and the headings into it from both ends.

A table's first entry is its header, in which `vertex` counts its slots and `cost_m` is its reach.
"""
_PATH = np.dtype([("length_m", "f4"), ("heading", "u1")], align=True)
NO_TABLE, SPARE = 0, -1
_SLOTS_PER_ENTRY = 2  # half empty, so that a miss ends soon


class Tables(NamedTuple):
    """The table of vertex `v` begins at `entries[start[v]]`. `used[0]` entries are taken."""

    start: Ints
    entries: np.ndarray
    used: Ints

    def is_full(self) -> bool:
        """Whether a table has failed to fit."""
        return bool(self.used[0] > len(self.entries))


class Router(NamedTuple):
    """A graph with its tables, and one thread's working memory."""

    graph: Graph
    tables: Tables
    search: Search
    listed: NDArray[np.int32]
    paths: np.ndarray
    spare: np.ndarray


def new_tables(graph: Graph, megabytes: float) -> Tables:
    """Empty tables. Memory is taken only as they fill."""
    entries = np.empty(int(megabytes * 1e6) // ENTRY.itemsize, ENTRY)
    return Tables(np.zeros(len(graph.bounds), np.int64), entries, np.ones(1, np.int64))


def new_router(graph: Graph, tables: Tables, turns: Turns) -> Router:
    """A router for one thread."""
    size = len(graph.bounds)
    spare = np.empty(_SLOTS_PER_ENTRY * size, ENTRY)
    return Router(graph, tables, new_search(turns), np.empty(size, np.int32), np.empty(size, _PATH), spare)


@lean
def stored_table(router: Router, source: int) -> int:
    """The table that the vertex has so far, or NO_TABLE."""
    return int(published(router.tables.start, source))


@lean
def _block(router: Router, table: int) -> tuple[np.ndarray, int]:
    return (router.spare, 0) if table == SPARE else (router.tables.entries, table)


@lean
def reach_m(router: Router, table: int) -> float:
    """The cost up to which the table is complete; negative for NO_TABLE."""
    if table == NO_TABLE:
        return -1.0
    entries, start = _block(router, table)
    return float(entries[start].cost_m)


@lean
def find(router: Router, table: int, vertex: int) -> Any:
    """The vertex's entry in the table, or else an empty one, whose `vertex` is NONE."""
    entries, start = _block(router, table)
    slots = np.uint64(entries[start].vertex)
    slot = np.uint64(np.uint32(vertex * 0x9E3779B1)) * slots >> np.uint64(32)
    while True:
        entry = entries[np.uint64(start + 1) + slot]
        if entry.vertex == vertex or entry.vertex == NONE:
            return entry
        slot = slot + np.uint64(1) if slot + np.uint64(1) < slots else np.uint64(0)


@kernel
def new_table(router: Router, source: int, limit_m: float) -> int:
    """Search from a vertex as far as the limit, and keep what was found if there is room."""
    count = _explore(router, source, limit_m)
    slots = _SLOTS_PER_ENTRY * count
    table = fetch_and_add(router.tables.used, 0, 1 + slots)
    if table + 1 + slots > len(router.tables.entries):
        table = SPARE
    entries, start = _block(router, table)
    entries[start].vertex, entries[start].cost_m = slots, limit_m
    for slot in range(slots):
        entries[start + 1 + slot].vertex = NONE
    for k in range(count):
        vertex = router.listed[k]
        entry, label, path = find(router, table, vertex), router.search.labels[vertex], router.paths[vertex]
        entry.vertex, entry.arc, entry.cost_m = vertex, label.before, label.cost
        entry.length_m, entry.heading, entry.back = (
            path.length_m + 0.5,
            path.heading,
            router.graph.arcs[label.before].back,
        )
    if table != SPARE:
        publish(router.tables.start, source, table)
    return int(table)


@lean
def _explore(router: Router, source: int, limit_m: float) -> int:
    """Dijkstra's search, whose labels here name arcs. Lists the vertices that it settles, and says how many."""
    graph, search, paths = router.graph, router.search, router.paths
    restart(search)
    paths[source].length_m, paths[source].heading = 0, 0
    reach(search, source, 0.0, NONE)
    count, vertex = 0, settle(search, limit_m)
    while vertex != NONE:
        label = search.labels[vertex]
        last = graph.arcs[label.before]
        if vertex != source:
            paths[vertex].length_m = paths[last.tail].length_m + last.length_m
            paths[vertex].heading = last.heading if last.tail == source else paths[last.tail].heading
        for k in range(graph.bounds[vertex], graph.bounds[vertex + 1]):
            arc = graph.arcs[k]
            turn_m = 0.0 if vertex == source else turn_cost_m(graph, last.back, arc.heading)
            if label.cost + turn_m + arc.cost_m <= limit_m + 1:
                reach(search, arc.head, label.cost + turn_m + arc.cost_m, k)
        router.listed[count] = vertex
        count, vertex = count + 1, settle(search, limit_m)
    return count


@lean
def path_between(router: Router, table: int, source: int, target: int, tail: int) -> tuple[float, float]:
    """The weighted and the plain metres from the end of one edge to the start of another, by way of one of its tails.

    `table` is that of the source's head. Both are infinite if it does not reach so far.
    """
    graph, entry = router.graph, find(router, table, tail)
    if entry.vertex == NONE:
        return np.inf, np.inf
    enters, back, cost_m = graph.edges[target], graph.edges[source ^ 1].heading, float(entry.cost_m)
    if entry.arc != NONE:
        cost_m, back = cost_m + turn_cost_m(graph, back, entry.heading), entry.back
    cost_m += turn_cost_m(graph, back, enters.heading) + graph.arcs[graph.bounds[tail] + enters.exit].ban_m
    return cost_m, float(entry.length_m)
