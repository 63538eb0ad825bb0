"""Distances and directions on a spherical Earth, right at any latitude and across the 180th meridian."""

import math

import numpy as np

from tripmill.kernels import Floats, kernel

EARTH_RADIUS_M = 6_371_009.0
METRES_PER_DEGREE = EARTH_RADIUS_M * math.pi / 180


@kernel
def wrapped(degrees: float) -> float:
    """A longitude, or a difference of two, brought into -180..180."""
    return degrees - 360.0 if degrees > 180.0 else degrees + 360.0 if degrees < -180.0 else degrees


@kernel
def cos_lat(lat: float) -> float:
    """The cosine of a latitude in degrees, to 1e-8, by a series that is several times quicker than `cos`."""
    x = math.radians(lat) ** 2
    tail = 1 / 40320 + x * (-1 / 3628800 + x / 479001600)
    return 1 + x * (-1 / 2 + x * (1 / 24 + x * (-1 / 720 + x * tail)))


@kernel
def offset_m(lat0: float, lon0: float, lat: float, lon: float) -> tuple[float, float]:
    """Metres east and north from one position to another nearby."""
    return METRES_PER_DEGREE * wrapped(lon - lon0) * cos_lat((lat0 + lat) / 2), METRES_PER_DEGREE * (lat - lat0)


@kernel
def distance_m(lat0: float, lon0: float, lat: float, lon: float) -> float:
    """The great-circle distance. Steps under half a degree are measured on a plane, to a part in 100,000."""
    if abs(lat - lat0) < 0.5 and abs(lon - lon0) < 0.5:
        east, north = offset_m(lat0, lon0, lat, lon)
        return math.sqrt(east * east + north * north)
    across = cos_lat(lat0) * cos_lat(lat) * math.sin(math.radians(lon - lon0) / 2) ** 2
    return 2 * EARTH_RADIUS_M * math.asin(min(1.0, math.sqrt(math.sin(math.radians(lat - lat0) / 2) ** 2 + across)))


@kernel
def distances_m(lat0: Floats, lon0: Floats, lat: Floats, lon: Floats) -> Floats:
    """The distance within each pair of positions."""
    metres = np.empty(len(lat))
    for i in range(len(lat)):
        metres[i] = distance_m(lat0[i], lon0[i], lat[i], lon[i])
    return metres


def in_space(lat: Floats, lon: Floats) -> Floats:
    """Positions as rows of x, y, z in metres, in which a k-d tree finds neighbours anywhere on Earth."""
    phi, lam = np.radians(lat), np.radians(lon)
    directions: Floats = np.column_stack([np.cos(phi) * np.cos(lam), np.cos(phi) * np.sin(lam), np.sin(phi)])
    return EARTH_RADIUS_M * directions
