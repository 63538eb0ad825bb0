"""Written dates, and what a file's dates say about the order of day and month."""

import re
from datetime import date
from functools import lru_cache
from typing import get_args

import numpy as np

from tripmill.kernels import Flags, Floats, Ints
from tripmill.settings.input import DateOrder

ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
SERIAL_OF_1970 = 25_569  # spreadsheets count days from the end of 1899
SERIALS = (32_874, 54_789)  # 1990 to 2050
_PLACES = ((2, 1, 0), (2, 0, 1), (0, 1, 2))  # of year, month and day, in each of the orders
_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()  # noqa: SIM905
_ORNAMENTS = re.compile(r"^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*|(?<=\d)(ST|ND|RD|TH)\b")
_LAST_SHORT_YEAR = 79  # GPS time began in 1980


@lru_cache(maxsize=1 << 14)
def readings(text: str) -> tuple[float, ...]:
    """The days since 1970 that a date in capitals stands for in each of the `ORDERS`; NaN where it is impossible.

    A date that can be read in one way only, because of its long year or named month, is that day in all three.
    """
    parts = re.findall(r"[0-9]+|[A-Z]+", _ORNAMENTS.sub("", text))
    if len(parts) == 1 and parts[0].isdigit():
        return _run_together(parts[0])
    if len(parts) != 3:
        return (np.nan,) * 3
    if len(parts[0]) == 4 and parts[0].isdigit():
        return (_day(*parts),) * 3
    if parts[0].isalpha() or parts[1].isalpha():
        month, day = parts[:2] if parts[0].isalpha() else parts[1::-1]
        return (_day(parts[2], month, day),) * 3
    return tuple(_day(*(parts[place] for place in places)) for places in _PLACES)


def _run_together(digits: str) -> tuple[float, ...]:
    if len(digits) == 5 and SERIALS[0] <= int(digits) <= SERIALS[1]:
        return (float(int(digits) - SERIAL_OF_1970),) * 3
    if len(digits) == 8 and not np.isnan(day := _day(digits[:4], digits[4:6], digits[6:])):
        return (day,) * 3
    return readings(f"{digits[:2]} {digits[2:4]} {digits[4:]}") if len(digits) in (6, 8) else (np.nan,) * 3


def _day(year: str, month: str, day: str) -> float:
    try:
        century = {4: 0, 2: 2000 if int(year) <= _LAST_SHORT_YEAR else 1900}[len(year)]
        found = date(century + int(year), int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1, int(day))
    except (KeyError, ValueError, OverflowError):
        return np.nan
    return float((found - date(1970, 1, 1)).days)


def differ_by_order(days: Floats) -> Flags:
    """Which of these `readings` differ from one order to the next."""
    differ: Flags = (days != days[:, :1]).any(axis=1) & ~np.isnan(days).all(axis=1)
    return differ


def fitting_orders(days: Floats, owner: Ints) -> Flags:
    """For each file, the orders in which all of its dates can be read. `days` has a row of `readings` for each date."""
    impossible = np.isnan(days) & ~np.isnan(days).all(axis=1, keepdims=True)
    files = owner.max(initial=0) + 1
    return np.column_stack([np.bincount(owner[against], minlength=files) == 0 for against in impossible.T])


def settled(days: Floats, owner: Ints, order: DateOrder | None) -> tuple[Floats, Flags]:
    """Each date's day, and whether it is in doubt: neither `order` nor the other dates of its file settle it.

    In a file that mixes orders, every date that depends on the order is in doubt.
    """
    if order:
        return days[:, ORDERS.index(order)], np.zeros(len(days), bool)
    fitting = fitting_orders(days, owner)
    fitting[~fitting.any(axis=1)] = True
    chosen = days[np.arange(len(days)), fitting.argmax(axis=1)[owner]]
    doubtful = (fitting[owner] & (days != chosen[:, None])).any(axis=1) & ~np.isnan(days).all(axis=1)
    return np.where(doubtful, np.nan, chosen), doubtful
