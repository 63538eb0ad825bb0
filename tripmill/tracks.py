"""Frames of fixes as the flat arrays that kernels read."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.clock import seconds
from tripmill.errors import InputError
from tripmill.kernels import Floats, Ints, inner, kernel


class Tracks(NamedTuple):
    """Track `k` is the fixes `bounds[k]` up to `bounds[k + 1]`, in order of time."""

    bounds: Ints
    time_s: Floats
    lat: Floats
    lon: Floats


@dataclass(frozen=True)
class Ordered:
    """Fixes in order of subject and time, with one track for each of `subjects`."""

    frame: pd.DataFrame
    subjects: pd.Index
    tracks: Tracks

    def spans(self, intervals: pd.DataFrame) -> tuple[Ints, Ints]:
        """The fixes `first` up to `past` that lie in each row's `subject, started_at, finished_at`, ends included."""
        track = numbered(intervals.subject, self.subjects)
        return fixes_between(self.tracks, track, seconds(intervals.started_at), seconds(intervals.finished_at))

    def within(self, intervals: pd.DataFrame) -> tuple[Tracks, Ints]:
        """One track for each interval, such as a trip, and the row of `frame` that each of its fixes came from."""
        first, past = self.spans(intervals)
        bounds, rows = np.concatenate([[0], np.cumsum(past - first)]), ranges(first, past)
        return frozen_tracks(bounds, self.tracks.time_s[rows], self.tracks.lat[rows], self.tracks.lon[rows]), rows


def ranges(first: Ints, past: Ints) -> Ints:
    """Each range from `first` up to `past`, one after the other."""
    count = past - first
    return np.arange(count.sum()) + np.repeat(past - np.cumsum(count), count)


def numbered(subject: pd.Series, subjects: pd.Index) -> Ints:
    """The place of each subject among `subjects`, or -1. Arrow does this without a Python string for each row."""
    text = (pa.array(names.astype("str"), pa.large_string()) for names in (subject, subjects))
    return np.array(pc.index_in(*text).fill_null(-1), np.int64)


def ordered(fixes: pd.DataFrame) -> Ordered:
    """Check a frame of `subject, time, lat, lon`, and sort it unless it is sorted. Ties go by position."""
    if missing := [name for name in ("subject", "time", "lat", "lon") if name not in fixes]:
        raise InputError(f"the fixes have no column {', '.join(missing)}; they need subject, time, lat and lon")
    if not isinstance(fixes.time.dtype, pd.DatetimeTZDtype):
        fixes = fixes.assign(time=zoned(fixes.time))
    if fixes.subject.hasnans:
        raise InputError("some fixes have no subject; tripmill.clean_fixes sets such rows aside")
    found = _as_it_stands(fixes)
    possible, rising = _inspect(found.tracks)
    if not possible:
        raise InputError("some fixes have no time or an impossible position; tripmill.clean_fixes sets them aside")
    if rising and found.subjects.is_unique:
        if found.subjects.is_monotonic_increasing:
            return found
        order, bounds = found.subjects.argsort(), found.tracks.bounds  # as with the ids 9, 10: whole tracks move
        return _as_it_stands(fixes.take(ranges(bounds[:-1][order], bounds[1:][order])).reset_index(drop=True))
    fixes = fixes.assign(subject=fixes.subject.astype("str"))
    return _as_it_stands(fixes.sort_values(["subject", "time", "lat", "lon"], ignore_index=True))


def zoned(times: pd.Series) -> pd.Series:
    """Instants from text or Arrow columns. Times that carry no zone are refused rather than guessed."""
    if len(times) and pd.Timestamp(times.iloc[0]).tz is None:
        raise InputError("the times carry no zone; give them one, as in fixes.time.dt.tz_localize('UTC')")
    return pd.to_datetime(times, utc=True, format="ISO8601").astype("datetime64[us, UTC]")


def _as_it_stands(fixes: pd.DataFrame) -> Ordered:
    subject = fixes.subject.cat.codes if isinstance(fixes.subject.dtype, pd.CategoricalDtype) else fixes.subject
    keys = pa.array(subject if pd.api.types.is_integer_dtype(subject) else subject.astype("str"))
    changes = np.array(pc.indices_nonzero(pc.not_equal(keys[1:], keys[:-1])), np.int64) + 1
    bounds = np.concatenate([[0], changes, [len(fixes)]]) if len(fixes) else np.zeros(1, np.int64)
    subjects = pd.Index(fixes.subject.iloc[bounds[:-1]].astype("str"))
    lat, lon = (fixes[axis].to_numpy(np.float64, na_value=np.nan) for axis in ("lat", "lon"))
    return Ordered(fixes, subjects, frozen_tracks(bounds, seconds(fixes.time), lat, lon))


def frozen_tracks(*arrays: np.ndarray) -> Tracks:
    """Contiguous and read-only, always: Numba compiles a kernel again for each other kind of array."""
    views = [np.ascontiguousarray(array).view() for array in arrays]
    for view in views:
        view.flags.writeable = False
    return Tracks(*views)


@kernel
def _inspect(tracks: Tracks) -> tuple[bool, bool]:
    """Whether every fix is possible, and whether each track's times rise."""
    bounds, time_s, lat, lon = tracks
    possible = rising = True
    for i in range(len(time_s)):
        possible &= (abs(lat[i]) <= 90) & (abs(lon[i]) <= 180) & (time_s[i] > -9e9)  # NaT is the least number
    for k in range(len(bounds) - 1):
        earlier, later = time_s[bounds[k] : bounds[k + 1]], time_s[bounds[k] + 1 : bounds[k + 1]]
        for i in range(len(later)):  # an index that cannot be negative lets the loop vectorise
            rising &= later[i] > earlier[i]
    return possible, rising


@kernel
def fixes_between(tracks: Tracks, track: Ints, start_s: Floats, end_s: Floats) -> tuple[Ints, Ints]:
    """The fixes `first` up to `past` of each track that lie between the two times, ends included."""
    first, past = np.zeros(len(track), np.int64), np.zeros(len(track), np.int64)
    for i, k in enumerate(track):
        if k >= 0:
            begin, end = tracks.bounds[k], tracks.bounds[k + 1]
            follows = i > 0 and track[i - 1] == k and start_s[i - 1] <= start_s[i]
            first[i] = _first_from(tracks.time_s, first[i - 1] if follows else begin, end, start_s[i] - 5e-7)
            past[i] = _first_from(tracks.time_s, first[i] if start_s[i] <= end_s[i] else begin, end, end_s[i] + 5e-7)
    return first, past


@inner
def _first_from(time_s: Floats, begin: int, end: int, moment_s: float) -> int:
    """The first fix of a range at or after a moment. Doubling strides find a near one without touching far memory."""
    stride = 1
    while begin + stride < end and time_s[begin + stride] < moment_s:
        begin, stride = begin + stride, 2 * stride
    end = min(end, begin + stride)
    while begin < end:
        middle = (begin + end) // 2
        begin, end = (middle + 1, end) if time_s[middle] < moment_s else (begin, middle)
    return begin
