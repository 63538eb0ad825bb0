"""When a route passed each junction, and where on the route the fixes lie that had hardly moved."""

from tripmill.geodesy import offset_m
from tripmill.kernels import Floats, Records, inner
from tripmill.matching.job import INTERPOLATED, MATCHED
from tripmill.tracks import Tracks


@inner
def interpolate_fixes(tracks: Tracks, results: Records, first_fix: int, last_fix: int) -> None:
    """Give each INTERPOLATED fix of a route its `driven_m`, by its progress between the matched fixes around it.

    No fix is placed behind the one before it, or beyond the next matched fix. Those that follow the route's last
    matched fix are placed with it.
    """
    last_matched = first_fix
    next_matched = first_fix
    driven_m = 0.0
    for fix in range(first_fix, last_fix + 1):
        if results[fix].status == MATCHED:
            last_matched = fix
            driven_m = results[fix].driven_m
        elif results[fix].status == INTERPOLATED:
            next_matched = max(next_matched, fix)
            while next_matched <= last_fix and results[next_matched].status != MATCHED:
                next_matched += 1
            if next_matched <= last_fix:
                step_m = results[next_matched].driven_m - results[last_matched].driven_m
                progress = _progress(tracks, last_matched, fix, next_matched)
                estimate_m = results[last_matched].driven_m + progress * step_m
                driven_m = min(max(driven_m, estimate_m), results[next_matched].driven_m)
            results[fix].driven_m = driven_m


@inner
def _progress(tracks: Tracks, before: int, fix: int, after: int) -> float:
    """Where a fix projects onto the straight line between two others: 0 at the first, and 1 at the second."""
    lat = tracks.lat
    lon = tracks.lon
    east_m, north_m = offset_m(lat[before], lon[before], lat[fix], lon[fix])
    line_east_m, line_north_m = offset_m(lat[before], lon[before], lat[after], lon[after])
    squared_length = line_east_m * line_east_m + line_north_m * line_north_m + 1e-9  # never zero, as it divides
    return (east_m * line_east_m + north_m * line_north_m) / squared_length


@inner
def time_traversals(time_s: Floats, results: Records, first_fix: int, last_fix: int, traversals: Records) -> None:
    """Time each junction of a route by its distance between the fixes before and after it.

    The same pass puts each INTERPOLATED fix on the edge that its `driven_m` falls on.
    """
    current = 0
    traversals[current].entered_s = time_s[first_fix]
    before = first_fix
    for fix in range(first_fix + 1, last_fix + 1):
        result = results[fix]
        if result.status not in (MATCHED, INTERPOLATED):
            continue
        while current + 1 < len(traversals) and traversals[current + 1].driven_m < result.driven_m:
            current += 1
            step_m = result.driven_m - results[before].driven_m
            share = (traversals[current].driven_m - results[before].driven_m) / step_m
            junction_s = time_s[before] + share * (time_s[fix] - time_s[before])
            traversals[current - 1].left_s = junction_s
            traversals[current].entered_s = junction_s
        if result.status == INTERPOLATED:
            traversal = traversals[current]
            result.edge = traversal.edge
            result.offset_m = min(traversal.to_m, traversal.from_m + result.driven_m - traversal.driven_m)
        before = fix
    traversals[current].left_s = time_s[last_fix]
