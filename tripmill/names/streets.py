"""Naming a position by the junction or the street at which it lies."""

import numpy as np
import pandas as pd
import shapely

from tripmill.kernels import Floats
from tripmill.names.shapes import ShapeIndex, projected

JUNCTION_M = 30.0  # from the middle of a large crossing to its corners
STREET_M = 60.0  # from the middle of a street to the back of the plots along it
NEAR_M = 300.0  # a few minutes' walk


class Streets:
    """The named streets of a map, from a frame with the `name` and `geometry` of the table `edges`."""

    def __init__(self, edges: pd.DataFrame) -> None:
        named = edges[edges["name"].notna()]
        lines = projected(shapely.from_wkb(named.geometry.to_numpy(object)))
        self._street_names = named["name"].to_numpy(object)
        self._streets = ShapeIndex(lines)

        junctions = _junctions(lines, self._street_names)
        self._junction_names = junctions["name"].to_numpy(object)
        self._junctions = ShapeIndex(np.asarray(shapely.points(junctions[["x", "y"]].to_numpy(float))))

    def names(self, lat: Floats, lon: Floats) -> pd.Series:
        """For each position: "High Street & Mill Lane", "High Street", "near High Street", or a null."""
        names = pd.Series(None, range(len(lat)), "str")
        searches = (
            (self._junctions, self._junction_names, JUNCTION_M, ""),
            (self._streets, self._street_names, STREET_M, ""),
            (self._streets, self._street_names, NEAR_M, "near "),
        )
        for index, shape_names, within_m, prefix in searches:
            unnamed = np.flatnonzero(names.isna())
            pairs = index.near(lat[unnamed], lon[unnamed], within_m)
            pairs["name"] = shape_names[pairs["shape"]]
            nearest = pairs.round({"distance_m": 2}).sort_values(["distance_m", "name"]).drop_duplicates("position")
            names.iloc[unnamed[nearest.position]] = prefix + nearest["name"].to_numpy(object)
        return names


def _junctions(lines: np.ndarray, names: np.ndarray) -> pd.DataFrame:
    """The `x`, `y` and `name` of each point at which streets of different names meet.

    A street has an edge for either direction, so an edge starts at each of its ends.
    """
    x, y = shapely.get_coordinates(shapely.get_point(lines, 0)).T
    starts = pd.DataFrame({"x": x, "y": y, "name": pd.array(names, "str")}).drop_duplicates().sort_values("name")
    place_in_order = starts.groupby(["x", "y"]).cumcount()
    pairs = starts[place_in_order == 0].merge(starts[place_in_order == 1], on=["x", "y"], suffixes=("", "_other"))
    return pairs.assign(name=pairs["name"] + " & " + pairs.name_other)
