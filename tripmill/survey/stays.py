"""The stays that a diary reports or implies, placed by the fixes."""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.geodesy import distances_m
from tripmill.kernels import Floats, Ints
from tripmill.spans import Spans
from tripmill.survey.diary import reported
from tripmill.tracks import Ordered, ranges

LONGEST_PAUSE_S = 86_400.0
SAME_PLACE_M = 300.0  # a pause that ends farther away hides travel that was not reported
SLACK = pd.Timedelta(minutes=2)  # diaries are kept to about the minute


def possible_stays(diary: pd.DataFrame) -> pd.DataFrame:
    """The reported stays, and the pauses between legs that none of those explains."""
    legs, stays = reported(diary, "leg"), reported(diary, "stay")
    reached = legs.groupby("subject").finished_at.cummax().groupby(legs.subject).shift()
    pauses = legs[["subject"]].assign(started_at=reached, finished_at=legs.started_at)
    pauses = pauses[(pauses.finished_at - pauses.started_at).dt.total_seconds().between(1, LONGEST_PAUSE_S)]
    subjects = pd.Index(diary.subject.astype("str").unique())
    pauses = pauses[~Spans.read(stays, subjects).meet(Spans.read(pauses, subjects))]
    rows = pd.concat([stays[[*pauses, "lat", "lon"]].assign(is_pause=False), pauses.assign(is_pause=True)])
    return rows.sort_values(["subject", "started_at", "finished_at"], ignore_index=True)


def with_circles(stays: pd.DataFrame, fixes: Ordered) -> pd.DataFrame:
    """The stays that have fixes, each with the circle that covers them. A pause needs both ends seen, in one place."""
    _, time_s, lat, lon = fixes.tracks
    near = fixes.spans(stays.assign(started_at=stays.started_at - SLACK, finished_at=stays.finished_at + SLACK))
    seen = near[1] > near[0]
    stays, limits = stays[seen], (near[0][seen], near[1][seen] - 1)
    ends_s = seconds(stays.started_at), seconds(stays.finished_at)
    first, last = (_nearest(time_s, *pair, limits) for pair in zip(ends_s, fixes.spans(stays), strict=True))
    ends_seen = np.maximum(time_s[first] - ends_s[0], ends_s[1] - time_s[last]) <= SLACK.total_seconds()
    one_place = distances_m(lat[first], lon[first], lat[last], lon[last]) <= SAME_PLACE_M
    kept = ~stays.is_pause.to_numpy(bool) | (ends_seen & one_place)
    return _encircled(stays[kept].reset_index(drop=True), lat, lon, first[kept], last[kept])


def _nearest(time_s: Floats, moment_s: Floats, after: Ints, limits: tuple[Ints, Ints]) -> Ints:
    """Of the fix `after` each moment and the one before, the nearer in time."""
    before, after = np.clip(after - 1, *limits), np.clip(after, *limits)
    return np.where(np.abs(time_s[before] - moment_s) < np.abs(time_s[after] - moment_s), before, after)


def _encircled(stays: pd.DataFrame, lat: Floats, lon: Floats, first: Ints, last: Ints) -> pd.DataFrame:
    """The centre is the diary's own, or else the mean of the fixes `first` to `last`."""
    count = last + 1 - first
    stay = np.repeat(np.arange(len(count)), count)
    fix = ranges(first, last + 1)
    east = np.radians(lon[fix])  # averaged as a direction, which holds across the 180th meridian
    mean_lon = np.degrees(np.arctan2(np.bincount(stay, np.sin(east)), np.bincount(stay, np.cos(east))))
    centre_lat = np.where(stays.lat.isna(), np.bincount(stay, lat[fix]) / count, stays.lat.astype(float))
    centre_lon = np.where(stays.lon.isna(), mean_lon, stays.lon.astype(float))
    reach_m = pd.Series(distances_m(centre_lat[stay], centre_lon[stay], lat[fix], lon[fix]))
    return stays.assign(lat=centre_lat, lon=centre_lon, radius_m=reach_m.groupby(stay).max())
