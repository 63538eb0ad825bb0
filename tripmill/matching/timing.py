"""When a route passed each junction, and where on it the fixes lie that took no part in its choice."""

import numpy as np

from tripmill.geodesy import distance_m, offset_m
from tripmill.kernels import inner
from tripmill.matching.lattice import INTERPOLATED, MATCHED, OFF_MAP, Job

_BENDS = 1.2  # how much longer than the straight line the way out by the border may be


@inner
def place_between(job: Job, first: int, last: int) -> None:
    """Give each fix that hardly moved its distance along the route, by its progress toward the next matched fix."""
    marks, (_, _, lat, lon) = job.marks, job.tracks
    before, after, driven_m = first, first, 0.0
    for fix in range(first, last + 1):
        if marks[fix].status == MATCHED:
            before, driven_m = fix, marks[fix].driven_m
        elif marks[fix].status == INTERPOLATED:
            while after <= last and (after < fix or marks[after].status != MATCHED):
                after += 1
            if after <= last:
                x, y = offset_m(lat[before], lon[before], lat[fix], lon[fix])
                dx, dy = offset_m(lat[before], lon[before], lat[after], lon[after])
                share = (x * dx + y * dy) / (dx * dx + dy * dy + 1e-9)
                ahead_m = marks[before].driven_m + share * (marks[after].driven_m - marks[before].driven_m)
                driven_m = min(max(driven_m, ahead_m), marks[after].driven_m)
            marks[fix].driven_m = driven_m


@inner
def time_passages(job: Job, first: int, last: int, passages: np.ndarray) -> None:
    """Time each junction by distance between the fixes before and after it. Put interpolated fixes on their edges."""
    marks, time_s = job.marks, job.tracks.time_s
    k, before = 0, first
    passages[0].entered_s = time_s[first]
    for fix in range(first + 1, last + 1):
        mark = marks[fix]
        if mark.status not in (MATCHED, INTERPOLATED):
            continue
        while k + 1 < len(passages) and passages[k + 1].driven_m < mark.driven_m:
            k += 1
            share = (passages[k].driven_m - marks[before].driven_m) / (mark.driven_m - marks[before].driven_m)
            passages[k - 1].left_s = passages[k].entered_s = time_s[before] + share * (time_s[fix] - time_s[before])
        if mark.status == INTERPOLATED:
            mark.edge = passages[k].edge
            mark.offset_m = min(passages[k].to_m, passages[k].from_m + mark.driven_m - passages[k].driven_m)
        before = fix
    passages[k].left_s = time_s[last]
    for passage in passages:
        passage.partial = passage.to_m - passage.from_m < job.shapes.length_m[passage.edge]


@inner
def extend_ends(job: Job, track: int, first: int, last: int, passages: np.ndarray) -> None:
    """Extend a route to the border where it enters or leaves the map. The paper extends every end to its junction."""
    opening, closing = passages[0], passages[-1]
    if job.model.paper:
        opening.from_m, closing.to_m = 0.0, job.shapes.length_m[closing.edge]
        return
    if first > job.tracks.bounds[track]:
        share = _share_to_border(job, opening.edge ^ 1, opening.from_m, first, first - 1)
        if share > 0:
            opening.from_m = 0.0
            opening.entered_s -= share * (opening.entered_s - job.tracks.time_s[first - 1])
    if last + 1 < job.tracks.bounds[track + 1]:
        share = _share_to_border(job, closing.edge, job.shapes.length_m[closing.edge] - closing.to_m, last, last + 1)
        if share > 0:
            closing.to_m = job.shapes.length_m[closing.edge]
            closing.left_s += share * (job.tracks.time_s[last + 1] - closing.left_s)


@inner
def _share_to_border(job: Job, edge: int, rest_m: float, fix: int, outside: int) -> float:
    """How much of the way from a fix to its neighbour lies on the rest of its edge.

    It is 0 unless the neighbour is off the map, beyond a dead end of that edge, and no long silence away.
    """
    graph, (_, time_s, lat, lon) = job.router.graph, job.tracks
    head = graph.edges[edge].head
    if job.marks[outside].status != OFF_MAP or graph.bounds[head + 1] - graph.bounds[head] > 1:
        return 0.0
    end = job.shapes.points[job.shapes.bounds[edge >> 1] if edge & 1 else job.shapes.bounds[(edge >> 1) + 1] - 1]
    beyond_m = distance_m(end.lat, end.lon, lat[outside], lon[outside])
    straight_m = distance_m(lat[fix], lon[fix], lat[outside], lon[outside])
    on_the_way = rest_m + beyond_m < _BENDS * straight_m and abs(time_s[outside] - time_s[fix]) <= job.model.max_gap_s
    return rest_m / (rest_m + beyond_m) if on_the_way else 0.0
