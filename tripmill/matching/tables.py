"""Tables of road distances, one for each vertex that a trip has set out from, filled on demand.

A table holds every vertex that costs at most `reach_m` from its source. It is a small hash table inside one block of
memory, which all threads share. A table never changes once it is stored, so threads read it without a lock. One that
proves too short is replaced by a new one. When the block is full, a new table goes to its thread's `overflow` block
instead, where it lasts until that thread makes the next.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.kernels import Ints, Record, Records, as_int64, inner, kernel
from tripmill.matching.graph import JunctionGraph, turn_cost_m
from tripmill.matching.intrinsics import fetch_and_add, load_acquire, prefetch, store_release
from tripmill.matching.search import BoundedSearch, new_bounded_search, search_around
from tripmill.roads.edges import NONE, opposite

ENTRY = np.dtype(
    [
        ("vertex", "i4"),  # or NONE in an empty entry
        ("arc", "i4"),  # the last arc of the path, or NONE at the source
        ("cost_m", "f4"),
        ("length_m", "u2"),
        ("heading", "u1"),  # in which the path leaves the source
        ("back_heading", "u1"),  # in which the way back leaves the vertex
    ]
)
"""The cheapest path from a table's source to one vertex."""

REACH_GROWTH = 1.25  # a table that is replaced reaches at least this many times as far, so it is seldom replaced
_SLOT_IN_LINE_BITS = 2  # a processor's cache line has 64 bytes, so it holds four entries of 16
_ENTRIES_PER_LINE = 1 << _SLOT_IN_LINE_BITS
_VERTEX_HASH = 0x9E3779B1  # Knuth's multiplier: a prime near 2**32 divided by the golden ratio
_IN_OVERFLOW = -1


class DistanceTable(NamedTuple):
    """The `2**bits` entries from `start` on. A vertex with no table yet has an empty one, whose reach is -1."""

    start: int
    bits: int
    reach_m: int


class DistanceTables(NamedTuple):
    """What all threads share. The first `used[0]` entries are taken.

    `directory` has each vertex's DistanceTable packed into one integer, so that a thread can replace it atomically.
    From the top, 32 bits hold `start`, 24 bits hold `reach_m + 1`, and 8 bits hold `bits`.
    """

    directory: Ints
    entries: Records
    used: Ints

    def is_full(self) -> bool:
        """Whether some table has failed to fit."""
        return bool(self.used[0] > len(self.entries))


class TableRouter(NamedTuple):
    """A graph with its shared tables, and one thread's working memory. `path` is filled by `list_path`."""

    graph: JunctionGraph
    tables: DistanceTables
    search: BoundedSearch
    overflow: Records
    path: NDArray[np.int32]


def new_tables(graph: JunctionGraph, megabytes: float) -> DistanceTables:
    """Empty tables. The system allots their memory only as they fill."""
    entry_count = int(megabytes * 1e6) // ENTRY.itemsize
    block = np.empty(entry_count + 2 * _ENTRIES_PER_LINE, ENTRY)
    line_bytes = _ENTRIES_PER_LINE * ENTRY.itemsize
    bytes_to_next_line = -block.ctypes.data % line_bytes
    entries = block[bytes_to_next_line // ENTRY.itemsize :]  # so that each table starts on a cache line
    entries["vertex"][:_ENTRIES_PER_LINE] = NONE  # the empty table, which a directory's zero stands for
    vertex_count = len(graph.bounds) - 1
    return DistanceTables(np.zeros(vertex_count, np.int64), entries, np.array([_ENTRIES_PER_LINE]))


def new_table_router(graph: JunctionGraph, tables: DistanceTables) -> TableRouter:
    """A router for one thread."""
    vertex_count = len(graph.bounds) - 1
    # A table needs 1.5 entries for each vertex, and rounding up to a power of two can double that.
    largest_table = 3 * vertex_count + _ENTRIES_PER_LINE
    overflow = np.empty(largest_table, ENTRY)
    return TableRouter(graph, tables, new_bounded_search(graph), overflow, np.empty(vertex_count, np.int32))


@inner
def stored_table(tables: DistanceTables, source: int) -> DistanceTable:
    """The table that a vertex has so far."""
    packed = load_acquire(tables.directory, source)
    start = packed >> 32
    reach_m = ((packed >> 8) & 0xFFFFFF) - 1
    bits = packed & 0xFF
    return DistanceTable(start, bits, reach_m)


@inner
def _store_table(tables: DistanceTables, source: int, table: DistanceTable) -> None:
    """Make a finished table the one that all threads find for a vertex."""
    packed = (table.start << 32) | ((table.reach_m + 1) << 8) | table.bits
    store_release(tables.directory, source, packed)


@inner
def table_reaching(router: TableRouter, source: int, reach_m: float) -> DistanceTable:
    """A table of a vertex that reaches at least so far: the stored one if it does, or else a new one."""
    table = stored_table(router.tables, source)
    if table.reach_m >= reach_m:
        return table
    return build_table(router, source, int(max(reach_m, REACH_GROWTH * table.reach_m)) + 1)


@kernel
def build_table(router: TableRouter, source: int, reach_m: int) -> DistanceTable:
    """Search from a vertex as far as the reach, and store the table for all threads if there is room."""
    tables = router.tables
    vertex_count = search_around(router.graph, router.search, source, reach_m)
    bits = _bits_for(vertex_count)
    size = 1 << bits
    start = fetch_and_add(tables.used, 0, size)
    fits = start + size <= len(tables.entries)
    table = DistanceTable(start if fits else _IN_OVERFLOW, bits, reach_m)

    entries = tables.entries[start:] if fits else router.overflow
    for entry in entries[:size]:
        entry.vertex = NONE
    for vertex in router.search.settled[:vertex_count]:
        visit = router.search.visits[vertex]
        entry = _find_entry(tables.entries, router.overflow, table, as_int64(vertex))
        entry.vertex = vertex
        entry.arc = visit.arc
        entry.cost_m = visit.cost_m
        entry.length_m = visit.length_m + 0.5  # to the nearest metre
        entry.heading = visit.heading
        entry.back_heading = visit.back_heading
    if fits:
        _store_table(tables, source, table)
    return table


@inner
def _bits_for(vertex_count: int) -> int:
    """The bits of the smallest table that stays a third empty, so that a search for a missing vertex ends soon."""
    bits = _SLOT_IN_LINE_BITS  # the smallest table is one cache line
    while 2 * (1 << bits) < 3 * vertex_count:
        bits += 1
    return bits


@inner
def _first_slot(table: DistanceTable, vertex: int) -> int:
    """Where to look first for a vertex. Four vertices in a row are neighbours on the map, and share a cache line."""
    group = vertex >> _SLOT_IN_LINE_BITS
    slot_in_line = vertex & (_ENTRIES_PER_LINE - 1)
    group_hash = (group * _VERTEX_HASH) & 0xFFFFFFFF
    line_bits = table.bits - _SLOT_IN_LINE_BITS
    line = group_hash >> (32 - line_bits)  # the top bits of the hash are the best mixed
    return line * _ENTRIES_PER_LINE + slot_in_line


@inner
def prefetch_entry(tables: DistanceTables, table: DistanceTable, vertex: int) -> None:
    """Start to load a vertex's entry in a stored table. Waiting for many entries at once takes no longer than one."""
    prefetch(tables.entries, table.start + _first_slot(table, vertex))


@inner
def _find_entry(shared: Records, overflow: Records, table: DistanceTable, vertex: int) -> Record:
    """A vertex's entry in a table, or else the empty entry where it would go."""
    entries = overflow if table.start == _IN_OVERFLOW else shared
    start = max(table.start, 0)
    last_slot = (1 << table.bits) - 1
    slot = _first_slot(table, vertex)
    while True:
        entry = entries[np.uint64(start + slot)]  # an unsigned index saves Numba's test for a negative one
        if entry.vertex in (vertex, NONE):
            return entry
        slot = (slot + _ENTRIES_PER_LINE + 1) & last_slot  # an odd stride visits every slot


@inner
def path_between_edges(
    router: TableRouter, table: DistanceTable, from_edge: int, to_edge: int, tail: int, banned_turn_m: float
) -> tuple[float, float]:
    """The weighted metres and the length from the end of one edge to the start of another, by one of its tails.

    `table` is that of the first edge's head. Both figures are infinite if it does not reach so far. `banned_turn_m`
    is added if the turn onto the second edge is forbidden.
    """
    graph = router.graph
    entry = _find_entry(router.tables.entries, router.overflow, table, tail)
    if entry.vertex == NONE:
        return np.inf, np.inf
    cost_m = float(entry.cost_m)
    back_heading = graph.edges[opposite(from_edge)].heading
    if entry.arc != NONE:  # there are edges in between, so there is a turn onto the first of them
        cost_m += turn_cost_m(graph, back_heading, entry.heading)
        back_heading = entry.back_heading
    entered = graph.edges[to_edge]
    junction_has_restrictions = entered.past_tail - entered.first_tail > 1
    if junction_has_restrictions:
        entering_arc = graph.arcs[graph.bounds[tail] + entered.exit_number]
        cost_m += banned_turn_m * entering_arc.banned
    cost_m += turn_cost_m(graph, back_heading, entered.heading)
    return cost_m, float(entry.length_m)


@inner
def list_path(router: TableRouter, source: int, target: int, cost_m: float) -> int:
    """Put the edges between two vertices in `router.path`, the last one first, and return their number.

    The path must be known to cost no more than `cost_m`.
    """
    table = stored_table(router.tables, source)
    if _find_entry(router.tables.entries, router.overflow, table, target).vertex == NONE:
        table = build_table(router, source, int(cost_m) + 1)
    count = 0
    vertex = target
    while vertex != source:
        entry = _find_entry(router.tables.entries, router.overflow, table, vertex)
        arc = router.graph.arcs[entry.arc]
        router.path[count] = arc.edge
        count += 1
        vertex = as_int64(arc.tail)
    return count
