"""Finding the dates that a receiver got wrong, from nothing but the other fixes of their file.

A real archive may have long pauses and thin days, so a gap alone proves nothing. A period is stray only if

1. it is a date that an unset clock shows, ten years or more from any ordinary date;
2. its fixes interrupt a track, which goes on after them from where it was; or
3. it lies eighteen years or more from the rest, and is brief or is the rest's own date before a rollover.

Where a track plainly continues across a rollover, its dates are put right instead.
"""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from tripmill.kernels import Flags, Ints
from tripmill.readers.file_fixes import FileFixes, Scan, concatenated, following, preceding
from tripmill.readers.periods import DatePeriod, day_number
from tripmill.readers.rollovers import Rollover, rollover_of, rollover_shift_days
from tripmill.readers.times import DAY_US, HOUR_US

_FIRST_ORDINARY_DAY = day_number("1981-01-01")  # Unix time starts in 1970, and GPS time in 1980
_LAST_ORDINARY_DAY = day_number("2068-12-31")  # with two digits, those years and 1999 can be read as 2070, 2080, 2099
_RESET_DAYS = (day_number("2000-01-01"), day_number("2038-01-19"))  # clock chips start at one; 32 bits end at the other
_UNSET_CLOCK_GAP_DAYS = 10 * 365

_MAX_INTERRUPTING_FIXES = 1000  # they are held in memory
_MAX_INTERRUPTION_US = HOUR_US

_FAR_GAP_DAYS = 18 * 365  # a rollover's 19.6 years, less the time that the file itself may cover
_MAX_BRIEF_DAYS = 7
_FEW_FIXES = 10  # too few to be a track


class DateCorrections(NamedTuple):
    """What is wrong with the dates of one file."""

    stray_periods: list[DatePeriod]
    rollovers: list[Rollover]

    def applied_to(self, fixes: FileFixes) -> tuple[Ints, Flags]:
        """The right time of each of the file's fixes, and which of them have a stray date."""
        micros = fixes.micros.copy()
        is_stray = np.zeros(len(micros), bool)
        for period in self.stray_periods:
            is_stray |= period.holds(fixes.micros)
        for rollover in self.rollovers:
            is_moved = rollover.moves(fixes)
            micros[is_moved] += rollover.shift_days * DAY_US
            is_stray[is_moved] = False
        return micros, is_stray


def date_corrections(periods: list[DatePeriod], scan: Scan) -> DateCorrections:
    """Judge the periods of one file, which come in order of time."""
    unset = _of_unset_clocks(periods)
    remaining = [period for period in periods if period not in unset]
    shifts = {period: shift for period in remaining if (shift := rollover_shift_days(period, remaining))}
    rollovers = [rollover_of(period, shift, scan) for period, shift in shifts.items()]
    rolled = set(shifts)
    interrupting = _interrupting(remaining, rolled, scan)
    remaining = [period for period in remaining if period not in interrupting]
    far = _far_from_the_rest(remaining, rolled, scan)
    return DateCorrections(unset + interrupting + far, rollovers)


def _of_unset_clocks(periods: list[DatePeriod]) -> list[DatePeriod]:
    """The periods at dates that unset clocks show. A file that has no other dates, or has some nearby, keeps them."""
    suspects = [period for period in periods if _could_be_unset_clock(period)]
    ordinary = [period for period in periods if period not in suspects]
    if not ordinary:
        return []
    return [period for period in suspects if min(map(period.days_apart, ordinary)) >= _UNSET_CLOCK_GAP_DAYS]


def _could_be_unset_clock(period: DatePeriod) -> bool:
    if period.last_day < _FIRST_ORDINARY_DAY or period.first_day > _LAST_ORDINARY_DAY:
        return True
    starts_at_reset = any(abs(period.first_day - day) <= 1 for day in _RESET_DAYS)  # a time zone can move it a day
    return starts_at_reset and period.days <= _MAX_BRIEF_DAYS


def _interrupting(periods: list[DatePeriod], rolled: set[DatePeriod], scan: Scan) -> list[DatePeriod]:
    """The small periods in which at least half the fixes interrupt the tracks of periods over twice their size.

    What interrupts a `rolled` period may be the part of the track that has the right date, so that does not count.
    """
    small = [period for period in periods if period.fixes <= _MAX_INTERRUPTING_FIXES]
    if len(periods) < 2 or not small:
        return []
    lines = _first_and_last_lines(periods, scan)
    found = []
    for period in small:
        first, last = lines[period]
        larger = [other for other in periods if other.fixes > 2 * period.fixes and other not in rolled]
        around = [other for other in larger if lines[other][0] < last and first < lines[other][1]]
        if around and _interrupts(period, around, scan).mean() >= 0.5:
            found.append(period)
    return found


def _first_and_last_lines(periods: list[DatePeriod], scan: Scan) -> dict[DatePeriod, tuple[int, int]]:
    extremes: dict[DatePeriod, list[int]] = {period: [] for period in periods}
    for part in scan():
        for period in periods:
            line = part.line[period.holds(part.micros)]
            if len(line):
                extremes[period] += [line.min(), line.max()]
    return {period: (min(lines), max(lines)) for period, lines in extremes.items()}


def _interrupts(period: DatePeriod, others: list[DatePeriod], scan: Scan) -> Flags:
    """Which fixes of a period are written between two successive fixes of their subject's track in other periods."""
    fixes = concatenated(_fixes_in([period], scan))
    above, has_above = preceding(fixes, _fixes_in(others, scan), attrgetter("line"))
    below, has_below = following(fixes, _fixes_in(others, scan), attrgetter("line"))
    goes_on = has_above & has_below & (abs(below.micros - above.micros) <= _MAX_INTERRUPTION_US)
    if not goes_on.any():
        return goes_on
    # Where lines are in no order, two can be close in time by chance. But then other fixes lie between their times.
    earlier = above._replace(micros=np.minimum(above.micros, below.micros))
    next_in_time, _ = following(earlier, _fixes_in(others, scan), attrgetter("micros"))
    return goes_on & (next_in_time.micros >= np.maximum(above.micros, below.micros))


def _far_from_the_rest(periods: list[DatePeriod], rolled: set[DatePeriod], scan: Scan) -> list[DatePeriod]:
    """The periods that are far from the file's main era, unless they look like an earlier study of their own."""
    eras = _eras(periods)
    if len(eras) < 2:
        return []
    main = _main_era(eras, rolled)
    found = []
    for era in eras:
        if era is main:
            continue
        found += [period for period in era if period in rolled]
        rest = [period for period in era if period not in rolled]
        is_brief = sum(period.days for period in rest) <= _MAX_BRIEF_DAYS
        is_no_track = sum(period.fixes for period in rest) <= _FEW_FIXES
        if is_brief and (is_no_track or _subjects(rest, scan) & _subjects(main, scan)):
            found += rest
    return found


def _eras(periods: list[DatePeriod]) -> list[list[DatePeriod]]:
    """The periods, in groups that lie `_FAR_GAP_DAYS` or more apart."""
    eras: list[list[DatePeriod]] = []
    for period in periods:
        if not eras or period.days_apart(eras[-1][-1]) >= _FAR_GAP_DAYS:
            eras.append([])
        eras[-1].append(period)
    return eras


def _main_era(eras: list[list[DatePeriod]], rolled: set[DatePeriod]) -> list[DatePeriod]:
    """The era with the most fixes. A later era needs only half as many, since wrong dates are mostly early."""
    fixes = [sum(period.fixes for period in era if period not in rolled) for era in eras]
    large_eras = [era for era, count in zip(eras, fixes, strict=True) if 2 * count >= max(fixes)]
    return large_eras[-1]


def _subjects(periods: list[DatePeriod], scan: Scan) -> set[int]:
    return {subject for part in _fixes_in(periods, scan) for subject in np.unique(part.subject).tolist()}


def _fixes_in(periods: list[DatePeriod], scan: Scan) -> Iterator[FileFixes]:
    for part in scan():
        yield part.take(np.any([period.holds(part.micros) for period in periods], axis=0))
