"""The lines of the streets, and positions along them.

A position on an edge is its offset in metres from the edge's start. `along_m` is measured from the first point of
the street, so it equals the offset only on a forward edge.
"""

from typing import NamedTuple

import numpy as np

from tripmill.geodesy import distance_m, wrapped
from tripmill.kernels import Floats, Ints, Records, inner, lean
from tripmill.ragged import group_of_items
from tripmill.roads.edges import by_edge, is_backward, street_of

POINT = np.dtype([("lat", "f8"), ("lon", "f8"), ("along_m", "f8"), ("street", "i8")])


class StreetShapes(NamedTuple):
    """Street `k` runs through `points[bounds[k]:bounds[k + 1]]`. `length_m` has a row for each edge.

    A segment is the straight line from one point of a street to the next. It has the number of its first point.
    """

    bounds: Ints
    points: Records
    length_m: Floats


def measure_streets(bounds: Ints, lat: Floats, lon: Floats) -> StreetShapes:
    """The shapes of the streets that run through these positions."""
    points = np.zeros(len(lat), POINT)
    points["lat"] = lat
    points["lon"] = lon
    points["street"] = group_of_items(bounds)
    _measure_along(points)
    street_length_m = points["along_m"][bounds[1:] - 1]
    return StreetShapes(bounds, points, by_edge(street_length_m, street_length_m))


@lean
def _measure_along(points: Records) -> None:
    for i in range(1, len(points)):
        previous = points[i - 1]
        point = points[i]
        if previous.street == point.street:
            point.along_m = previous.along_m + distance_m(previous.lat, previous.lon, point.lat, point.lon)


def initial_headings(shapes: StreetShapes) -> Floats:
    """The direction in which each edge sets out, in degrees clockwise from north."""
    first_point = shapes.bounds[:-1]
    last_point = shapes.bounds[1:] - 1
    start = shapes.points[by_edge(first_point, last_point)]
    second = shapes.points[by_edge(first_point + 1, last_point - 1)]
    lon_change = (second["lon"] - start["lon"] + 180) % 360 - 180
    east = lon_change * np.cos(np.radians(start["lat"]))
    north = second["lat"] - start["lat"]
    heading: Floats = np.degrees(np.arctan2(east, north))
    return heading


@inner
def flip_if_backward(shapes: StreetShapes, edge: int, metres: float) -> float:
    """Turn an offset on an edge into `along_m` on its street, or `along_m` into an offset."""
    return shapes.length_m[edge] - metres if is_backward(edge) else metres


@inner
def segment_at(shapes: StreetShapes, edge: int, offset_m: float) -> int:
    """The segment on which a position on an edge lies, by binary search."""
    along_m = flip_if_backward(shapes, edge, offset_m)
    low = shapes.bounds[street_of(edge)]
    high = shapes.bounds[street_of(edge) + 1] - 1
    while high - low > 1:
        middle = (low + high) >> 1
        if shapes.points[middle].along_m <= along_m:
            low = middle
        else:
            high = middle
    return int(low)


@inner
def end_point(shapes: StreetShapes, edge: int) -> int:
    """The row in `points` of the junction that an edge leads to."""
    street = street_of(edge)
    return int(shapes.bounds[street] if is_backward(edge) else shapes.bounds[street + 1] - 1)


@lean
def position_at(shapes: StreetShapes, edge: int, offset_m: float) -> tuple[float, float]:
    """The latitude and longitude at an offset along an edge."""
    along_m = flip_if_backward(shapes, edge, offset_m)
    segment = segment_at(shapes, edge, offset_m)
    start = shapes.points[segment]
    end = shapes.points[segment + 1]
    if along_m >= end.along_m:
        return end.lat, end.lon
    share = (along_m - start.along_m) / (end.along_m - start.along_m)
    lat = start.lat + share * (end.lat - start.lat)
    lon = wrapped(start.lon + share * wrapped(end.lon - start.lon))
    return lat, lon


def positions_at(shapes: StreetShapes, edge: Ints, offset_m: Floats) -> tuple[Floats, Floats]:
    """The latitudes and longitudes at offsets along edges. They are NaN where the edge is NONE."""
    lat = np.full(len(edge), np.nan)
    lon = np.full(len(edge), np.nan)
    _fill_positions(shapes, np.array(edge, np.int64), np.array(offset_m, np.float64), lat, lon)
    return lat, lon


@lean
def _fill_positions(shapes: StreetShapes, edge: Ints, offset_m: Floats, lat: Floats, lon: Floats) -> None:
    for i in range(len(edge)):
        if edge[i] >= 0:
            lat[i], lon[i] = position_at(shapes, edge[i], offset_m[i])
