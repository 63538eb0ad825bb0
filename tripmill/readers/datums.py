"""Projected coordinates, and the shifted ones of Chinese maps, as WGS 84."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from tripmill.kernels import Flags, Floats

if TYPE_CHECKING:
    from pyproj import Transformer

_KRASOVSKY_AXIS_M = 6_378_245.0
_KRASOVSKY_ECCENTRICITY_SQUARED = 0.006693421622965943
_SHIFTED_LAT, _SHIFTED_LON = (0.8293, 55.8271), (72.004, 137.8347)  # the box in which GCJ-02 differs from WGS 84
_BAIDU_WAVE = np.pi * 3000 / 180
_ROUNDS = 4  # each round of inverting a shift gains two digits, so this leaves under a millimetre


def to_wgs84(north: Floats, east: Floats, crs: str, *, on_grid: bool) -> tuple[Floats, Floats]:
    """Latitude and longitude from coordinates in `crs`.

    Under a projection, values that could be degrees stay as they are, unless their columns put them `on_grid`.
    """
    if crs in ("GCJ-02", "BD-09"):
        return _undone(north, east, baidu=crs == "BD-09")
    transformer = _transformer(crs)
    lon, lat = transformer.transform(east, north)
    if on_grid or not (transformer.source_crs and transformer.source_crs.is_projected):
        return lat, lon
    in_degrees = (abs(north) <= 90) & (abs(east) <= 180)
    return np.where(in_degrees, north, lat), np.where(in_degrees, east, lon)


@lru_cache
def _transformer(crs: str) -> "Transformer":
    from pyproj import Transformer

    return Transformer.from_crs(crs, "EPSG:4326", always_xy=True)


def to_gcj02(lat: Floats, lon: Floats) -> tuple[Floats, Floats]:
    """Where a Chinese map shows each WGS 84 position."""
    x, y = lon - 105, lat - 35

    def waves(along: Floats, *terms: tuple[float, float]) -> Floats:
        return np.sum([metres * np.sin(np.pi * along / degrees) for metres, degrees in terms], axis=0) * 2 / 3  # type: ignore[no-any-return]

    shared = waves(x, (20, 1 / 6), (20, 1 / 2)) + 0.1 * x * y
    north_m = (
        -100 + 2 * x + 3 * y + 0.2 * y * y + 0.2 * np.sqrt(abs(x)) + waves(y, (20, 1), (40, 3), (160, 12), (320, 30))
    )
    east_m = 300 + x + 2 * y + 0.1 * x * x + 0.1 * np.sqrt(abs(x)) + waves(x, (20, 1), (40, 3), (150, 12), (300, 30))
    flattened = 1 - _KRASOVSKY_ECCENTRICITY_SQUARED * np.sin(np.radians(lat)) ** 2
    meridian_m = _KRASOVSKY_AXIS_M * (1 - _KRASOVSKY_ECCENTRICITY_SQUARED) / flattened**1.5
    parallel_m = _KRASOVSKY_AXIS_M * np.cos(np.radians(lat)) / np.sqrt(flattened)
    return lat + np.degrees((north_m + shared) / meridian_m), lon + np.degrees((east_m + shared) / parallel_m)


def to_bd09(lat: Floats, lon: Floats) -> tuple[Floats, Floats]:
    """Where Baidu's map shows each WGS 84 position."""
    y, x = to_gcj02(lat, lon)
    radius = np.hypot(x, y) + 2e-5 * np.sin(y * _BAIDU_WAVE)
    angle = np.arctan2(y, x) + 3e-6 * np.cos(x * _BAIDU_WAVE)
    return radius * np.sin(angle) + 0.006, radius * np.cos(angle) + 0.0065


def in_shifted_box(lat: Floats, lon: Floats) -> Flags:
    """Which positions lie where Chinese maps shift them."""
    return (lat > _SHIFTED_LAT[0]) & (lat < _SHIFTED_LAT[1]) & (lon > _SHIFTED_LON[0]) & (lon < _SHIFTED_LON[1])


def _undone(shown_lat: Floats, shown_lon: Floats, *, baidu: bool) -> tuple[Floats, Floats]:
    """The shifts have no formula for their inverse, but vary so slowly that iterating finds it."""
    lat, lon = shown_lat.copy(), shown_lon.copy()
    inside = in_shifted_box(lat, lon)
    for _ in range(_ROUNDS):
        north, east = (to_bd09 if baidu else to_gcj02)(lat[inside], lon[inside])
        lat[inside] -= north - shown_lat[inside]
        lon[inside] -= east - shown_lon[inside]
    return lat, lon
