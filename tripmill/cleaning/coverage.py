"""How well each subject's local day was observed, and whether its receiver can be trusted."""

import numpy as np
import pandas as pd

from tripmill.clock import instants
from tripmill.kernels import Floats, Ints
from tripmill.settings.clean import CleanSettings
from tripmill.tracks import Tracks

_STEPS_SAMPLED = 15  # the typical interval is the median of this many steps, spread over the day
_LEAST_SWAPS = 10  # fewer can be chance
_FROZEN_FIXES, _FROZEN_S = 10, 3600.0  # a receiver is not called frozen on less,
_FROZEN_MOVING_S = 600.0  # unless it contradicts itself by reporting a speed
_MOVING_MPS = (1.5, 50.0)  # a reported speed above a standing receiver's noise, and below AIS's "not available"


def coverage(
    subjects: pd.Index, tracks: Tracks, day: Ints, swaps: Ints, speed_mps: Floats, settings: CleanSettings
) -> pd.DataFrame:
    """One row for each subject and day. For each fix, `swaps` counts those among the records up to it."""
    track, rows, bounds = _days(tracks, day)
    time_s, lat, lon = tracks.time_s[rows], tracks.lat[rows], tracks.lon[rows]
    first, last = bounds[:-1], bounds[1:] - 1
    fixes, span_s = np.diff(bounds), time_s[last] - time_s[first]
    silences, silent_s, longest_s = _silences(bounds, time_s, settings.silence_s)
    observed_s = np.maximum(span_s - silent_s, 0)
    day_swaps = swaps[rows][last] - swaps[rows][first]
    shared = day_swaps >= np.maximum(_LEAST_SWAPS, settings.shared_id_swaps_per_fix * fixes)
    still = _still(first, lat) & _still(first, lon) & (fixes >= _FROZEN_FIXES)
    moving = np.add.reduceat(((speed_mps > _MOVING_MPS[0]) & (speed_mps < _MOVING_MPS[1]))[rows], first) > fixes / 2
    frozen = still & ((moving & (span_s >= _FROZEN_MOVING_S)) | (settings.still_is_frozen & (span_s >= _FROZEN_S)))
    return pd.DataFrame(
        {
            "subject": subjects.take(track),
            "day": day[rows][first].astype("datetime64[D]"),
            "started_at": instants(time_s[first]),
            "finished_at": instants(time_s[last]),
            "fixes": fixes,
            "observed_s": observed_s.round(3),
            "silences": silences,
            "longest_silence_s": longest_s.round(3),
            "interval_s": _typical_interval_s(time_s, first, last).round(3),
            "swaps": day_swaps,
            "fingerprint": np.minimum.reduceat(_hashes(time_s, lat, lon), first),
            "health": pd.Index(["ok", "frozen", "shared_id"]).take(np.where(shared, 2, frozen)),
        }
    )


def _days(tracks: Tracks, day: Ints) -> tuple[Ints, Ints | slice, Ints]:
    """Each day's track, the fixes in order of track and day, and the days' bounds in that order.

    The order differs from that of time only where someone crosses a time zone around midnight.
    """
    begins = np.zeros(len(day) + 1, np.bool_)
    begins[tracks.bounds] = True
    rows: Ints | slice = slice(None)
    if (~begins[1:-1] & (day[1:] < day[:-1])).any():
        rows = np.lexsort((day, np.cumsum(begins[:-1])))
    begins[1:-1] |= day[rows][1:] != day[rows][:-1]
    bounds = np.flatnonzero(begins)
    return np.searchsorted(tracks.bounds, bounds[:-1], side="right") - 1, rows, bounds


def _silences(bounds: Ints, time_s: Floats, silence_s: float) -> tuple[Ints, Floats, Floats]:
    """For each day: how many silences it has, their total length, and the longest."""
    ends = np.setdiff1d(np.flatnonzero(np.diff(time_s) > silence_s) + 1, bounds, assume_unique=True)
    day, length_s = np.searchsorted(bounds, ends) - 1, time_s[ends] - time_s[ends - 1]
    longest_s = np.zeros(len(bounds) - 1)
    np.maximum.at(longest_s, day, length_s)
    total_s = np.bincount(day, length_s, len(longest_s)).astype(np.float64)
    return np.bincount(day, minlength=len(longest_s)), total_s, longest_s


def _still(first: Ints, degrees: Floats) -> np.ndarray:
    same: np.ndarray = np.minimum.reduceat(degrees, first) == np.maximum.reduceat(degrees, first)
    return same


def _typical_interval_s(time_s: Floats, first: Ints, last: Ints) -> Floats:
    along = (np.arange(_STEPS_SAMPLED) + 0.5) / _STEPS_SAMPLED
    ends = last[:, None] - (along * (last - first)[:, None]).astype(np.int64)
    return np.where(last > first, np.sort(time_s[ends] - time_s[ends - 1])[:, _STEPS_SAMPLED // 2], np.nan)


def _hashes(time_s: Floats, lat: Floats, lon: Floats) -> Ints:
    """A number that depends on every bit of a fix's time and position."""
    mixed = np.zeros(len(time_s), np.uint64)
    for values in (time_s, lat, lon):
        mixed ^= values.view(np.uint64)
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed.byteswap(inplace=True)
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    return mixed.view(np.int64)
