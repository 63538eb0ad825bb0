"""What the analyst's corrections take hold of."""

from collections.abc import Mapping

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


def idle_corrections(corrections: pd.DataFrame, targets: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The rows of `corrections` that meet nothing, as after a slip in typing, with all their columns and in order.

    `targets` gives, for each action, the table that it works on: for example, the legs for `set_mode`.
    """
    is_idle = np.zeros(len(corrections), bool)
    for action, rows in targets.items():
        has_action = (corrections.action == action).to_numpy(bool)
        is_idle[has_action] = ~_meets_a_row(corrections[has_action], rows)
    return corrections[is_idle]


def _meets_a_row(corrections: pd.DataFrame, rows: pd.DataFrame) -> Flags:
    subjects = pd.Index(corrections.subject.unique())
    meets = Spans.read(rows, subjects).meet(Spans.read(corrections, subjects), ends=True)
    if "day" in rows:  # a date stands at its noon in UTC, which is outside that day in the far Pacific
        dates = pd.MultiIndex.from_frame(corrections[["subject", "day"]])
        meets |= dates.isin(pd.MultiIndex.from_frame(rows[["subject", "day"]]))
    return meets


def count_idle(corrections: pd.DataFrame, targets: dict[str, pd.DataFrame]) -> int:
    """The number of `idle_corrections`."""
    return len(idle_corrections(corrections, targets))
