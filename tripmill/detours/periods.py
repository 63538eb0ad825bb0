"""The periods of the week within which traffic is taken to be alike."""

import numpy as np

from tripmill.clock import local_seconds
from tripmill.kernels import Floats, Ints
from tripmill.roads import Roads

PERIODS = ["night", "morning_peak", "midday", "evening_peak", "evening", "weekend"]
_WEEKDAY = np.repeat([0, 1, 2, 3, 4, 0], [7, 3, 6, 3, 3, 2])  # the period of each hour
_BY_HOUR = np.concatenate([np.tile(_WEEKDAY, 5), np.tile(np.where(_WEEKDAY, 5, 0), 2)])
_MONDAY_TO_1970_H = 72


def periods_at(time_s: Floats, lat: Floats, lon: Floats) -> Ints:
    """The place in `PERIODS` of each time, by the clock at its position."""
    hour = (local_seconds(time_s, lat, lon) // 3600).astype(np.int64)
    periods: Ints = _BY_HOUR[(hour + _MONDAY_TO_1970_H) % len(_BY_HOUR)]
    return periods


def periods_on(roads: Roads, edge: Ints, time_s: Floats) -> Ints:
    """The same for times on edges."""
    points, start = roads.shapes.points, roads.shapes.bounds[edge >> 1]
    return periods_at(time_s, points["lat"][start], points["lon"][start])
