"""The detour cases in order of rank, and the vehicles that have most."""

from dataclasses import dataclass
from typing import Any

from tripmill.report.trips import TripView, trips
from tripmill.warehouse import Database

MOST_VEHICLES = 8


@dataclass(frozen=True)
class DetoursSection:
    """`reasons` counts the trips by the reason for their result, and `cases` are those that the report draws."""

    reasons: list[dict[str, Any]]
    vehicles: list[dict[str, Any]]
    cases: list[TripView]


def detours(database: Database, most_cases: int) -> DetoursSection | None:
    """The section on detours, or None if no trip was examined for one."""
    reasons = database.records("report/reasons")
    if not reasons:
        return None
    vehicles = database.records("report/vehicles", most=MOST_VEHICLES)
    trip_ids = [case["trip_id"] for case in database.records("report/cases", most=most_cases)]
    return DetoursSection(reasons, vehicles, trips(database, trip_ids))
