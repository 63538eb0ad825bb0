"""The trips that the analyst adds."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.arguments import checked_settings
from tripmill.columns import numbers
from tripmill.geodesy import distances_m
from tripmill.kernels import Floats
from tripmill.settings import Settings
from tripmill.spans import Spans, status
from tripmill.stops.silences import observed_s
from tripmill.tracks import Ordered, ordered
from tripmill.trips import TripsAndGaps, detect_timeline
from tripmill.trips.describe import trip_ids
from tripmill.typed_times import fitted_between

_INFERRED_STATUSES = ("complete", "start_unseen", "unfinished", "partial")
_LEAST_STEP_M = 20.0  # as for an inferred trip, a shorter step is the jitter of a receiver at rest


class _Ends(NamedTuple):
    """One end of each added trip: its `lat, lon` as a row, and the id of the stop that it touches, if any."""

    position: Floats
    stop_id: pd.Series


def detect_corrected_timeline(
    fixes: pd.DataFrame,
    stops: pd.DataFrame,
    corrections: pd.DataFrame,
    settings: Settings | None = None,
    *,
    threads: int | None = None,
) -> TripsAndGaps:
    """The trips and gaps after the `add_trip` rows of a frame like `corrections`. The stops must be corrected too.

    An added trip takes its time out of the inferred trips and the gaps. One that overlaps a trip which the fixes
    themselves mark, such as a fare, is not added.
    """
    settings = checked_settings(settings)
    wanted = corrections[corrections.action == "add_trip"]
    if not wanted.subject.isin(fixes.subject.unique()).any():
        trips, gaps = detect_timeline(fixes, stops, settings, threads=threads)
        return TripsAndGaps(trips.assign(is_added=False), gaps)

    sorted_fixes = ordered(fixes)
    subjects = sorted_fixes.subjects
    stops = _in_order(stops, subjects)
    wanted = _in_order(wanted, subjects)
    spans = fitted_between(Spans.read(wanted, subjects), Spans.read(stops, subjects))

    # Trips and gaps are cut around a stop, so each added trip is passed off as one.
    stand_ins = spans.frame(subjects).assign(is_transfer=False)
    trips, gaps = detect_timeline(sorted_fixes.frame, pd.concat([stops, stand_ins]), settings, threads=threads)
    is_inferred = trips.status.isin(_INFERRED_STATUSES)
    ends_seen = status(trips.origin_stop_id.notna().to_numpy(), trips.destination_stop_id.notna().to_numpy())
    trips = trips.assign(status=trips.status.mask(is_inferred, pd.Series(ends_seen, trips.index)), is_added=False)

    # What an added trip leaves of a silence is untracked time, however short it is.
    is_left_over = is_inferred & (trips.observed_s == 0) & spans.meet(Spans.read(trips, subjects), ends=True)
    gaps = _in_order(pd.concat([gaps, trips.loc[is_left_over, gaps.columns]]), subjects)

    is_free = ~Spans.read(trips[~is_inferred], subjects).meet(spans)
    added_spans = spans.take(is_free)
    ends = _ends(sorted_fixes, stops, Spans.read(gaps, subjects), added_spans, wanted[is_free])
    added = _added_trips(sorted_fixes, added_spans, *ends, numbers(wanted[is_free], "distance_m"), settings)
    return TripsAndGaps(_in_order(pd.concat([trips[~is_left_over], added]), subjects), gaps)


def _in_order(rows: pd.DataFrame, subjects: pd.Index) -> pd.DataFrame:
    """The rows of these subjects, in order of subject and time."""
    rows = rows[rows.subject.isin(subjects)]
    return rows.iloc[Spans.read(rows, subjects).order()].reset_index(drop=True)


def _added_trips(
    fixes: Ordered, spans: Spans, origin: _Ends, destination: _Ends, given_m: Floats, settings: Settings
) -> pd.DataFrame:
    """Rows like those of `trips`. `given_m` is the length that the analyst gave each, or NaN."""
    first, past = spans.fixes(fixes.tracks)
    tracked_m = [
        _length_m(fixes, first[trip], past[trip], origin.position[trip], destination.position[trip])
        for trip in range(len(first))
    ]
    length_m = np.where(np.isnan(given_m), tracked_m, given_m)
    frame = spans.frame(fixes.subjects)
    return frame.assign(
        trip_id=trip_ids(frame.subject, spans.start_s),
        distance_m=length_m,
        observed_s=observed_s(fixes.tracks, first, past, float(settings.stops.silence_s)),
        status="given",
        origin_lat=origin.position[:, 0],
        origin_lon=origin.position[:, 1],
        destination_lat=destination.position[:, 0],
        destination_lon=destination.position[:, 1],
        origin_stop_id=origin.stop_id,
        destination_stop_id=destination.stop_id,
        is_long_distance=length_m >= settings.trips.long_distance_m,
        is_added=True,
    )


def _ends(
    fixes: Ordered, stops: pd.DataFrame, gaps: Spans, spans: Spans, corrections: pd.DataFrame
) -> tuple[_Ends, _Ends]:
    """The origins and the destinations.

    A trip leaves the stop before it, if only a gap lies between, or else the place where the subject was last known to
    be. It leads to the correction's own position, or else to the stop after it, or else to the next fix.
    """
    tracks = fixes.tracks
    given = np.column_stack([numbers(corrections, "lat"), numbers(corrections, "lon")])
    gap_before = gaps.holding(spans.start)
    gap_after = np.where(np.isnan(given[:, 0]), gaps.holding(spans.end), -1)
    last_seen = np.where(gap_before >= 0, np.append(gaps.start, 0)[gap_before], spans.start)
    next_seen = np.where(gap_after >= 0, np.append(gaps.end, 0)[gap_after], spans.end)
    stop_spans = Spans.read(stops, fixes.subjects)
    left = stops.reindex(stop_spans.holding(last_seen)).reset_index(drop=True)
    reached = stops.reindex(stop_spans.holding(next_seen)).reset_index(drop=True)

    first, past = spans.fixes(tracks)
    fix_before = np.maximum(first - 1, tracks.bounds[spans.track])
    fix_after = np.minimum(past, tracks.bounds[spans.track + 1] - 1)

    at_stop = reached[["lat", "lon"]].to_numpy(float)
    at_fix = np.column_stack([tracks.lat[fix_after], tracks.lon[fix_after]])
    destination = _first_known(given, at_stop, at_fix)

    follows_added_trip = np.zeros(len(first), bool)  # with no fix between them
    follows_added_trip[1:] = (spans.track[1:] == spans.track[:-1]) & (first[1:] == past[:-1])
    at_last_destination = np.where(follows_added_trip[:, None], np.roll(destination, 1, axis=0), np.nan)
    at_fix = np.column_stack([tracks.lat[fix_before], tracks.lon[fix_before]])
    origin = _first_known(left[["lat", "lon"]].to_numpy(float), at_last_destination, at_fix)
    return _Ends(origin, left.stop_id), _Ends(destination, reached.stop_id)


def _first_known(best: Floats, second: Floats, last: Floats) -> Floats:
    return np.where(~np.isnan(best), best, np.where(~np.isnan(second), second, last))


def _length_m(fixes: Ordered, first: int, past: int, origin: Floats, destination: Floats) -> float:
    """The straight line, or the way through the fixes `first` up to `past` if they show a longer one."""
    lat = fixes.tracks.lat[first:past]
    lon = fixes.tracks.lon[first:past]
    steps_m = distances_m(lat[:-1], lon[:-1], lat[1:], lon[1:])
    straight_m = distances_m(origin[:1], origin[1:], destination[:1], destination[1:])[0]
    return float(max(straight_m, steps_m[steps_m > _LEAST_STEP_M].sum()))
