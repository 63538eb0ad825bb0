"""Paths on the roads as WKB line strings."""

import numpy as np
import pandas as pd

from tripmill.geodesy import DEGREE_DECIMALS, METRES_PER_DEGREE, cos_lat, wrapped
from tripmill.kernels import Ints, Records, inner, lean
from tripmill.line_strings import VERTEX, line_strings
from tripmill.roads.edges import is_backward, street_of
from tripmill.roads.paths import EdgePaths
from tripmill.roads.shapes import StreetShapes, position_at, segment_at

_LONGEST_RUN = 16  # of vertices that one segment may stand for, which bounds the time spent on each


def paths_as_wkb(shapes: StreetShapes, paths: EdgePaths, tolerance_m: float = 0.0) -> pd.arrays.ArrowExtensionArray:
    """Each path as a line string in longitude and latitude. No path may be empty.

    With a tolerance, a line leaves out the points that it passes so closely anyway.
    """
    paths = EdgePaths(  # copies of one kind, so that the kernel is compiled once
        bounds=np.array(paths.bounds, np.int64),
        edge=np.array(paths.edge, np.int64),
        from_m=np.array(paths.from_m, np.float64),
        to_m=np.array(paths.to_m, np.float64),
    )
    points_per_street = np.diff(shapes.bounds)
    vertices = np.empty(points_per_street[street_of(paths.edge)].sum(), VERTEX)
    vertex_bounds = np.zeros(len(paths.bounds), np.int64)
    _list_vertices(shapes, paths, vertices, vertex_bounds)
    if tolerance_m:
        _drop_needless_vertices(vertices, vertex_bounds, tolerance_m)
    coordinates = vertices[: vertex_bounds[-1]].view(np.float64)
    coordinates.round(DEGREE_DECIMALS, out=coordinates)
    return line_strings(vertices, vertex_bounds)


@lean
def _list_vertices(shapes: StreetShapes, paths: EdgePaths, vertices: Records, vertex_bounds: Ints) -> None:
    """List each path's start, and then the bends and the end of each of its traversals."""
    count = 0
    for path in range(len(paths.bounds) - 1):
        for k in range(paths.bounds[path], paths.bounds[path + 1]):
            if k == paths.bounds[path]:
                vertices[count].lat, vertices[count].lon = position_at(shapes, paths.edge[k], paths.from_m[k])
                count += 1
            for point in _points_passed(shapes, paths.edge[k], paths.from_m[k], paths.to_m[k]):
                vertices[count].lat = shapes.points[point].lat
                vertices[count].lon = shapes.points[point].lon
                count += 1
            vertices[count].lat, vertices[count].lon = position_at(shapes, paths.edge[k], paths.to_m[k])
            count += 1
        vertex_bounds[path + 1] = count


@inner
def _points_passed(shapes: StreetShapes, edge: int, from_m: float, to_m: float) -> range:
    """The points of a street that lie between two offsets on one of its edges, in the order of travel."""
    first_segment = segment_at(shapes, edge, from_m)
    last_segment = segment_at(shapes, edge, to_m)
    if is_backward(edge):
        return range(first_segment, last_segment, -1)
    return range(first_segment + 1, last_segment + 1)


@lean
def _drop_needless_vertices(vertices: Records, bounds: Ints, tolerance_m: float) -> None:
    """Move the vertices that each line needs to the front, and renew the bounds."""
    count = 0
    first = 0
    for line in range(len(bounds) - 1):
        past = bounds[line + 1]
        last_kept = first
        for vertex in range(first, past):
            is_end = vertex in (first, past - 1)
            if is_end or not _runs_straight(vertices, last_kept, vertex + 1, tolerance_m):
                vertices[count] = vertices[vertex]
                count += 1
                last_kept = vertex
        bounds[line + 1] = count
        first = past


@inner
def _runs_straight(vertices: Records, start: int, end: int, tolerance_m: float) -> bool:
    """Whether all vertices between two others lie near the segment that joins those two."""
    if end - start > _LONGEST_RUN:
        return False
    origin = vertices[start]
    east_scale = cos_lat(origin.lat)
    end_east = wrapped(vertices[end].lon - origin.lon) * east_scale
    end_north = vertices[end].lat - origin.lat
    squared_length = end_east**2 + end_north**2 + 1e-30  # never zero, as it divides
    for between in range(start + 1, end):
        east = wrapped(vertices[between].lon - origin.lon) * east_scale
        north = vertices[between].lat - origin.lat
        share = min(1.0, max(0.0, (east * end_east + north * end_north) / squared_length))
        squared_degrees = (east - share * end_east) ** 2 + (north - share * end_north) ** 2
        if squared_degrees > (tolerance_m / METRES_PER_DEGREE) ** 2:
            return False
    return True
