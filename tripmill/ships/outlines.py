"""The land as a map draws it: in detail around the pois, and ever more coarsely away from them."""

import numpy as np
import pandas as pd
import shapely

from tripmill.kernels import Ints
from tripmill.ships.shore_index import UNITS_PER_DEGREE, ShoreIndex
from tripmill.tracks import ranges

MOST_VERTICES = 60_000  # under a megabyte in a page
_FINEST_DEGREES = 0.0005  # about 50 m, which is as fine as the coastline is
_NEAR_DEGREES = 0.125  # the detail fills the square of this size that holds a poi, and the eight around it
_OVERVIEW_STEPS = 1000  # across the view of all pois, about one for each pixel
_BEYOND_DEGREES = 2.0  # the detail outside that view
_SQUARES_PER_ROW = round(360 / _NEAR_DEGREES) + 3


def land_around(index: ShoreIndex, pois: pd.DataFrame) -> pd.DataFrame:
    """A frame like `coast`. Vertices are left out without regard to crossings, so a polygon may not be valid."""
    centres = pois[["lon", "lat"]].to_numpy(float).T
    margin = max(np.ptp(centres, axis=1).max() / 2, 1.0)
    south_west = np.floor(centres.min(axis=1, keepdims=True) - margin)  # whole degrees, so that it seldom changes
    north_east = np.ceil(centres.max(axis=1, keepdims=True) + margin)
    overview_degrees = np.float32((north_east - south_west).max() / _OVERVIEW_STEPS)
    around = [east + north * _SQUARES_PER_ROW for east in (-1, 0, 1) for north in (-1, 0, 1)]
    near_squares = np.add.outer(_squares(centres), around)

    low, high = np.split(_in_degrees(index.ring_boxes), 2)
    is_ring_in_view = ((high >= south_west) & (low <= north_east)).all(axis=0)
    is_large = (high - low).max(axis=0) > overview_degrees
    rings = np.flatnonzero(is_ring_in_view & (is_large | np.isin(_squares(low), near_squares, kind="table")))
    first, past = index.ring_bounds[[rings, rings + 1]].astype(np.int64)
    points = _in_degrees(index.vertices.take(ranges(first, past), axis=0))
    ring = np.repeat(rings.astype(np.int32), past - first)

    is_in_view = ((points >= south_west) & (points <= north_east)).all(axis=0)
    step_degrees = np.where(is_in_view, overview_degrees, _BEYOND_DEGREES)
    step_degrees[np.isin(_squares(points), near_squares, kind="table")] = _FINEST_DEGREES
    while True:
        kept = _leaving_their_step(points, ring, step_degrees)
        points = points[:, kept]
        ring = ring[kept]
        step_degrees = 2 * step_degrees[kept]
        if len(kept) <= MOST_VERTICES:
            return pd.DataFrame({"geometry": shapely.to_wkb(_polygons(index, points.T, ring))})


def _in_degrees(units: np.ndarray) -> np.ndarray:
    """The columns of the index as rows of degrees. Single precision is good to a metre, and halves the work."""
    degrees = units.T.astype(np.float32, order="C")
    degrees /= UNITS_PER_DEGREE
    return degrees


def _squares(points: np.ndarray) -> np.ndarray:
    """A number for the square of `_NEAR_DEGREES` that holds each point, from a row of longitudes over latitudes."""
    column, row = np.floor(points / _NEAR_DEGREES).astype(np.int32)
    return np.asarray(row * _SQUARES_PER_ROW + column)


def _leaving_their_step(points: np.ndarray, ring: np.ndarray, step_degrees: np.ndarray) -> Ints:
    """The vertices that lie in another square of their step's size than the one before. Tiny rings go whole."""
    square = np.floor(points / step_degrees)
    is_kept = np.ones(len(ring), bool)
    is_kept[1:] = (square[:, 1:] != square[:, :-1]).any(axis=0) | (ring[1:] != ring[:-1])
    kept = np.flatnonzero(is_kept)
    kept_in_ring = np.bincount(ring[kept])
    return np.compress(kept_in_ring[ring[kept]] >= 4, kept)


def _polygons(index: ShoreIndex, points: np.ndarray, ring: np.ndarray) -> np.ndarray:
    """The rings as polygons. A hole goes if its shell has gone."""
    is_kept = np.isin(index.ring_shells[ring], ring)
    rings, ring_number = np.unique(ring[is_kept], return_inverse=True)
    if not len(rings):
        return np.empty(0, object)
    _, polygon_number = np.unique(index.ring_shells[rings], return_inverse=True)
    outlines = shapely.linearrings(points[is_kept], indices=ring_number)
    return np.asarray(shapely.polygons(outlines, indices=polygon_number))
