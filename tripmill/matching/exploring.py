"""Every vertex within some weighted metres of a source, by Dial's form of Dijkstra's search.

Vertices wait in buckets of `_BUCKET_M` instead of a heap, which is twice as quick for a search with a small bound.
Within a bucket they are taken in any order, so a path through arcs shorter than that may lose to one a few metres
dearer. The order never depends on the bound, so a longer search finds the same paths as a shorter one, and more.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.kernels import Ints, inner
from tripmill.matching.graph import Graph, turn_cost_m
from tripmill.matching.intrinsics import widened

NONE = -1
_BUCKET_M = 16
_FARTHEST_M = 2**16  # what a table's entry can hold; the limits of a step keep well under it

_VISIT = np.dtype(
    [
        ("cost_m", "f4"),
        ("arc", "i4"),  # the last of the path, or NONE at the source
        ("reached_in", "i4"),  # the number of the latest search that came this far
        ("length_m", "f4"),
        ("heading", "u1"),  # in which the path sets out
        ("back", "u1"),  # the heading of its way back from here
        ("settled", "?"),
    ],
    align=True,
)
_WAITING = np.dtype([("vertex", "i4"), ("next", "i4")])


class Explorer(NamedTuple):
    """One thread's working memory. `buckets` has the first of each chain in `waiting`."""

    visits: np.ndarray
    listed: NDArray[np.int32]
    buckets: NDArray[np.int32]
    waiting: np.ndarray
    searches: Ints


def new_explorer(graph: Graph) -> Explorer:
    """Room for any search of the graph. Only the memory that searches touch is ever taken."""
    size, buckets = len(graph.bounds), np.empty(_FARTHEST_M // _BUCKET_M, np.int32)
    waiting = np.empty(len(graph.arcs) + 1, _WAITING)
    return Explorer(np.zeros(size, _VISIT), np.empty(size, np.int32), buckets, waiting, np.zeros(1, np.int64))


@inner
def explore(graph: Graph, explorer: Explorer, source: int, reach_m: int) -> int:
    """Fill in the `visits` of the vertices in reach, put those in `listed`, and say how many there are."""
    visits, listed, buckets, waiting, searches = explorer
    searches[0] += 1
    beyond = reach_m // _BUCKET_M + 1  # a bucket that is never emptied
    for bucket in range(beyond + 1):
        buckets[bucket] = NONE
    count, queued = 0, _offer(explorer, source, 0.0, widened(NONE), widened(0), beyond)
    for bucket in range(beyond):
        while buckets[bucket] != NONE:
            vertex, buckets[bucket] = waiting[buckets[bucket]].vertex, waiting[buckets[bucket]].next
            visit = visits[vertex]
            if visit.settled:
                continue
            _settle(graph, visits, visit)
            listed[count], count = vertex, count + 1
            for k in range(widened(graph.bounds[vertex]), graph.bounds[vertex + 1]):
                arc = graph.arcs[k]
                turn_m = 0.0 if visit.arc == NONE else turn_cost_m(graph, visit.back, arc.heading)
                queued = _offer(explorer, widened(arc.head), visit.cost_m + arc.cost_m + turn_m, k, queued, beyond)
    return count


@inner
def _offer(explorer: Explorer, vertex: int, cost_m: float, arc: int, queued: int, beyond: int) -> int:
    """Queue the vertex if this is the cheapest way to it yet. Gives the number of places taken in `waiting`."""
    visit = explorer.visits[vertex]
    if visit.reached_in == explorer.searches[0] and (visit.cost_m <= cost_m or visit.settled):
        return queued
    visit.cost_m, visit.arc, visit.reached_in, visit.settled = cost_m, arc, explorer.searches[0], False
    bucket = int(min(cost_m * (1 / _BUCKET_M), beyond))
    explorer.waiting[queued].vertex, explorer.waiting[queued].next = vertex, explorer.buckets[bucket]
    explorer.buckets[bucket] = queued
    return queued + 1


@inner
def _settle(graph: Graph, visits: np.ndarray, visit: Any) -> None:
    visit.settled = True
    if visit.arc == NONE:
        visit.length_m = 0
        return
    arc = graph.arcs[visit.arc]
    before = visits[arc.tail]
    visit.length_m, visit.back = before.length_m + arc.length_m, arc.back
    visit.heading = arc.heading if before.arc == NONE else before.heading
