"""Dijkstra's search over edges and the turns between them, in steps that a caller's kernel puts together.

    restart(search)
    offer(search, start, 0.0, NONE)
    edge = settle_next(search, limit)
    while edge != NONE:
        relax(search, turns, turn_cost, edge, search.labels[edge].cost + edge_cost[edge])
        edge = settle_next(search, limit)

In this example, a label's cost is that of reaching the start of its edge. Costs are never negative, and an infinite one
closes the edge or turn. Equal costs are settled in the order of their edges, so no path depends on the limit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.kernels import Ints, Records, as_int64, inner, lean
from tripmill.roads.edges import NONE
from tripmill.roads.turns import Turns

_LABEL = np.dtype(
    [
        ("cost", "f4"),
        ("previous", "i4"),  # the edge before this one on its cheapest path, or NONE where the path begins
        ("reached_in", "i4"),  # the number of the latest search that reached the edge; other searches ignore the label
        ("settled_in", "i4"),  # the number of the latest search that settled it
    ]
)
_PROGRESS = np.dtype([("search_number", "i4"), ("heap_size", "i4")])
_GREATEST_KEY = np.iinfo(np.int64).max

TurnCosts = NDArray[np.float32]


class EdgeSearch(NamedTuple):
    """The working memory of one thread. `labels` has a row for each edge, and `progress` has a single row.

    `heap` is a binary heap of keys, whose root is at index 1.
    """

    labels: Records
    heap: Ints
    progress: Records


def new_search(turns: Turns) -> EdgeSearch:
    """Room for any search of the map. The system allots only the memory that searches touch."""
    edge_count = len(turns.bounds) - 1
    heap_room = 2 * len(turns.onto) + edge_count + 2  # each turn is offered once, and the rest is for the starts
    return EdgeSearch(np.zeros(edge_count, _LABEL), np.empty(heap_room, np.int64), np.zeros(1, _PROGRESS))


def settled_costs(search: EdgeSearch) -> NDArray[np.float32]:
    """The cost of each edge that the latest search settled, and 0 for any other."""
    is_settled = search.labels["settled_in"] == search.progress["search_number"]
    return np.where(is_settled, search.labels["cost"], 0)


@lean
def restart(search: EdgeSearch) -> None:
    """Forget the last search, in constant time."""
    search.progress[0].search_number += 1
    search.progress[0].heap_size = 0


@lean
def offer(search: EdgeSearch, edge: int, cost: float, previous: int) -> None:
    """Queue an edge, if this is the cheapest path to it so far."""
    label = search.labels[edge]
    progress = search.progress[0]
    rounded_cost = np.float32(cost)
    known_cost = label.cost if label.reached_in == progress.search_number else np.inf
    if rounded_cost < known_cost:
        label.cost = rounded_cost
        label.previous = previous
        label.reached_in = progress.search_number
        progress.heap_size += 1
        _sift_up(search.heap, progress.heap_size, _heap_key(rounded_cost, edge))


@lean
def relax(search: EdgeSearch, turns: Turns, turn_cost: TurnCosts, edge: int, cost: float) -> None:
    """Offer each edge that follows a settled one. `cost` is that of the path to the settled edge's end."""
    for turn in range(turns.bounds[edge], turns.bounds[edge + 1]):
        offer(search, turns.onto[turn], cost + turn_cost[turn], edge)


@lean
def settle_next(search: EdgeSearch, limit: float) -> int:
    """Settle the cheapest queued edge and return it, or NONE if it is over the limit. A later call may raise that."""
    progress = search.progress[0]
    while progress.heap_size:
        edge = search.heap[1] & 0xFFFFFFFF  # the low half of the least key
        label = search.labels[edge]
        if label.cost > limit:
            break
        progress.heap_size -= 1
        _remove_root(search.heap, progress.heap_size)
        if label.settled_in != progress.search_number:
            label.settled_in = progress.search_number
            return int(edge)
    return NONE


@inner
def _heap_key(cost: np.float32, edge: int) -> int:
    """The bits of the cost, followed by the edge. The bits of floats that are not negative sort as the floats do."""
    cost_bits = as_int64(np.float32(cost).view(np.int32))
    return (cost_bits << 32) | edge


@inner
def _sift_up(heap: Ints, slot: int, key: int) -> None:
    """Put a key in an empty slot, or as far above it as it belongs."""
    while slot > 1 and heap[slot >> 1] > key:
        heap[slot] = heap[slot >> 1]
        slot >>= 1
    heap[slot] = key


@inner
def _remove_root(heap: Ints, new_size: int) -> None:
    """Move the empty slot from the root down to a leaf, and fill it with the last key.

    The lesser child is chosen by arithmetic, because the processor would mispredict a branch half of the time.
    """
    last_key = heap[new_size + 1]
    heap[new_size + 1] = _GREATEST_KEY
    slot = 1
    while 2 * slot <= new_size:
        lesser_child = 2 * slot + (heap[2 * slot + 1] < heap[2 * slot])
        heap[slot] = heap[lesser_child]
        slot = lesser_child
    _sift_up(heap, slot, last_key)
