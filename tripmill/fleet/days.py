"""The tables `vehicle_days` and `fleet_hours`, summed from the hours of each vehicle."""

from typing import NamedTuple

import pandas as pd

from tripmill.arguments import checked_settings
from tripmill.checked_tables import TRIP_ENDS, checked_spans
from tripmill.fleet.hours import STATES, vehicle_hours
from tripmill.settings import Settings
from tripmill.tracks import ordered


class FleetTables(NamedTuple):
    """Frames like the tables of the same names."""

    vehicle_days: pd.DataFrame
    fleet_hours: pd.DataFrame


def tabulate_fleet(
    fixes: pd.DataFrame,
    stops: pd.DataFrame,
    trips: pd.DataFrame,
    anomalies: pd.DataFrame | None = None,
    settings: Settings | None = None,
) -> FleetTables:
    """Sum up each vehicle's days and the fleet's hours. Without `anomalies`, no trip counts as judged."""
    stops = checked_spans(stops, "stops")
    trips = checked_spans(trips, "trips", ["trip_id", "status"], numeric=["distance_m", *TRIP_ENDS])
    hours = vehicle_hours(ordered(fixes), trips, stops, anomalies, checked_settings(settings))
    return sum_up(hours)


def sum_up(hours: pd.DataFrame) -> FleetTables:
    """From all the rows of `vehicle_hours` of some days."""
    hours = hours.drop(columns=["started_at", "finished_at"])
    hours = hours.groupby(["subject", "day", "hour"], as_index=False).sum()  # an hour can recur by a time zone's border
    hours["in_use_s"] = (sum(hours[f"{state}_s"] for state in STATES) - hours.parked_s).clip(lower=0)
    days = hours.drop(columns="hour").groupby(["subject", "day"], as_index=False).sum()
    of_fleet = hours.drop(columns="subject").assign(vehicles=hours.in_use_s > 0)
    of_fleet = of_fleet.groupby(["day", "hour"], as_index=False).sum()
    return FleetTables(
        _with_shares(days), _with_shares(of_fleet).assign(case_rate=_share(of_fleet.detours, of_fleet.judged))
    )


def _with_shares(sums: pd.DataFrame) -> pd.DataFrame:
    return sums.drop(columns="cents").assign(
        takings=sums.cents / 100,
        empty_share=_share(sums.vacant_m, sums.vacant_m + sums.occupied_m),
        occupied_share=_share(sums.occupied_s, sums.in_use_s).clip(upper=1).where(sums.vacant_s + sums.occupied_s > 0),
    )


def _share(part: pd.Series, whole: pd.Series) -> pd.Series:
    return (part / whole.where(whole > 0)).round(4)
