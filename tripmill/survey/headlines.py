"""The survey's headline tables: travel for each person-day, and the share of each mode."""

import pandas as pd

from tripmill.clock import seconds
from tripmill.survey.estimates import ratios, sampling_units

SCOPES = ("everyday", "long_distance")


def trip_rates(days: pd.DataFrame, trips: pd.DataFrame, legs: pd.DataFrame, level: float) -> pd.DataFrame:
    """A frame like `trip_rates`. Each trip and leg has a `scope`, and a `day` that labels one of the weighed `days`."""
    days = days[days.weight > 0]
    unit = sampling_units(days)
    amounts = {
        "trips": trips.assign(amount=1.0),
        "legs": legs.assign(amount=1.0),
        "distance_m": trips.assign(amount=trips.distance_m),
        "travel_s": trips.assign(amount=seconds(trips.finished_at) - seconds(trips.started_at)),
    }
    sums = {measure: _by_unit(rows, "scope", days).reindex(columns=SCOPES) for measure, rows in amounts.items()}
    totals = pd.concat(sums, axis=1, names=["measure", "scope"]).fillna(0)
    rates = ratios(totals, days.weight.groupby(unit).sum(), level, shares=False).dropna(subset="estimate")
    rates = rates.swaplevel().reset_index().rename(columns={"estimate": "per_day"})
    return rates.assign(people=days.subject.nunique(), days=len(days))


def mode_shares(days: pd.DataFrame, trips: pd.DataFrame, legs: pd.DataFrame, level: float) -> pd.DataFrame:
    """A frame like `mode_shares`, from the same rows."""
    days = days[days.weight > 0]
    amounts = {
        "trips": trips.assign(amount=1.0, mode=trips.main_mode),
        "legs": legs.assign(amount=1.0),
        "distance": legs.assign(amount=legs.distance_m),
    }
    tables = {}
    for scope in SCOPES:
        for basis, rows in amounts.items():
            rows = rows[(rows.scope == scope) & rows.day.isin(days.index)]
            totals = _by_unit(rows, "mode", days)
            shares = ratios(totals, totals.sum(axis=1), level, shares=True)
            tables[scope, basis] = shares.assign(sample=rows["mode"].value_counts().reindex(shares.index))
    table = pd.concat(tables, names=["scope", "basis", "mode"]).dropna(subset="estimate")
    return table.reset_index().rename(columns={"estimate": "share"})


def _by_unit(rows: pd.DataFrame, column: str, days: pd.DataFrame) -> pd.DataFrame:
    """The weighted sum of `amount` for each sampling unit of the days, and each value of a column."""
    unit, rows = sampling_units(days), rows[rows.day.isin(days.index)]
    rows = rows.assign(unit=unit[rows.day].to_numpy(), amount=rows.amount * days.weight[rows.day].to_numpy())
    sums = rows.groupby(["unit", column]).amount.sum().unstack(fill_value=0)
    return sums.reindex(unit.drop_duplicates().sort_values(), fill_value=0)
