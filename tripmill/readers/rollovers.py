"""Undoing GPS week rollovers.

Satellites count weeks only up to 1,024, and a receiver has to guess how often the count has started again. When it
guesses wrong, its dates are a multiple of 1,024 weeks off, while its clock times and positions are right.
"""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from tripmill.geodesy import distances_m
from tripmill.kernels import Flags, Ints
from tripmill.readers.file_fixes import FileFixes, Scan, concatenated, following, preceding
from tripmill.readers.periods import DatePeriod, day_number
from tripmill.readers.times import DAY_US, MINUTE_US

_CYCLE_DAYS = 1024 * 7
_NEXT_ROLLOVER = day_number("2038-11-21")  # of two dates a cycle apart, the later is right unless it is past this
_MAX_DAYS_FROM_OTHERS = 30  # dates that come this near the file's others when they are moved are taken to be rolled

# A track plainly continues from one fix to another that is this near in time, and that it can reach.
_MAX_STEP_US = 15 * MINUTE_US
_MAX_SPEED_MPS = 100  # a high-speed train
_POSITION_ERROR_M = 200

_MAX_PAUSE_DAYS = 7  # a subject's rolled days that follow one another this closely are moved together
_DAYS_PER_SUBJECT = 1_000_000  # more than lie between any two valid times


class Rollover(NamedTuple):
    """Those fixes of a period whose dates are to be moved."""

    period: DatePeriod
    shift_days: int
    subject_days: Ints
    """The subject and day of the fixes, as `_subject_day` gives them."""

    def moves(self, fixes: FileFixes) -> Flags:
        """Which of some fixes are to be moved."""
        is_moved = self.period.holds(fixes.micros)
        is_moved[is_moved] = np.isin(_subject_day(fixes.take(is_moved)), self.subject_days)
        return is_moved


def rollover_shift_days(period: DatePeriod, periods: list[DatePeriod]) -> int | None:
    """The whole cycles, in days, that would move a period to another of its file. It is None if none would."""
    if period.first_day >= _NEXT_ROLLOVER:
        shifts = [-_CYCLE_DAYS]
    else:
        shifts = [shift for shift in (_CYCLE_DAYS, 2 * _CYCLE_DAYS) if period.first_day + shift < _NEXT_ROLLOVER]
    others = [other for other in periods if other != period]
    for shift in shifts:
        if any(period.days_apart(other, if_moved_by_days=shift) <= _MAX_DAYS_FROM_OTHERS for other in others):
            return shift
    return None


def rollover_of(period: DatePeriod, shift_days: int, scan: Scan) -> Rollover:
    """Find the days of a period on which a subject's track, once it is moved, continues that subject's other fixes."""
    ends = _first_and_last_of_each_day(period, scan)
    moved_ends = ends._replace(micros=ends.micros + shift_days * DAY_US)

    def other_fixes() -> Iterator[FileFixes]:
        return (part.take(~period.holds(part.micros)) for part in scan())

    continues = np.zeros(len(ends.line), bool)
    for search in (preceding, following):
        neighbours, has_neighbour = search(moved_ends, other_fixes(), attrgetter("micros"))
        continues |= has_neighbour & _is_one_step(moved_ends, neighbours)

    subject_day = _subject_day(ends)
    starts_a_run = np.diff(subject_day, prepend=subject_day[0]) > _MAX_PAUSE_DAYS
    run = np.cumsum(starts_a_run)
    return Rollover(period, shift_days, subject_day[np.isin(run, run[continues])])


def _subject_day(fixes: FileFixes) -> Ints:
    """One number for a subject and a day, which sorts by subject and then by day."""
    return fixes.subject * _DAYS_PER_SUBJECT + fixes.micros // DAY_US


def _first_and_last_of_each_day(period: DatePeriod, scan: Scan) -> FileFixes:
    """Each subject's first and last fix on each day of a period, in order of subject and time."""
    ends: list[FileFixes] = []
    for part in scan():
        fixes = concatenated([*ends, part.take(period.holds(part.micros))])
        fixes = fixes.take(np.lexsort((fixes.micros, fixes.subject)))
        changes = np.diff(_subject_day(fixes)) != 0
        is_end = np.ones(len(fixes.line), bool)
        is_end[1:-1] = changes[:-1] | changes[1:]
        ends = [fixes.take(is_end)]
    return ends[0]


def _is_one_step(one: FileFixes, other: FileFixes) -> Flags:
    """For each pair of fixes, whether a track plainly continues from one to the other."""
    step_us = abs(one.micros - other.micros)
    reach_m = _POSITION_ERROR_M + _MAX_SPEED_MPS * step_us / 1e6
    return (step_us <= _MAX_STEP_US) & (distances_m(one.lat, one.lon, other.lat, other.lon) <= reach_m)
