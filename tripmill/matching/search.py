"""Finding every vertex within some weighted metres of a source, by Dial's form of Dijkstra's search.

Vertices wait in buckets that are `_BUCKET_M` wide instead of in a heap, which is twice as quick for a short search.
The vertices of one bucket are not sorted, so a path through arcs shorter than a bucket may lose to one that costs a
few metres more. The order never depends on the reach, so a longer search finds the same paths as a shorter one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.kernels import Ints, Record, Records, as_int64, inner
from tripmill.matching.graph import JunctionGraph, turn_cost_m
from tripmill.roads.edges import NONE

_BUCKET_M = 16  # shorter than most edges
_GREATEST_REACH_M = 2**16  # `tables.py` stores a length in 16 bits; `model.longest_path_m` stays under half of this

_VISIT = np.dtype(
    [
        ("cost_m", "f4"),
        ("arc", "i4"),  # the last arc of the path, or NONE at the source
        ("reached_in", "i4"),  # the number of the latest search that came here; other searches ignore the visit
        ("length_m", "f4"),
        ("heading", "u1"),  # in which the path leaves the source
        ("back_heading", "u1"),  # in which the way back leaves this vertex
        ("settled", "?"),
    ],
    align=True,
)
_QUEUED = np.dtype([("vertex", "i4"), ("next", "i4")])


class BoundedSearch(NamedTuple):
    """The working memory of one thread.

    `visits` has a row for each vertex. Each bucket is a linked list in `queue`, which begins at its `bucket_heads`.
    `search_number` has one item, which counts the searches.
    """

    visits: Records
    settled: NDArray[np.int32]
    bucket_heads: NDArray[np.int32]
    queue: Records
    search_number: Ints


def new_bounded_search(graph: JunctionGraph) -> BoundedSearch:
    """Room for any search of the graph. The system allots only the memory that searches touch."""
    vertex_count = len(graph.bounds) - 1
    return BoundedSearch(
        visits=np.zeros(vertex_count, _VISIT),
        settled=np.empty(vertex_count, np.int32),
        bucket_heads=np.empty(_GREATEST_REACH_M // _BUCKET_M, np.int32),
        queue=np.empty(len(graph.arcs) + 1, _QUEUED),
        search_number=np.zeros(1, np.int64),
    )


@inner
def search_around(graph: JunctionGraph, search: BoundedSearch, source: int, reach_m: int) -> int:
    """Fill in the `visits` of the vertices in reach, list those vertices in `settled`, and return their number."""
    search.search_number[0] += 1
    overflow_bucket = reach_m // _BUCKET_M + 1  # it takes the vertices out of reach, and is never read
    for bucket in range(overflow_bucket + 1):
        search.bucket_heads[bucket] = NONE
    queue_size = _offer(search, source, 0.0, as_int64(NONE), as_int64(0), overflow_bucket)
    settled_count = 0
    for bucket in range(overflow_bucket):
        while search.bucket_heads[bucket] != NONE:
            queued = search.queue[search.bucket_heads[bucket]]
            search.bucket_heads[bucket] = queued.next
            vertex = queued.vertex
            visit = search.visits[vertex]
            if visit.settled:
                continue
            _settle(graph.arcs, search.visits, visit)
            search.settled[settled_count] = vertex
            settled_count += 1
            for arc_row in range(as_int64(graph.bounds[vertex]), graph.bounds[vertex + 1]):
                arc = graph.arcs[arc_row]
                turn_m = 0.0 if visit.arc == NONE else turn_cost_m(graph, visit.back_heading, arc.heading)
                cost_m = visit.cost_m + arc.cost_m + turn_m
                queue_size = _offer(search, as_int64(arc.head), cost_m, arc_row, queue_size, overflow_bucket)
    return settled_count


@inner
def _offer(search: BoundedSearch, vertex: int, cost_m: float, arc: int, queue_size: int, overflow_bucket: int) -> int:
    """Queue a vertex, if this is the cheapest path to it so far. Returns the new size of the queue."""
    visit = search.visits[vertex]
    was_reached = visit.reached_in == search.search_number[0]
    if was_reached and (visit.cost_m <= cost_m or visit.settled):
        return queue_size
    visit.cost_m = cost_m
    visit.arc = arc
    visit.reached_in = search.search_number[0]
    visit.settled = False

    bucket = int(min(cost_m * (1 / _BUCKET_M), overflow_bucket))
    search.queue[queue_size].vertex = vertex
    search.queue[queue_size].next = search.bucket_heads[bucket]
    search.bucket_heads[bucket] = queue_size
    return queue_size + 1


@inner
def _settle(arcs: Records, visits: Records, visit: Record) -> None:
    """Make a visit final, and work out the length and the headings of its path."""
    visit.settled = True
    if visit.arc == NONE:
        visit.length_m = 0
        return
    arc = arcs[visit.arc]
    previous = visits[arc.tail]
    visit.length_m = previous.length_m + arc.length_m
    visit.heading = arc.heading if previous.arc == NONE else previous.heading
    visit.back_heading = arc.back_heading
