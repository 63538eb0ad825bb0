"""A frame of GPS records as tracks, from which each step of cleaning takes the records that it rejects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tripmill.cleaning.reasons import RejectReason
from tripmill.clock import seconds
from tripmill.columns import numbers
from tripmill.kernels import Flags, Floats, Ints
from tripmill.spans import moments_of
from tripmill.tracks import Tracks, read_only_tracks, without_fixes
from tripmill.validity import record_faults

_VALUES = ("lat", "lon", "visit_started_at", "accuracy_m", "trip", "occupied", "speed_mps", "driver", "nav_status")
_PROVENANCE = ("file", "delivery_id", "line")  # these decide only which of two equal records is the repeat


@dataclass
class JudgedRecords:
    """The records of `raw` while they are cleaned.

    `reason` has a `RejectReason` for each row of `raw`. `tracks` holds the records that are still accepted, with one
    track for each of `subjects`, and `rows` has the row of `raw` that each of those came from.
    """

    raw: pd.DataFrame
    subjects: pd.Index
    reason: np.ndarray
    rows: Ints
    tracks: Tracks

    def has(self, column: str) -> bool:
        """Whether any record has a value in an optional column."""
        return column in self.raw and bool(self.raw[column].notna().any())

    def accepted_numbers(self, column: str) -> Floats:
        """A column's value for each accepted record, or NaN."""
        return numbers(self.raw, column)[self.rows]

    def reject(self, which: Flags, reason: RejectReason | np.ndarray) -> None:
        """Reject some of the accepted records, with one reason for all or with one for each."""
        if which.any():
            self.reason[self.rows[which]] = reason
            self.rows = self.rows[~which]
            self.tracks = without_fixes(self.tracks, which)


def possible_records(raw: pd.DataFrame) -> JudgedRecords:
    """Reject the records that are no position of a subject at a time, and put the others in order."""
    subject, subjects = _numbered_subjects(raw.subject)
    time_s = seconds(raw.time)
    lat = numbers(raw, "lat")
    lon = numbers(raw, "lon")

    faults = {"no_subject": subject < 0, **record_faults(time_s, lat, lon)}
    if "problem" in raw:
        faults = {"unreadable": raw.problem.notna().to_numpy(), **faults}
    reason = np.zeros(len(raw), np.int8)
    for word, applies in reversed(faults.items()):  # the first fault that applies is written last
        reason[applies] = RejectReason[word.upper()]

    rows = _in_order(raw, np.flatnonzero(reason == RejectReason.ACCEPTED), subject, time_s)
    bounds = np.searchsorted(subject[rows], np.arange(len(subjects) + 1, dtype=subject.dtype))
    tracks = read_only_tracks(bounds, time_s[rows], lat[rows], lon[rows])
    return JudgedRecords(raw, subjects, reason, rows, tracks)


def _numbered_subjects(names: pd.Series) -> tuple[Ints, pd.Index]:
    """The number of each record's subject, or -1 if it has none; and the subjects, in order."""
    if not isinstance(names.dtype, pd.CategoricalDtype):
        names = names.astype("str")
    subject, subjects = pd.factorize(names, sort=True)
    narrowest_type = np.min_scalar_type(-len(subjects) - 1)  # NumPy sorts narrow numbers by counting, which is quick
    return subject.astype(narrowest_type), subjects.astype("str")


def _in_order(raw: pd.DataFrame, rows: Ints, subject: Ints, time_s: Floats) -> Ints:
    """`rows` by subject, time and then every other value, so that the order in which they came makes no difference."""
    rows = rows[np.argsort(subject[rows], kind="stable")]
    subject = subject[rows]
    time_s = time_s[rows]
    same_subject = subject[1:] == subject[:-1]

    # Most tracks come in order of time, so only the others are sorted.
    goes_back = same_subject & (time_s[1:] < time_s[:-1])
    if goes_back.any():
        unsorted = np.flatnonzero(np.isin(subject, subject[1:][goes_back], kind="table"))
        by_time = unsorted[np.argsort(moments_of(subject[unsorted], time_s[unsorted]), kind="stable")]
        rows[unsorted] = rows[by_time]
        time_s[unsorted] = time_s[by_time]

    ties_with_next = same_subject & (time_s[1:] == time_s[:-1])
    if ties_with_next.any():
        tied = np.flatnonzero(np.append(ties_with_next, False) | np.append(False, ties_with_next))
        rows[tied] = _by_value(raw, rows[tied], subject[tied], time_s[tied])
    return rows


def _by_value(raw: pd.DataFrame, rows: Ints, subject: Ints, time_s: Floats) -> Ints:
    """`rows` sorted by subject, time, their values and where they came from."""
    columns = [column for column in (*_VALUES, *_PROVENANCE) if column in raw]
    keys = raw[columns].take(rows).assign(subject=subject, time=time_s).set_axis(rows)
    by_value: Ints = keys.sort_values(["subject", "time", *columns]).index.to_numpy()
    return by_value
