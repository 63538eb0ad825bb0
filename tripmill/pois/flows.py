"""The origin-destination table."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from tripmill.clock import local_seconds, seconds
from tripmill.kernels import Floats, Ints
from tripmill.pois.local_time import DAY_S, HOUR_S, is_weekday
from tripmill.warehouse.connection import query_frames

WHOLE_TRIPS = ["complete", "paid", "given"]
"""The statuses of trips whose two ends were seen."""

Locator = Callable[[Floats, Floats], pd.Index]
"""Gives the name of the place at each latitude and longitude, or a null."""


def placed_trips(trips: pd.DataFrame, place_at: Locator, period_starts_h: tuple[int, ...]) -> pd.DataFrame:
    """A frame like `placed_trips`, which has each trip whose two ends were seen."""
    trips = trips[trips.status.isin(WHOLE_TRIPS)]
    origin = place_at(np.array(trips.origin_lat, float), np.array(trips.origin_lon, float))
    destination = place_at(np.array(trips.destination_lat, float), np.array(trips.destination_lon, float))
    return with_flow_keys(trips.assign(origin=origin, destination=destination), period_starts_h)


def with_flow_keys(trips: pd.DataFrame, period_starts_h: tuple[int, ...], by: Sequence[str] = ()) -> pd.DataFrame:
    """The same, for trips that have their `origin` and `destination`. Flows will also be split `by` other columns."""
    origins = np.array(trips.origin_lat, float), np.array(trips.origin_lon, float)
    local_start_s = local_seconds(seconds(trips.started_at), *origins)
    day, time_of_day_s = np.divmod(local_start_s.astype(np.int64), DAY_S)
    keys = {
        "origin": trips.origin,
        "destination": trips.destination,
        "day_type": pd.Index(["weekend", "weekday"])[is_weekday(day).astype(int)],
        "period": periods_of(time_of_day_s // HOUR_S, period_starts_h),
        "mode": pd.Index(trips.get("main_mode", [None] * len(trips)), dtype="str"),
        **{column: trips[column] for column in by},
    }
    rows = trips[["subject", "started_at", "finished_at", "distance_m"]].assign(**keys)
    return rows.astype(dict.fromkeys(keys, "str"))


def count_flows(placed: pd.DataFrame) -> pd.DataFrame:
    """A frame like `flows`, in which each of the placed trips counts once."""
    return query_frames("pois/flows", placed_trips=placed)


def periods_of(hour: Ints, period_starts_h: tuple[int, ...]) -> pd.Index:
    """The name of the period that holds each hour of the day, such as `07-10`."""
    starts_h = sorted(set(period_starts_h))
    ends_h = [*starts_h[1:], starts_h[0] or 24]
    names = pd.Index([f"{start:02}-{end:02}" for start, end in zip(starts_h, ends_h, strict=True)])
    # An hour before the first start gets -1, which is the last period: that one runs past midnight.
    return names[np.searchsorted(starts_h, hour, "right") - 1]
