"""Frames of fixes as the flat arrays that kernels read.

A range of fixes is written `first` up to `past`, where `past` is the first fix that is not in it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.arguments import checked_frame
from tripmill.clock import seconds
from tripmill.columns import booleans, numbers, with_zoned_times
from tripmill.errors import InputError
from tripmill.kernels import Flags, Floats, Ints, inner, kernel
from tripmill.validity import record_faults

FIX_COLUMNS = ("subject", "time", "lat", "lon")
_HALF_TICK_S = 5e-7  # times are stored to the microsecond, so two that differ by less than this are the same


class Tracks(NamedTuple):
    """Track `k` is the fixes `bounds[k]` up to `bounds[k + 1]`, in order of time."""

    bounds: Ints
    time_s: Floats
    lat: Floats
    lon: Floats


@dataclass(frozen=True)
class Ordered:
    """Fixes in order of subject and time, with one track for each of `subjects`.

    Frozen fixes are left out. If there were any, the column `follows_freeze` marks the fix after each freeze.
    """

    frame: pd.DataFrame
    subjects: pd.Index
    tracks: Tracks

    @property
    def after_freezes(self) -> Ints:
        """The rows at which a track resumes after its receiver was frozen."""
        return np.setdiff1d(_marked_rows(self.frame, "follows_freeze"), self.tracks.bounds)

    def spans(self, intervals: pd.DataFrame) -> tuple[Ints, Ints]:
        """The fixes `first` up to `past` that lie in each row's `subject, started_at, finished_at`, ends included."""
        track = numbered(intervals.subject, self.subjects)
        return fixes_between(self.tracks, track, seconds(intervals.started_at), seconds(intervals.finished_at))

    def within(self, intervals: pd.DataFrame) -> tuple[Tracks, Ints]:
        """One track for each interval, such as a trip, and the row of `frame` that each of its fixes came from."""
        first, past = self.spans(intervals)
        bounds = np.concatenate([[0], np.cumsum(past - first)])
        rows = ranges(first, past)
        return read_only_tracks(bounds, self.tracks.time_s[rows], self.tracks.lat[rows], self.tracks.lon[rows]), rows


def ordered(fixes: pd.DataFrame) -> Ordered:
    """Check a frame of `subject, time, lat, lon`, sort it by those columns, and leave out fixes marked `is_frozen`."""
    fixes = with_zoned_times(checked_frame(fixes, "fixes", FIX_COLUMNS), "time")
    if fixes.subject.hasnans:
        raise InputError("some fixes have no subject; tripmill.clean_fixes sets such rows aside")
    sorted_fixes = _sorted(fixes)
    _require_possible(sorted_fixes.tracks)
    return _without_frozen(sorted_fixes)


def _without_frozen(fixes: Ordered) -> Ordered:
    frozen_rows = _marked_rows(fixes.frame, "is_frozen")
    if not frozen_rows.size:
        return fixes
    is_frozen = np.zeros(len(fixes.frame), np.bool_)
    is_frozen[frozen_rows] = True
    sound = _split_by_subject(fixes.frame.drop(columns="is_frozen")[~is_frozen].reset_index(drop=True))
    marked = sound.frame.assign(follows_freeze=follows_freeze(is_frozen, sound.tracks))
    return Ordered(marked, sound.subjects, sound.tracks)


def follows_freeze(is_frozen: Flags, sound: Tracks) -> Flags:
    """Whether each fix of `sound` follows a frozen fix of its track. `sound` is the fixes that are not `is_frozen`."""
    frozen_rows = np.flatnonzero(is_frozen)
    next_sound_fix = frozen_rows - np.arange(len(frozen_rows))
    follows = np.zeros(len(sound.time_s), np.bool_)
    follows[np.setdiff1d(next_sound_fix, sound.bounds)] = True
    return follows


def _marked_rows(fixes: pd.DataFrame, column: str) -> Ints:
    """The rows in which an optional column is true."""
    if column not in fixes:
        return np.empty(0, np.int64)
    return np.flatnonzero(booleans(fixes, column).to_numpy(bool, na_value=False))


def _sorted(fixes: pd.DataFrame) -> Ordered:
    as_given = _split_by_subject(fixes)
    each_track_in_order = as_given.subjects.is_unique and _times_rise(as_given.tracks)
    if not each_track_in_order:
        named = fixes.assign(subject=fixes.subject.astype("str"), lat=as_given.tracks.lat, lon=as_given.tracks.lon)
        return _split_by_subject(named.sort_values(list(FIX_COLUMNS), ignore_index=True))
    if as_given.subjects.is_monotonic_increasing:
        return as_given

    # Only whole tracks need to move, as when the ids 9 and 10 were sorted as numbers and not as text.
    order = as_given.subjects.argsort()
    bounds = as_given.tracks.bounds
    rows = ranges(bounds[:-1][order], bounds[1:][order])
    return _split_by_subject(fixes.take(rows).reset_index(drop=True))


def _split_by_subject(fixes: pd.DataFrame) -> Ordered:
    """The fixes in their present order, with a new track wherever the subject changes."""
    subject = fixes.subject
    if isinstance(subject.dtype, pd.CategoricalDtype):
        subject = subject.cat.codes
    keys = pa.array(subject if pd.api.types.is_integer_dtype(subject) else subject.astype("str"))
    changes = np.array(pc.indices_nonzero(pc.not_equal(keys[1:], keys[:-1])), np.int64) + 1
    bounds = np.concatenate([[0], changes, [len(fixes)]]) if len(fixes) else np.zeros(1, np.int64)
    subjects = pd.Index(fixes.subject.iloc[bounds[:-1]].astype("str"))
    tracks = read_only_tracks(bounds, seconds(fixes.time), numbers(fixes, "lat"), numbers(fixes, "lon"))
    return Ordered(fixes, subjects, tracks)


def _require_possible(tracks: Tracks) -> None:
    """All values are possible if the least and the greatest are. One missing value makes those impossible."""
    if not len(tracks.time_s):
        return
    ends_s = np.append(tracks.time_s[tracks.bounds[:-1]], tracks.time_s[tracks.bounds[1:] - 1])  # tracks are sorted
    extremes = [np.array([values.min(), values.max()]) for values in (ends_s, tracks.lat, tracks.lon)]
    faults = record_faults(*extremes)
    if faults["bad_time"].any():
        raise InputError("some fixes have no time, or an impossible one; tripmill.clean_fixes sets such rows aside")
    if faults["bad_position"].any():
        raise InputError("some fixes have a missing or impossible position; tripmill.clean_fixes sets such rows aside")


@kernel
def _times_rise(tracks: Tracks) -> bool:
    """Whether each fix is later than the one before it in its track."""
    bounds = tracks.bounds
    rising = True
    for track in range(len(bounds) - 1):
        earlier_s = tracks.time_s[bounds[track] : bounds[track + 1]]
        later_s = earlier_s[1:]
        for i in range(len(later_s)):  # an index that cannot be negative lets the loop vectorise
            rising &= later_s[i] > earlier_s[i]
    return rising


def read_only_tracks(*arrays: np.ndarray) -> Tracks:
    """`Tracks` of contiguous, read-only arrays. Numba would compile each kernel again for any other kind."""
    views = [np.ascontiguousarray(array).view() for array in arrays]
    for view in views:
        view.flags.writeable = False
    return Tracks(*views)


def without_fixes(tracks: Tracks, dropped: Flags) -> Tracks:
    """The tracks less some of their fixes. A track that loses them all stays, empty."""
    kept = ~dropped
    bounds = tracks.bounds - np.searchsorted(np.flatnonzero(dropped), tracks.bounds)
    return read_only_tracks(bounds, tracks.time_s[kept], tracks.lat[kept], tracks.lon[kept])


def cut_before(tracks: Tracks, fixes: Ints) -> Tracks:
    """The same fixes, with a new track beginning at each of `fixes`. Empty tracks go."""
    return read_only_tracks(np.union1d(tracks.bounds, fixes), tracks.time_s, tracks.lat, tracks.lon)


def track_holding(tracks: Tracks, fixes: Ints) -> Ints:
    """The number of the track to which each of these fixes belongs."""
    return np.searchsorted(tracks.bounds, fixes, "right") - 1


def ranges(first: Ints, past: Ints) -> Ints:
    """The numbers from each `first` up to its `past`, one range after the other."""
    count = past - first
    offset = past - np.cumsum(count)  # from a number's place in the result to the number itself
    return np.arange(count.sum()) + np.repeat(offset, count)


def numbered(subject: pd.Series, subjects: pd.Index) -> Ints:
    """The place of each subject among `subjects`, or -1. Arrow finds it without a Python string for each row."""
    wanted = pa.array(subject.astype("str"), pa.large_string())
    known = pa.array(subjects.astype("str"), pa.large_string())
    return np.array(pc.index_in(wanted, known).fill_null(-1), np.int64)


@kernel
def fixes_between(tracks: Tracks, track: Ints, start_s: Floats, end_s: Floats) -> tuple[Ints, Ints]:
    """The fixes `first` up to `past` of each track that lie between two times, ends included. Track -1 has none."""
    first = np.zeros(len(track), np.int64)
    past = np.zeros(len(track), np.int64)
    for row in range(len(track)):
        if track[row] < 0:
            continue
        track_first = tracks.bounds[track[row]]
        track_past = tracks.bounds[track[row] + 1]

        # Spans mostly come in order, so each search can begin where the one before it ended.
        follows_previous = row > 0 and track[row - 1] == track[row] and start_s[row - 1] <= start_s[row]
        search_from = first[row - 1] if follows_previous else track_first
        first[row] = _first_fix_from(tracks.time_s, search_from, track_past, start_s[row] - _HALF_TICK_S)
        search_from = first[row] if start_s[row] <= end_s[row] else track_first
        past[row] = _first_fix_from(tracks.time_s, search_from, track_past, end_s[row] + _HALF_TICK_S)
    return first, past


@inner
def _first_fix_from(time_s: Floats, first: int, past: int, moment_s: float) -> int:
    """The first fix of a range that is at or after a time. An exponential search is quick when that fix is near."""
    stride = 1
    while first + stride < past and time_s[first + stride] < moment_s:
        first += stride
        stride *= 2
    past = min(past, first + stride)
    while first < past:
        middle = (first + past) // 2
        if time_s[middle] < moment_s:
            first = middle + 1
        else:
            past = middle
    return first
