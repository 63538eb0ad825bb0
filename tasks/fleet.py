"""The fleet stage."""

from functools import partial

import pandas as pd

from tripmill.fleet.days import sum_up
from tripmill.fleet.hours import vehicle_hours
from tripmill.settings import Settings
from tripmill.tasks.batches import Batch, in_batches
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work
from tripmill.tracks import ordered

_CHANGING_TABLES = ("coverage", "fixes", "stops", "trips", "anomalies", "verdicts")
_DAYS_AT_ONCE = 31  # this bounds the memory of a rebuild


@stage(
    version=1,
    reads=_CHANGING_TABLES,
    writes=("vehicle_days", "fleet_hours"),
    settings=("fleet", "tariff", "stops.silence_s"),
)
def fleet(work: Work) -> Result:
    """Sum up each vehicle's day and each of the fleet's hours, on the days that this run has touched."""
    if not work.settings.fleet.tabulate:
        return Result(skipped="fleet.tabulate is off")
    for table in _CHANGING_TABLES:
        work.connection.execute(f"CREATE TEMP VIEW changed_{table} AS {work.changes(table)}")
    days = work.query("fleet/touched_days", all=work.rebuild, silence_s=work.settings.stops.silence_s).day

    is_after_a_break = days.diff() != pd.Timedelta(days=1)
    run_of_days = is_after_a_break.cumsum()
    part_of_run = days.groupby(run_of_days).cumcount() // _DAYS_AT_ONCE
    rows = sum(_store_days(work, some_days) for _, some_days in days.groupby([run_of_days, part_of_run]))
    return Result(rows=rows, figures=work.record("fleet/figures"))


def _store_days(work: Work, days: pd.Series) -> int:
    """Replace the rows of some consecutive days, and count those of `vehicle_days`."""
    within = pd.DataFrame({"day": days})
    windows = work.query("fleet/windows", days=within, silence_s=work.settings.stops.silence_s)
    compute = partial(_hours, work.settings)
    hours = [part for _, part in in_batches(work, compute, ("fixes", "trips", "stops"), Batch(windows))]
    if not hours:
        work.retire("fleet_hours", within)
        work.retire("vehicle_days", within)
        return 0
    tables = sum_up(pd.concat(hours, ignore_index=True), work.query("fleet/judged", windows=windows))
    work.replace("fleet_hours", tables.fleet_hours[tables.fleet_hours.day.isin(days)], within)
    return work.replace("vehicle_days", tables.vehicle_days[tables.vehicle_days.day.isin(days)], within)


def _hours(settings: Settings, fixes: pd.DataFrame, trips: pd.DataFrame, stops: pd.DataFrame) -> pd.DataFrame:
    return vehicle_hours(ordered(fixes), trips, stops, settings)
