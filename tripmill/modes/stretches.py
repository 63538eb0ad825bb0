"""Stretches: the trips without the stops inside them. This is the time that legs must fill."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tripmill.checked_tables import SPAN, checked_spans
from tripmill.clock import instants
from tripmill.kernels import Floats, Ints
from tripmill.spans import Moments, Spans, seconds_of

ORIGIN = ["origin_lat", "origin_lon"]
DESTINATION = ["destination_lat", "destination_lon"]
_LEAST_SIZE = 1e-6  # added to every part's size, so that a trip whose parts all have none is still shared out


@dataclass(frozen=True)
class TripStretches:
    """Stretch `k` lasts for `spans[k]`, and is part of the row `trip[k]` of `trips`. Both are in order.

    `origin` and `destination` have a row of seconds, latitude and longitude for each stretch.
    """

    trips: pd.DataFrame
    subjects: pd.Index
    spans: Spans
    trip: Ints
    origin: Floats
    destination: Floats

    @classmethod
    def of(cls, stops: pd.DataFrame, trips: pd.DataFrame) -> "TripStretches":
        """From frames like the tables of the same names."""
        trips = checked_spans(trips, "trips", ["trip_id"], numeric=["distance_m", *ORIGIN, *DESTINATION])
        trips = trips.sort_values(SPAN, ignore_index=True)
        subjects = pd.Index(trips.subject.unique())
        stops = checked_spans(stops, "stops", numeric=["lat", "lon"])
        stops = stops.loc[subjects.get_indexer(stops.subject) >= 0, [*SPAN, "lat", "lon"]].sort_values(SPAN)
        trip_spans = Spans.read(trips, subjects)
        stop_spans = Spans.read(stops, subjects)
        spans = trip_spans.without(stop_spans)
        trip = trip_spans.holding(spans.start)

        def times_and_positions(stretch_ends: Moments, trip_ends: Moments, columns: list[str]) -> Floats:
            """A stretch ends where its trip does, or else at the centre of a stop inside the trip."""
            positions = trips[columns].to_numpy(np.float64)[trip]
            is_at_stop = stretch_ends != trip_ends[trip]
            stop = stop_spans.holding(stretch_ends[is_at_stop])
            positions[is_at_stop] = stops[["lat", "lon"]].to_numpy()[stop]
            return np.ascontiguousarray(np.column_stack([seconds_of(stretch_ends), positions]))

        origin = times_and_positions(spans.start, trip_spans.start, ORIGIN)
        destination = times_and_positions(spans.end, trip_spans.end, DESTINATION)
        return cls(trips, subjects, spans, trip, origin, destination)

    def parts(self, trip: Ints, start_s: Floats, end_s: Floats, size: Floats) -> pd.DataFrame:
        """A row of `subject, trip_id, distance_m, started_at, finished_at` for each of some parts of the trips.

        A trip's distance is shared among its parts in proportion to `size`, so totals by leg and by trip agree.
        """
        size = size + _LEAST_SIZE
        share_of_trip = size / np.bincount(trip, size)[trip]
        rows = self.trips[["subject", "trip_id", "distance_m"]].take(trip).reset_index(drop=True)
        return rows.assign(
            distance_m=rows.distance_m * share_of_trip, started_at=instants(start_s), finished_at=instants(end_s)
        )
