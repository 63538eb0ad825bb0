"""The coast: how far each position lies from the shore, and on which side."""

import math

import numpy as np
import pandas as pd
import shapely

from tripmill.errors import InputError
from tripmill.geodesy import METRES_PER_DEGREE, cos_lat, wrapped
from tripmill.kernels import Floats, inner, kernel
from tripmill.settings.ships import ShipSettings
from tripmill.ships.shore_index import CELLS_PER_DEGREE, COLUMNS, ROWS, UNITS_PER_DEGREE, ShoreIndex
from tripmill.ships.world_coast import world_coast

FARTHEST_M = 100_000.0  # the shore is looked for no farther than this
_FIRST_REACH_M = 1000.0  # most stops lie nearer than this, so a search begins here and then widens
_WIDENING = 4


class Coast:
    """The user's land if there is any, or else the world's, which is opened on first use. It can be pickled."""

    def __init__(self, settings: ShipSettings, land: pd.DataFrame | None = None) -> None:
        """`land` is a layer as `as_layer` gives it."""
        self._uses_world = settings.coast
        self._own = None if land is None else ShoreIndex.of(_merged_polygons(land["shape"].to_numpy()))

    def shore_m(self, lat: Floats | pd.Series, lon: Floats | pd.Series) -> Floats:
        """The distance to the shore, up to `FARTHEST_M`. It is negative on land, which takes in rivers and lakes.

        With no coast, every position lies far inland.
        """
        if not len(lat) or (index := self.index()) is None:
            return np.full(len(lat), -FARTHEST_M)
        return _signed_distances_m(index, np.array(lat, np.float64), np.array(lon, np.float64)).round()

    def index(self) -> ShoreIndex | None:
        """The outlines of the land, or None if there is no coast."""
        if self._own is None and self._uses_world:
            return world_coast()
        return self._own


def _merged_polygons(shapes: np.ndarray) -> np.ndarray:
    if not len(shapes) or (shapely.get_dimensions(shapes) < 2).any():
        raise InputError("ships.land must hold polygons, but has points, lines or nothing")
    parts = shapely.get_parts(shapely.union_all(shapes))
    polygons: np.ndarray = parts[shapely.get_dimensions(parts) == 2]
    return polygons


@kernel
def _signed_distances_m(index: ShoreIndex, lat: Floats, lon: Floats) -> Floats:
    metres = np.empty(len(lat))
    for i in range(len(lat)):
        reach_m = _FIRST_REACH_M
        nearest_m = _nearest_m(index, lat[i], lon[i], reach_m)
        while nearest_m >= reach_m and reach_m < FARTHEST_M:
            reach_m = min(_WIDENING * reach_m, FARTHEST_M)
            nearest_m = _nearest_m(index, lat[i], lon[i], reach_m)
        metres[i] = -nearest_m if _is_on_land(index, lat[i], lon[i]) else nearest_m
    return metres


@inner
def _nearest_m(index: ShoreIndex, lat: float, lon: float, reach_m: float) -> float:
    """The distance to the nearest segment, or `reach_m` if none is nearer."""
    lon_scale = max(cos_lat(lat), 0.01)
    reach_deg = reach_m / METRES_PER_DEGREE
    # A segment may start one cell beyond those that it passes through.
    south = _row(lat - reach_deg) - 1
    north = _row(lat + reach_deg) + 1
    least_square = reach_deg**2
    for column in range(_column(lon - reach_deg / lon_scale) - 1, _column(lon + reach_deg / lon_scale) + 2):
        first, past = _segments_in(index, column, south, north)
        for segment in range(first, past):
            east0, north0 = _offset_deg(index, index.segments[segment], lat, lon)
            east1, north1 = _offset_deg(index, index.segments[segment] + 1, lat, lon)
            least_square = min(least_square, _square_to_segment(east0 * lon_scale, north0, east1 * lon_scale, north1))
    return reach_m if least_square == reach_deg**2 else math.sqrt(least_square) * METRES_PER_DEGREE


@inner
def _is_on_land(index: ShoreIndex, lat: float, lon: float) -> bool:
    """Whether the meridian crosses the shore an odd number of times on its way to the North Pole, which is at sea."""
    crossings = 0
    for column in range(_column(lon) - 1, _column(lon) + 2):
        first, past = _segments_in(index, column, _row(lat) - 1, ROWS)
        for segment in range(first, past):
            east0, north0 = _offset_deg(index, index.segments[segment], lat, lon)
            east1, north1 = _offset_deg(index, index.segments[segment] + 1, lat, lon)
            if (east0 > 0) != (east1 > 0):
                crossing_north = north0 + (north1 - north0) * east0 / (east0 - east1)
                crossings += crossing_north > 0
    return crossings % 2 == 1


@inner
def _segments_in(index: ShoreIndex, column: int, south: int, north: int) -> tuple[int, int]:
    """The segments `first` up to `past` that start in some rows of a column, which may lie past the 180th meridian."""
    column_key = column % COLUMNS * ROWS
    first_cell = np.searchsorted(index.keys, column_key + max(south, 0))
    past_cell = np.searchsorted(index.keys, column_key + min(north + 1, ROWS))
    return index.bounds[first_cell], index.bounds[past_cell]


@inner
def _offset_deg(index: ShoreIndex, vertex: int, lat: float, lon: float) -> tuple[float, float]:
    """The degrees east and north from a position to a vertex."""
    east = wrapped(index.vertices[vertex, 0] / UNITS_PER_DEGREE - lon)
    north = index.vertices[vertex, 1] / UNITS_PER_DEGREE - lat
    return east, north


@inner
def _square_to_segment(x0: float, y0: float, x1: float, y1: float) -> float:
    """The square of the distance from the origin to a segment."""
    along_x = x1 - x0
    along_y = y1 - y0
    length_square = along_x**2 + along_y**2
    share = min(max(-(x0 * along_x + y0 * along_y) / length_square, 0.0), 1.0) if length_square else 0.0
    return (x0 + share * along_x) ** 2 + (y0 + share * along_y) ** 2


@inner
def _column(lon: float) -> int:
    return math.floor((lon + 180) * CELLS_PER_DEGREE)


@inner
def _row(lat: float) -> int:
    return math.floor((lat + 90) * CELLS_PER_DEGREE)
