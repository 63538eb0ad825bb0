"""A fleet's work by day and by hour, and the speeds of its busiest roads."""

from dataclasses import dataclass
from typing import Any

from tripmill.report.charts import RED, Figure, Series, columns
from tripmill.warehouse import Database

MOST_DAYS = 31
MOST_ROADS = 30
_WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


@dataclass(frozen=True)
class FleetSection:
    """`totals` is over all days, and `days` has the newest. The charts are by hour of the day."""

    totals: dict[str, Any]
    days: list[dict[str, Any]]
    pick_ups: Figure
    case_rates: Figure
    roads: list[dict[str, Any]]


def fleet(database: Database) -> FleetSection | None:
    """The section on the fleet, or None if no vehicle was seen with a fare or without."""
    totals, *rows = database.records("report/fleet_figures")
    if totals["empty_share"] is None:
        return None
    by_hour = {row["hour"]: row for row in rows if row["hour"] is not None}
    pick_ups = [by_hour[hour]["pick_ups"] / totals["days"] if hour in by_hour else 0 for hour in range(24)]
    case_rates = [100 * (by_hour.get(hour, {}).get("case_rate") or 0) for hour in range(24)]
    roads = database.records("report/busiest_roads", most=MOST_ROADS)
    return FleetSection(
        totals=totals,
        days=[row for row in rows if row["day"] is not None][:MOST_DAYS],
        pick_ups=columns(range(24), Series("Pick-ups", pick_ups), axis="Local hour", digits=",.3~r"),
        case_rates=columns(range(24), Series("Per cent", case_rates, RED), axis="Local hour", digits=".2f"),
        roads=[road | {"hour": _hour_in_words(road["hour_of_week"])} for road in roads],
    )


def _hour_in_words(hour_of_week: int) -> str:
    weekday, hour = divmod(hour_of_week, 24)
    return f"{_WEEKDAYS[weekday]} {hour:02}:00"
