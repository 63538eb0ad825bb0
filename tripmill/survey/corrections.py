"""What the analyst's corrections take hold of."""

import numpy as np
import pandas as pd

from tripmill.clock import local_days, seconds
from tripmill.kernels import Flags
from tripmill.spans import Spans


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


def count_idle(corrections: pd.DataFrame, targets: dict[str, pd.DataFrame]) -> int:
    """The corrections whose time meets none of the rows that their action works on, as after a slip in typing."""
    subjects, idle = pd.Index(corrections.subject.unique()), 0
    for action, rows in targets.items():
        asked = corrections[corrections.action == action]
        met = Spans.read(rows, subjects).meet(Spans.read(asked, subjects), ends=True)
        if "day" in rows:  # a date stands at its noon in UTC, which is outside that day in the far Pacific
            dates, known = (pd.MultiIndex.from_frame(frame[["subject", "day"]]) for frame in (asked, rows))
            met |= dates.isin(known)
        idle += int((~met).sum())
    return idle
