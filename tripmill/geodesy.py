"""Distances and directions on a spherical Earth, right at any latitude and across the 180th meridian."""

import math

import numpy as np

from tripmill.kernels import Floats, kernel

EARTH_RADIUS_M = 6_371_009.0  # the mean radius of the WGS 84 ellipsoid
METRES_PER_DEGREE = EARTH_RADIUS_M * math.pi / 180
DEGREE_DECIMALS = 7  # about a centimetre, which is all that OpenStreetMap keeps
_FLAT_DEGREES = 0.5  # over a shorter step, a plane gives the distance to a part in 100,000


@kernel
def wrapped(degrees: float) -> float:
    """A longitude, or the difference of two, brought into the range from -180 to 180."""
    if degrees > 180.0:
        return degrees - 360.0
    if degrees < -180.0:
        return degrees + 360.0
    return degrees


@kernel
def cos_lat(lat: float) -> float:
    """The cosine of a latitude in degrees, to 1e-8. Its Taylor series is several times quicker than `math.cos`."""
    square = math.radians(lat) ** 2
    higher_terms = 1 / 40320 + square * (-1 / 3628800 + square / 479001600)
    return 1 + square * (-1 / 2 + square * (1 / 24 + square * (-1 / 720 + square * higher_terms)))


@kernel
def offset_m(lat0: float, lon0: float, lat: float, lon: float) -> tuple[float, float]:
    """The metres east and north from one position to another nearby."""
    east_m = METRES_PER_DEGREE * wrapped(lon - lon0) * cos_lat((lat0 + lat) / 2)
    north_m = METRES_PER_DEGREE * (lat - lat0)
    return east_m, north_m


@kernel
def distance_m(lat0: float, lon0: float, lat: float, lon: float) -> float:
    """The great-circle distance. A short step is measured on a plane, and a long one by the haversine formula."""
    if abs(lat - lat0) < _FLAT_DEGREES and abs(lon - lon0) < _FLAT_DEGREES:
        east_m, north_m = offset_m(lat0, lon0, lat, lon)
        return math.sqrt(east_m * east_m + north_m * north_m)
    north_term = math.sin(math.radians(lat - lat0) / 2) ** 2
    east_term = cos_lat(lat0) * cos_lat(lat) * math.sin(math.radians(lon - lon0) / 2) ** 2
    half_chord = min(1.0, math.sqrt(north_term + east_term))
    return 2 * EARTH_RADIUS_M * math.asin(half_chord)


@kernel
def distances_m(lat0: Floats, lon0: Floats, lat: Floats, lon: Floats) -> Floats:
    """The distance from each position in the first two arrays to the one in the same row of the other two."""
    metres = np.empty(len(lat))
    for i in range(len(lat)):
        metres[i] = distance_m(lat0[i], lon0[i], lat[i], lon[i])
    return metres


def in_space(lat: Floats, lon: Floats) -> Floats:
    """Positions as rows of x, y, z in metres, among which a k-d tree finds neighbours anywhere on Earth."""
    lat_radians = np.radians(lat)
    lon_radians = np.radians(lon)
    x = np.cos(lat_radians) * np.cos(lon_radians)
    y = np.cos(lat_radians) * np.sin(lon_radians)
    z = np.sin(lat_radians)
    directions: Floats = np.column_stack([x, y, z])
    return EARTH_RADIUS_M * directions
