"""For the default method: extending a route to the border of the map, where its track comes in or goes out.

A road that crosses the border of an extract looks like a dead end. A track has crossed there if its neighbouring fix is
off the map, and the dead end lies on the way to that fix.
"""

from tripmill.geodesy import distance_m
from tripmill.kernels import Records, inner, lean
from tripmill.matching.job import OFF_MAP, MatchJob, metres_between
from tripmill.roads.edges import opposite
from tripmill.roads.shapes import end_point

_MOST_CIRCUITY = 1.2  # by judgement: the way by the dead end may be this many times the straight line, for bends


@lean
def extend_to_borders(job: MatchJob, routes: Records, traversals: Records) -> None:
    """Extend each end of a route that crosses the border. The time there is interpolated by distance."""
    time_s = job.tracks.time_s
    for route in routes:
        fix_before = route.first_fix - 1
        if fix_before >= job.tracks.bounds[route.track]:
            first = traversals[route.first_traversal]
            share = _share_on_map(job, opposite(first.edge), first.from_m, route.first_fix, fix_before)
            if share > 0:
                first.from_m = 0.0
                first.entered_s -= share * (first.entered_s - time_s[fix_before])

        fix_after = route.last_fix + 1
        if fix_after < job.tracks.bounds[route.track + 1]:
            last = traversals[route.first_traversal + route.traversal_count - 1]
            length_m = job.shapes.length_m[last.edge]
            share = _share_on_map(job, last.edge, length_m - last.to_m, route.last_fix, fix_after)
            if share > 0:
                last.to_m = length_m
                last.left_s += share * (time_s[fix_after] - last.left_s)


@inner
def _share_on_map(job: MatchJob, outward_edge: int, rest_of_edge_m: float, end_fix: int, neighbour: int) -> float:
    """How much of the way from a route's end to the neighbouring fix is on the map, or 0 if no border is crossed.

    That way follows `outward_edge` for `rest_of_edge_m` to its dead end, and then runs straight to the fix.
    """
    tracks = job.tracks
    is_dead_end = job.map.graph.states[outward_edge].turn_count == 1  # its only turn is the way back
    is_silence = abs(tracks.time_s[neighbour] - tracks.time_s[end_fix]) > job.model.max_gap_s
    if job.results[neighbour].status != OFF_MAP or not is_dead_end or is_silence:
        return 0.0
    dead_end = job.shapes.points[end_point(job.shapes, outward_edge)]
    off_map_m = distance_m(dead_end.lat, dead_end.lon, tracks.lat[neighbour], tracks.lon[neighbour])
    by_dead_end_m = rest_of_edge_m + off_map_m
    is_on_the_way = by_dead_end_m < _MOST_CIRCUITY * metres_between(tracks, end_fix, neighbour)
    return rest_of_edge_m / by_dead_end_m if is_on_the_way else 0.0
