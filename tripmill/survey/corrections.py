"""The analyst's corrections: checking the file's rows, and the days that they exclude."""

import numpy as np
import pandas as pd

from tripmill.clock import local_days, seconds
from tripmill.kernels import Flags


def is_excluded(rows: pd.DataFrame, corrections: pd.DataFrame) -> Flags:
    """Whether each `subject`'s local `day`, spent near `lat, lon`, is excluded by its date or by a time in it."""
    excluding = corrections.loc[corrections.action == "exclude_day", ["subject", "started_at", "finished_at", "day"]]
    if excluding.empty:
        return np.zeros(len(rows), bool)
    pairs = rows[["subject", "day", "lat", "lon"]].assign(row=np.arange(len(rows)))
    pairs = pairs.merge(excluding.rename(columns={"day": "date"}), on="subject")
    times_s = seconds(pairs.started_at), seconds(pairs.finished_at)
    first, last = (local_days(time_s, pairs.lat.to_numpy(), pairs.lon.to_numpy()) for time_s in times_s)
    hit = (pairs.day == pairs.date).where(pairs.date.notna(), (pairs.day >= first) & (pairs.day <= last))
    return np.isin(np.arange(len(rows)), pairs.row[hit])
