"""The days that the analyst has excluded with `exclude_day`, which count in no total and in no flow."""

import numpy as np
import pandas as pd

from tripmill.clock import local_days, seconds
from tripmill.kernels import Flags


def is_excluded(days: pd.DataFrame, corrections: pd.DataFrame) -> Flags:
    """Whether an `exclude_day` names each row of `subject, day, lat, lon`, by its date or by a time in it.

    A correction's times are read by the clock at the row's position.
    """
    is_named = np.zeros(len(days), bool)
    exclusions = corrections[corrections.action == "exclude_day"]
    if exclusions.empty:
        return is_named
    exclusions = exclusions[["subject", "started_at", "finished_at", "day"]].rename(columns={"day": "excluded_date"})
    pairs = days[["subject", "day", "lat", "lon"]].assign(row=np.arange(len(days))).merge(exclusions, on="subject")

    lat, lon = pairs.lat.to_numpy(), pairs.lon.to_numpy()
    first_day = local_days(seconds(pairs.started_at), lat, lon)
    last_day = local_days(seconds(pairs.finished_at), lat, lon)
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
