"""From matched fixes to routes that are split by edge (Su et al., PC-ATD, sections 3.2 and 3.3).

The path between two fixes was kept by the search, and a point is inserted at each junction passed.
Only those points and reversals of direction are kept. They split the route into traversals.
A `route_size` is the number of those.
"""

import numpy as np

from tripmill.kernels import Ints, Record, Records, as_int64, inner, kernel
from tripmill.matching.confidence import route_confidence
from tripmill.matching.job import INTERPOLATED, MATCHED, OUTLIER, ROUTE_START, SAME_EDGE, MatchJob, OutOfRoomError
from tripmill.matching.timing import interpolate_fixes, time_traversals
from tripmill.roads.edges import opposite

TRAVERSAL = np.dtype(
    [
        ("edge", "i8"),
        ("from_m", "f8"),
        ("to_m", "f8"),
        ("driven_m", "f8"),  # from the start of its route to its own start
        ("entered_s", "f8"),
        ("left_s", "f8"),
        ("partial", "?"),
    ],
    align=True,
)
ROUTE = np.dtype(
    [
        ("track", "i8"),
        ("first_fix", "i8"),
        ("last_fix", "i8"),
        ("first_traversal", "i8"),
        ("traversal_count", "i8"),
        ("confidence", "f8"),
    ]
)
_SHORTEST_M = 1e-3  # a shorter traversal is only an effect of rounding


@kernel
def assemble(job: MatchJob, batch: Ints, routes: Records, traversals: Records) -> tuple[int, int]:
    """Write the routes of these tracks and their traversals. Returns the number of each."""
    route_count = 0
    traversal_count = 0
    for track in batch:
        first_fix = job.tracks.bounds[track]
        past_fix = job.tracks.bounds[track + 1]
        _spread_outliers(job.results[first_fix:past_fix])
        for fix in range(first_fix, past_fix):
            starts_route = job.results[fix].status == MATCHED and job.results[fix].path_size == ROUTE_START
            if not starts_route:
                continue
            last_fix, route_size = _trace_route(job, fix, past_fix, traversals[traversal_count:])
            route_traversals = traversals[traversal_count : traversal_count + route_size]
            interpolate_fixes(job.tracks, job.results, fix, last_fix)
            time_traversals(job.tracks.time_s, job.results, fix, last_fix, route_traversals)
            if _is_empty(route_traversals[0]):  # the vehicle never moved
                continue
            for traversal in route_traversals:
                traversal.partial = traversal.to_m - traversal.from_m < job.shapes.length_m[traversal.edge]

            route = routes[route_count]
            route.track = track
            route.first_fix = fix
            route.last_fix = last_fix
            route.first_traversal = traversal_count
            route.traversal_count = route_size
            route.confidence = route_confidence(job, fix, last_fix)
            route_count += 1
            traversal_count += route_size
    return route_count, traversal_count


@inner
def _spread_outliers(results: Records) -> None:
    """A fix that has hardly moved from an outlier is an outlier too."""
    for fix in range(1, len(results)):
        if results[fix].status == INTERPOLATED and results[fix - 1].status == OUTLIER:
            results[fix].status = OUTLIER


@inner
def _trace_route(job: MatchJob, first_fix: int, past_fix: int, traversals: Records) -> tuple[int, int]:
    """Write the traversals of the route that starts at a fix. Returns its last fix, and the number of traversals."""
    results = job.results
    start = results[first_fix]
    start.driven_m = 0.0
    route_size = _open_traversal(traversals, as_int64(0), as_int64(start.edge), start.offset_m)
    last_fix = first_fix
    for fix in range(first_fix + 1, past_fix):
        result = results[fix]
        if result.status == MATCHED:
            if result.path_size == ROUTE_START:
                break
            route_size_before = route_size
            route_size = _extend_to_fix(job, result, traversals, route_size)
            result.driven_m = _driven_at_end_m(traversals[route_size - 1])
            result.junctions = route_size - route_size_before
        if result.status in (MATCHED, INTERPOLATED):
            last_fix = fix
    if route_size > 1 and _is_empty(traversals[route_size - 1]):
        route_size -= 1
    return last_fix, route_size


@inner
def _extend_to_fix(job: MatchJob, result: Record, traversals: Records, route_size: int) -> int:
    """Extend a route of `route_size` traversals to a matched fix. Returns the new size."""
    edges = job.map.edges
    arrival_edge = as_int64(result.edge)
    arrival_m = result.offset_m
    if result.u_turn:
        arrival_edge = opposite(arrival_edge)
        arrival_m = edges[arrival_edge].length_m - arrival_m

    if result.path_size != SAME_EDGE:
        traversals[route_size - 1].to_m = edges[traversals[route_size - 1].edge].length_m
        for row in range(result.path_first + result.path_size - 1, result.path_first - 1, -1):
            edge = job.path_edges[row]
            route_size = _open_traversal(traversals, route_size, as_int64(edge), 0.0)
            traversals[route_size - 1].to_m = edges[edge].length_m
        route_size = _open_traversal(traversals, route_size, arrival_edge, 0.0)

    last = traversals[route_size - 1]
    last.to_m = max(last.to_m, arrival_m)  # a fix that lies behind the one before adds no distance
    if result.u_turn:
        turning_offset_m = edges[arrival_edge].length_m - last.to_m  # along the edge that leads back
        route_size = _open_traversal(traversals, route_size, opposite(arrival_edge), turning_offset_m)
    return route_size


@inner
def _open_traversal(traversals: Records, route_size: int, edge: int, offset_m: float) -> int:
    """Add a traversal of no length as yet, in place of the last one if that stayed empty. Returns the new size."""
    driven_m = 0.0
    if route_size > 0:
        driven_m = _driven_at_end_m(traversals[route_size - 1])
        if _is_empty(traversals[route_size - 1]):
            route_size -= 1
    if route_size == len(traversals):
        raise OutOfRoomError
    traversal = traversals[route_size]
    traversal.edge = edge
    traversal.from_m = offset_m
    traversal.to_m = offset_m
    traversal.driven_m = driven_m
    return route_size + 1


@inner
def _driven_at_end_m(traversal: Record) -> float:
    return float(traversal.driven_m + (traversal.to_m - traversal.from_m))


@inner
def _is_empty(traversal: Record) -> bool:
    return bool(traversal.to_m - traversal.from_m < _SHORTEST_M)
