"""From matched fixes to timed traversals (Su et al., PC-ATD, sections 3.2 and 3.3).

The path between two fixes is read back from the tables. A point is inserted at each junction passed, with its time
interpolated by distance. Only those points and reversals of direction are kept, and they split the route by edge.
"""

from typing import Any

import numpy as np

from tripmill.geodesy import offset_m
from tripmill.kernels import kernel, lean
from tripmill.matching.lattice import BEGINS, INTERPOLATED, MATCHED, OFF_MAP, OUTLIER, SAME_EDGE
from tripmill.matching.tables import NO_TABLE, Router, find, new_table, stored_table
from tripmill.matching.viterbi import Job
from tripmill.roads.search import NONE

PASSAGE = np.dtype(
    [("edge", "i8"), ("from_m", "f8"), ("to_m", "f8"), ("driven_m", "f8"), ("entered_s", "f8"), ("left_s", "f8")]
)
"""A traversal. `driven_m` is the distance along its route at which it begins."""
ROUTE = np.dtype([("track", "i8"), ("passages", "i8"), ("confidence", "f8")])
_LEAST_M = 1e-3  # anything shorter is rounding


@kernel
def assemble(job: Job, first_track: int, past_track: int, routes: np.ndarray, passages: np.ndarray) -> tuple[int, int]:
    """Write the routes of these tracks and their passages, and count both. Raises IndexError for want of room."""
    route_count = count = 0
    for track in range(first_track, past_track):
        fix, past = job.tracks.bounds[track], job.tracks.bounds[track + 1]
        while fix < past:
            if job.marks[fix].status != MATCHED:
                _disown_followers(job.marks, fix, past)
                fix += 1
                continue
            last, size = _lay_route(job, fix, past, passages[count:])
            _place_between(job, fix, last)
            _time_passages(job, fix, last, passages[count : count + size])
            if passages[count].to_m - passages[count].from_m >= _LEAST_M:
                route = routes[route_count]
                route.track, route.passages, route.confidence = track, size, _confidence(job, fix, last)
                route_count, count = route_count + 1, count + size
            fix = last + 1
    return route_count, count


@lean
def _disown_followers(marks: np.ndarray, fix: int, past: int) -> None:
    """A fix that hardly moved from an outlier is one too."""
    if marks[fix].status == OUTLIER and fix + 1 < past and marks[fix + 1].status == INTERPOLATED:
        marks[fix + 1].status = OUTLIER


@lean
def _lay_route(job: Job, first: int, past: int, passages: np.ndarray) -> tuple[int, int]:
    """Lay the passages of the route that begins at a fix. Gives its last fix, and the number of passages."""
    marks, last, size = job.marks, first, 0
    for fix in range(first, past):
        mark = marks[fix]
        _disown_followers(marks, fix, past)
        if mark.status == INTERPOLATED:
            last = fix
        if mark.status != MATCHED:
            continue
        if fix == first:
            size = _enter(passages, 0, mark.edge, mark.offset_m)
        elif mark.via == BEGINS:
            break
        else:
            size = _drive_to(job, mark, passages, size)
        last, mark.driven_m = fix, _end_m(passages[size - 1])
    return last, size - 1 if size > 1 and _is_empty(passages[size - 1]) else size


@lean
def _drive_to(job: Job, mark: Any, passages: np.ndarray, size: int) -> int:
    """Extend the route to a matched fix. A fix that lies behind the one before adds no distance."""
    edges = job.router.graph.edges
    edge, to_m = mark.edge, mark.offset_m
    if mark.turned:
        edge, to_m = edge ^ 1, edges[edge].length_m - to_m
    if mark.via != SAME_EDGE:
        source = passages[size - 1].edge
        passages[size - 1].to_m = edges[source].length_m
        for k in range(_list_path(job.router, edges[source].head, mark.via, mark.via_m) - 1, -1, -1):
            size = _enter(passages, size, job.router.listed[k], 0.0)
            passages[size - 1].to_m = edges[job.router.listed[k]].length_m
        size = _enter(passages, size, edge, 0.0)
    passages[size - 1].to_m = to_m = max(passages[size - 1].to_m, to_m)
    return _enter(passages, size, mark.edge, edges[edge].length_m - to_m) if mark.turned else size


@lean
def _list_path(router: Router, source: int, target: int, cost_m: float) -> int:
    """Put the edges between two vertices in `router.listed`, the last first, and say how many."""
    table = stored_table(router, source)
    if table == NO_TABLE or find(router, table, target).vertex == NONE:
        table = new_table(router, source, cost_m + 1)
    count = 0
    while target != source:
        arc = router.graph.arcs[find(router, table, target).arc]
        router.listed[count] = arc.edge
        count, target = count + 1, arc.tail
    return count


@lean
def _end_m(passage: Any) -> float:
    return float(passage.driven_m + (passage.to_m - passage.from_m))


@lean
def _is_empty(passage: Any) -> bool:
    return bool(passage.to_m - passage.from_m < _LEAST_M)


@lean
def _enter(passages: np.ndarray, size: int, edge: int, at_m: float) -> int:
    """Open a passage, in place of the last one if that went nowhere."""
    driven_m = _end_m(passages[size - 1]) if size else 0.0
    if size and _is_empty(passages[size - 1]):
        size -= 1
    if size == len(passages):
        raise IndexError
    passage = passages[size]
    passage.edge, passage.from_m, passage.to_m, passage.driven_m = edge, at_m, at_m, driven_m
    return size + 1


@lean
def _place_between(job: Job, first: int, last: int) -> None:
    """Give each fix that hardly moved its distance along the route, by its progress toward the next matched fix."""
    marks, (_, _, lat, lon) = job.marks, job.tracks
    before = after = first
    for fix in range(first, last + 1):
        if marks[fix].status == MATCHED:
            before, driven_m = fix, marks[fix].driven_m
        elif marks[fix].status == INTERPOLATED:
            while after <= last and (after < fix or marks[after].status != MATCHED):
                after += 1
            if after <= last:
                x, y = offset_m(lat[before], lon[before], lat[fix], lon[fix])
                dx, dy = offset_m(lat[before], lon[before], lat[after], lon[after])
                share = min(1.0, (x * dx + y * dy) / (dx * dx + dy * dy + _LEAST_M))
                driven_m = max(driven_m, (1 - share) * marks[before].driven_m + share * marks[after].driven_m)
                driven_m = min(driven_m, marks[after].driven_m)
            marks[fix].driven_m = driven_m


@lean
def _time_passages(job: Job, first: int, last: int, passages: np.ndarray) -> None:
    """Time each junction between the fixes before and after it, and put each interpolated fix on its edge."""
    marks, time_s = job.marks, job.tracks.time_s
    k, before = 0, first
    passages[0].entered_s = time_s[first]
    for fix in range(first + 1, last + 1):
        mark = marks[fix]
        if mark.status in (OUTLIER, OFF_MAP):
            continue
        while k + 1 < len(passages) and passages[k + 1].driven_m < mark.driven_m:
            k += 1
            share = (passages[k].driven_m - marks[before].driven_m) / (mark.driven_m - marks[before].driven_m)
            passages[k - 1].left_s = passages[k].entered_s = time_s[before] + share * (time_s[fix] - time_s[before])
        if mark.status == INTERPOLATED:
            mark.edge, mark.offset_m = passages[k].edge, passages[k].from_m + mark.driven_m - passages[k].driven_m
        before = fix
    passages[k].left_s = time_s[last]


@lean
def _confidence(job: Job, first: int, last: int) -> float:
    """The mean over the route's length of each step's confidence."""
    total, before = 0.0, first
    for fix in range(first + 1, last + 1):
        mark = job.marks[fix]
        if mark.status == MATCHED:
            total += (mark.driven_m - job.marks[before].driven_m) / (1 + (mark.misfit / 10) ** 2)
            before = fix
    return float(total / job.marks[before].driven_m)
