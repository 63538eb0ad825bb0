"""Which days the analyst's corrections exclude, and which corrections change nothing."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tripmill.clock import local_days, seconds
from tripmill.kernels import Flags
from tripmill.spans import Spans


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
