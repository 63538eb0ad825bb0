"""Distances between the rows of frames that have `lat` and `lon`."""

from typing import Any

import numpy as np
import pandas as pd

from tripmill.geodesy import distances_m, in_space
from tripmill.kernels import Floats, Ints


def apart_m(rows: pd.DataFrame, others: pd.DataFrame) -> pd.Series:
    """The distance from each row to the other in the same place, or NaN where either has no position."""
    columns = (np.array(column, np.float64) for column in (rows.lat, rows.lon, others.lat, others.lon))
    return pd.Series(distances_m(*columns), rows.index).where(rows.lat.notna() & others.lat.notna())


def nearest(known: pd.DataFrame, rows: pd.DataFrame) -> tuple[Ints, Floats]:
    """The place among `known` of the nearest to each row, and the distance. With none known, that is infinite."""
    metres, place = _tree(known).query(_tree(rows).data)
    return place, metres


def pairs_within(rows: pd.DataFrame, others: pd.DataFrame, reach_m: float) -> pd.DataFrame:
    """The place of each `row` and each `other` that lie within reach of each other, and the `metres` between."""
    pairs = _tree(rows).sparse_distance_matrix(_tree(others), reach_m, output_type="ndarray")
    return pd.DataFrame({"row": pairs["i"], "other": pairs["j"], "metres": pairs["v"]})


def _tree(rows: pd.DataFrame) -> Any:
    from scipy.spatial import KDTree  # slow to import

    return KDTree(in_space(rows.lat.to_numpy(float), rows.lon.to_numpy(float)))
