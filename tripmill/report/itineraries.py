"""The streets that a line follows, by name. They are read from the line itself, so that text and map agree."""

from itertools import groupby

import numpy as np
import pandas as pd
import shapely

from tripmill.geodesy import distances_m
from tripmill.kernels import Floats
from tripmill.names.shapes import ShapeIndex, projected

# These values are judgements.
ON_ROUTE_M = 2.0  # a route on the map lies on its streets
ON_TRACK_M = 15.0  # a line from fix to fix lies this near a street where it follows it
_STEP_M = 20.0
_SHORTEST_STRETCH_M = 100.0  # less than this along a street is only a crossing or a corner
_MOST_STREETS = 10


class Itineraries:
    """Names lines by a frame with the `name` and `geometry` of some named edges."""

    def __init__(self, edges: pd.DataFrame) -> None:
        self._names = edges["name"].to_numpy(object)
        self._index = ShapeIndex(projected(shapely.from_wkb(edges.geometry.to_numpy(object))))

    def along(self, lines: list[bytes], within_m: float) -> list[str]:
        """The streets along some lines in WKB, in order. Of a long list, only the longest stretches are named."""
        stretches = [
            (name, len(list(steps)))
            for line in shapely.from_wkb(np.array(lines, object))
            for name, steps in groupby(self._street_of_each_step(line, within_m))
        ]
        stretches = [(name, steps) for name, steps in stretches if name and steps * _STEP_M >= _SHORTEST_STRETCH_M]
        merged = [(name, sum(steps for _, steps in run)) for name, run in groupby(stretches, lambda each: each[0])]
        longest = np.argsort([-steps for _, steps in merged], kind="stable")[:_MOST_STREETS]
        return [name for name, _ in groupby(merged[place][0] for place in sorted(longest))]

    def _street_of_each_step(self, line: shapely.LineString, within_m: float) -> list[str]:
        """The nearest street at every _STEP_M, or "". A step that has none between two on one street is on that too."""
        lat, lon = _evenly_along(line)
        pairs = self._index.near(lat, lon, within_m).sort_values(["distance_m", "shape"]).drop_duplicates("position")
        names = pd.Series(self._names[pairs["shape"]], pairs.position, object).reindex(range(len(lat)))
        before = names.shift(1)
        return list(names.mask(before == names.shift(-1), before).fillna(""))


def _evenly_along(line: shapely.LineString) -> tuple[Floats, Floats]:
    """The latitude and longitude of a point at every _STEP_M of a line."""
    lon, lat = (np.array(column) for column in shapely.get_coordinates(line).T)
    along_m = np.append(0, np.cumsum(distances_m(lat[:-1], lon[:-1], lat[1:], lon[1:])))
    at_m = np.arange(_STEP_M / 2, along_m[-1], _STEP_M)
    unwrapped_lon = np.interp(at_m, along_m, np.unwrap(lon, period=360))
    return np.interp(at_m, along_m, lat), (unwrapped_lon + 180) % 360 - 180
