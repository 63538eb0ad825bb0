"""The stays that a diary reports or implies, placed by the fixes.

A *stay* is a diary's entry for time spent in one place. A *stop* is what tripmill finds in the fixes.
"""

import numpy as np
import pandas as pd

from tripmill.checked_tables import SPAN
from tripmill.clock import seconds
from tripmill.geodesy import distances_m
from tripmill.kernels import Floats, Ints
from tripmill.spans import Spans
from tripmill.survey.diary import reported
from tripmill.tracks import Ordered, ranges

LONGEST_PAUSE_S = 86_400.0  # after a whole day with no leg, the diary was probably not being kept
SAME_PLACE_M = 300.0  # a pause that ends farther from where it began hides travel that was not reported
SLACK = pd.Timedelta(minutes=2)  # diaries are kept to about the minute


def possible_stays(diary: pd.DataFrame) -> pd.DataFrame:
    """The reported stays, and the pauses between legs that overlap no reported stay. `is_pause` tells them apart."""
    legs = reported(diary, "leg")
    stays = reported(diary, "stay")
    latest_end = legs.groupby("subject").finished_at.cummax()
    pauses = legs[["subject"]].assign(started_at=latest_end.groupby(legs.subject).shift(), finished_at=legs.started_at)
    pause_s = (pauses.finished_at - pauses.started_at).dt.total_seconds()
    pauses = pauses[pause_s.between(1, LONGEST_PAUSE_S)]

    subjects = pd.Index(diary.subject.astype("str").unique())
    is_reported = Spans.read(stays, subjects).meet(Spans.read(pauses, subjects))
    rows = pd.concat([stays[[*SPAN, "lat", "lon"]].assign(is_pause=False), pauses[~is_reported].assign(is_pause=True)])
    return rows.sort_values(SPAN, ignore_index=True)


def with_circles(stays: pd.DataFrame, fixes: Ordered) -> pd.DataFrame:
    """The stays that have fixes, each with the `lat, lon, radius_m` of the circle that covers those.

    A pause is kept only if there are fixes at both of its ends, and they are in one place.
    """
    _, time_s, lat, lon = fixes.tracks
    widened = stays.assign(started_at=stays.started_at - SLACK, finished_at=stays.finished_at + SLACK)
    first_near, past_near = fixes.spans(widened)
    has_fixes = past_near > first_near
    stays = stays[has_fixes]
    lowest = first_near[has_fixes]
    highest = past_near[has_fixes] - 1

    start_s = seconds(stays.started_at)
    end_s = seconds(stays.finished_at)
    after_start, after_end = fixes.spans(stays)
    first = _nearest_fix(time_s, start_s, after_start, lowest, highest)
    last = _nearest_fix(time_s, end_s, after_end, lowest, highest)

    unseen_s = np.maximum(time_s[first] - start_s, end_s - time_s[last])
    has_both_ends = unseen_s <= SLACK.total_seconds()
    is_in_one_place = distances_m(lat[first], lon[first], lat[last], lon[last]) <= SAME_PLACE_M
    is_kept = ~stays.is_pause.to_numpy(bool) | (has_both_ends & is_in_one_place)
    return _encircled(stays[is_kept].reset_index(drop=True), lat, lon, first[is_kept], last[is_kept])


def _nearest_fix(time_s: Floats, moment_s: Floats, after: Ints, lowest: Ints, highest: Ints) -> Ints:
    """The fix `after` each moment or the one before that, whichever is nearer in time, from `lowest` to `highest`."""
    earlier = np.clip(after - 1, lowest, highest)
    later = np.clip(after, lowest, highest)
    return np.where(np.abs(time_s[earlier] - moment_s) < np.abs(time_s[later] - moment_s), earlier, later)


def _encircled(stays: pd.DataFrame, lat: Floats, lon: Floats, first: Ints, last: Ints) -> pd.DataFrame:
    """The stays with circles that cover the fixes `first` to `last`. The centre is the diary's, or else their mean."""
    fix_counts = last + 1 - first
    stay = np.repeat(np.arange(len(stays)), fix_counts)
    fix = ranges(first, last + 1)

    mean_lat = np.bincount(stay, lat[fix]) / fix_counts
    angle = np.radians(lon[fix])  # longitudes are averaged as directions, which is right across the 180th meridian
    mean_lon = np.degrees(np.arctan2(np.bincount(stay, np.sin(angle)), np.bincount(stay, np.cos(angle))))
    centre_lat = np.where(stays.lat.isna(), mean_lat, stays.lat.astype(float))
    centre_lon = np.where(stays.lon.isna(), mean_lon, stays.lon.astype(float))

    from_centre_m = pd.Series(distances_m(centre_lat[stay], centre_lon[stay], lat[fix], lon[fix]))
    return stays.assign(lat=centre_lat, lon=centre_lon, radius_m=from_centre_m.groupby(stay).max())
