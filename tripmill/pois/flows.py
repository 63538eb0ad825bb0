"""The origin-destination table."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from tripmill.clock import local_seconds, seconds
from tripmill.kernels import Floats, Ints
from tripmill.pois.local_time import DAY_S, HOUR_S, is_weekday

WHOLE_TRIPS = ["complete", "paid", "given"]
"""The statuses of trips whose two ends were seen."""

Locator = Callable[[Floats, Floats], pd.Index]
"""Gives the name of the place at each latitude and longitude, or a null."""


def count_flows(trips: pd.DataFrame, place_at: Locator, period_starts_h: tuple[int, ...]) -> pd.DataFrame:
    """A frame like `flows`. Every trip is counted once, so the table sums to the trips that are given."""
    origin = place_at(np.array(trips.origin_lat, float), np.array(trips.origin_lon, float))
    destination = place_at(np.array(trips.destination_lat, float), np.array(trips.destination_lon, float))
    return flows_between(trips.assign(origin=origin, destination=destination), period_starts_h)


def flows_between(trips: pd.DataFrame, period_starts_h: tuple[int, ...], by: Sequence[str] = ()) -> pd.DataFrame:
    """The same, for trips that have their `origin` and `destination`. The flows are also split `by` other columns."""
    start_s = seconds(trips.started_at)
    local_start_s = local_seconds(start_s, np.array(trips.origin_lat, float), np.array(trips.origin_lon, float))
    day, time_of_day_s = np.divmod(local_start_s.astype(np.int64), DAY_S)
    keys = {
        "origin": trips.origin,
        "destination": trips.destination,
        "day_type": pd.Index(["weekend", "weekday"])[is_weekday(day).astype(int)],
        "period": periods_of(time_of_day_s // HOUR_S, period_starts_h),
        "mode": pd.Index(trips.get("main_mode", [None] * len(trips)), dtype="str"),
        **{column: trips[column] for column in by},
    }
    rows = trips[["subject", "distance_m"]].assign(**keys, duration_s=seconds(trips.finished_at) - start_s)
    return rows.groupby(list(keys), dropna=False, as_index=False).agg(
        trips=("subject", "size"),
        subjects=("subject", "nunique"),
        median_duration_s=("duration_s", "median"),
        median_distance_m=("distance_m", "median"),
    )


def periods_of(hour: Ints, period_starts_h: tuple[int, ...]) -> pd.Index:
    """The name of the period that holds each hour of the day, such as `07-10`."""
    starts_h = sorted(set(period_starts_h))
    ends_h = [*starts_h[1:], starts_h[0] or 24]
    names = pd.Index([f"{start:02}-{end:02}" for start, end in zip(starts_h, ends_h, strict=True)])
    # An hour before the first start gets -1, which is the last period: that one runs past midnight.
    return names[np.searchsorted(starts_h, hour, "right") - 1]
