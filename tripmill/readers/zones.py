"""From local time to UTC, across both of the year's clock changes.

When the clocks go back, they pass through the same hour twice. As in Python's `datetime`, that hour is called a *fold*.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Ints
from tripmill.readers.times import DAY_US, HOUR_US, MINUTE_US, NO_TIME, ParsedTimes
from tripmill.validity import is_possible_time

_QUARTER_HOUR_US = 15 * MINUTE_US  # clocks change only on a quarter of an hour
_MAX_UNBROKEN_STEP_US = 10 * MINUTE_US  # records this close on the clock are taken to be as close in time


class UtcTimes(NamedTuple):
    """A column of times after their zone has been applied."""

    micros: Ints
    """Microseconds since 1970 in UTC, or `NO_TIME`."""
    near_fold: Flags
    """Which times lie within an hour of a fold. They are still local, and `unfolded` brings them to UTC."""
    problems: dict[str, Flags]
    """Why some times are `NO_TIME`."""


def in_utc(times: ParsedTimes, timezone: str | None) -> UtcTimes:
    """Bring the times that carry no zone from `timezone` to UTC."""
    is_bad = ~is_possible_time(times.micros / 1e6)
    micros = np.where(is_bad, NO_TIME, times.micros)
    is_local = times.is_local & ~is_bad
    near_fold = np.zeros(len(micros), bool)
    problems = {"ambiguous_date": times.is_ambiguous_date, "bad_time": is_bad}
    if timezone == "UTC" or not is_local.any():
        return UtcTimes(micros, near_fold, problems)
    if timezone is None:
        micros[is_local] = NO_TIME
        return UtcTimes(micros, near_fold, problems | {"no_zone": is_local})

    # The zone is looked up once for each quarter of an hour, since that is slow.
    quarter_of_row, quarters = pd.factorize(np.where(is_local, micros, 0) // _QUARTER_HOUR_US)
    local_start = quarters * _QUARTER_HOUR_US
    utc_start, _ = _both_passes(local_start, timezone)
    near_fold = is_local & _is_near_fold(local_start, timezone)[quarter_of_row]
    is_skipped = is_local & (utc_start == NO_TIME)[quarter_of_row]
    shift = (utc_start - local_start)[quarter_of_row]
    micros = np.where(is_local & ~near_fold, micros + shift, micros)
    micros[is_skipped] = NO_TIME
    return UtcTimes(micros, near_fold, problems | {"skipped_time": is_skipped})


def unfolded(local: Ints, track: Ints, timezone: str) -> Ints:
    """UTC for local times near a fold, or `NO_TIME` where nothing shows which pass a time belongs to.

    The times come in the order of their file, and `track` numbers the track of each.
    """
    first_pass, second_pass = _both_passes(local, timezone)
    night = (local + DAY_US // 2) // DAY_US
    rows_by_track_and_night = pd.DataFrame({"track": track, "night": night}).groupby(["track", "night"]).indices
    utc = first_pass.copy()
    for rows_as_written in rows_by_track_and_night.values():
        rows = rows_as_written[::-1] if _is_newest_first(local[rows_as_written]) else rows_as_written
        in_fold = np.flatnonzero(first_pass[rows] != second_pass[rows])
        if not len(in_fold):
            continue
        turn = _start_of_second_pass(local[rows], in_fold[0], in_fold[-1])
        folded = rows[in_fold]
        if turn is None:
            utc[folded] = NO_TIME
        else:
            utc[folded] = np.where(in_fold < turn, first_pass[folded], second_pass[folded])
    return utc


def _is_newest_first(local: Ints) -> bool:
    if len(local) == 2:  # a lone step back is the clock change itself
        return False
    steps = np.diff(local)
    return bool((steps < 0).sum() > (steps > 0).sum())


def _start_of_second_pass(local: Ints, first_in_fold: int, last_in_fold: int) -> int | None:
    """The place among one track's times at which the second pass begins, or None if they do not show it.

    A track that runs through the fold steps back once, and that is where the second pass begins.
    A track that never steps back lies in one pass. It is the first pass if the track runs into it from
    the hour before without a break, and the second if it runs on into the hour after.
    """
    steps = np.diff(local)
    after_step_back = np.flatnonzero(steps < 0) + 1
    if len(after_step_back) > 1:
        return None
    if len(after_step_back) == 1:
        turn = int(after_step_back[0])
        return turn if first_in_fold < turn <= last_in_fold else None
    joins_hour_before = first_in_fold > 0 and steps[first_in_fold - 1] <= _MAX_UNBROKEN_STEP_US
    joins_hour_after = last_in_fold < len(steps) and steps[last_in_fold] <= _MAX_UNBROKEN_STEP_US
    if joins_hour_before == joins_hour_after:
        return None
    return len(local) if joins_hour_before else 0


def _is_near_fold(local: Ints, timezone: str) -> Flags:
    """Which local times lie in a fold, or an hour before or after one."""
    around = np.concatenate([local - HOUR_US, local, local + HOUR_US])
    first_pass, second_pass = _both_passes(around, timezone)
    in_fold = first_pass != second_pass
    return np.asarray(in_fold.reshape(3, -1).any(axis=0))


def _both_passes(local: Ints, timezone: str) -> tuple[Ints, Ints]:
    """The first and the last instant at which the clocks showed each time. Both are `NO_TIME` if they skipped it."""
    shown = pd.DatetimeIndex(local.astype("datetime64[us]"))
    as_summer_time = shown.tz_localize(timezone, ambiguous=np.full(len(local), True), nonexistent="NaT").asi8
    as_winter_time = shown.tz_localize(timezone, ambiguous=np.full(len(local), False), nonexistent="NaT").asi8
    return np.minimum(as_summer_time, as_winter_time), np.maximum(as_summer_time, as_winter_time)
