"""Instants as the seconds that kernels count, and as the local time where they happened."""

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints

_TICKS_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_CELLS_PER_DEGREE = 50  # zones are looked up once for each cell of about 2 km


def seconds(times: pd.Series) -> Floats:
    """Seconds since 1970 of a column of instants with no gaps."""
    ticks: Ints = times.array.asi8
    return ticks / _TICKS_PER_SECOND[times.dt.unit]


def instants(time_s: Floats) -> pd.DatetimeIndex:
    """Seconds since 1970 as UTC instants, to the microsecond. NaN becomes NaT."""
    return pd.DatetimeIndex(np.rint(time_s * 1e6).astype("datetime64[us]")).tz_localize("UTC")


def zones(lat: Floats, lon: Floats) -> pd.Categorical:
    """The name of the time zone at each position. The open sea has the nautical zones."""
    import tzfpy

    width = 360 * _CELLS_PER_DEGREE + 1
    row, column = (np.rint(degrees * _CELLS_PER_DEGREE).astype(np.int64) for degrees in (lat + 90, lon + 180))
    cell, cells = pd.factorize(row * width + column)
    centres = zip(cells % width / _CELLS_PER_DEGREE - 180, cells // width / _CELLS_PER_DEGREE - 90, strict=True)
    return pd.Categorical([tzfpy.get_tz(*centre) or "UTC" for centre in centres]).take(cell)


def local_seconds(time_s: Floats, lat: Floats, lon: Floats) -> Floats:
    """What the local clock showed at each time and position, as seconds since its own 1970."""
    zone, local_s = zones(lat, lon), time_s.copy()
    for code, name in enumerate(zone.categories):
        here = zone.codes == code
        quarter, quarters = pd.factorize(time_s[here] // 900)  # clocks change on a quarter of an hour
        shown = instants(quarters * 900).tz_convert(name).tz_localize(None)
        local_s[here] += (shown.asi8 / 1e6 - quarters * 900)[quarter]
    return local_s


def local_days(time_s: Floats, lat: Floats, lon: Floats) -> np.ndarray:
    """The local date at each time and position."""
    days: np.ndarray = (local_seconds(time_s, lat, lon) // 86_400).astype(np.int64).astype("datetime64[D]")
    return days
