"""Finding the streets near a position, anywhere on Earth.

The Earth is cut into rows of cells that are about `CELL_M` square. Each cell is hashed to a bucket, which lists the
segments that cross it. Two cells may share a bucket. That costs a little time, and changes no answer.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.geodesy import METRES_PER_DEGREE, cos_lat, wrapped
from tripmill.kernels import Flags, Floats, Record, Records, inner, lean
from tripmill.roads.shapes import StreetShapes
from tripmill.roads.ways import UNITS_PER_DEGREE

CELL_M = 100.0  # about the radius that is usually searched, so that a search reads a few cells
_ROWS_PER_DEGREE = METRES_PER_DEGREE / CELL_M
_LEAST_BUCKETS = 2**17  # enough that a position far from a small map seldom meets a bucket that is in use
_ROW_HASH = 0x9E3779B97F4A7  # the first 52 bits of the golden ratio's fraction, as in Fibonacci hashing

_SEGMENT = np.dtype(
    [
        ("lat", "i4"),  # of its start, in UNITS_PER_DEGREE
        ("lon", "i4"),
        ("lat_change", "f4"),  # to its end, in degrees
        ("lon_change", "f4"),
        ("point", "i4"),  # the row of its start in `StreetShapes.points`
        ("street", "i4"),
    ]
)
"""A bucket holds copies of its segments, which are quicker to read than points all over the shapes."""

NEAREST_POINT = np.dtype([("street", "i4"), ("segment", "i4"), ("along_m", "f8"), ("distance_m", "f8")])
"""The point of a street that is nearest to a position."""


class SegmentGrid(NamedTuple):
    """Bucket `k` lists `segments[bounds[k]:bounds[k + 1]]`. The number of buckets is a power of two."""

    bounds: NDArray[np.int32]
    segments: Records


def build_grid(shapes: StreetShapes, is_listed: Flags) -> SegmentGrid:
    """Index the streets that are `is_listed`. A first pass counts each bucket's segments, and a second lists them."""
    street_m = shapes.length_m.sum() / 2
    expected_cells = len(shapes.points) + street_m / CELL_M
    bucket_count = max(_LEAST_BUCKETS, 2 ** math.ceil(math.log2(expected_cells)))
    negative_sizes = np.zeros(bucket_count + 1, np.int32)
    _enter_segments(shapes.points, is_listed, SegmentGrid(negative_sizes, np.empty(0, _SEGMENT)))
    bucket_ends = np.cumsum(-negative_sizes, dtype=np.int32)
    grid = SegmentGrid(bucket_ends, np.empty(bucket_ends[-1], _SEGMENT))
    _enter_segments(shapes.points, is_listed, grid)  # this moves each bound from its bucket's end to its start
    return grid


@inner
def _row_at(lat: float) -> int:
    return math.floor(lat * _ROWS_PER_DEGREE)


@inner
def _cells_in_row(row: int) -> int:
    middle_lat = (row + 0.5) * (1 / _ROWS_PER_DEGREE)
    return max(1, int(360 * _ROWS_PER_DEGREE * cos_lat(middle_lat)))


@inner
def _columns_between(west: float, east: float, cells_in_row: int) -> range:
    """The columns of a row between two longitudes. Near a pole that may be the whole row."""
    first = math.floor(west * cells_in_row * (1 / 360))
    last = math.floor(east * cells_in_row * (1 / 360))
    if last - first >= cells_in_row:
        return range(cells_in_row)
    return range(first, last + 1)


@inner
def _bucket_of(grid: SegmentGrid, row: int, column: int, cells_in_row: int) -> int:
    """The rows are scattered over the buckets. The cells of one row stay neighbours, which is quicker to read."""
    if column < 0:
        column += cells_in_row
    elif column >= cells_in_row:
        column -= cells_in_row
    row_start = (row * _ROW_HASH) >> 24
    bucket_count = len(grid.bounds) - 1
    return (row_start + column) & (bucket_count - 1)


@lean
def _enter_segments(points: Records, is_listed: Flags, grid: SegmentGrid) -> None:
    """Lower each bucket's bound by one for each segment in it. If the grid has room, put the segment there."""
    for segment in range(len(points) - 1):
        start = points[segment]
        end = points[segment + 1]
        if start.street != end.street or not is_listed[start.street]:
            continue
        for row in range(_row_at(min(start.lat, end.lat)), _row_at(max(start.lat, end.lat)) + 1):
            west, east = _longitudes_in_row(start, end, row)
            cells_in_row = _cells_in_row(row)
            for column in _columns_between(west, east, cells_in_row):
                bucket = _bucket_of(grid, row, column, cells_in_row)
                grid.bounds[bucket] -= 1
                if len(grid.segments):
                    _describe(grid.segments[grid.bounds[bucket]], segment, start, end)


@inner
def _describe(segment: Record, point: int, start: Record, end: Record) -> None:
    segment.lat = round(start.lat * UNITS_PER_DEGREE)
    segment.lon = round(start.lon * UNITS_PER_DEGREE)
    segment.lat_change = end.lat - start.lat
    segment.lon_change = wrapped(end.lon - start.lon)
    segment.point = point
    segment.street = start.street


@inner
def _longitudes_in_row(start: Record, end: Record, row: int) -> tuple[float, float]:
    """The western and the eastern limit of the part of a segment that lies in a row."""
    lon_change = wrapped(end.lon - start.lon)
    lat_change = end.lat - start.lat
    if lat_change == 0:
        return start.lon + min(0.0, lon_change), start.lon + max(0.0, lon_change)
    south = max(min(start.lat, end.lat), row / _ROWS_PER_DEGREE)
    north = min(max(start.lat, end.lat), (row + 1) / _ROWS_PER_DEGREE)
    lon_at_south = start.lon + lon_change * (south - start.lat) / lat_change
    lon_at_north = start.lon + lon_change * (north - start.lat) / lat_change
    return min(lon_at_south, lon_at_north), max(lon_at_south, lon_at_north)


@lean
def find_streets_near(
    shapes: StreetShapes, grid: SegmentGrid, lat: float, lon: float, radius_m: float, nearest: Records
) -> int:
    """Fill `nearest` with the NEAREST_POINT of each street within the radius, nearest first, and return their number.

    If there are more streets than `nearest` can hold, the farthest are left out.
    """
    metres_per_lon = METRES_PER_DEGREE * max(cos_lat(lat), 1e-6)
    lat_radius = radius_m / METRES_PER_DEGREE
    lon_radius = radius_m / metres_per_lon
    count = 0
    for row in range(_row_at(lat - lat_radius), _row_at(lat + lat_radius) + 1):
        cells_in_row = _cells_in_row(row)
        for column in _columns_between(lon - lon_radius, lon + lon_radius, cells_in_row):
            bucket = _bucket_of(grid, row, column, cells_in_row)
            for k in range(np.uint64(grid.bounds[bucket]), np.uint64(grid.bounds[bucket + 1])):
                segment = grid.segments[k]
                share, squared_m = _project(segment, lat, lon, metres_per_lon)
                if squared_m <= radius_m * radius_m:
                    count = _insert_by_distance(nearest, count, segment, share, squared_m)

    # So far, `along_m` holds a share of the segment, and `distance_m` is squared.
    for slot in range(count):
        point = nearest[slot]
        start_m = shapes.points[point.segment].along_m
        end_m = shapes.points[point.segment + 1].along_m
        point.along_m = (1 - point.along_m) * start_m + point.along_m * end_m
        point.distance_m = math.sqrt(point.distance_m)
    return count


@inner
def _project(segment: Record, lat: float, lon: float, metres_per_lon: float) -> tuple[float, float]:
    """The point of a segment that is nearest to a position: its share of the way along, and its squared distance."""
    east_m = wrapped(lon - segment.lon * (1 / UNITS_PER_DEGREE)) * metres_per_lon
    north_m = (lat - segment.lat * (1 / UNITS_PER_DEGREE)) * METRES_PER_DEGREE
    segment_east_m = segment.lon_change * metres_per_lon
    segment_north_m = segment.lat_change * METRES_PER_DEGREE
    squared_length = segment_east_m * segment_east_m + segment_north_m * segment_north_m + 1e-12
    share = (east_m * segment_east_m + north_m * segment_north_m) / squared_length
    share = min(1.0, max(0.0, share))
    return share, (east_m - share * segment_east_m) ** 2 + (north_m - share * segment_north_m) ** 2


@inner
def _insert_by_distance(nearest: Records, count: int, segment: Record, share: float, squared_m: float) -> int:
    """Insert a point among the first `count`, unless its street has a nearer one. Returns the new count."""
    slot = 0
    while slot < count and nearest[slot].street != segment.street:
        slot += 1
    is_new_street = slot == count
    if is_new_street and count < len(nearest):
        count += 1
    else:  # the point must displace its street's earlier point, or else the farthest one
        slot = min(slot, count - 1)
        if nearest[slot].distance_m <= squared_m:
            return count
    while slot > 0 and nearest[slot - 1].distance_m > squared_m:
        nearest[slot] = nearest[slot - 1]
        slot -= 1
    nearest[slot].street = segment.street
    nearest[slot].segment = segment.point
    nearest[slot].along_m = share
    nearest[slot].distance_m = squared_m
    return count


def streets_near(
    shapes: StreetShapes, grid: SegmentGrid, lat: Floats, lon: Floats, within_m: float, most: int
) -> Records:
    """A row for each position, with the NEAREST_POINT of so many streets. An unused place is infinitely far."""
    nearest = np.zeros((len(lat), most), NEAREST_POINT)
    nearest["distance_m"] = np.inf
    _fill_nearest(shapes, grid, np.array(lat, np.float64), np.array(lon, np.float64), float(within_m), nearest)
    return nearest


def distances_to_streets(shapes: StreetShapes, grid: SegmentGrid, lat: Floats, lon: Floats, within_m: float) -> Floats:
    """The metres from each position to the nearest street. They are infinite past `within_m`, or for no position."""
    return np.array(streets_near(shapes, grid, lat, lon, within_m, 1)["distance_m"][:, 0])


@lean
def _fill_nearest(
    shapes: StreetShapes, grid: SegmentGrid, lat: Floats, lon: Floats, within_m: float, nearest: Records
) -> None:
    for i in range(len(lat)):
        is_on_earth = abs(lat[i]) <= 90 and abs(lon[i]) <= 180
        if is_on_earth:
            find_streets_near(shapes, grid, lat[i], lon[i], within_m, nearest[i])
