"""Home and work, from where each person spends their nights and their working hours, by the local clock.

The hours and shares below were set by judgement, from ordinary working weeks.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.clock import local_seconds, seconds
from tripmill.kernels import Floats, Ints
from tripmill.pois.dilation import OccupiedCells, peaks
from tripmill.pois.grid import DEGREE_DECIMALS, grid_of, keys_of, mean_positions
from tripmill.pois.local_time import DAY_S, HOUR_S, is_weekday
from tripmill.tracks import ranges

# The stops in one building scatter over about three cells of 50 m.
CELL_M = 50
SQUARE_CELLS = 3


class DailyWindow(NamedTuple):
    """The hours `from_h` to `to_h` of each day. A place is attended on a day if `least_h` of them are spent there."""

    from_h: int
    to_h: int
    least_h: float
    weekdays_only: bool = False


NIGHT = DailyWindow(from_h=-2, to_h=6, least_h=1)  # it begins at 22:00 on the day before
WORKING_HOURS = DailyWindow(from_h=8, to_h=18, least_h=3, weekdays_only=True)

# A place must be attended on more than this share of the days on which the person was seen in the window.
HOME_SHARE = 0.5
WORK_SHARE = 0.3  # two days of five are enough


def find_anchors(stops: pd.DataFrame, least_days: int) -> pd.DataFrame:
    """A frame like `anchors`, without its poi ids. `stops` must be in order of subject and time."""
    subject, subjects = pd.factorize(stops.subject)
    stops, places = _at_own_places(stops, subject)
    nights = _attendance(stops, NIGHT).join(places, on="place")
    workdays = _attendance(stops, WORKING_HOURS).join(places, on="place")

    # Of the places slept at, home is the one with most time in all. So a night worker gets no home, not a wrong one.
    homes = _leading_places(nights, "total_s", HOME_SHARE, least_days)
    workplaces = _leading_places(workdays[~workdays.place.isin(homes.place)], "days", WORK_SHARE, least_days)
    may_be_home = workplaces.place.isin(nights.place) & ~workplaces.index.isin(homes.index)
    workplaces = workplaces[~may_be_home]
    return pd.DataFrame({"subject": subjects}).join(_as_columns(homes, "home")).join(_as_columns(workplaces, "work"))


def _at_own_places(stops: pd.DataFrame, subject: Ints) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Cluster each person's stops into places of their own.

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


def _seconds_by_day(stops: pd.DataFrame, window: DailyWindow) -> pd.DataFrame:
    """A row of `subject, place, day, seconds` for each place and day that have some time in the window."""
    opens_s = window.from_h * HOUR_S
    closes_s = window.to_h * HOUR_S
    first_day = ((stops.start_s.to_numpy() - closes_s) // DAY_S).astype(np.int64) + 1
    past_day = np.ceil((stops.end_s.to_numpy() - opens_s) / DAY_S).astype(np.int64)
    day = ranges(first_day, past_day)
    parts = stops.iloc[np.repeat(np.arange(len(stops)), past_day - first_day)]

    start_s = np.maximum(parts.start_s, day * DAY_S + opens_s)
    end_s = np.minimum(parts.end_s, day * DAY_S + closes_s)
    parts = parts.assign(day=day, seconds=end_s - start_s)
    if window.weekdays_only:
        parts = parts[is_weekday(day)]
    return parts.groupby(["subject", "place", "day"], as_index=False).seconds.sum()


def _attendance(stops: pd.DataFrame, window: DailyWindow) -> pd.DataFrame:
    """A row for each `subject` and `place`, with the `days` on which it was attended.

    `days_seen` counts the days on which the subject spent as long in the window at all places together.
    """
    daily = _seconds_by_day(stops, window)
    least_s = window.least_h * HOUR_S
    was_seen = daily.groupby(["subject", "day"]).seconds.transform("sum") >= least_s
    days_seen = daily[was_seen].groupby("subject").day.nunique().rename("days_seen")
    attended = daily[daily.seconds >= least_s]
    attendance = attended.groupby(["subject", "place"], as_index=False).agg(days=("day", "size"))
    return attendance.join(days_seen, on="subject")


def _leading_places(attendance: pd.DataFrame, by: str, least_share: float, least_days: int) -> pd.DataFrame:
    """Indexed by subject, the place that leads in the column `by`, if it was attended often enough."""
    candidates = attendance[attendance.days >= least_days].sort_values([by, "total_s", "place"])
    leading = candidates.drop_duplicates("subject", keep="last").set_index("subject")
    return leading[leading.days > least_share * leading.days_seen]


def _as_columns(anchors: pd.DataFrame, kind: str) -> pd.DataFrame:
    """The columns of `anchors` for one kind, `home` or `work`."""
    confidence = anchors.days / (anchors.days_seen + 1)  # the extra day keeps a short record from looking certain
    columns = anchors[["lat", "lon"]].assign(days=anchors.days.astype("Int64"), confidence=confidence.round(3))
    return columns.add_prefix(f"{kind}_")
