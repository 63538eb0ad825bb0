"""Finding the streets near a position, anywhere on Earth.

The Earth is cut into rows of cells about `CELL_M` square. A cell is hashed to a bucket, which lists the segments
that cross it. Two cells may share a bucket; that costs a little time and changes no answer.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.geodesy import METRES_PER_DEGREE, cos_lat, wrapped
from tripmill.kernels import Floats, inner, lean
from tripmill.roads.shapes import Shapes

CELL_M = 100.0
_ROWS_PER_DEGREE = METRES_PER_DEGREE / CELL_M
_LEAST_BUCKETS = 2**17  # so that a position off a small map meets only empty buckets

NEAR = np.dtype([("street", "i8"), ("along_m", "f8"), ("distance_m", "f8")])
"""The point of a street that is nearest to a position."""


class Grid(NamedTuple):
    """Bucket `k` lists `segments[bounds[k]:bounds[k + 1]]`, each as the point that begins it."""

    bounds: NDArray[np.int32]
    segments: NDArray[np.int32]


def grid_of(shapes: Shapes) -> Grid:
    """Index every segment."""
    cells = len(shapes.points) + shapes.length_m.sum() / 2 / CELL_M
    counts = np.zeros(max(_LEAST_BUCKETS, 2 ** math.ceil(math.log2(cells))) + 1, np.int32)
    _enter_segments(shapes.points, Grid(counts, np.empty(0, np.int32)))
    ends = np.cumsum(-counts, dtype=np.int32)
    grid = Grid(ends, np.empty(ends[-1], np.int32))
    _enter_segments(shapes.points, grid)
    return grid


@inner
def _row(lat: float) -> int:
    return math.floor(lat * _ROWS_PER_DEGREE)


@inner
def _columns(row: int, west: float, east: float) -> tuple[int, int, int]:
    """The first and last column of a row between two longitudes, and the row's number of columns."""
    around = max(1, int(360 * _ROWS_PER_DEGREE * cos_lat((row + 0.5) * (1 / _ROWS_PER_DEGREE))))
    first, last = math.floor(west * around * (1 / 360)), math.floor(east * around * (1 / 360))
    return (first, last, around) if last - first < around else (0, around - 1, around)


@inner
def _bucket(grid: Grid, row: int, column: int, around: int) -> int:
    """The cells of a row are neighbours in memory; the rows are scattered."""
    column += around if column < 0 else -around if column >= around else 0
    return ((row * 0x9E3779B97F4A7 >> 24) + column) & (len(grid.bounds) - 2)


@lean
def _enter_segments(points: np.ndarray, grid: Grid) -> None:
    """Count each bucket's bound down, once for each segment in it. List the segments too, if the grid has room."""
    for segment in range(len(points) - 1):
        start, end = points[segment], points[segment + 1]
        if start.street != end.street:
            continue
        south, north, east = min(start.lat, end.lat), max(start.lat, end.lat), wrapped(end.lon - start.lon)
        for row in range(_row(south), _row(north) + 1):
            enters, leaves = 0.0, east
            if north > south:
                enters = east * (max(south, row / _ROWS_PER_DEGREE) - start.lat) / (end.lat - start.lat)
                leaves = east * (min(north, (row + 1) / _ROWS_PER_DEGREE) - start.lat) / (end.lat - start.lat)
            first, last, around = _columns(row, start.lon + min(enters, leaves), start.lon + max(enters, leaves))
            for column in range(first, last + 1):
                bucket = _bucket(grid, row, column, around)
                grid.bounds[bucket] -= 1
                if len(grid.segments):
                    grid.segments[grid.bounds[bucket]] = segment


@lean
def streets_near(shapes: Shapes, grid: Grid, lat: float, lon: float, radius_m: float, near: np.ndarray) -> int:
    """Fill `near`, an array of NEAR, with the streets within the radius, nearest first, and say how many.

    If there are more than it holds, it keeps the nearest.
    """
    east_m = METRES_PER_DEGREE * max(cos_lat(lat), 1e-6)
    count = 0
    for row in range(_row(lat - radius_m / METRES_PER_DEGREE), _row(lat + radius_m / METRES_PER_DEGREE) + 1):
        first, last, around = _columns(row, lon - radius_m / east_m, lon + radius_m / east_m)
        for column in range(first, last + 1):
            bucket = _bucket(grid, row, column, around)
            for k in range(grid.bounds[bucket], grid.bounds[bucket + 1]):
                start, end = shapes.points[grid.segments[k]], shapes.points[grid.segments[k] + 1]
                x, y = wrapped(lon - start.lon) * east_m, (lat - start.lat) * METRES_PER_DEGREE
                dx, dy = wrapped(end.lon - start.lon) * east_m, (end.lat - start.lat) * METRES_PER_DEGREE
                share = min(1.0, max(0.0, (x * dx + y * dy) / (dx * dx + dy * dy + 1e-12)))
                squared = (x - share * dx) ** 2 + (y - share * dy) ** 2
                if squared <= radius_m * radius_m:
                    along_m = (1 - share) * start.along_m + share * end.along_m
                    count = _rank(near, count, start.street, along_m, math.sqrt(squared))
    return count


@inner
def _rank(near: np.ndarray, count: int, street: int, along_m: float, distance_m: float) -> int:
    """Put a point in its place among the first `count`, unless its street has a nearer one."""
    slot = 0
    while slot < count and near[slot].street != street:
        slot += 1
    if slot == count < len(near):
        count += 1
    else:
        slot = min(slot, count - 1)
        if near[slot].distance_m <= distance_m:
            return count
    while slot > 0 and near[slot - 1].distance_m > distance_m:
        near[slot] = near[slot - 1]
        slot -= 1
    near[slot].street, near[slot].along_m, near[slot].distance_m = street, along_m, distance_m
    return count


def distances_to_streets(shapes: Shapes, grid: Grid, lat: Floats, lon: Floats, within_m: float) -> Floats:
    """The distance from each position to the nearest street; infinite past `within_m`, or for no position."""
    metres = np.full(len(lat), np.inf)
    lat, lon = np.array(lat, np.float64), np.array(lon, np.float64)
    _nearest(shapes, grid, lat, lon, float(within_m), np.empty(1, NEAR), metres)
    return metres


@lean
def _nearest(
    shapes: Shapes, grid: Grid, lat: Floats, lon: Floats, reach_m: float, near: np.ndarray, metres: Floats
) -> None:
    for i in range(len(lat)):
        if abs(lat[i]) <= 90 and abs(lon[i]) <= 180 and streets_near(shapes, grid, lat[i], lon[i], reach_m, near):
            metres[i] = near[0].distance_m
