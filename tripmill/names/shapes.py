"""Finding the shapes near a position, in metres.

Shapes are held in Mercator's projection. Near any one position it keeps angles and has a single scale, so a plane's
index serves for a map of any extent.
"""

import numpy as np
import pandas as pd
import shapely

from tripmill.geodesy import EARTH_RADIUS_M
from tripmill.kernels import Floats

_HIGHEST_LAT = 89.0  # the projection has no place for the poles


def projected(shapes: np.ndarray) -> np.ndarray:
    """Shapes in degrees, in Mercator's projection."""
    return np.asarray(shapely.transform(shapes, _mercator, interleaved=False))


class ShapeIndex:
    """An index of `projected` shapes."""

    def __init__(self, shapes: np.ndarray) -> None:
        self.shapes = shapes
        self._tree = shapely.STRtree(shapes)

    def near(self, lat: Floats, lon: Floats, within_m: float) -> pd.DataFrame:
        """A row for each `position` and `shape` that lie within the distance, with their `distance_m`."""
        points = shapely.points(*_mercator(lon, lat))
        metres_per_unit = np.cos(np.radians(lat))
        position, shape = self._tree.query(points, "dwithin", distance=within_m / metres_per_unit)
        distance_m = shapely.distance(points[position], self.shapes[shape]) * metres_per_unit[position]
        return pd.DataFrame({"position": position, "shape": shape, "distance_m": distance_m})


def _mercator(lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
    lat_radians = np.radians(np.clip(lat, -_HIGHEST_LAT, _HIGHEST_LAT))
    return EARTH_RADIUS_M * np.radians(lon), EARTH_RADIUS_M * np.arcsinh(np.tan(lat_radians))
