"""The survey's headline tables: the travel of a person-day, and the share of each mode.

Both take the `days` with their weights, and trips and legs that have a `scope` and a `day_row` in those days.
"""

import pandas as pd

from tripmill.clock import seconds
from tripmill.survey.estimates import ratios, sampling_units

SCOPES = ("everyday", "long_distance")


def trip_rates(days: pd.DataFrame, trips: pd.DataFrame, legs: pd.DataFrame, level: float) -> pd.DataFrame:
    """A frame like `trip_rates`, with intervals at the confidence `level`."""
    days = _counted_days(days)
    rows_by_measure = {
        "trips": trips.assign(amount=1.0),
        "legs": legs.assign(amount=1.0),
        "distance_m": trips.assign(amount=trips.distance_m),
        "travel_s": trips.assign(amount=seconds(trips.finished_at) - seconds(trips.started_at)),
    }
    totals_by_measure = {
        measure: _weighted_totals(rows, "scope", days).reindex(columns=SCOPES, fill_value=0)
        for measure, rows in rows_by_measure.items()
    }
    totals = pd.concat(totals_by_measure, axis=1, names=["measure", "scope"])
    weighted_days = days.weight.groupby(days.unit).sum()
    rates = ratios(totals, weighted_days, level, shares=False).dropna(subset="estimate")
    rates = rates.reorder_levels(["scope", "measure"]).reset_index().rename(columns={"estimate": "per_day"})
    return rates.assign(people=days.subject.nunique(), days=len(days))


def mode_shares(days: pd.DataFrame, trips: pd.DataFrame, legs: pd.DataFrame, level: float) -> pd.DataFrame:
    """A frame like `mode_shares`, with intervals at the confidence `level`."""
    days = _counted_days(days)
    rows_by_basis = {
        "trips": trips.assign(amount=1.0, mode=trips.main_mode),
        "legs": legs.assign(amount=1.0),
        "distance": legs.assign(amount=legs.distance_m),
    }
    tables = {}
    for scope in SCOPES:
        for basis, rows in rows_by_basis.items():
            counted = rows[(rows.scope == scope) & rows.day_row.isin(days.index)]
            totals = _weighted_totals(counted, "mode", days)
            shares = ratios(totals, totals.sum(axis=1), level, shares=True)
            tables[scope, basis] = shares.assign(sample=counted["mode"].value_counts().reindex(shares.index))
    table = pd.concat(tables, names=["scope", "basis", "mode"]).dropna(subset="estimate")
    return table.reset_index().rename(columns={"estimate": "share"})


def _counted_days(days: pd.DataFrame) -> pd.DataFrame:
    """The days that have a weight, each with its sampling `unit`."""
    days = days[days.weight > 0]
    return days.assign(unit=sampling_units(days.subject, days.day))


def _weighted_totals(rows: pd.DataFrame, column: str, days: pd.DataFrame) -> pd.DataFrame:
    """The weighted sum of `amount`, with a row for each sampling unit and a column for each value of `column`."""
    rows = rows[rows.day_row.isin(days.index)]
    unit = days.unit[rows.day_row].to_numpy()
    weight = days.weight[rows.day_row].to_numpy()
    weighted = rows.assign(unit=unit, amount=rows.amount * weight)
    totals = weighted.groupby(["unit", column]).amount.sum().unstack(fill_value=0)
    every_unit = days.unit.drop_duplicates().sort_values()
    return totals.reindex(every_unit, fill_value=0)
