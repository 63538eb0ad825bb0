"""Each person's local days, and how much of each is accounted for."""

import numpy as np
import pandas as pd

from tripmill.clock import local_seconds, seconds
from tripmill.geodesy import distances_m
from tripmill.kernels import Flags, Floats
from tripmill.settings import Settings
from tripmill.spans import Spans
from tripmill.survey.corrections import is_excluded
from tripmill.tracks import numbered, ranges

DAY_S = 86_400
AT_HOME_M = 250.0  # a stay indoors is placed no better than this
VALID = ("travelled", "stayed_home", "stayed_put")


def calendar(coverage: pd.DataFrame, stops: pd.DataFrame, trips: pd.DataFrame, subjects: pd.Index) -> pd.DataFrame:
    """`subject, started_at, finished_at, day, lat, lon` for each day from a subject's first in `coverage` to the last.

    Midnight is that of the subject's last place, so the days tile the time through flights and clock changes.
    """
    ends = pd.Series(seconds(coverage.day)).groupby(numbered(coverage.subject, subjects)).agg(["min", "max"])
    midnights = ((ends["max"] - ends["min"]) // DAY_S + 2).to_numpy(np.int64)
    track = np.repeat(ends.index.to_numpy(), midnights)
    nth = ranges(np.zeros_like(midnights), midnights)
    shown_s = np.repeat(ends["min"].to_numpy(), midnights) + nth * DAY_S
    places = pd.concat([stops, trips.rename(columns={"origin_lat": "lat", "origin_lon": "lon"})], join="inner")
    time_s = shown_s
    for _ in range(3):  # the place depends on the time, and the time on the place's offset from UTC at that time
        lat, lon = _whereabouts(places, subjects, track + 1j * time_s)
        time_s = shown_s - np.rint(local_seconds(time_s, lat, lon) - time_s)
    midnight, begins = np.maximum.accumulate(track + 1j * time_s), np.flatnonzero(nth[1:] > 0)
    days = Spans(midnight[begins], midnight[begins + 1]).frame(subjects)
    return days.assign(day=shown_s[begins].astype("datetime64[s]"), lat=lat[begins], lon=lon[begins])


def _whereabouts(places: pd.DataFrame, subjects: pd.Index, moments: np.ndarray) -> tuple[Floats, Floats]:
    """The subject's last place before each moment, or else its first; and for a subject with none, 0, 0."""
    since = Spans.read(places, subjects).start
    order = np.argsort(since, kind="stable")
    first, past = (np.searchsorted(since[order].real, moments.real, side) for side in ("left", "right"))
    row = np.where(first < past, np.maximum(np.searchsorted(since[order], moments, "right") - 1, first), -1)
    return np.append(places.lat.to_numpy()[order], 0)[row], np.append(places.lon.to_numpy()[order], 0)[row]


def account(days: pd.DataFrame, stops: pd.DataFrame, trips: pd.DataFrame, subjects: pd.Index) -> pd.DataFrame:
    """The calendar with each day's time shared out, and its trips counted by their `day` (a row of it) and `scope`."""
    own, stays, journeys = (Spans.read(rows, subjects) for rows in (days, stops, trips))
    stopped_s, travelling_s = own.shared_s(stays), own.shared_s(journeys.without(stays))
    everyday, far = (trips.day[(trips.scope == scope) & (trips.day >= 0)] for scope in ("everyday", "long_distance"))
    return days.assign(
        stopped_s=stopped_s,
        travelling_s=travelling_s,
        untracked_s=(own.duration_s - stopped_s - travelling_s).round(3).clip(0),
        trips=np.bincount(everyday, minlength=len(days)),
        long_distance_trips=np.bincount(far, minlength=len(days)),
    )


def judge(
    days: pd.DataFrame, coverage: pd.DataFrame, at_home: Flags, corrections: pd.DataFrame, settings: Settings
) -> pd.DataFrame:
    """The accounted days with their status."""
    seen = days[["subject", "day"]].merge(coverage.astype({"day": days.day.dtype}), "left", ["subject", "day"])
    whole = days.untracked_s == 0  # a day on which the clocks go forward is short
    verdicts = {
        "no_data": seen.health.isna(),
        "faulty": seen.health != "ok",
        "incomplete": ~whole & (days.stopped_s + days.travelling_s < settings.survey.min_tracked_s),
        "travelled": (days.trips + days.long_distance_trips > 0) | (days.travelling_s > days.stopped_s),
        "stayed_home": at_home,
    }
    inferred = pd.Series(np.select(list(verdicts.values()), list(verdicts), "stayed_put"), dtype="str")
    status = inferred.mask(is_excluded(days, corrections), "excluded")
    return days.assign(
        observed_s=seen.observed_s.fillna(0), status=status, inferred_status=inferred, is_valid=status.isin(VALID)
    )


def mostly_at_home(days: pd.DataFrame, stops: pd.DataFrame, anchors: pd.DataFrame, subjects: pd.Index) -> Flags:
    """Whether most of each accounted day's stopped time was at the subject's home."""
    homes = anchors.set_index("subject").reindex(stops.subject)
    homes = homes.reset_index()[["home_lat", "home_lon"]].astype(float)
    known = homes.home_lat.notna().to_numpy()
    ends = (np.array(column)[known] for column in (stops.lat, stops.lon, homes.home_lat, homes.home_lon))
    at_home = Spans.read(stops[known][distances_m(*ends) <= AT_HOME_M], subjects)
    mostly: Flags = Spans.read(days, subjects).shared_s(at_home) > days.stopped_s.to_numpy() / 2
    return mostly


def weigh(days: pd.DataFrame, weights: pd.Series | None) -> pd.DataFrame:
    """The judged days, with each person's weight spread over their valid ones, so that long records do not dominate."""
    person = 1.0 if weights is None else weights.reindex(days.subject).fillna(0).to_numpy()
    return days.assign(weight=days.is_valid * person / days.is_valid.groupby(days.subject).transform("sum").clip(1))
