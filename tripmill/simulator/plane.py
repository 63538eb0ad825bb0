"""Points on the simulator's flat ground, in metres from its centre.

A point is a complex number, with east along the real axis. So points can be added and interpolated, `abs` of a
difference is a distance, and multiplying by a direction turns a step. Only this module makes them or takes them apart.
"""

import numpy as np
from numpy.typing import NDArray

from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.kernels import Floats

PlanePoints = NDArray[np.complex128]

_NORTH = complex(0, 1)
_DECIMALS = 7  # as in OpenStreetMap


def points_at(east_m: Floats, north_m: Floats) -> PlanePoints:
    """The points that lie so far east and north of the centre."""
    return east_m + _NORTH * north_m


def directions(angle: Floats | float) -> PlanePoints:
    """Steps of one metre at each angle, in radians anticlockwise from east."""
    return np.asarray(np.exp(_NORTH * angle))


def turned_right(steps: PlanePoints) -> PlanePoints:
    """Each step turned clockwise by a right angle."""
    return -_NORTH * steps


def turns(steps: PlanePoints) -> Floats:
    """The angle between each step and the next, in radians from 0 to pi."""
    return np.asarray(np.abs(np.angle(steps[1:] * steps[:-1].conj())))


def degrees(points: PlanePoints, centre_lat: float, centre_lon: float) -> dict[str, Floats]:
    """The columns `lat` and `lon` of points around a centre."""
    east_m, north_m = np.ascontiguousarray(points).view(np.float64).reshape(-1, 2).T
    lat = centre_lat + north_m / METRES_PER_DEGREE
    lon = centre_lon + east_m / (METRES_PER_DEGREE * np.cos(np.radians(lat)))
    wrapped_lon = (lon + 180) % 360 - 180
    return {"lat": lat.round(_DECIMALS), "lon": wrapped_lon.round(_DECIMALS)}
