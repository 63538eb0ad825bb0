"""Sorting a diary's records into rows that can be used, and rejects."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.arguments import checked_frame
from tripmill.columns import numbers, with_zoned_times
from tripmill.errors import InputError

_TIMES = ("started_at", "finished_at")
_KINDS = ("leg", "stay")
_PROVENANCE = ("file", "delivery_id", "line")  # of several copies, the first in this order is kept


class CleanedDiary(NamedTuple):
    """`diary` is like the table of that name. `rejects` has the records' own columns and index, and a `reason`."""

    diary: pd.DataFrame
    rejects: pd.DataFrame


def clean_diary(raw: pd.DataFrame) -> CleanedDiary:
    """Sort diary records of `subject, started_at, finished_at` into usable rows and rejects.

    `kind`, `mode`, `reported_mode`, `purpose`, `lat`, `lon` and `problem` are used where given. A record with no
    `kind` is a leg. A record is rejected if it has a `problem`, lacks its subject or a time, ends before it starts,
    or repeats another in every value. The order of the rows makes no difference.
    """
    raw = checked_frame(raw, "raw", ("subject", *_TIMES))
    records = with_zoned_times(raw, *_TIMES).reset_index(drop=True)
    rows = _diary_rows(records)
    reason = _own_faults(records)

    provenance = records[[column for column in _PROVENANCE if column in records]]
    sound = rows.join(provenance)[reason.isna()]
    in_order = sound.sort_values(list(sound.columns))[rows.columns]
    is_repeat = in_order.duplicated()
    reason[in_order.index[is_repeat]] = "repeat"

    rejected = np.flatnonzero(reason.notna())
    rejects = raw.take(rejected).assign(reason=reason.array[rejected])
    return CleanedDiary(in_order[~is_repeat].reset_index(drop=True), rejects)


def _diary_rows(records: pd.DataFrame) -> pd.DataFrame:
    """The records with the columns of the table `diary`."""
    kind = _text(records, "kind").fillna("leg")
    unknown_kinds = kind[~kind.isin(_KINDS)]
    if len(unknown_kinds):
        raise InputError(f"the column kind must hold leg or stay, but holds {unknown_kinds.iloc[0]!r}")
    return pd.DataFrame(
        {
            "subject": _text(records, "subject"),
            "started_at": records.started_at.dt.tz_convert("UTC").dt.as_unit("us"),
            "finished_at": records.finished_at.dt.tz_convert("UTC").dt.as_unit("us"),
            "kind": kind,
            "mode": _text(records, "mode"),
            "reported_mode": _text(records, "reported_mode"),
            "purpose": _text(records, "purpose"),
            "lat": numbers(records, "lat"),
            "lon": numbers(records, "lon"),
        }
    )


def _own_faults(records: pd.DataFrame) -> pd.Series:
    """The first fault that each record shows by itself, or NaN. A problem that the reader found comes first."""
    faults = {
        "no_subject": records.subject.isna(),
        "no_time": records.started_at.isna() | records.finished_at.isna(),
        "ends_before_start": records.finished_at < records.started_at,
    }
    reason = _text(records, "problem")
    for word, applies in faults.items():
        reason = reason.mask(reason.isna() & applies, word)
    return reason


def _text(records: pd.DataFrame, column: str) -> pd.Series:
    if column not in records:
        return pd.Series(index=records.index, dtype="str")
    return records[column].astype("str")
