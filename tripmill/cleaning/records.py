"""Records in an order that depends on their values alone, and the faults that a record shows by itself."""

from enum import IntEnum

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints
from tripmill.readers.problems import ADVICE

_EARLIEST_S, _LATEST_S = (pd.Timestamp(year, tz="UTC").timestamp() for year in ("1900", "2200"))
_VALUES = ("lat", "lon", "accuracy_m", "trip", "occupied", "speed_mps")
_TIE_BREAKERS = (*_VALUES, "file", "delivery_id", "line")  # the last three only say which of two copies is the repeat


class Reason(IntEnum):
    """Why a record is rejected. The first that applies is the one given."""

    ACCEPTED = 0
    UNREADABLE = 1
    NO_SUBJECT = 2
    BAD_TIME = 3
    BAD_POSITION = 4
    NULL_ISLAND = 5
    HDOP = 6
    SATELLITES = 7
    ACCURACY = 8
    REPEAT = 9
    CONFLICT = 10
    SPIKE = 11


REASONS = {
    "quarantined": "Its file is in quarantine.",
    **{problem: f"The record {advice.partition(';')[0]}." for problem, advice in ADVICE.items()},
    "bad_time": "The time cannot be read, or is not between 1900 and 2200.",
    "bad_position": "The position cannot be read, or is not on Earth.",
    "null_island": "The position is 0, 0, which receivers write when they have none.",
    "hdop": "The horizontal dilution of precision is too high.",
    "satellites": "Too few satellites were in use.",
    "accuracy": "The accuracy is poor, and better fixes stand in for it.",
    "repeat": "Another record says the same.",
    "conflict": "Another record gives another position for the same time, and fits the track better.",
    "spike": "The position jumps away from the track.",
    "ends_before_start": "The diary row ends before it starts.",
}
"""Every word in `rejects.reason`, and what it means."""


def numbers(raw: pd.DataFrame, column: str) -> Floats:
    """A column as floats, with NaN where it has no value. An absent column has none."""
    if column not in raw:
        return np.broadcast_to(np.nan, len(raw))
    values: Floats = raw[column].to_numpy(np.float64, na_value=np.nan)
    return values


def impossible(raw: pd.DataFrame, subject: Ints, time_s: Floats) -> np.ndarray:
    """The reason for each record that cannot be a position of a subject at a time."""
    lat, lon = numbers(raw, "lat"), numbers(raw, "lon")
    reason = np.zeros(len(raw), np.int8)
    reason[(lat == 0) & (lon == 0)] = Reason.NULL_ISLAND
    reason[~((lat >= -90) & (lat <= 90) & (lon >= -180) & (lon <= 180))] = Reason.BAD_POSITION
    reason[~((time_s >= _EARLIEST_S) & (time_s < _LATEST_S))] = Reason.BAD_TIME
    reason[subject < 0] = Reason.NO_SUBJECT
    if "problem" in raw:
        reason[raw.problem.notna().to_numpy()] = Reason.UNREADABLE
    return reason


def in_order(raw: pd.DataFrame, rows: Ints, subject: Ints, time_s: Floats) -> Ints:
    """`rows` by subject, time and then every other value. Only the subjects that need it are sorted by time."""
    rows = rows[np.argsort(subject[rows], kind="stable")]
    subject, time_s = subject[rows], time_s[rows]
    same_subject = subject[1:] == subject[:-1]
    if (falling := same_subject & (time_s[1:] < time_s[:-1])).any():
        unsorted = np.flatnonzero(np.isin(subject, subject[1:][falling], kind="table"))
        pairs = subject[unsorted] + 1j * time_s[unsorted]  # unlike lexsort, this gains from runs already in order
        by_time = unsorted[np.argsort(pairs, kind="stable")]
        rows[unsorted], time_s[unsorted] = rows[by_time], time_s[by_time]
    if (ties := np.flatnonzero(same_subject & (time_s[1:] == time_s[:-1]))).size:
        tied = np.flatnonzero(np.bincount(np.concatenate([ties, ties + 1])))
        rows[tied] = _by_value(raw, rows[tied], subject[tied], time_s[tied])
    return rows


def _by_value(raw: pd.DataFrame, rows: Ints, subject: Ints, time_s: Floats) -> Ints:
    values = raw[[column for column in _TIE_BREAKERS if column in raw]].take(rows)
    keys = values.assign(subject=subject, time=time_s).set_axis(rows)
    by_value: Ints = keys.sort_values(["subject", "time", *values.columns]).index.to_numpy()
    return by_value
