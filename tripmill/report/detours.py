"""The detour cases in order of rank, and the vehicles that have most."""

from dataclasses import dataclass
from typing import Any

from tripmill.report.trips import Trip, trips
from tripmill.warehouse import Database

MOST_VEHICLES = 8


@dataclass(frozen=True)
class Detours:
    """`reasons` counts the trips by what was made of them."""

    reasons: list[dict[str, Any]]
    vehicles: list[dict[str, Any]]
    cases: list[Trip]


def detours(database: Database, most_cases: int) -> Detours | None:
    if not (reasons := database.records("report/reasons")):
        return None
    ranked = [case["trip_id"] for case in database.records("report/cases", most=most_cases)]
    return Detours(reasons, database.records("report/vehicles", most=MOST_VEHICLES), trips(database, ranked))
