"""Written dates, and what a file's dates say about the order of day, month and year.

A date such as 03/04/24 has one *reading* for each of the `ORDERS`: the day since 1970 that it stands for
in that order, or NaN if it is impossible in that order. An array of readings has a row for each date.
"""

import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from typing import get_args

import numpy as np

from tripmill.kernels import Flags, Floats, Ints
from tripmill.settings.input import DateOrder

ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)

# A spreadsheet's serial number counts the days from the end of 1899.
SERIAL_OF_1970 = 25_569
SERIAL_OF_1990 = 32_874
SERIAL_OF_2050 = 54_789
SERIAL_OF_1904 = 1_462  # workbooks from old Macs count from this day instead

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_WEEKDAY_OR_ORDINAL = re.compile(r"^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*|(?<=\d)(ST|ND|RD|TH)\b")
_LAST_SHORT_YEAR = 79  # GPS time began in 1980, so the year 80 is 1980 and 79 is 2079


def readings_of(texts: Iterable[str]) -> Floats:
    """The readings of some dates, which are written in capitals."""
    return np.array([_readings(text) for text in texts]).reshape(-1, len(ORDERS))


@lru_cache(maxsize=1 << 14)
def _readings(text: str) -> tuple[float, ...]:
    parts = re.findall(r"[0-9]+|[A-Z]+", _WEEKDAY_OR_ORDINAL.sub("", text))
    if len(parts) == 1 and parts[0].isdigit():
        return _readings_of_digits(parts[0])
    if len(parts) != 3:
        return _in_every_order(np.nan)
    first, second, third = parts
    if len(first) == 4 and first.isdigit():
        return _in_every_order(_day(year=first, month=second, day=third))
    if first.isalpha():
        return _in_every_order(_day(month=first, day=second, year=third))
    if second.isalpha():
        return _in_every_order(_day(day=first, month=second, year=third))
    by_order = {
        "day_first": _day(day=first, month=second, year=third),
        "month_first": _day(month=first, day=second, year=third),
        "year_first": _day(year=first, month=second, day=third),
    }
    return tuple(by_order[order] for order in ORDERS)


def _readings_of_digits(digits: str) -> tuple[float, ...]:
    """A date with no separators, such as 20240131, 310124 or the serial number 45322."""
    if len(digits) == 5 and SERIAL_OF_1990 <= int(digits) <= SERIAL_OF_2050:
        return _in_every_order(float(int(digits) - SERIAL_OF_1970))
    if len(digits) == 8:
        day = _day(year=digits[:4], month=digits[4:6], day=digits[6:])
        if not np.isnan(day):
            return _in_every_order(day)
    if len(digits) in (6, 8):
        return _readings(f"{digits[:2]} {digits[2:4]} {digits[4:]}")
    return _in_every_order(np.nan)


def _in_every_order(day: float) -> tuple[float, ...]:
    return (day,) * len(ORDERS)


def _day(*, year: str, month: str, day: str) -> float:
    """The days since 1970, or NaN if there is no such date."""
    try:
        month_number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
        found = date(_full_year(year), month_number, int(day))
    except (ValueError, OverflowError):
        return np.nan
    return float((found - date(1970, 1, 1)).days)


def _full_year(year: str) -> int:
    if len(year) == 4:
        return int(year)
    if len(year) != 2:
        raise ValueError(f"{year} is no year")
    century = 2000 if int(year) <= _LAST_SHORT_YEAR else 1900
    return century + int(year)


def is_a_date(readings: Floats) -> Flags:
    """Which dates are possible in at least one order."""
    return np.asarray(~np.isnan(readings).all(axis=1))


def differ_by_order(readings: Floats) -> Flags:
    """Which dates stand for another day in another order, or are possible in some orders only."""
    differ = (readings != readings[:, :1]).any(axis=1)
    return np.asarray(differ & is_a_date(readings))


def possible_orders(readings: Floats, file: Ints) -> Flags:
    """A row for each file, which marks the orders in which all of its dates are possible.

    `file` numbers the file of each date.
    """
    rules_out = np.isnan(readings) & is_a_date(readings)[:, np.newaxis]
    possible = np.ones((file.max(initial=0) + 1, len(ORDERS)), bool)
    dates, orders = np.nonzero(rules_out)
    possible[file[dates], orders] = False
    return possible


def days_by_own_file(readings: Floats, file: Ints) -> tuple[Floats, Flags]:
    """Each date's day as far as the dates of its file settle it, and which dates they leave ambiguous.

    An ambiguous date's day is NaN. In a file that mixes orders, every date that depends on the order is ambiguous.
    """
    possible = possible_orders(readings, file)
    mixes_orders = ~possible.any(axis=1)
    possible[mixes_orders] = True
    first_possible = possible.argmax(axis=1)[file]
    day = readings[np.arange(len(readings)), first_possible]
    gives_another_day = possible[file] & (readings != day[:, np.newaxis])
    is_ambiguous = gives_another_day.any(axis=1) & is_a_date(readings)
    return np.where(is_ambiguous, np.nan, day), is_ambiguous
