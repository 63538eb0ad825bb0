"""The lines of the streets, and positions along them.

A street runs between two junctions. Street `k` has two edges: `2k` in the order of its points, and `2k + 1`
against it, so `edge ^ 1` is an edge's opposite. A position on an edge is its offset in metres from the edge's start.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.geodesy import distance_m, wrapped
from tripmill.kernels import Floats, Ints, inner, lean

POINT = np.dtype([("lat", "f8"), ("lon", "f8"), ("along_m", "f8"), ("street", "i8")])
_WKB_LINE = np.dtype([("little_endian", "u1"), ("kind", "<u4"), ("points", "<u4")])


class Shapes(NamedTuple):
    """Street `k` runs through `points[bounds[k]:bounds[k + 1]]`. `length_m` has a row for each edge."""

    bounds: Ints
    points: np.ndarray
    length_m: Floats


class Stretches(NamedTuple):
    """Parts of edges. Line `k` is made of the stretches `bounds[k]` up to `bounds[k + 1]`, end to end."""

    bounds: Ints
    edge: Ints
    from_m: Floats
    to_m: Floats


def shapes_of(bounds: Ints, lat: Floats, lon: Floats) -> Shapes:
    """Measure lines of positions."""
    points = np.zeros(len(lat), POINT)
    points["lat"], points["lon"] = lat, lon
    points["street"] = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    _measure(points)
    return Shapes(bounds, points, np.repeat(points["along_m"][bounds[1:] - 1], 2))


@lean
def _measure(points: np.ndarray) -> None:
    for i in range(1, len(points)):
        before, point = points[i - 1], points[i]
        if before.street == point.street:
            point.along_m = before.along_m + distance_m(before.lat, before.lon, point.lat, point.lon)


def headings(shapes: Shapes) -> Floats:
    """The direction in which each edge sets out, in degrees."""
    first, last = shapes.bounds[:-1], shapes.bounds[1:] - 1
    start, toward = (shapes.points[np.column_stack(pair).ravel()] for pair in ((first, last), (first + 1, last - 1)))
    east = ((toward["lon"] - start["lon"] + 180) % 360 - 180) * np.cos(np.radians(start["lat"]))
    heading: Floats = np.degrees(np.arctan2(east, toward["lat"] - start["lat"]))
    return heading


@inner
def _along_m(shapes: Shapes, edge: int, offset_m: float) -> float:
    return shapes.length_m[edge] - offset_m if edge & 1 else offset_m


@inner
def _segment_at(shapes: Shapes, street: int, along_m: float) -> int:
    """The point that begins the segment on which `along_m` falls."""
    low, high = shapes.bounds[street], shapes.bounds[street + 1] - 1
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if shapes.points[middle].along_m <= along_m else (low, middle)
    return int(low)


@lean
def position_at(shapes: Shapes, edge: int, offset_m: float) -> tuple[float, float]:
    """The latitude and longitude at an offset along an edge."""
    along_m = _along_m(shapes, edge, offset_m)
    segment = _segment_at(shapes, edge >> 1, along_m)
    start, end = shapes.points[segment], shapes.points[segment + 1]
    if along_m >= end.along_m:
        return end.lat, end.lon
    share = (along_m - start.along_m) / (end.along_m - start.along_m)
    return start.lat + share * (end.lat - start.lat), wrapped(start.lon + share * wrapped(end.lon - start.lon))


def positions_at(shapes: Shapes, edge: Ints, offset_m: Floats) -> tuple[Floats, Floats]:
    """The latitudes and longitudes at offsets along edges. They are NaN where the edge is negative."""
    lat, lon = np.full((2, len(edge)), np.nan)
    _positions_at(shapes, np.array(edge, np.int64), np.array(offset_m, np.float64), lat, lon)
    return lat, lon


@lean
def _positions_at(shapes: Shapes, edge: Ints, offset_m: Floats, lat: Floats, lon: Floats) -> None:
    for i in range(len(edge)):
        if edge[i] >= 0:
            lat[i], lon[i] = position_at(shapes, edge[i], offset_m[i])


def lines(shapes: Shapes, stretches: Stretches) -> pd.arrays.ArrowExtensionArray:
    """Each line as WKB, in longitude and latitude. No line may be empty."""
    kinds: tuple[type, ...] = (np.int64, np.int64, np.float64, np.float64)
    stretches = Stretches(*(np.array(column, kind) for column, kind in zip(stretches, kinds, strict=True)))
    lon_lat = np.empty((np.diff(shapes.bounds)[stretches.edge >> 1].sum(), 2))
    bounds = np.zeros(len(stretches.bounds), np.int64)
    _trace(shapes, stretches, lon_lat, bounds)
    headers = np.ones(len(bounds) - 1, _WKB_LINE)
    headers["kind"], headers["points"] = 2, np.diff(bounds)
    parts = [
        pa.Array.from_buffers(pa.large_binary(), len(headers), [None, pa.py_buffer(starts), pa.py_buffer(data)])
        for starts, data in ((np.arange(len(bounds)) * _WKB_LINE.itemsize, headers), (bounds * 16, lon_lat))
    ]
    return pd.arrays.ArrowExtensionArray(pc.binary_join_element_wise(*parts, pa.scalar(b"", pa.large_binary())))


@lean
def _trace(shapes: Shapes, stretches: Stretches, lon_lat: Floats, bounds: Ints) -> None:
    count = 0
    for line in range(len(bounds) - 1):
        for k in range(stretches.bounds[line], stretches.bounds[line + 1]):
            edge, from_m, to_m = stretches.edge[k], stretches.from_m[k], stretches.to_m[k]
            if count == bounds[line]:
                lon_lat[count, 1], lon_lat[count, 0] = position_at(shapes, edge, from_m)
                count += 1
            first = _segment_at(shapes, edge >> 1, _along_m(shapes, edge, from_m))
            last = _segment_at(shapes, edge >> 1, _along_m(shapes, edge, to_m))
            for point in range(first, last, -1) if edge & 1 else range(first + 1, last + 1):
                lon_lat[count, 1], lon_lat[count, 0] = shapes.points[point].lat, shapes.points[point].lon
                count += 1
            lon_lat[count, 1], lon_lat[count, 0] = position_at(shapes, edge, to_m)
            count += 1
        bounds[line + 1] = count
