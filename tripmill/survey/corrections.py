"""Finding the analyst's corrections that change nothing."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tripmill.kernels import Flags
from tripmill.modes.corrected import corrected_legs
from tripmill.spans import Spans
from tripmill.typed_times import pointing_at


def idle_corrections(corrections: pd.DataFrame, targets: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The rows of `corrections` that apply to nothing, as after a slip in typing, with all their columns and in order.

    `targets` gives, for each action, the table that it works on: for example, the legs for `set_mode`.
    """
    is_idle = np.zeros(len(corrections), bool)
    for action, rows in targets.items():
        has_action = (corrections.action == action).to_numpy(bool)
        is_idle[has_action] = ~_applies(action, corrections[has_action], rows)
    return corrections[is_idle]


def _applies(action: str, corrections: pd.DataFrame, rows: pd.DataFrame) -> Flags:
    """Whether each correction, which has this action, applies to some row of the table that the action works on."""
    if action == "set_mode":
        return np.isin(np.arange(len(corrections)), corrected_legs(rows, corrections).correction)
    subjects = pd.Index(corrections.subject.unique())
    targets = Spans.read(rows, subjects)
    typed = Spans.read(corrections, subjects)
    meant = pointing_at(typed, targets)
    if action == "split_leg":  # it has made a leg that starts there
        return np.not_equal(meant.start, typed.start).astype(bool)
    meets_a_row = targets.meet(meant, ends=True)
    if action != "exclude_day":
        return meets_a_row
    # A correction that gives a date has that date's noon in UTC as its time, which may lie in another local day.
    dates = pd.MultiIndex.from_frame(corrections[["subject", "day"]])
    names_a_day = dates.isin(pd.MultiIndex.from_frame(rows[["subject", "day"]]))
    return np.where(corrections.day.notna(), names_a_day, meets_a_row)
