"""How the subjects travel: totals, modes, trip lengths and times of departure."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tripmill import clock
from tripmill.report.charts import BLUE, PALE, Figure, Series, columns
from tripmill.warehouse import Database

MOST_DEPARTURES = 200_000
_LENGTHS_KM = (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
_DAY_S, _EPOCH_WEEKDAY, _SATURDAY = 86_400, 3, 5


@dataclass(frozen=True)
class Travel:
    """`timed` is how many trips, the newest, the chart of departures counts."""

    totals: dict[str, Any]
    lengths: Figure
    departures: Figure
    timed: int

    @property
    def is_cut(self) -> bool:
        return self.timed == MOST_DEPARTURES


def travel(database: Database) -> Travel | None:
    database.execute("report/counted_trips")
    totals = database.record("report/trip_totals", bounds_km=_LENGTHS_KM)
    if not totals["trips"]:
        return None
    starts = database.query("report/departures", most=MOST_DEPARTURES)
    local_s = clock.local_seconds(*(starts[column].to_numpy() for column in ("time_s", "lat", "lon")))
    hour, weekend = (local_s % _DAY_S // 3600).astype(int), (local_s // _DAY_S + _EPOCH_WEEKDAY) % 7 >= _SATURDAY
    weekdays, weekends = (np.bincount(hour[which], minlength=24).tolist() for which in (~weekend, weekend))
    by_hour = Series("Weekdays", weekdays, BLUE), Series("Weekends", weekends, PALE if any(weekdays) else BLUE)
    return Travel(
        totals, _lengths(dict(totals["by_length"])), columns(range(24), *by_hour, axis="Local hour"), len(starts)
    )


def _lengths(trips_by_band: dict[int, int]) -> Figure:
    counts = [trips_by_band.get(band, 0) for band in range(max(trips_by_band) + 1)]
    return columns([*_LENGTHS_KM, "more"][: len(counts)], Series("Trips", counts), axis="Up to this many kilometres")
