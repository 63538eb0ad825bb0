"""The cases in order of rank, the rides with several stops, and the vehicles and drivers that have most cases."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from tripmill.clock import zones
from tripmill.report.trips import TripView, trips
from tripmill.warehouse import Database

MOST_VEHICLES = 8
MOST_MULTI_STOPS = 50


@dataclass(frozen=True)
class DetoursSection:
    """`reasons` counts the trips by the reason for their result, and `cases` are those that the report draws."""

    reasons: list[dict[str, Any]]
    vehicles: list[dict[str, Any]]
    drivers: list[dict[str, Any]]
    cases: list[TripView]
    multi_stops: list[dict[str, Any]]


def detours(database: Database, most_cases: int) -> DetoursSection | None:
    """The section on detours, or None if no trip was examined for one."""
    reasons = database.records("report/reasons")
    if not reasons:
        return None
    trip_ids = [case["trip_id"] for case in database.records("report/cases", most=most_cases)]
    multi_stops = database.records("report/multi_stops", most=MOST_MULTI_STOPS)
    return DetoursSection(
        reasons=reasons,
        vehicles=database.records("report/vehicles", most=MOST_VEHICLES),
        drivers=database.records("report/drivers", most=MOST_VEHICLES),
        cases=trips(database, trip_ids),
        multi_stops=[ride | {"start": _local_start(ride)} for ride in multi_stops],
    )


def _local_start(ride: dict[str, Any]) -> datetime:
    [zone] = zones(np.array([ride["origin_lat"]]), np.array([ride["origin_lon"]]))
    return datetime.fromtimestamp(ride["start_s"], ZoneInfo(zone))
