"""Tables of road distances, one for each vertex that a trip has set out from, filled on demand.

A table holds every vertex that costs at most its `reach_m` from its source. It is a small hash table in one block
of memory that all threads share, and never changes once it is published: a table that proves too small is
replaced. When the block is full, a table goes to its thread's spare block, and lasts until the next one.
"""

from typing import Any, NamedTuple

import numpy as np

from tripmill.kernels import Ints, inner, kernel
from tripmill.matching.exploring import NONE, Explorer, explore, new_explorer
from tripmill.matching.graph import Graph, turn_cost_m
from tripmill.matching.intrinsics import fetch_and_add, prefetch, publish, published, widened

ENTRY = np.dtype(
    [("vertex", "i4"), ("arc", "i4"), ("cost_m", "f4"), ("length_m", "u2"), ("heading", "u1"), ("back", "u1")]
)
"""The cheapest path to a vertex: its last arc, or NONE at the source, and the headings into it from its two ends."""
_LINE = 4  # entries to a cache line
_SPARE = -1


class Table(NamedTuple):
    """The `2**bits` entries from `start` on. That of a vertex with none yet is empty, and its reach is negative."""

    start: int
    bits: int
    reach_m: int


class Tables(NamedTuple):
    """`packed` has each vertex's Table as one word, which threads can swap. `used[0]` entries are taken."""

    packed: Ints
    entries: np.ndarray
    used: Ints

    def is_full(self) -> bool:
        """Whether a table has failed to fit."""
        return bool(self.used[0] > len(self.entries))


class Router(NamedTuple):
    """A graph with its tables, and one thread's working memory."""

    graph: Graph
    tables: Tables
    explorer: Explorer
    spare: np.ndarray


def new_tables(graph: Graph, megabytes: float) -> Tables:
    """Empty tables. Memory is taken only as they fill."""
    entries = np.empty(int(megabytes * 1e6) // ENTRY.itemsize + 2 * _LINE, ENTRY)
    entries = entries[-entries.ctypes.data // ENTRY.itemsize % _LINE :]
    entries["vertex"][:_LINE] = NONE
    return Tables(np.zeros(len(graph.bounds), np.int64), entries, np.array([_LINE]))


def new_router(graph: Graph, tables: Tables) -> Router:
    """A router for one thread."""
    return Router(graph, tables, new_explorer(graph), np.empty(3 * len(graph.bounds) + _LINE, ENTRY))


@inner
def stored_table(router: Router, source: int) -> Table:
    """The table that the vertex has so far."""
    word = published(router.tables.packed, source)
    return Table(word >> 32, word & 0xFF, (word >> 8 & 0xFFFFFF) - 1)


@inner
def _slot(table: Table, vertex: int) -> int:
    """Neighbours on the map have neighbouring numbers, and are kept in one cache line."""
    line = ((vertex >> 2) * 0x9E3779B1 & 0xFFFFFFFF) << table.bits >> 34
    return line << 2 | vertex & 3


@inner
def expect(router: Router, table: Table, vertex: int) -> None:
    """Ask memory for the vertex's entry in a stored table. Waiting for many at once costs no more than for one."""
    prefetch(router.tables.entries, table.start + _slot(table, vertex))


@inner
def find(router: Router, table: Table, vertex: int) -> Any:
    """The vertex's entry in the table, or else an empty one, whose `vertex` is NONE."""
    entries, start = (router.spare, 0) if table.start == _SPARE else (router.tables.entries, table.start)
    slot = _slot(table, vertex)
    while True:
        entry = entries[np.uint64(start + slot)]
        if entry.vertex in (vertex, NONE):
            return entry
        slot = (slot + _LINE + 1) & ((1 << table.bits) - 1)


@kernel
def new_table(router: Router, source: int, reach_m: int) -> Table:
    """Search from a vertex as far as the reach, and keep what was found if there is room."""
    count, bits = explore(router.graph, router.explorer, source, reach_m), 2
    while 2 << bits < 3 * count:  # a third stays empty, so that a miss ends soon
        bits += 1
    start = fetch_and_add(router.tables.used, 0, 1 << bits)
    fits = start + (1 << bits) <= len(router.tables.entries)
    table = Table(start if fits else _SPARE, bits, reach_m)
    for entry in (router.tables.entries[start:] if fits else router.spare)[: 1 << bits]:
        entry.vertex = NONE
    for vertex in router.explorer.listed[:count]:
        entry, visit = find(router, table, widened(vertex)), router.explorer.visits[vertex]
        entry.vertex, entry.arc, entry.cost_m = vertex, visit.arc, visit.cost_m
        entry.length_m, entry.heading, entry.back = visit.length_m + 0.5, visit.heading, visit.back
    if fits:
        publish(router.tables.packed, source, start << 32 | (reach_m + 1) << 8 | bits)
    return table


@inner
def path_between(
    router: Router, table: Table, source: int, target: int, tail: int, ban_m: float
) -> tuple[float, float]:
    """The weighted and the plain metres from the end of one edge to the start of another, by one of its tails.

    `table` is that of the source's head. Both are infinite if it does not reach so far. `ban_m` is added if
    the last turn is forbidden.
    """
    graph, entry = router.graph, find(router, table, tail)
    if entry.vertex == NONE:
        return np.inf, np.inf
    enters, back, cost_m = graph.edges[target], graph.edges[source ^ 1].heading, float(entry.cost_m)
    if entry.arc != NONE:
        cost_m, back = cost_m + turn_cost_m(graph, back, entry.heading), entry.back
    if enters.past_tail - enters.first_tail > 1:
        cost_m += ban_m * graph.arcs[graph.bounds[tail] + enters.exit].banned
    return cost_m + turn_cost_m(graph, back, enters.heading), float(entry.length_m)


@inner
def list_path(router: Router, source: int, target: int, cost_m: float) -> int:
    """Put the edges between two vertices in the explorer's `listed`, the last first, and say how many there are."""
    table = stored_table(router, source)
    if find(router, table, target).vertex == NONE:
        table = new_table(router, source, int(cost_m) + 1)
    count = 0
    while target != source:
        arc = router.graph.arcs[find(router, table, target).arc]
        router.explorer.listed[count] = arc.edge
        count, target = count + 1, widened(arc.tail)
    return count
