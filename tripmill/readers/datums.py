"""Converting projected coordinates, and the shifted ones of Chinese maps, to WGS 84."""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from tripmill.kernels import Flags, Floats

if TYPE_CHECKING:
    from pyproj import Transformer

# The numbers in this file are those of the GCJ-02 and BD-09 formulas, which have no physical meaning.
_KRASOVSKY_AXIS_M = 6_378_245.0
_KRASOVSKY_ECCENTRICITY_SQUARED = 0.006693421622965943
_BOX_SOUTH, _BOX_NORTH = 0.8293, 55.8271
_BOX_WEST, _BOX_EAST = 72.004, 137.8347
_BAIDU_WAVE = np.pi * 3000 / 180

_ROUNDS = 4  # each round of undoing a shift gains two digits, so this leaves under a millimetre


def to_wgs84(north: Floats, east: Floats, crs: str, *, on_grid: bool) -> tuple[Floats, Floats]:
    """Latitude and longitude from coordinates in `crs`.

    `on_grid` says that they came from columns named x and y. Otherwise, values that could be degrees are left
    as they are under a projected `crs`, so that files in degrees can lie beside projected ones.
    """
    if crs == "GCJ-02":
        return _unshifted(north, east, to_gcj02)
    if crs == "BD-09":
        return _unshifted(north, east, to_bd09)
    transformer = _transformer(crs)
    lon, lat = transformer.transform(east, north)
    is_projected = transformer.source_crs is not None and transformer.source_crs.is_projected
    if on_grid or not is_projected:
        return lat, lon
    could_be_degrees = (abs(north) <= 90) & (abs(east) <= 180)
    return np.where(could_be_degrees, north, lat), np.where(could_be_degrees, east, lon)


@lru_cache
def _transformer(crs: str) -> "Transformer":
    from pyproj import Transformer

    return Transformer.from_crs(crs, "EPSG:4326", always_xy=True)


def in_shifted_box(lat: Floats, lon: Floats) -> Flags:
    """Which positions lie in the box around China, outside which its maps shift nothing."""
    return (lat > _BOX_SOUTH) & (lat < _BOX_NORTH) & (lon > _BOX_WEST) & (lon < _BOX_EAST)


def to_gcj02(lat: Floats, lon: Floats) -> tuple[Floats, Floats]:
    """Where a Chinese map shows each WGS 84 position."""
    x = lon - 105
    y = lat - 35
    both_m = _waves_m(x, (20, 1 / 6), (20, 1 / 2)) + 0.1 * x * y
    north_m = -100 + 2 * x + 3 * y + 0.2 * y * y + 0.2 * np.sqrt(abs(x))
    north_m += _waves_m(y, (20, 1), (40, 3), (160, 12), (320, 30))
    east_m = 300 + x + 2 * y + 0.1 * x * x + 0.1 * np.sqrt(abs(x))
    east_m += _waves_m(x, (20, 1), (40, 3), (150, 12), (300, 30))

    flattening = 1 - _KRASOVSKY_ECCENTRICITY_SQUARED * np.sin(np.radians(lat)) ** 2
    meridian_radius_m = _KRASOVSKY_AXIS_M * (1 - _KRASOVSKY_ECCENTRICITY_SQUARED) / flattening**1.5
    parallel_radius_m = _KRASOVSKY_AXIS_M * np.cos(np.radians(lat)) / np.sqrt(flattening)
    shown_lat = lat + np.degrees((north_m + both_m) / meridian_radius_m)
    shown_lon = lon + np.degrees((east_m + both_m) / parallel_radius_m)
    return shown_lat, shown_lon


def _waves_m(degrees: Floats, *waves: tuple[float, float]) -> Floats:
    """A sum of sine waves. Each is given by its height in metres and half its length in degrees."""
    heights_m = [height_m * np.sin(np.pi * degrees / half_length) for height_m, half_length in waves]
    total_m: Floats = np.sum(heights_m, axis=0) * 2 / 3
    return total_m


def to_bd09(lat: Floats, lon: Floats) -> tuple[Floats, Floats]:
    """Where Baidu's map shows each WGS 84 position."""
    y, x = to_gcj02(lat, lon)
    radius = np.hypot(x, y) + 2e-5 * np.sin(y * _BAIDU_WAVE)
    angle = np.arctan2(y, x) + 3e-6 * np.cos(x * _BAIDU_WAVE)
    return radius * np.sin(angle) + 0.006, radius * np.cos(angle) + 0.0065


def _unshifted(
    shown_lat: Floats, shown_lon: Floats, shift: Callable[[Floats, Floats], tuple[Floats, Floats]]
) -> tuple[Floats, Floats]:
    """Undo a shift. It has no formula for its inverse, but it varies so slowly that iterating finds it."""
    lat = shown_lat.copy()
    lon = shown_lon.copy()
    inside = in_shifted_box(lat, lon)
    for _ in range(_ROUNDS):
        shifted_lat, shifted_lon = shift(lat[inside], lon[inside])
        lat[inside] -= shifted_lat - shown_lat[inside]
        lon[inside] -= shifted_lon - shown_lon[inside]
    return lat, lon
