"""Home and work, from where each person's nights and weekdays are spent, by the local clock."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.clock import local_seconds, seconds
from tripmill.kernels import Ints
from tripmill.pois.dilation import Cells, peaks
from tripmill.pois.grid import grid_of, keys_of, mean_positions

HOUR_S, DAY_S = 3600, 86_400
CELL_M, REACH_CELLS = 50, 3  # one building's stops scatter over about this many cells


class Habit(NamedTuple):
    """A day counts for a place when `least_h` of the hours `from_h` to `to_h` are spent there.

    The place must have more than `share` of the days on which the person was seen to stop in those hours.
    """

    from_h: int
    to_h: int
    least_h: float
    weekdays_only: bool
    share: float


HOME = Habit(from_h=-2, to_h=6, least_h=1, weekdays_only=False, share=0.5)
WORK = Habit(from_h=8, to_h=18, least_h=3, weekdays_only=True, share=0.3)  # two days of five will do


def is_weekday(day: Ints) -> np.ndarray:
    """Whether each day, counted from 1970, is a Monday to Friday."""
    return np.is_busday(day.astype("datetime64[D]"))


def find_anchors(stops: pd.DataFrame, least_days: int) -> pd.DataFrame:
    """A frame like `anchors`, but for its poi ids. `stops` must be in order of subject and time."""
    subject, subjects = pd.factorize(stops.subject)
    lat, lon = np.array(stops.lat, float), np.array(stops.lon, float)
    start_s = seconds(stops.started_at)
    duration_s = (seconds(stops.finished_at) - start_s).clip(1)
    place = _own_places(subject, lat, lon, duration_s)
    places = pd.DataFrame(dict(zip(("lat", "lon"), mean_positions(place, lat, lon, duration_s), strict=True))).round(7)
    places["total_s"] = np.bincount(place, duration_s)
    start_s = local_seconds(start_s, lat, lon)
    stays = pd.DataFrame({"subject": subject, "place": place, "start_s": start_s, "end_s": start_s + duration_s})
    nights, weekdays = (_attendance(stays, habit).join(places, on="place") for habit in (HOME, WORK))

    # Of the places slept at, home is where most time goes: a night worker gets no home rather than a wrong one.
    home = _best(nights, "total_s", HOME, least_days)
    work = _best(weekdays[~weekdays.place.isin(home.place)], "days", WORK, least_days)
    work = work[work.index.isin(home.index) | ~work.place.isin(nights.place)]  # or it may be the home itself
    found = [
        anchor[["lat", "lon", "days", "confidence"]].astype({"days": "Int64"}).add_prefix(f"{kind}_")
        for kind, anchor in (("home", home), ("work", work))
    ]
    return pd.DataFrame({"subject": subjects}).join(found[0]).join(found[1])


def _own_places(subject: Ints, lat: np.ndarray, lon: np.ndarray, duration_s: np.ndarray) -> Ints:
    """Cluster each person's stops on a sheet of their own, so that neighbours' homes do not pull on theirs."""
    grid = grid_of(CELL_M)
    cell, keys = pd.factorize(keys_of(grid, lat, lon) + subject * grid.size, sort=True)
    top = peaks(Cells(grid, keys, np.bincount(cell, duration_s).astype(float)), REACH_CELLS)
    place: Ints = pd.factorize(top[cell])[0]
    return place


def _attendance(stays: pd.DataFrame, habit: Habit) -> pd.DataFrame:
    """For each `subject` and `place`, the `days` that count, and the days on which the subject was `seen` anywhere."""
    opens_s, closes_s = habit.from_h * HOUR_S, habit.to_h * HOUR_S
    first = ((stays.start_s.to_numpy() - closes_s) // DAY_S).astype(np.int64) + 1
    days = np.ceil((stays.end_s.to_numpy() - opens_s) / DAY_S).astype(np.int64) - first
    daily = stays.iloc[np.repeat(np.arange(len(stays)), days)]
    day = np.repeat(first - (np.cumsum(days) - days), days) + np.arange(len(daily))
    there_s = np.minimum(daily.end_s, day * DAY_S + closes_s) - np.maximum(daily.start_s, day * DAY_S + opens_s)
    daily = daily.assign(day=day, there_s=there_s)[is_weekday(day) | (not habit.weekdays_only)]
    daily = daily.groupby(["subject", "place", "day"], as_index=False).there_s.sum()
    daily = daily[daily.groupby(["subject", "day"]).there_s.transform("sum") >= habit.least_h * HOUR_S]
    seen = daily.groupby("subject").day.nunique().rename("seen")
    counted = daily[daily.there_s >= habit.least_h * HOUR_S].groupby(["subject", "place"], as_index=False)
    return counted.agg(days=("day", "size")).join(seen, on="subject")


def _best(attendance: pd.DataFrame, by: str, habit: Habit, least_days: int) -> pd.DataFrame:
    """Each subject's leading place, if it is attended often enough."""
    often = attendance[attendance.days >= least_days].sort_values([by, "total_s", "place"])
    best = often.drop_duplicates("subject", keep="last").set_index("subject")
    return best.assign(confidence=(best.days / (best.seen + 1)).round(3))[best.days > habit.share * best.seen]
