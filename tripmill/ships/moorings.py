"""What each stop's own fixes and the coast say of how the ship lay."""

import numpy as np
import pandas as pd

from tripmill.clock import instants, seconds
from tripmill.geodesy import offset_m
from tripmill.kernels import Floats, Ints, kernel
from tripmill.ships.coast import Coast
from tripmill.tracks import Ordered, Tracks

_STATUSES = pd.Index(["moored", "at_anchor"])
_FEWEST_FIXES = 4  # fewer show no swing, and no lack of it


def find_moorings(fixes: Ordered, stops: pd.DataFrame, coast: Coast) -> pd.DataFrame:
    """A frame like `moorings`, with a row for each stop."""
    first, past = fixes.spans(stops)
    return stops[["subject", "stop_id"]].assign(
        started_at=instants(seconds(stops.started_at)),
        finished_at=instants(seconds(stops.finished_at)),
        shore_m=coast.shore_m(stops.lat, stops.lon),
        swing_m=_swings_m(fixes.tracks, first, past).round(1),
        nav_status=_usual_statuses(fixes.frame, first, past),
    )


def _usual_statuses(fixes: pd.DataFrame, first: Ints, past: Ints) -> pd.Index:
    """`moored` or `at_anchor` where most of a range's fixes that have a status say so, and else a null.

    The other statuses tell nothing, since crews often leave `under_way` on when they stop.
    """
    usual = np.full(len(first), -1)
    if "nav_status" in fixes:

        def count(is_wanted: pd.Series) -> Ints:
            rows = np.flatnonzero(is_wanted)
            return np.searchsorted(rows, past) - np.searchsorted(rows, first)

        with_status = count(fixes.nav_status.notna())
        for number, status in enumerate(_STATUSES):
            usual[2 * count(fixes.nav_status.isin([status])) > with_status] = number
    return _STATUSES.take(usual, fill_value=np.nan)


@kernel
def _swings_m(tracks: Tracks, first: Ints, past: Ints) -> Floats:
    """The median distance of each range's fixes from their median position.

    Medians pass over the fixes of the approach, and over a short move along the quay.
    """
    swings_m = np.full(len(first), np.nan)
    for row in range(len(first)):
        count = past[row] - first[row]
        if count < _FEWEST_FIXES:
            continue
        east_m = np.empty(count)
        north_m = np.empty(count)
        for i in range(count):
            fix = first[row] + i
            east_m[i], north_m[i] = offset_m(
                tracks.lat[first[row]], tracks.lon[first[row]], tracks.lat[fix], tracks.lon[fix]
            )
        swings_m[row] = np.median(np.hypot(east_m - np.median(east_m), north_m - np.median(north_m)))
    return swings_m
