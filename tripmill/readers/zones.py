"""From the wall clock to UTC, across both of the year's clock changes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Ints
from tripmill.readers.times import HOUR_US, NO_TIME, Times
from tripmill.validity import is_possible_time

_QUARTER_US = HOUR_US // 4  # clocks change on a quarter of an hour
_UNBROKEN_US = HOUR_US // 6  # records this close on the clock are taken to be as close in time


class Instants(NamedTuple):
    """Microseconds since 1970 in UTC, and why some are `NO_TIME`.

    Those `near_fold`, within an hour of a time that the clocks showed twice, are left on the wall clock for `unfolded`.
    """

    micros: Ints
    near_fold: Flags
    problems: dict[str, Flags]


def in_utc(times: Times, timezone: str | None) -> Instants:
    """Bring the times that carry no zone from `timezone` to UTC."""
    unread = ~is_possible_time(times.micros / 1e6)
    times = times._replace(micros=np.where(unread, NO_TIME, times.micros))
    local, nowhere = times.on_wall_clock & ~unread, np.zeros(len(unread), bool)
    problems = {"ambiguous_date": times.doubtful_date, "bad_time": unread}
    if timezone == "UTC" or not local.any():
        return Instants(times.micros, nowhere, problems)
    if timezone is None:
        return Instants(np.where(local, NO_TIME, times.micros), nowhere, problems | {"no_zone": local})
    at, quarters = pd.factorize(np.where(local, times.micros, 0) // _QUARTER_US)
    wall = quarters * _QUARTER_US
    first, second = _both_passes(np.concatenate([wall, wall - HOUR_US, wall + HOUR_US]), timezone)
    near_fold = (first != second).reshape(3, -1).any(axis=0)[at] & local
    skipped = (first[: len(wall)] == NO_TIME)[at] & local
    micros = np.where(local & ~near_fold, times.micros + (first[: len(wall)] - wall)[at], times.micros)
    micros[skipped] = NO_TIME
    return Instants(micros, near_fold, problems | {"skipped_time": skipped})


def unfolded(wall: Ints, track: Ints, timezone: str) -> Ints:
    """UTC for times near a fold, in the order of their file; `NO_TIME` where that order does not tell the passes apart.

    A track that runs through the fold steps back once, where the second pass begins. One that does not step
    back is in the pass that it joins without a break. A track may be written newest first.
    """
    first, second = _both_passes(wall, timezone)
    night = pd.DataFrame({"track": track, "night": (wall + 12 * HOUR_US) // (24 * HOUR_US)})
    utc = first.copy()
    for rows in night.groupby(["track", "night"]).indices.values():
        steps = np.diff(wall[rows])
        rows = rows[::-1] if (steps < 0).sum() > (steps > 0).sum() + (len(rows) == 2) else rows
        twice = np.flatnonzero(first[rows] != second[rows])
        if len(twice):
            turn = _turn(wall[rows], twice)
            folded = rows[twice]
            utc[folded] = NO_TIME if turn is None else np.where(twice < turn, first[folded], second[folded])
    return utc


def _turn(wall: Ints, twice: Ints) -> int | None:
    """Where the second pass begins among one track's times, of which those at `twice` were shown twice."""
    steps = np.diff(wall)
    back = np.flatnonzero(steps < 0) + 1
    if len(back):
        return int(back[0]) if len(back) == 1 and twice[0] < back[0] <= twice[-1] else None
    joins_earlier = twice[0] > 0 and steps[twice[0] - 1] <= _UNBROKEN_US
    joins_later = twice[-1] < len(steps) and steps[twice[-1]] <= _UNBROKEN_US
    if joins_earlier == joins_later:
        return None
    return len(wall) if joins_earlier else 0


def _both_passes(wall: Ints, timezone: str) -> tuple[Ints, Ints]:
    """The first and the last instant at which the clocks showed each time."""
    shown = pd.DatetimeIndex(wall.astype("datetime64[us]"))
    summer, winter = (
        shown.tz_localize(timezone, ambiguous=np.full(len(wall), dst), nonexistent="NaT").asi8 for dst in (True, False)
    )
    return np.minimum(summer, winter), np.maximum(summer, winter)
