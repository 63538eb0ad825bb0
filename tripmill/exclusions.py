"""The days that the analyst has excluded with `exclude_day`, which count in no total and in no flow."""

import numpy as np
import pandas as pd

from tripmill.clock import DAY_S, local_days, local_seconds, seconds
from tripmill.kernels import Flags


def is_excluded(days: pd.DataFrame, corrections: pd.DataFrame, day_start_h: int = 0) -> Flags:
    """Whether an `exclude_day` names each row of `subject, day, lat, lon`, by its date or by a time in it.

    A correction's times are read by the clock at the row's position, on which a day begins at `day_start_h`.
    """
    is_named = np.zeros(len(days), bool)
    exclusions = corrections[corrections.action == "exclude_day"]
    if exclusions.empty:
        return is_named
    exclusions = exclusions[["subject", "started_at", "finished_at", "day"]].rename(columns={"day": "excluded_date"})
    pairs = days[["subject", "day", "lat", "lon"]].assign(row=np.arange(len(days))).merge(exclusions, on="subject")

    lat, lon = pairs.lat.to_numpy(), pairs.lon.to_numpy()

    def day_of(times: pd.Series) -> np.ndarray:
        since_day_start_s = local_seconds(seconds(times), lat, lon) - day_start_h * 3600
        return (since_day_start_s // DAY_S).astype(np.int64).astype("datetime64[D]")

    first_day = day_of(pairs.started_at)
    last_day = day_of(pairs.finished_at)
    by_time = pairs.excluded_date.isna() & (pairs.day >= first_day) & (pairs.day <= last_day)
    by_date = pairs.day == pairs.excluded_date
    is_named[pairs.row[by_time | by_date]] = True
    return is_named


def without_excluded_days(trips: pd.DataFrame, corrections: pd.DataFrame) -> pd.DataFrame:
    """The trips, without those that began on an excluded day by the clock at their origin."""
    if not (corrections.action == "exclude_day").any():
        return trips
    lat, lon = trips.origin_lat.to_numpy(), trips.origin_lon.to_numpy()
    departures = trips[["subject"]].assign(day=local_days(seconds(trips.started_at), lat, lon), lat=lat, lon=lon)
    return trips[~is_excluded(departures, corrections)]
