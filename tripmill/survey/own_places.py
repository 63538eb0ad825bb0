"""Where each stop lies among its person's own places: at home, at work, or at some other place that they return to."""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.geodesy import distances_m
from tripmill.kernels import Floats
from tripmill.pois.attendance import CELL_M, SQUARE_CELLS, at_own_places

AT_HOME_M = 250.0  # the position of a stop indoors can be wrong by about this much
SAME_BUILDING_M = float(CELL_M * SQUARE_CELLS)  # how far the stops in one building usually scatter
# By judgement: a shorter stop a little way from home or work is more likely an errand than a wrong position.
LONG_STOP_S = 2 * 3600.0


def with_own_places(stops: pd.DataFrame, anchors: pd.DataFrame) -> pd.DataFrame:
    """The stops with four more columns.

    duration_s: its length.
    place: a number that a person's stops at one place share.
    from_home_m: its distance from the person's home, or infinity if they have none.
    anchor: `home` or `work` if it lies at that one of the person's `anchors`, or else null.
    """
    duration_s = seconds(stops.finished_at) - seconds(stops.started_at)
    own_anchors = anchors.set_index("subject").reindex(stops.subject)
    from_home_m = _distances_m(stops, own_anchors, "home")
    from_work_m = _distances_m(stops, own_anchors, "work")
    reach_m = np.where(duration_s >= LONG_STOP_S, AT_HOME_M, SAME_BUILDING_M)
    nearer = pd.Series(np.where(from_work_m < from_home_m, "work", "home"), stops.index, "str")
    anchor = nearer.where(np.minimum(from_home_m, from_work_m) <= reach_m)
    place = at_own_places(stops, pd.factorize(stops.subject)[0])[0].place.to_numpy()
    return stops.assign(duration_s=duration_s, place=place, anchor=anchor, from_home_m=from_home_m)


def _distances_m(stops: pd.DataFrame, anchors: pd.DataFrame, kind: str) -> Floats:
    """From each stop to the anchor in the same row, or infinity where there is none."""
    positions = (stops.lat, stops.lon, anchors[f"{kind}_lat"], anchors[f"{kind}_lon"])
    metres = distances_m(*(np.array(column, float) for column in positions))
    return np.where(anchors[f"{kind}_lat"].isna(), np.inf, metres)
