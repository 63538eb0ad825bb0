"""Periods: the stretches of a file's dates that long gaps keep apart. Days are counted from 1970, in UTC."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tripmill.kernels import Flags, Ints
from tripmill.readers.times import DAY_US

MIN_GAP_DAYS = 183  # half a year, so that a date with the wrong year lies in a period of its own


def day_number(date: str) -> int:
    """The day of a date such as `1980-01-06`."""
    return int(np.datetime64(date, "D").astype(np.int64))


@dataclass(frozen=True)
class DatePeriod:
    """Some of a file's days, with no gap of `MIN_GAP_DAYS` among them."""

    first_day: int
    last_day: int
    days: int
    """How many of them have a fix."""
    fixes: int

    def holds(self, micros: Ints) -> Flags:
        """Which times lie in the period."""
        return (micros >= self.first_day * DAY_US) & (micros < (self.last_day + 1) * DAY_US)

    def days_apart(self, other: "DatePeriod", *, if_moved_by_days: int = 0) -> int:
        """The days from the end of the earlier period to the start of the later, or 0 if they overlap."""
        first_day = self.first_day + if_moved_by_days
        last_day = self.last_day + if_moved_by_days
        return max(0, first_day - other.last_day, other.first_day - last_day)


class DayCounts:
    """How many fixes a file has on each day."""

    def __init__(self) -> None:
        self._fixes_by_day: Counter[int] = Counter()

    def add(self, micros: Ints) -> None:
        """Count some more fixes, by their times."""
        if not len(micros):
            return
        day = micros // DAY_US
        first_day = day.min()
        counts = np.bincount(day - first_day)
        filled = np.flatnonzero(counts)
        self._fixes_by_day.update(dict(zip((first_day + filled).tolist(), counts[filled].tolist(), strict=True)))

    def periods(self) -> list[DatePeriod]:
        """The file's periods, in order of time."""
        runs: list[list[int]] = []
        for day in sorted(self._fixes_by_day):
            if not runs or day - runs[-1][-1] >= MIN_GAP_DAYS:
                runs.append([])
            runs[-1].append(day)
        return [DatePeriod(run[0], run[-1], len(run), sum(self._fixes_by_day[day] for day in run)) for run in runs]
