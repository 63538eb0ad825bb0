"""Dijkstra's search over edges and the turns between them, in steps that a caller's kernel puts together.

    restart(search)
    reach(search, start, 0.0, NONE)
    edge = settle(search, limit)
    while edge != NONE:
        relax(search, turns, turn_cost, edge, search.labels[edge].cost + edge_cost[edge])
        edge = settle(search, limit)

A label's cost is that of reaching the *start* of its edge. Costs are never negative; an infinite one closes the
edge or turn. Equal costs are settled in the order of their edges, so what is found never depends on the limit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.kernels import Ints, inner, lean
from tripmill.roads.turns import Turns

NONE = -1
LABEL = np.dtype([("cost", "f4"), ("before", "i4"), ("reached_in", "i4"), ("settled_in", "i4")])
"""`before` is the edge driven before this one, or NONE where the path begins. The rest name the latest searches."""
_STATE = np.dtype([("number", "i4"), ("queued", "i4")])
_LAST = np.iinfo(np.int64).max

TurnCosts = NDArray[np.float32]


class Search(NamedTuple):
    """The working memory of one thread. `labels` has a row for each edge."""

    labels: np.ndarray
    heap: Ints
    state: np.ndarray


def new_search(turns: Turns) -> Search:
    """Room for any search of the map. Only the memory that searches touch is ever taken."""
    edges = len(turns.bounds) - 1
    return Search(np.zeros(edges, LABEL), np.empty(2 * len(turns.onto) + edges + 2, np.int64), np.zeros(1, _STATE))


@lean
def restart(search: Search) -> None:
    """Forget the last search, at no cost."""
    search.state[0].number += 1
    search.state[0].queued = 0


@lean
def reach(search: Search, edge: int, cost: float, before: int) -> None:
    """Offer a way to the start of an edge."""
    label, state, cost32 = search.labels[edge], search.state[0], np.float32(cost)
    if cost32 < (label.cost if label.reached_in == state.number else np.inf):
        label.cost, label.before, label.reached_in = cost32, before, state.number
        state.queued += 1
        _sift_up(search.heap, state.queued, int(np.int64(np.float32(cost32).view(np.int32))) << 32 | edge)


@lean
def relax(search: Search, turns: Turns, turn_cost: TurnCosts, edge: int, cost: float) -> None:
    """Go on from the end of a settled edge, having spent `cost` in all."""
    for turn in range(turns.bounds[edge], turns.bounds[edge + 1]):
        reach(search, turns.onto[turn], cost + turn_cost[turn], edge)


@lean
def settle(search: Search, limit: float) -> int:
    """The cheapest edge not yet settled, or NONE if it costs more than the limit. A later call may raise the limit."""
    state = search.state[0]
    while state.queued:
        edge = search.heap[1] & 0xFFFFFFFF
        label = search.labels[edge]
        if label.cost > limit:
            break
        state.queued -= 1
        _drop_top(search.heap, state.queued)
        if label.settled_in != state.number:
            label.settled_in = state.number
            return int(edge)
    return NONE


@inner
def _sift_up(heap: Ints, slot: int, key: int) -> None:
    """The heap begins at 1. A key is the bits of a cost, which sort as the cost does, followed by the edge."""
    while slot > 1 and heap[slot >> 1] > key:
        heap[slot] = heap[slot >> 1]
        slot >>= 1
    heap[slot] = key


@inner
def _drop_top(heap: Ints, left: int) -> None:
    """Move the hole at the top down to a leaf, with no branch to mispredict, and fill it with the last key."""
    key, slot = heap[left + 1], 1
    heap[left + 1] = _LAST
    while 2 * slot <= left:
        child = 2 * slot + (heap[2 * slot + 1] < heap[2 * slot])
        heap[slot], slot = heap[child], child
    _sift_up(heap, slot, key)
