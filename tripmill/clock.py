"""Instants as the seconds that kernels count, and as the local time where they happened."""

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints

DAY_S = 86_400
_TICKS_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_CELLS_PER_DEGREE = 50  # a zone is looked up once for each cell, of about 2 km
_CELLS_PER_ROW = 360 * _CELLS_PER_DEGREE + 1
_QUARTER_HOUR_S = 900  # clocks change only on a quarter of an hour


def seconds(times: pd.Series) -> Floats:
    """A column of instants as seconds since 1970. A missing instant becomes a time long before 1900."""
    ticks: Ints = times.array.asi8
    return ticks / _TICKS_PER_SECOND[times.dt.unit]


def instants(time_s: Floats) -> pd.DatetimeIndex:
    """Seconds since 1970 as UTC instants, to the microsecond. NaN becomes NaT."""
    return pd.DatetimeIndex(np.rint(time_s * 1e6).astype("datetime64[us]")).tz_localize("UTC")


def zones(lat: Floats, lon: Floats) -> pd.Categorical:
    """The name of the time zone at each position. The open sea has the nautical zones."""
    import tzfpy

    row = np.rint((lat + 90) * _CELLS_PER_DEGREE).astype(np.int64)
    column = np.rint((lon + 180) * _CELLS_PER_DEGREE).astype(np.int64)
    cell_of_position, cells = pd.factorize(row * _CELLS_PER_ROW + column)
    cell_lat = cells // _CELLS_PER_ROW / _CELLS_PER_DEGREE - 90
    cell_lon = cells % _CELLS_PER_ROW / _CELLS_PER_DEGREE - 180
    names = [tzfpy.get_tz(*centre) or "UTC" for centre in zip(cell_lon, cell_lat, strict=True)]
    return pd.Categorical(names).take(cell_of_position)


def local_seconds(time_s: Floats, lat: Floats, lon: Floats) -> Floats:
    """What the local clock showed at each time and position, as seconds since it showed 1970."""
    return local_seconds_in(zones(lat, lon), time_s)


def local_seconds_in(zone: pd.Categorical, time_s: Floats) -> Floats:
    """The same, for times that each have a named zone."""
    if len(zone.categories) == 1:
        return time_s + _utc_offsets_s(time_s, zone.categories[0])
    local_s = time_s.copy()
    for code, name in enumerate(zone.categories):
        in_zone = zone.codes == code
        local_s[in_zone] += _utc_offsets_s(time_s[in_zone], name)
    return local_s


def local_days(time_s: Floats, lat: Floats, lon: Floats) -> np.ndarray:
    """The local date at each time and position."""
    days_since_1970 = _whole_periods(local_seconds(time_s, lat, lon), DAY_S)
    return days_since_1970.view("datetime64[D]")


def _utc_offsets_s(time_s: Floats, zone: str) -> Floats:
    """How far a zone's clocks were ahead of UTC at each time. It is looked up once for each quarter of an hour."""
    quarter_of_time, quarters = pd.factorize(_whole_periods(time_s, _QUARTER_HOUR_S))
    utc_s = quarters * float(_QUARTER_HOUR_S)
    shown = instants(utc_s).tz_convert(zone).tz_localize(None)
    offset_s: Floats = (shown.asi8 / 1e6 - utc_s)[quarter_of_time]
    return offset_s


def _whole_periods(time_s: Floats, period_s: int) -> Ints:
    """How many whole periods have passed since 1970. NumPy's `//` takes several times as long on floats."""
    return np.floor(time_s / period_s).astype(np.int64)
