"""Cutting trips at turnarounds and at long silences. The parts that are left are passages."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.geodesy import distances_m
from tripmill.kernels import Floats, Ints
from tripmill.settings.ships import ShipSettings
from tripmill.ships.coast import Coast
from tripmill.ships.turnarounds import find_turnarounds
from tripmill.spans import Spans
from tripmill.stops.silences import find_silences
from tripmill.tracks import Ordered, Tracks, read_only_tracks


class CutTrips(NamedTuple):
    """Frames like the tables of the same names."""

    passages: pd.DataFrame
    turnarounds: pd.DataFrame


def cut_trips(
    fixes: Ordered, stops: pd.DataFrame, trips: pd.DataFrame, coast: Coast, settings: ShipSettings
) -> CutTrips:
    """The passages and turnarounds of the trips. A trip's rows depend on no other trip."""
    fixes = _with_tracks_for(fixes, pd.concat([stops.subject, trips.subject]))
    trip_spans = Spans.read(trips, fixes.subjects)
    trips = trips.iloc[trip_spans.order()]
    trip_spans = trip_spans.take(trip_spans.order())

    silences = find_silences(fixes.tracks, settings.max_silence_s).spans
    under_way = trip_spans.without(Spans.read(stops, fixes.subjects).plus(silences))
    turnarounds = find_turnarounds(fixes, under_way, coast, settings)
    trip_of_turnaround = trip_spans.holding(under_way.start)[turnarounds.pop("span")]
    turnarounds.insert(1, "trip_id", trips.trip_id.array[trip_of_turnaround])

    spans = under_way.without(Spans.read(turnarounds, fixes.subjects))
    trip = trip_spans.holding(spans.start)
    share = _shares_of_length(fixes.tracks, spans, trip_spans.take(trip))
    passages = spans.frame(fixes.subjects).assign(distance_m=(share * trips.distance_m.to_numpy()[trip]).round())
    passages.insert(1, "trip_id", trips.trip_id.array[trip])
    return CutTrips(passages, turnarounds)


def _with_tracks_for(fixes: Ordered, subjects: pd.Series) -> Ordered:
    """The fixes, with an empty track for each of these subjects that has none."""
    absent = pd.Index(subjects.unique(), dtype="str").difference(fixes.subjects)
    if absent.empty:
        return fixes
    bounds, *columns = fixes.tracks
    tracks = read_only_tracks(np.append(bounds, np.full(len(absent), bounds[-1])), *columns)
    return Ordered(fixes.frame, fixes.subjects.append(absent), tracks)


def _shares_of_length(tracks: Tracks, parts: Spans, wholes: Spans) -> Floats:
    """The share of each whole's length that lies in its part; or of its time, if its fixes show no length."""
    lat, lon = tracks.lat, tracks.lon
    steps_cm = np.rint(100 * distances_m(lat[:-1], lon[:-1], lat[1:], lon[1:])).astype(np.int64)
    odometer_cm = np.append(0, np.cumsum(steps_cm))  # whole numbers add up the same whatever else is in the batch

    def lengths_cm(spans: Spans) -> Ints:
        """From the last fix at or before the start to the first at or after the end, within the whole."""
        _, past_start = Spans(spans.start, spans.start).fixes(tracks)
        at_end, _ = Spans(spans.end, spans.end).fixes(tracks)
        first = np.maximum(past_start - 1, whole_first)
        last = np.minimum(at_end, whole_past - 1)
        lengths: Ints = odometer_cm.take(last, mode="clip") - odometer_cm.take(first, mode="clip")
        return lengths.clip(0)

    whole_first, whole_past = wholes.fixes(tracks)
    whole_cm = lengths_cm(wholes)
    return np.where(whole_cm > 0, lengths_cm(parts) / whole_cm.clip(1), parts.duration_s / wholes.duration_s)
