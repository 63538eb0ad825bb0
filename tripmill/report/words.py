"""Figures and codes as a reader would say them. Templates have these as filters."""

import re
from datetime import date, datetime

import pandas as pd
from markupsafe import Markup, escape

NOTHING = "\N{EN DASH}"
KMH_PER_MPS = 3.6
_NO_BREAK = "\N{NO-BREAK SPACE}"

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
    "errand": "Halted out of its way",
    "multi_stop": "Several stops",
    "few_peers": "Too few peers, and no map",
    "all": "All week",
}


def words(code: str | None) -> str:
    """A code from a table in words. Most need only spaces and a capital."""
    if not code:
        return NOTHING
    return _MEANINGS.get(code, code.replace("_", " ").capitalize())


def number(value: float | None) -> str:
    """A count in full, and a fraction to three digits."""
    if value is None or pd.isna(value):
        return NOTHING
    if abs(value) >= 100 or value % 1 == 0:
        return f"{value:,.0f}"
    return f"{value:.3g}"


def counted(count: float, one: str, many: str = "") -> str:
    """A count with its noun, as in `1 stop` and `2 fixes`."""
    plural = many or f"{one}s"
    return f"{number(count)} {one if count == 1 else plural}"


def percent(share: float | None) -> str:
    """A share, never rounded to all or nothing when it is neither."""
    if share is None or pd.isna(share):
        return NOTHING
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    if 0 < abs(share) < 0.1 or 0.99 < share < 1:
        return f"{share:.1%}"
    return f"{share:.0%}"


def distance(metres: float | None) -> str:
    """A length in metres, or in kilometres from about one."""
    if metres is None:
        return NOTHING
    if abs(metres) < 995:
        return f"{metres:.0f}{_NO_BREAK}m"
    decimals = 1 if abs(metres) < 100_000 else 0
    return f"{metres / 1000:,.{decimals}f}{_NO_BREAK}km"


def duration(seconds: float | None) -> str:
    """A time in seconds, minutes or hours. The longer it is, the more coarsely it is given."""
    if seconds is None:
        return NOTHING
    sign = "-" if seconds < 0 else ""
    minutes = round(abs(seconds) / 60)
    if abs(seconds) < 60:
        return f"{round(seconds)}{_NO_BREAK}s"
    if minutes < 10:
        return f"{round(seconds / 60, 1):g}{_NO_BREAK}min"
    if minutes < 60:
        return f"{sign}{minutes}{_NO_BREAK}min"
    if minutes < 600 and minutes % 60:
        return f"{sign}{minutes // 60}{_NO_BREAK}h {minutes % 60}{_NO_BREAK}min"
    return f"{sign}{minutes / 60:,.0f}{_NO_BREAK}h"


def speed(mps: float | None) -> str:
    """A speed in kilometres an hour."""
    return NOTHING if mps is None else f"{mps * KMH_PER_MPS:.0f}{_NO_BREAK}km/h"


def day(when: date | datetime) -> str:
    """A date, as in `6 May 2024`."""
    return f"{when.day}{_NO_BREAK}{when:%b}{_NO_BREAK}{when.year}"


def zone(local: datetime) -> str:
    """The zone of a local time, with its offset from UTC."""
    offset = f"UTC{local:%z}"
    if str(local.tzinfo).startswith(("Etc/", "UTC")):
        return offset  # the name of a zone at sea would mislead: Etc/GMT+5 is five hours behind UTC
    return f"{local.tzinfo} ({offset})"


def prose(text: str) -> Markup:
    """A message, escaped, with what it quotes in backticks set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


FILTERS = {
    function.__name__: function
    for function in (words, number, counted, percent, distance, duration, speed, day, zone, prose)
}
