"""Each person's own places, and the days on which they attend them at certain hours of the local clock."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.clock import local_seconds, seconds
from tripmill.kernels import Floats, Ints
from tripmill.pois.dilation import OccupiedCells, peaks
from tripmill.pois.grid import DEGREE_DECIMALS, grid_of, keys_of, mean_positions
from tripmill.pois.local_time import DAY_S, HOUR_S
from tripmill.tracks import ranges

# The stops in one building scatter over about three cells of 50 m.
CELL_M = 50
SQUARE_CELLS = 3


class DailyWindow(NamedTuple):
    """The hours `from_h` to `to_h` of each day. A place is attended on a day if `least_h` of them are spent there."""

    from_h: int
    to_h: int
    least_h: float


def at_own_places(stops: pd.DataFrame, subject: Ints) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Cluster each person's stops into places of their own. `subject` is the number of each stop's person.

    The first result has each stop's `subject` and `place` as numbers, and its `start_s` and `end_s` by the local
    clock. The second has each place's `lat`, `lon` and `total_s`.
    """
    lat, lon = np.array(stops.lat, float), np.array(stops.lon, float)
    start_s = seconds(stops.started_at)
    duration_s = (seconds(stops.finished_at) - start_s).clip(1)
    place = _place_numbers(subject, lat, lon, duration_s)
    place_lat, place_lon = mean_positions(place, lat, lon, duration_s)
    places = pd.DataFrame({"lat": place_lat, "lon": place_lon}).round(DEGREE_DECIMALS)
    places["total_s"] = np.bincount(place, duration_s)

    local_start_s = local_seconds(start_s, lat, lon)
    columns = {"subject": subject, "place": place, "start_s": local_start_s, "end_s": local_start_s + duration_s}
    return pd.DataFrame(columns), places


def _place_numbers(subject: Ints, lat: Floats, lon: Floats, duration_s: Floats) -> Ints:
    """Each person has a separate copy of the grid, so that a neighbour's home does not join theirs."""
    grid = grid_of(CELL_M)
    cell, keys = pd.factorize(keys_of(grid, lat, lon) + subject * grid.size, sort=True)
    cells = OccupiedCells(grid, keys, np.bincount(cell, duration_s).astype(float))
    place: Ints = pd.factorize(peaks(cells, SQUARE_CELLS)[cell])[0]
    return place


def days_in_window(stops: pd.DataFrame, window: DailyWindow) -> pd.DataFrame:
    """A row of `subject, place, day` for each place at which the subject stopped within that day's window.

    seconds: the time spent there within the window.
    is_attended: whether that is the window's least time or more.
    arrival_day: the day on which the earliest of those stops began.

    Days on which the subject stopped for less than the least time, at all places together, are left out as unseen.
    """
    opens_s = window.from_h * HOUR_S
    closes_s = window.to_h * HOUR_S
    first_day = ((stops.start_s.to_numpy() - closes_s) // DAY_S).astype(np.int64) + 1
    past_day = np.ceil((stops.end_s.to_numpy() - opens_s) / DAY_S).astype(np.int64)
    day = ranges(first_day, past_day)
    parts = stops.iloc[np.repeat(np.arange(len(stops)), past_day - first_day)]

    start_s = np.maximum(parts.start_s, day * DAY_S + opens_s)
    end_s = np.minimum(parts.end_s, day * DAY_S + closes_s)
    parts = parts.assign(day=day, seconds=end_s - start_s, arrival_day=(parts.start_s // DAY_S).astype(np.int64))
    daily = parts.groupby(["subject", "place", "day"], as_index=False).agg({"seconds": "sum", "arrival_day": "min"})

    least_s = window.least_h * HOUR_S
    was_seen = daily.groupby(["subject", "day"]).seconds.transform("sum") >= least_s
    return daily.assign(is_attended=daily.seconds >= least_s)[was_seen]


def attendance(daily: pd.DataFrame, places: pd.DataFrame) -> pd.DataFrame:
    """A row for each place that was attended, from rows of `days_in_window`. The index is the place.

    It has the `subject`, the columns of `places`, the `days` of attendance, and the subject's `days_seen` anywhere.
    """
    days_seen = daily.groupby("subject").day.nunique().rename("days_seen")
    attended = daily[daily.is_attended].groupby("place").agg(subject=("subject", "first"), days=("day", "size"))
    return attended.join(days_seen, on="subject").join(places)
