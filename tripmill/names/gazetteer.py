"""The names of a map, looked up by position."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tripmill.names.places import Places
from tripmill.names.streets import Streets


@dataclass(frozen=True, eq=False)
class Gazetteer:
    """Names positions from frames like the tables `features` and `edges`, either of which may be empty.

    Names come as a series with a row for each position, in their order, and a null where the map says nothing.
    """

    features: pd.DataFrame
    edges: pd.DataFrame

    def names(self, lat: ArrayLike, lon: ArrayLike) -> pd.Series:
        """The named feature at each position, or else its junction or street."""
        lat = np.asarray(lat, float)
        lon = np.asarray(lon, float)
        names = self._places.names(lat, lon)
        unnamed = np.flatnonzero(names.isna())
        if len(unnamed):
            names.iloc[unnamed] = self.street_names(lat[unnamed], lon[unnamed]).to_numpy()
        return names

    def street_names(self, lat: ArrayLike, lon: ArrayLike) -> pd.Series:
        """The junction or street at each position."""
        return self._streets.names(np.asarray(lat, float), np.asarray(lon, float))

    def name_stops(self, stops: pd.DataFrame) -> pd.DataFrame:
        """A frame like the table `stop_names`."""
        named = stops[["subject", "stop_id"]].assign(name=self.names(stops.lat, stops.lon).array)
        return named.dropna(subset="name")

    def name_pois(self, pois: pd.DataFrame) -> pd.DataFrame:
        """A frame like the table `poi_names`, for the pois that no list has named."""
        unnamed = pois[pois["name"].isna()]
        named = unnamed[["poi_id"]].assign(name=self.names(unnamed.lat, unnamed.lon).array)
        return named.dropna(subset="name")

    @cached_property
    def _places(self) -> Places:
        return Places(self.features)

    @cached_property
    def _streets(self) -> Streets:
        return Streets(self.edges)
