"""How well each subject's local day was observed, and whether its receiver can be trusted."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.cleaning.freezes import MIN_CONTRADICTION_S
from tripmill.clock import instants
from tripmill.kernels import Flags, Floats, Ints
from tripmill.settings.clean import CleanSettings
from tripmill.tracks import Tracks, read_only_tracks, track_holding

# The limits on health are chosen by judgement, so that a sound receiver does not reach them by chance.
_MIN_SWAPS = 10
_MIN_FROZEN_FIXES = 10
_MIN_FROZEN_S = 3600.0  # for a receiver that reports no movement

_STEPS_SAMPLED = 15  # a day's typical interval is the median of this many steps, which spares sorting them all
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2 ** 64 over the golden ratio, as in Fibonacci hashing


class FixEvidence(NamedTuple):
    """What is known of each fix beside its time and position."""

    day: Ints
    """Its local date, in days since 1970."""
    swaps_so_far: Ints
    """How many swaps there are among the records up to it, those that were then rejected included."""
    is_moving: Flags
    """Whether its receiver reported that it was moving."""
    is_frozen: Flags
    """Whether its receiver was stuck."""


def coverage(subjects: pd.Index, tracks: Tracks, evidence: FixEvidence, settings: CleanSettings) -> pd.DataFrame:
    """A frame like the table `coverage`, with a row for each subject and day."""
    days, evidence = _split_into_days(tracks, evidence)
    first = days.bounds[:-1]
    last = days.bounds[1:] - 1
    silences, silent_s, longest_silence_s = _silences(days, settings.silence_s)
    frozen_s, frozen_and_silent_s = _frozen_times_s(days, evidence.is_frozen, settings.silence_s)
    unobserved_s = silent_s + (frozen_s - frozen_and_silent_s)
    observed_s = np.maximum(_durations_s(days) - unobserved_s, 0)

    fixes = np.diff(days.bounds)
    swaps = evidence.swaps_so_far[last] - evidence.swaps_so_far[first]
    is_shared = swaps >= np.maximum(_MIN_SWAPS, settings.shared_id_swaps_per_fix * fixes)
    is_frozen = _is_frozen_all_day(days, evidence.is_moving, settings)
    health = np.select([is_shared, is_frozen], ["shared_id", "frozen"], "ok")
    return pd.DataFrame(
        {
            "subject": subjects.take(track_holding(tracks, first)),
            "day": evidence.day[first].astype("datetime64[D]"),
            "started_at": instants(days.time_s[first]),
            "finished_at": instants(days.time_s[last]),
            "fixes": fixes,
            "observed_s": observed_s.round(3),
            "silences": silences,
            "longest_silence_s": longest_silence_s.round(3),
            "interval_s": _typical_interval_s(days).round(3),
            "swaps": swaps,
            "fingerprint": np.minimum.reduceat(_hashes(days), first),
            "health": pd.Index(health, dtype="str"),
            "frozen_s": frozen_s.round(3),
        }
    )


def _split_into_days(tracks: Tracks, evidence: FixEvidence) -> tuple[Tracks, FixEvidence]:
    """One track for each subject and local day, and the evidence in the order of those tracks' fixes."""
    begins_track = np.zeros(len(evidence.day) + 1, np.bool_)
    begins_track[tracks.bounds] = True

    # Someone who crosses into another time zone around midnight can go back to the day before.
    goes_back = ~begins_track[1:-1] & (evidence.day[1:] < evidence.day[:-1])
    if goes_back.any():
        track = np.cumsum(begins_track[:-1])
        rows = np.lexsort((evidence.day, track))
        tracks = Tracks(tracks.bounds, tracks.time_s[rows], tracks.lat[rows], tracks.lon[rows])
        evidence = FixEvidence._make(values[rows] for values in evidence)

    begins_day = begins_track.copy()
    begins_day[1:-1] |= evidence.day[1:] != evidence.day[:-1]
    return read_only_tracks(np.flatnonzero(begins_day), tracks.time_s, tracks.lat, tracks.lon), evidence


def _durations_s(days: Tracks) -> Floats:
    """The time from each day's first fix to its last."""
    return days.time_s[days.bounds[1:] - 1] - days.time_s[days.bounds[:-1]]


def _silences(days: Tracks, silence_s: float) -> tuple[Ints, Floats, Floats]:
    """For each day: how many silences it has, their total length, and the length of the longest."""
    after_long_step = np.flatnonzero(np.diff(days.time_s) > silence_s) + 1
    after_silence = np.setdiff1d(after_long_step, days.bounds, assume_unique=True)  # a step between days is none
    length_s = days.time_s[after_silence] - days.time_s[after_silence - 1]
    day = track_holding(days, after_silence)

    day_count = len(days.bounds) - 1
    silences = np.bincount(day, minlength=day_count)
    longest_s = np.zeros(day_count)
    np.maximum.at(longest_s, day, length_s)
    return silences, _totals(days, day, length_s), longest_s


def _frozen_times_s(days: Tracks, is_frozen: Flags, silence_s: float) -> tuple[Floats, Floats]:
    """For each day: the time of the steps that lead to a frozen fix, and the part of it that is in silences too."""
    ends_step = is_frozen.copy()
    ends_step[days.bounds[:-1]] = False  # the step to a day's first fix is no part of that day
    step_ends = np.flatnonzero(ends_step)
    step_s = days.time_s[step_ends] - days.time_s[step_ends - 1]
    day = track_holding(days, step_ends)
    return _totals(days, day, step_s), _totals(days, day, step_s * (step_s > silence_s))


def _totals(days: Tracks, day: Ints, values: Floats) -> Floats:
    """For each of `days`, the sum of the values that belong to it."""
    return np.bincount(day, values, minlength=len(days.bounds) - 1).astype(np.float64)


def _is_frozen_all_day(days: Tracks, is_moving: Flags, settings: CleanSettings) -> Flags:
    """Whether all of each day's fixes have exactly one position, although the subject did not stand still."""
    first = days.bounds[:-1]
    fixes = np.diff(days.bounds)
    duration_s = _durations_s(days)
    at_one_position = _is_constant(days.lat, first) & _is_constant(days.lon, first) & (fixes >= _MIN_FROZEN_FIXES)

    mostly_moving = np.add.reduceat(is_moving, first) > fixes / 2
    contradicts_itself = mostly_moving & (duration_s >= MIN_CONTRADICTION_S)
    still_for_too_long = settings.still_is_frozen & (duration_s >= _MIN_FROZEN_S)
    is_frozen: Flags = at_one_position & (contradicts_itself | still_for_too_long)
    return is_frozen


def _is_constant(values: Floats, first: Ints) -> Flags:
    """Whether all values are the same in each of the groups that begin at `first`."""
    is_constant: Flags = np.minimum.reduceat(values, first) == np.maximum.reduceat(values, first)
    return is_constant


def _typical_interval_s(days: Tracks) -> Floats:
    """The median of some steps that are spread evenly over each day's fixes. A day of one fix has NaN."""
    last = days.bounds[1:] - 1
    steps = last - days.bounds[:-1]
    share_of_day = (np.arange(_STEPS_SAMPLED) + 0.5) / _STEPS_SAMPLED
    step_ends = last[:, None] - (share_of_day * steps[:, None]).astype(np.int64)
    step_s = days.time_s[step_ends] - days.time_s[step_ends - 1]
    median_s = np.sort(step_s)[:, _STEPS_SAMPLED // 2]
    return np.where(steps > 0, median_s, np.nan)


def _hashes(tracks: Tracks) -> Ints:
    """For each fix, a number that depends on every bit of its time and position."""
    hashes = np.zeros(len(tracks.time_s), np.uint64)
    for values in (tracks.time_s, tracks.lat, tracks.lon):
        hashes ^= values.view(np.uint64)
        hashes *= _HASH_MULTIPLIER
        hashes.byteswap(inplace=True)  # multiplying mixes only towards the high bits, so these now become the low ones
    hashes *= _HASH_MULTIPLIER
    return hashes.view(np.int64)
