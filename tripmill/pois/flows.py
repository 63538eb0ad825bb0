"""The origin-destination table."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from tripmill.clock import local_seconds, seconds
from tripmill.kernels import Floats
from tripmill.pois.anchors import DAY_S, HOUR_S, is_weekday

WHOLE_TRIPS = ["complete", "paid", "given"]
"""The statuses of trips whose two ends were seen."""

Locator = Callable[[Floats, Floats], pd.Index]
"""Gives the name of the place at each latitude and longitude, or a null."""


def count_flows(trips: pd.DataFrame, place_at: Locator, period_starts_h: tuple[int, ...]) -> pd.DataFrame:
    """A frame like `flows`. Every trip is counted once, so the table sums to the trips given."""
    origin, destination = (
        [np.array(trips[f"{end}_{axis}"], float) for axis in ("lat", "lon")] for end in ("origin", "destination")
    )
    start_s = seconds(trips.started_at)
    day, time_of_day_s = np.divmod(local_seconds(start_s, *origin).astype(np.int64), DAY_S)
    starts_h = sorted(set(period_starts_h))
    periods = pd.Index([f"{a:02}-{b or 24:02}" for a, b in zip(starts_h, np.roll(starts_h, -1), strict=True)])
    keys = {
        "origin": place_at(*origin),
        "destination": place_at(*destination),
        "day_type": pd.Index(["weekend", "weekday"])[is_weekday(day).astype(int)],
        "period": periods[np.searchsorted(starts_h, time_of_day_s // HOUR_S, "right") - 1],
        "mode": pd.Index(trips.get("main_mode", [None] * len(trips)), dtype="str"),
    }
    rows = trips[["subject", "distance_m"]].assign(**keys, duration_s=seconds(trips.finished_at) - start_s)
    return rows.groupby(list(keys), dropna=False, as_index=False).agg(
        trips=("subject", "size"),
        subjects=("subject", "nunique"),
        median_duration_s=("duration_s", "median"),
        median_distance_m=("distance_m", "median"),
    )
