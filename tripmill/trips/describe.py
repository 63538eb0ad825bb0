"""Trips as a frame, with what is measured of each: its ends, its length, and whether a fare is plausible."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.ids import content_ids
from tripmill.kernels import Flags, Floats, Ints
from tripmill.settings import Settings
from tripmill.settings.trips import TripSettings
from tripmill.spans import Spans
from tripmill.stops.silences import observed_s
from tripmill.tracks import Ordered, Tracks
from tripmill.trips.cutting import TripSpans
from tripmill.trips.lengths import lengths_m
from tripmill.trips.runs import TripMark, meter_states

_MARKED_BY_FIXES = ("given", "paid", "cut")  # the statuses of the trips that are not inferred from stops


class SortedStops(NamedTuple):
    """Stops in order of subject and time: the time of each, and a frame of `stop_id, lat, lon, is_transfer`."""

    spans: Spans
    frame: pd.DataFrame


class _TripEnds(NamedTuple):
    """One end of each trip: where it is, and the stop that it lies in, if any."""

    lat: Floats
    lon: Floats
    stop_id: pd.Series


def trip_ids(subjects: pd.Series | pd.Index, started_s: Floats) -> pd.Index:
    """The id of the trip that each subject began at each time."""
    return content_ids("t", subjects, started_s)


def trips_table(
    fixes: Ordered, trips: TripSpans, stops: SortedStops, settings: Settings, threads: int | None
) -> pd.DataFrame:
    """A frame like the table `trips`. The trips must be in order."""
    tracks = fixes.tracks
    spans = trips.spans
    first, past = spans.fixes(tracks)
    is_inferred = ~trips.status.isin(_MARKED_BY_FIXES)
    origin = _ends(tracks, stops, stops.spans.holding(spans.start), first, is_inferred)
    destination = _ends(tracks, stops, stops.spans.holding(spans.end), past - 1, is_inferred)
    ends = np.column_stack([origin.lat, origin.lon, destination.lat, destination.lon])
    length_m = lengths_m(tracks, first, past, ends, threads)

    frame = spans.frame(fixes.subjects)
    frame.insert(1, "trip_id", trip_ids(frame.subject, spans.start_s))
    return frame.assign(
        distance_m=length_m,
        observed_s=observed_s(tracks, first, past, float(settings.stops.silence_s)),
        status=_with_fares_judged(trips, length_m, settings.trips),
        origin_lat=origin.lat,
        origin_lon=origin.lon,
        destination_lat=destination.lat,
        destination_lon=destination.lon,
        origin_stop_id=origin.stop_id,
        destination_stop_id=destination.stop_id,
        trip=_trip_values(fixes.frame, first).where(trips.status == "given"),
        occupied=_mostly_occupied(fixes.frame, first, past),
        is_long_distance=length_m >= settings.trips.long_distance_m,
    )


def _ends(tracks: Tracks, stops: SortedStops, stop_row: Ints, fix: Ints, is_inferred: Flags) -> _TripEnds:
    """An inferred trip ends at the centre of its stop. Any other trip, or one whose `stop_row` is -1, ends at `fix`."""
    stop = stops.frame.reindex(stop_row).reset_index(drop=True)
    at_stop = is_inferred & stop.lat.notna() & stop.lon.notna()
    lat = np.where(at_stop, stop.lat, tracks.lat[fix])
    lon = np.where(at_stop, stop.lon, tracks.lon[fix])
    return _TripEnds(lat, lon, stop.stop_id.astype("str"))


def _with_fares_judged(trips: TripSpans, length_m: Floats, settings: TripSettings) -> pd.Series:
    """The status of each trip, with fares that are too short or too long marked as such."""
    status = pd.Series(trips.status)
    duration_s = trips.spans.duration_s
    too_short = (status == "paid") & ((length_m < settings.min_fare_m) | (duration_s < settings.min_fare_s))
    too_long = status.isin(["paid", "cut"]) & (duration_s > settings.max_fare_s)
    return status.mask(too_short, "too_short").mask(too_long, "meter_stuck")


def _trip_values(fixes: pd.DataFrame, rows: Ints) -> pd.Series:
    """The `trip` value of some fixes, as text."""
    values = fixes.trip.array.take(rows) if "trip" in fixes else None
    return pd.Series(values, index=pd.RangeIndex(len(rows)), dtype="str")


def _mostly_occupied(fixes: pd.DataFrame, first: Ints, past: Ints) -> pd.arrays.BooleanArray:
    """Whether each range of fixes is occupied at least as often as vacant. It is missing if no fix says either."""
    states = meter_states(fixes)

    def count(kind: TripMark) -> Ints:
        rows = np.flatnonzero(states == kind.value)
        return np.searchsorted(rows, past) - np.searchsorted(rows, first)

    occupied = count(TripMark.OCCUPIED)
    vacant = count(TripMark.VACANT)
    return pd.arrays.BooleanArray(occupied >= vacant, mask=occupied + vacant == 0)
