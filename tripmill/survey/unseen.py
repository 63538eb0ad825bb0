"""Unseen journeys: untracked time after which a subject turns up far from where they were last seen."""

import numpy as np
import pandas as pd

from tripmill.geodesy import distances_m
from tripmill.kernels import Floats
from tripmill.spans import Spans, track_of


def unseen_journeys(stops: pd.DataFrame, trips: pd.DataFrame, subjects: pd.Index, max_unseen_m: float) -> Spans:
    """The spans that are in no stop and no trip, and that end over `max_unseen_m` from where they began."""
    tracked = Spans.read(stops, subjects).plus(Spans.read(trips, subjects))
    start_lat = _joined(stops.lat, trips.origin_lat)
    start_lon = _joined(stops.lon, trips.origin_lon)
    end_lat = _joined(stops.lat, trips.destination_lat)
    end_lon = _joined(stops.lon, trips.destination_lon)

    # Stops may lie inside trips. Even so, time is untracked exactly where the nth end is before the (n + 1)th start.
    before = np.argsort(tracked.end, kind="stable")[:-1]
    after = tracked.order()[1:]
    between = Spans(tracked.end[before], tracked.start[after])
    is_untracked = (between.track == track_of(between.end)) & (between.duration_s > 0)

    moved_m = distances_m(end_lat[before], end_lon[before], start_lat[after], start_lon[after])
    return between.take(is_untracked & (moved_m > max_unseen_m))


def _joined(of_stops: pd.Series, of_trips: pd.Series) -> Floats:
    return np.concatenate([of_stops.to_numpy(np.float64), of_trips.to_numpy(np.float64)])
