"""What legs must fill: the trips, less the stops inside them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tripmill.clock import instants
from tripmill.errors import InputError
from tripmill.kernels import Floats, Ints
from tripmill.spans import Moments, Spans

SPAN = ["subject", "started_at", "finished_at"]
ORIGIN, DESTINATION = ["origin_lat", "origin_lon"], ["destination_lat", "destination_lon"]


@dataclass(frozen=True)
class Moving:
    """The `spans` of travel, in order, with each one's row of `trips` and a row of time, lat, lon for each end."""

    trips: pd.DataFrame
    subjects: pd.Index
    spans: Spans
    trip: Ints
    origin: Floats
    destination: Floats

    @classmethod
    def of(cls, stops: pd.DataFrame, trips: pd.DataFrame) -> "Moving":
        """From frames like the tables."""
        trips = in_order(trips, "trips", ["trip_id", "distance_m", *ORIGIN, *DESTINATION])
        stops, subjects = in_order(stops, "stops", ["lat", "lon"]), pd.Index(trips.subject.unique())
        stops = stops[subjects.get_indexer(stops.subject) >= 0]
        journeys, stays = Spans.read(trips, subjects), Spans.read(stops, subjects)
        spans = journeys.without(stays)
        trip = journeys.holding(spans.start)

        def ends(moments: Moments, trip_moments: Moments, columns: list[str]) -> Floats:
            places, at_stop = trips[columns].to_numpy(np.float64)[trip], moments != trip_moments[trip]
            places[at_stop] = stops[["lat", "lon"]].to_numpy()[stays.holding(moments[at_stop])]
            return np.ascontiguousarray(np.column_stack([moments.imag, places]))

        origin, destination = ends(spans.start, journeys.start, ORIGIN), ends(spans.end, journeys.end, DESTINATION)
        return cls(trips, subjects, spans, trip, origin, destination)

    def parts(self, trip: Ints, start_s: Floats, end_s: Floats, size: Floats) -> pd.DataFrame:
        """Rows for parts of the trips. Each trip's distance is shared by `size`, so totals by leg and by trip agree."""
        trips, size = self.trips[["subject", "trip_id", "distance_m"]].take(trip).reset_index(drop=True), size + 1e-6
        distance_m = trips.distance_m * (size / np.bincount(trip, size)[trip])
        return trips.assign(distance_m=distance_m, started_at=instants(start_s), finished_at=instants(end_s))


def in_order(rows: pd.DataFrame, table: str, columns: list[str]) -> pd.DataFrame:
    """The spans and some more columns of a frame like the table, in order of subject and time."""
    if missing := [name for name in SPAN + columns if name not in rows]:
        raise InputError(f"`{table}` has no column {', '.join(missing)}; give a frame like the table of that name")
    if len(rows) and not all(isinstance(rows[name].dtype, pd.DatetimeTZDtype) for name in SPAN[1:]):
        raise InputError(f"started_at and finished_at of `{table}` must be times with a zone; see pandas.to_datetime")
    rows = rows[SPAN + columns].dropna(subset=SPAN).astype({"subject": "str"})
    return rows.sort_values(SPAN, ignore_index=True)
