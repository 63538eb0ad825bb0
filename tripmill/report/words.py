"""Figures and codes as a reader would say them. Templates have these as filters."""

import re
from datetime import date, datetime

import pandas as pd
from markupsafe import Markup, escape

NOTHING = "\N{EN DASH}"
KMH_PER_MPS = 3.6
_SPACE = "\N{NO-BREAK SPACE}"

_MEANINGS = {
    "hdop": "HDOP",
    "frozen": "Frozen receiver",
    "shared_id": "Two receivers, one id",
    "ok": "Healthy",
    "gps_only": "Tracked, but not reported",
    "diary_only_logger_on": "Reported, but not found",
    "diary_only_logger_off": "Reported while the logger was off",
    "split": "One reported, several tracked",
    "merged": "Several reported, one tracked",
    "no_diary": "Tracked on a day with no diary",
    "stayed_put": "Stayed in one place",
    "delay": "Slow, on a sound route",
    "off_map": "May leave the map",
    "cut": "Cut by the edge of the data",
    "errand": "Halted at its farthest point",
    "all": "All week",
}


def words(code: str | None) -> str:
    """What a code from a table means. Most say it themselves."""
    return _MEANINGS.get(code, code.replace("_", " ").capitalize()) if code else NOTHING


def number(value: float | None) -> str:
    """A count in full, and a fraction to three digits."""
    if value is None or pd.isna(value):
        return NOTHING
    return f"{value:,.0f}" if abs(value) >= 100 or value % 1 == 0 else f"{value:.3g}"


def counted(count: float, one: str, many: str = "") -> str:
    """A count with its noun, as in `1 stop` and `2 fixes`."""
    return f"{number(count)} {one if count == 1 else many or one + 's'}"


def percent(share: float | None) -> str:
    """A share, never rounded to all or nothing when it is neither."""
    if share is None or pd.isna(share):
        return NOTHING
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < abs(share) < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def distance(metres: float | None) -> str:
    if metres is None:
        return NOTHING
    if abs(metres) < 995:
        return f"{metres:.0f}{_SPACE}m"
    return f"{metres / 1000:,.{1 if abs(metres) < 100_000 else 0}f}{_SPACE}km"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    sign, minutes = "-" if seconds < 0 else "", round(abs(seconds) / 60)
    if abs(seconds) < 60:
        return f"{round(seconds)}{_SPACE}s"
    if minutes < 10:
        return f"{round(seconds / 60, 1):g}{_SPACE}min"
    if minutes < 60:
        return f"{sign}{minutes}{_SPACE}min"
    if minutes < 600 and minutes % 60:
        return f"{sign}{minutes // 60}{_SPACE}h {minutes % 60}{_SPACE}min"
    return f"{sign}{minutes / 60:,.0f}{_SPACE}h"


def speed(mps: float | None) -> str:
    return NOTHING if mps is None else f"{mps * KMH_PER_MPS:.0f}{_SPACE}km/h"


def day(when: date | datetime) -> str:
    return f"{when.day}{_SPACE}{when:%b}{_SPACE}{when.year}"


def zone(local: datetime) -> str:
    """The zone of a local time, and its offset. A zone at sea has only that: its name has the opposite sign."""
    offset = f"UTC{local:%z}"
    return offset if str(local.tzinfo).startswith(("Etc/", "UTC")) else f"{local.tzinfo} ({offset})"


def prose(text: str) -> Markup:
    """A message, escaped, with what it quotes in backticks set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


FILTERS = {
    each.__name__: each for each in (words, number, counted, percent, distance, duration, speed, day, zone, prose)
}
