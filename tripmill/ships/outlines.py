"""The land as a map draws it: in detail around the pois, and ever more coarsely away from them."""

import numpy as np
import pandas as pd
import shapely

from tripmill.kernels import Flags, Floats, Ints
from tripmill.ships.shore_index import UNITS_PER_DEGREE, ShoreIndex
from tripmill.tracks import ranges

MOST_VERTICES = 60_000  # half a megabyte in a page
_FINEST_DEGREES = 0.0005  # about 50 m, which is as fine as the coastline is
_NEAR_DEGREES = 0.125  # the detail fills the square of this size that holds a poi, and the eight around it
_OVERVIEW_STEPS = 1000  # across the view of all pois, about one for each pixel
_BEYOND_DEGREES = 2.0  # the detail outside that view
_SQUARES_PER_ROW = round(360 / _NEAR_DEGREES) + 3


def land_around(index: ShoreIndex, pois: pd.DataFrame) -> pd.DataFrame:
    """A frame like `coast`. Vertices are left out without regard to crossings, so a polygon may not be valid."""
    centres = pois[["lon", "lat"]].to_numpy(float)
    margin = max(np.ptp(centres, axis=0).max() / 2, 1.0)
    south_west = np.floor(centres.min(axis=0) - margin)  # whole degrees, so that the view seldom changes
    north_east = np.ceil(centres.max(axis=0) + margin)
    overview_degrees = (north_east - south_west).max() / _OVERVIEW_STEPS
    around = np.array([(east, north) for east in (-1, 0, 1) for north in (-1, 0, 1)]) * _NEAR_DEGREES
    near_squares = _squares((centres[:, None] + around).reshape(-1, 2))

    low, high = np.split(index.ring_boxes / UNITS_PER_DEGREE, 2, axis=1)
    in_view = np.flatnonzero(((high >= south_west) & (low <= north_east)).all(axis=1))
    is_large = (high[in_view] - low[in_view]).max(axis=1) > overview_degrees
    rings = in_view[is_large | np.isin(_squares(low[in_view]), near_squares)]
    first, past = index.ring_bounds[rings].astype(np.int64), index.ring_bounds[rings + 1].astype(np.int64)
    points = index.vertices[ranges(first, past)] / UNITS_PER_DEGREE
    ring = np.repeat(rings, past - first)

    is_in_view = ((points >= south_west) & (points <= north_east)).all(axis=1)
    step_degrees = np.where(is_in_view, overview_degrees, _BEYOND_DEGREES)
    step_degrees[np.isin(_squares(points), near_squares, kind="table")] = _FINEST_DEGREES
    while True:
        is_kept = _leaves_its_step(points, ring, step_degrees)
        points, ring, step_degrees = points[is_kept], ring[is_kept], 2 * step_degrees[is_kept]
        if len(points) <= MOST_VERTICES:
            return pd.DataFrame({"geometry": shapely.to_wkb(_polygons(index, points, ring))})


def _squares(points: Floats) -> Ints:
    """A number for the square of `_NEAR_DEGREES` that holds each longitude and latitude."""
    column, row = np.floor(points / _NEAR_DEGREES).astype(np.int64).T
    numbers: Ints = row * _SQUARES_PER_ROW + column
    return numbers


def _leaves_its_step(points: Floats, ring: Ints, step_degrees: Floats) -> Flags:
    """Whether each vertex is in another square of its step's size than the one before it. Tiny rings go whole."""
    square = np.floor(points / step_degrees[:, None])
    is_kept = np.ones(len(points), bool)
    is_kept[1:] = (square[1:] != square[:-1]).any(axis=1) | (ring[1:] != ring[:-1])
    kept_in_ring = np.bincount(ring, is_kept)
    return is_kept & (kept_in_ring[ring] >= 4)


def _polygons(index: ShoreIndex, points: Floats, ring: Ints) -> np.ndarray:
    """The rings as polygons. A hole goes if its shell has gone."""
    is_kept = np.isin(index.ring_shells[ring], ring)
    rings, ring_number = np.unique(ring[is_kept], return_inverse=True)
    if not len(rings):
        return np.empty(0, object)
    _, polygon_number = np.unique(index.ring_shells[rings], return_inverse=True)
    outlines = shapely.linearrings(points[is_kept], indices=ring_number)
    return np.asarray(shapely.polygons(outlines, indices=polygon_number))
