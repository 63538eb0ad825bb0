"""Naming a position by the feature of the map at which it lies, and telling what one goes there for."""

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike

from tripmill.names.kinds import LARGE_KINDS
from tripmill.names.shapes import ShapeIndex, projected

AREA_REACH_M = 15.0  # the usual error of a stop's centre
POINT_REACH_M = 25.0  # that, and half the depth of a shop
LARGE_REACH_M = 100.0  # half a block


class Places:
    """The named features of a map, from a frame like the table `features`."""

    def __init__(self, features: pd.DataFrame) -> None:
        shapes = projected(shapely.from_wkb(features.geometry.to_numpy(object)))
        area = shapely.area(shapes)
        reach_m = np.where(area > 0, AREA_REACH_M, POINT_REACH_M)
        reach_m[features.kind.isin(LARGE_KINDS).to_numpy() & (area == 0)] = LARGE_REACH_M
        self._index = ShapeIndex(shapes)
        self._features = features[["name", "purpose"]].reset_index(drop=True).assign(area=area, reach_m=reach_m)

    def names(self, lat: ArrayLike, lon: ArrayLike) -> pd.Series:
        """For each position: the smallest area that holds it, or else the nearest feature in reach, or a null."""
        best = self._in_reach(lat, lon).drop_duplicates("position")
        return _by_position(best, "name", np.size(lat))

    def purposes(self, lat: ArrayLike, lon: ArrayLike) -> pd.Series:
        """For each position: the purpose of the smallest area that holds it and has one.

        Outside such areas it is the purpose of the features in reach. Where those differ it is a null, since a stop's
        position is too rough to choose between neighbours.
        """
        found = self._in_reach(lat, lon).dropna(subset="purpose")
        purposes_in_reach = found.groupby("position").purpose.transform("nunique")
        is_clear = found.is_inside | (purposes_in_reach == 1)
        best = found[is_clear].drop_duplicates("position")
        return _by_position(best, "purpose", np.size(lat))

    def _in_reach(self, lat: ArrayLike, lon: ArrayLike) -> pd.DataFrame:
        """The pairs of a `position` and a feature that reaches it. The better choice of feature comes first."""
        pairs = self._index.near(np.asarray(lat, float), np.asarray(lon, float), LARGE_REACH_M).join(
            self._features, on="shape"
        )
        pairs = pairs[pairs.distance_m <= pairs.reach_m]
        pairs["is_inside"] = (pairs.area > 0) & (pairs.distance_m == 0)
        pairs["share_of_reach"] = pairs.distance_m / pairs.reach_m
        return pairs.sort_values(["is_inside", "share_of_reach", "area", "name"], ascending=[False, True, True, True])


def _by_position(chosen: pd.DataFrame, column: str, count: int) -> pd.Series:
    """A column of the chosen features, with a row for each position."""
    return pd.Series(chosen[column].array, chosen.position.to_numpy(), "str").reindex(range(count))
