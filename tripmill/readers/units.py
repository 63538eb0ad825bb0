"""The units that a header or a cell may state, as in `SOG (m/s)`, `latitudeE7` or `400 ft`.

A unit is written as `comparable` gives it. Its size is in metres, metres a second, minutes or degrees.
"""

import math
from fractions import Fraction


def _sizes(by_spellings: dict[str, Fraction | int]) -> dict[str, Fraction]:
    return {unit: Fraction(size) for spellings, size in by_spellings.items() for unit in spellings.split()}


_FOOT = Fraction("0.3048")
_LENGTHS = _sizes(
    {
        "m metre metres meter meters 米": 1,
        "km": 1000,
        "dm": Fraction(1, 10),
        "cm": Fraction(1, 100),
        "mm": Fraction(1, 1000),
        "ft foot feet": _FOOT,
        "yd yards": 3 * _FOOT,
    }
)
_SPEEDS = _sizes(
    {
        "ms mps ms1 msec meterspersecond metrespersecond 米秒": 1,
        "cms": Fraction(1, 100),
        "kmh kph kmph kmhr kmh1 公里小时 千米小时": Fraction(1000, 3600),
        "kn kt kts knot knots 节": Fraction(1852, 3600),
        "knotsx10 knots10 01kn 01knots": Fraction(1852, 36_000),
        "mph mih": 5280 * _FOOT / 3600,
        "fts fps": _FOOT,
    }
)
_DURATIONS = _sizes({"min mins minutes 分钟": 1, "s sec secs seconds 秒": Fraction(1, 60), "h hr hrs hours 小时": 60})
_ANGLES = _sizes(
    {
        "deg degrees": 1,
        "e5": Fraction(1, 10**5),
        "e6 microdegrees": Fraction(1, 10**6),
        "e7": Fraction(1, 10**7),
        "rad radians": Fraction(180 / math.pi),
        "semicircles": Fraction(180, 2**31),
    }
)

SPEED_COLUMNS = {"speed_mps": "mps", "speed_kmh": "kmh", "speed_knots": "knots", "speed_mph": "mph"}
"""The columns of speeds, each with the unit that it has unless its file states another."""

UNITS: dict[str, dict[str, Fraction]] = {
    **dict.fromkeys(SPEED_COLUMNS, _SPEEDS),
    **dict.fromkeys(("accuracy_m", "length_m", "draught_m"), _LENGTHS),
    **dict.fromkeys(("lat", "lon"), _ANGLES),
    "duration_min": _DURATIONS,
}
"""The units in which each column may be written."""


def usual_unit(column: str) -> Fraction:
    """The size of a column's unit where its file states none."""
    return _SPEEDS[SPEED_COLUMNS[column]] if column in SPEED_COLUMNS else Fraction(1)
