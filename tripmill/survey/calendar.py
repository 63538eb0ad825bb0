"""Each person's travel days, as spans of time."""

import numpy as np
import pandas as pd

from tripmill.clock import local_seconds, seconds
from tripmill.kernels import Floats, Ints
from tripmill.spans import Spans, moments_of, track_of
from tripmill.tracks import numbered, ranges

DAY_S = 86_400
HOUR_S = 3600
# When a day begins depends on where the subject is, and that depends on the time. The first round finds about the
# right time, the second the right place, and the third allows for a change of the clocks.
_ROUNDS = 3


def calendar(
    coverage: pd.DataFrame, stops: pd.DataFrame, trips: pd.DataFrame, subjects: pd.Index, day_start_h: int
) -> pd.DataFrame:
    """A row of `subject, started_at, finished_at, day, lat, lon` for each day from a subject's first to their last.

    A day begins at `day_start_h` by the clock of the subject's last known place, which is `lat, lon`. Each begins
    when the one before ends, so they leave no gap and never overlap, even through flights and changes of the clocks.
    """
    trip_origins = trips.rename(columns={"origin_lat": "lat", "origin_lon": "lon"})
    places = pd.concat([stops, trip_origins], join="inner")
    track, date_s = _dates(coverage, subjects)

    local_start_s = date_s + day_start_h * HOUR_S
    start_s = local_start_s
    for _ in range(_ROUNDS):
        lat, lon = _last_known_places(places, subjects, track, start_s)
        utc_offset_s = np.rint(local_seconds(start_s, lat, lon) - start_s)
        start_s = local_start_s - utc_offset_s

    # A flight west over the date line skips a date. That day then has no duration, rather than a negative one.
    starts = np.maximum.accumulate(moments_of(track, start_s))
    opening = np.flatnonzero(np.diff(track) == 0)  # each subject's last start only closes a day
    days = Spans(starts[opening], starts[opening + 1]).frame(subjects)
    days = days.assign(day=date_s[opening].astype("datetime64[s]"), lat=lat[opening], lon=lon[opening])
    return days[_is_within_record(days, coverage, day_start_h)].reset_index(drop=True)


def _is_within_record(days: pd.DataFrame, coverage: pd.DataFrame, day_start_h: int) -> pd.Series:
    """Whether each day lies from that of the subject's first fix to that of their last.

    The fixes of a first date's small hours belong to the day before, and a last date may have no others.
    """
    by_subject = coverage.groupby("subject")
    if day_start_h == 0:
        return days.day >= by_subject.day.min().reindex(days.subject).array
    first_fix = by_subject.started_at.min().reindex(days.subject).array
    last_fix = by_subject.finished_at.max().reindex(days.subject).array
    return (days.finished_at > first_fix) & (days.started_at <= last_fix)


def _dates(coverage: pd.DataFrame, subjects: pd.Index) -> tuple[Ints, Floats]:
    """Every date from the one before each subject's first in `coverage` to the one after their last.

    Each comes as the subject's number, and the seconds from 1970 to the date's midnight in UTC.
    """
    covered_s = pd.Series(seconds(coverage.day)).groupby(numbered(coverage.subject, subjects))
    first_s = covered_s.min() - DAY_S
    counts = ((covered_s.max() - first_s) // DAY_S + 2).to_numpy(np.int64)
    days_since_first = ranges(np.zeros_like(counts), counts)
    track = np.repeat(first_s.index.to_numpy(), counts)
    return track, np.repeat(first_s.to_numpy(), counts) + days_since_first * DAY_S


def _last_known_places(places: pd.DataFrame, subjects: pd.Index, track: Ints, time_s: Floats) -> tuple[Floats, Floats]:
    """The latitude and longitude of each subject's last place before each time, or else of their first place.

    A subject with no place at all gets 0, 0, where the clock shows UTC.
    """
    arrivals = Spans.read(places, subjects).start
    order = np.argsort(arrivals, kind="stable")
    arrivals = arrivals[order]

    first = np.searchsorted(track_of(arrivals), track, "left")
    past = np.searchsorted(track_of(arrivals), track, "right")
    last_before = np.searchsorted(arrivals, moments_of(track, time_s), "right") - 1
    has_place = first < past
    place = order[np.maximum(last_before, first)[has_place]]

    lat, lon = np.zeros((2, len(track)))
    lat[has_place] = places.lat.to_numpy()[place]
    lon[has_place] = places.lon.to_numpy()[place]
    return lat, lon
