"""From matched fixes to routes, split by edge (Su et al., PC-ATD, sections 3.2 and 3.3).

The path between two fixes is read back from the tables, and a point is inserted at each junction passed. Only those
points and reversals of direction are kept, and they split the route into passages.
"""

from typing import Any

import numpy as np

from tripmill.kernels import inner, kernel
from tripmill.matching.confidence import confidence
from tripmill.matching.intrinsics import widened
from tripmill.matching.lattice import BEGINS, INTERPOLATED, MATCHED, OUTLIER, SAME_EDGE, Job
from tripmill.matching.tables import list_path
from tripmill.matching.timing import extend_ends, place_between, time_passages

PASSAGE = np.dtype(
    [
        ("edge", "i8"),
        ("from_m", "f8"),
        ("to_m", "f8"),
        ("driven_m", "f8"),  # along its route, where it begins
        ("entered_s", "f8"),
        ("left_s", "f8"),
        ("partial", "?"),
    ],
    align=True,
)
ROUTE = np.dtype([("track", "i8"), ("passages", "i8"), ("confidence", "f8")])
_LEAST_M = 1e-3  # anything shorter is rounding


@kernel
def assemble(job: Job, first_track: int, past_track: int, routes: np.ndarray, passages: np.ndarray) -> tuple[int, int]:
    """Write the routes of these tracks and their passages, and count both. Raises IndexError for want of room."""
    route_count = count = 0
    for track in range(first_track, past_track):
        first, past = job.tracks.bounds[track], job.tracks.bounds[track + 1]
        for fix in range(first + 1, past):  # a fix that hardly moved from an outlier is one too
            if job.marks[fix].status == INTERPOLATED and job.marks[fix - 1].status == OUTLIER:
                job.marks[fix].status = OUTLIER
        for fix in range(first, past):
            if job.marks[fix].status != MATCHED or job.marks[fix].via != BEGINS:
                continue
            last, size = _lay_route(job, fix, past, passages[count:])
            own = passages[count : count + size]
            place_between(job, fix, last)
            time_passages(job, fix, last, own)
            if not _is_empty(own[0]):
                extend_ends(job, track, fix, last, own)
                route = routes[route_count]
                route.track, route.passages, route.confidence = track, size, confidence(job, fix, last)
                route_count, count = route_count + 1, count + size
    return route_count, count


@inner
def _lay_route(job: Job, first: int, past: int, passages: np.ndarray) -> tuple[int, int]:
    """Lay the passages of the route that begins at a fix. Gives its last fix, and the number of passages."""
    last, size = first, _enter(passages, widened(0), widened(job.marks[first].edge), job.marks[first].offset_m)
    job.marks[first].driven_m = 0.0
    for fix in range(first + 1, past):
        mark = job.marks[fix]
        if mark.status == MATCHED:
            if mark.via == BEGINS:
                break
            grown = _drive_to(job, mark, passages, size)
            mark.driven_m, mark.junctions, size = _end_m(passages[grown - 1]), grown - size, grown
        if mark.status in (MATCHED, INTERPOLATED):
            last = fix
    return last, size - 1 if size > 1 and _is_empty(passages[size - 1]) else size


@inner
def _drive_to(job: Job, mark: Any, passages: np.ndarray, size: int) -> int:
    """Extend the route to a matched fix. A fix that lies behind the one before adds no distance."""
    edges, edge, to_m = job.router.graph.edges, widened(mark.edge), mark.offset_m
    if mark.turned:
        edge, to_m = edge ^ 1, edges[edge].length_m - to_m
    if mark.via != SAME_EDGE:
        leaves = edges[passages[size - 1].edge]
        passages[size - 1].to_m = leaves.length_m
        between = list_path(job.router, widened(leaves.head), widened(mark.via), mark.via_m)
        for passed in job.router.explorer.listed[:between][::-1]:
            size = _enter(passages, size, widened(passed), 0.0)
            passages[size - 1].to_m = edges[passed].length_m
        size = _enter(passages, size, edge, 0.0)
    passages[size - 1].to_m = to_m = max(passages[size - 1].to_m, to_m)
    return _enter(passages, size, edge ^ 1, edges[edge].length_m - to_m) if mark.turned else size


@inner
def _enter(passages: np.ndarray, size: int, edge: int, at_m: float) -> int:
    """Open a passage, in place of the last one if that went nowhere, and give the new number of them."""
    driven_m = _end_m(passages[size - 1]) if size else 0.0
    if size and _is_empty(passages[size - 1]):
        size -= 1
    if size == len(passages):
        raise IndexError
    passage = passages[size]
    passage.edge, passage.from_m, passage.to_m, passage.driven_m = edge, at_m, at_m, driven_m
    return size + 1


@inner
def _end_m(passage: Any) -> float:
    return float(passage.driven_m + (passage.to_m - passage.from_m))


@inner
def _is_empty(passage: Any) -> bool:
    return bool(passage.to_m - passage.from_m < _LEAST_M)
