"""The periods of the week within which traffic is taken to be alike."""

import numpy as np
import pandas as pd

from tripmill.clock import local_seconds, local_seconds_in, zones
from tripmill.kernels import Floats, Ints
from tripmill.roads import Roads
from tripmill.roads.edges import street_of

PERIODS = ["night", "morning_peak", "midday", "evening_peak", "evening", "weekend"]

# The local hours from which and up to which each period runs. Any other hour is `night`.
_WEEKDAY_HOURS = {"morning_peak": (7, 10), "midday": (10, 16), "evening_peak": (16, 19), "evening": (19, 22)}
_WEEKEND_HOURS = {"weekend": (7, 22)}
_HOUR_OF_WEEK_AT_EPOCH = 3 * 24  # weeks begin on Monday, and 1970 began on a Thursday


def _period_by_hour_of_week() -> Ints:
    period = np.full((7, 24), PERIODS.index("night"))
    for day in range(7):
        hours = _WEEKDAY_HOURS if day < 5 else _WEEKEND_HOURS
        for name, (first_hour, past_hour) in hours.items():
            period[day, first_hour:past_hour] = PERIODS.index(name)
    return period.ravel()


def periods_at(time_s: Floats, lat: Floats, lon: Floats) -> Ints:
    """The index in `PERIODS` of each time, by the local clock at its position."""
    return _periods_of(local_seconds(time_s, lat, lon))


def periods_on_edges(roads: Roads, edge: Ints, time_s: Floats) -> Ints:
    """The index in `PERIODS` of each time, by the local clock on its edge."""
    row_of_edge, distinct_edges = pd.factorize(edge)
    starts = roads.shapes.points[roads.shapes.bounds[street_of(distinct_edges)]]
    zone = zones(starts["lat"], starts["lon"]).take(row_of_edge)
    return _periods_of(local_seconds_in(zone, time_s))


def _periods_of(local_s: Floats) -> Ints:
    local_hour = np.floor(local_s / 3600).astype(np.int64)
    return np.asarray(_period_by_hour_of_week()[(local_hour + _HOUR_OF_WEEK_AT_EPOCH) % (7 * 24)])
