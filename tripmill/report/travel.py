"""How the subjects travel: totals, trip lengths and times of departure."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tripmill import clock
from tripmill.report.charts import BLUE, PALE, Figure, Series, columns
from tripmill.warehouse import Database

MOST_DEPARTURES = 200_000
_LENGTH_BOUNDS_KM = (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
_HOUR_S = 3600
_DAY_S = 86_400


@dataclass(frozen=True)
class TravelSection:
    """The trips in sum, and two charts of them. `departure_count` is the number of trips in the second."""

    totals: dict[str, Any]
    lengths: Figure
    departures: Figure
    departure_count: int

    @property
    def has_only_newest(self) -> bool:
        """Whether there were so many departures that the chart leaves the older ones out."""
        return self.departure_count == MOST_DEPARTURES


def travel(database: Database) -> TravelSection | None:
    """The section on trips, or None if there are none."""
    database.execute("report/counted_trips")
    totals = database.record("report/trip_totals", bounds_km=_LENGTH_BOUNDS_KM)
    if not totals["trips"]:
        return None
    departures = database.query("report/departures", most=MOST_DEPARTURES)
    return TravelSection(
        totals=totals,
        lengths=_length_chart(dict(totals["by_length"])),
        departures=_departure_chart(departures),
        departure_count=len(departures),
    )


def _length_chart(trips_by_bound: dict[float, int]) -> Figure:
    """The bands run up to the last that has a trip."""
    counts = np.trim_zeros([trips_by_bound[bound] for bound in sorted(trips_by_bound)], "b")
    labels = [*_LENGTH_BOUNDS_KM, "more"][: len(counts)]
    return columns(labels, Series("Trips", counts), axis="Up to this many kilometres")


def _departure_chart(departures: pd.DataFrame) -> Figure:
    local_s = clock.local_seconds(departures.time_s.to_numpy(), departures.lat.to_numpy(), departures.lon.to_numpy())
    hour = (local_s % _DAY_S // _HOUR_S).astype(int)
    day = (local_s // _DAY_S).astype(np.int64).astype("datetime64[D]")
    is_weekday = np.is_busday(day)
    on_weekdays = np.bincount(hour[is_weekday], minlength=24).tolist()
    on_weekends = np.bincount(hour[~is_weekday], minlength=24).tolist()
    weekend_colour = PALE if any(on_weekdays) else BLUE
    stack = [Series("Weekdays", on_weekdays, BLUE), Series("Weekends", on_weekends, weekend_colour)]
    return columns(range(24), *stack, axis="Local hour")
