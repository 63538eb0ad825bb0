"""The stages of a fleet's everyday figures: each vehicle's hours, and their sums."""

from functools import partial

import pandas as pd

from tripmill.fleet.days import sum_up
from tripmill.fleet.hours import vehicle_hours
from tripmill.fleet.rates import TALLIED_COLUMNS
from tripmill.settings import Settings
from tripmill.tasks.batches import Columns, Frames
from tripmill.tasks.scopes import per_timeline
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work
from tripmill.tracks import ordered

_CASES = (Columns("anomalies", ["trip_id", *TALLIED_COLUMNS]), Columns("verdicts", ["trip_id", "verdict"]))
_DAYS_AT_ONCE = 7  # this bounds the memory of a rebuild


@stage(
    version=1,
    reads=("coverage", "fixes", "stops", "trips", "anomalies", "verdicts"),
    writes=("vehicle_hours",),
    settings=("fleet", "tariff", "stops.silence_s"),
)
def hours(work: Work) -> Result:
    """Sum up what each vehicle did in each hour."""
    if not work.settings.fleet.tabulate:
        return Result(skipped="fleet.tabulate is off")
    return Result(rows=per_timeline(work, partial(_hours, work.settings), "fixes", "trips", "stops", *_CASES))


@stage(version=2, reads=("vehicle_hours",), writes=("vehicle_days", "fleet_hours"), settings=("fleet.tabulate",))
def fleet(work: Work) -> Result:
    """Sum up each vehicle's day and each of the fleet's hours, on the days that this run has touched."""
    if not work.settings.fleet.tabulate:
        return Result(skipped="fleet.tabulate is off")
    days = work.query("fleet/changed_days", run=work.run_id, all=work.rebuild)
    rows = 0
    for _, some_days in days.groupby(days.index // _DAYS_AT_ONCE):
        tables = sum_up(work.query("fleet/hours", days=some_days))
        work.replace("fleet_hours", tables.fleet_hours, some_days)
        rows += work.replace("vehicle_days", tables.vehicle_days, some_days)
    return Result(rows=rows, figures=work.record("fleet/figures"))


def _hours(
    settings: Settings,
    fixes: pd.DataFrame,
    trips: pd.DataFrame,
    stops: pd.DataFrame,
    anomalies: pd.DataFrame,
    verdicts: pd.DataFrame,
) -> Frames:
    reviewed = anomalies.merge(verdicts, how="left")
    return {"vehicle_hours": vehicle_hours(ordered(fixes), trips, stops, reviewed, settings)}
