"""The tables `vehicle_days` and `fleet_hours`, summed from the hours of each vehicle."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.arguments import checked_settings
from tripmill.checked_tables import TRIP_ENDS, checked_spans
from tripmill.clock import seconds
from tripmill.fleet.hours import STATES, local_hours, vehicle_hours
from tripmill.fleet.rates import tallies
from tripmill.settings import Settings
from tripmill.tracks import ordered

_CASE_COUNTS = ["judged", "detours", "multi_stops"]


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
    hours = vehicle_hours(ordered(fixes), trips, stops, checked_settings(settings))
    if anomalies is None:
        return sum_up(hours, None)
    return sum_up(hours, anomalies.merge(trips[["trip_id", "origin_lat", "origin_lon"]], on="trip_id"))


def sum_up(hours: pd.DataFrame, judged: pd.DataFrame | None) -> FleetTables:
    """From rows of `vehicle_hours`, and rows of `anomalies` with their trips' `origin_lat` and `origin_lon`."""
    hours = hours.assign(**dict.fromkeys(_CASE_COUNTS, 0))
    if judged is not None and len(judged):
        origins = np.array(judged.origin_lat), np.array(judged.origin_lon)
        counts = tallies(judged)[_CASE_COUNTS].astype(np.int64)
        counts = counts.assign(subject=judged.subject, local_hour=local_hours(seconds(judged.started_at), *origins))
        by_hour = counts.groupby(["subject", "local_hour"]).sum()
        keys = pd.MultiIndex.from_frame(hours[["subject", "local_hour"]])
        hours[_CASE_COUNTS] = by_hour.reindex(keys, fill_value=0).to_numpy()

    local_hour = hours.pop("local_hour").to_numpy()
    hours["day"] = (local_hour // 24).astype("datetime64[D]")
    hours["in_use_s"] = (sum(hours[f"{state}_s"] for state in STATES) - hours.parked_s).clip(lower=0)
    days = hours.groupby(["subject", "day"], as_index=False).sum()
    of_fleet = hours.drop(columns="subject").assign(hour=local_hour % 24, vehicles=hours.in_use_s > 0)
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
