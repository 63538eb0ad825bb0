"""The survey's totals: the travel of a person-day, the share of each mode, and the time of day.

All are sums over the trip file and its trips' legs. They are made for each group, and everyone is one of the groups.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Floats
from tripmill.settings.modes import MODES
from tripmill.settings.survey import SurveySettings
from tripmill.survey.estimates import Estimates, ratios_by_group
from tripmill.survey.groups import ALL, GROUP, Split, splits

SCOPES = ("everyday", "long_distance")
BASES = ("trips", "legs", "distance")
MEASURES = ("trips", "legs", "distance_m", "travel_s", "co2_g")


class Totals(NamedTuple):
    """Frames like the tables of the same names."""

    trip_rates: pd.DataFrame
    mode_shares: pd.DataFrame
    time_of_day: pd.DataFrame
    trip_rates_by_group: pd.DataFrame
    mode_shares_by_group: pd.DataFrame
    time_of_day_by_group: pd.DataFrame


class _Tally(NamedTuple):
    """Unweighted sums, with a row for each day and a column for each of the `labels`.

    `samples` counts the trips or legs behind each of the `amounts`.
    """

    values_by_name: dict[str, pd.Index]
    amounts: Floats
    samples: Floats

    @classmethod
    def empty(cls, day_count: int, **values_by_name: Sequence[object]) -> "_Tally":
        """Zeros, with a label for each combination of these values."""
        shape = (day_count, math.prod(map(len, values_by_name.values())))
        indexes = {name: pd.Index(values) for name, values in values_by_name.items()}
        return cls(indexes, np.zeros(shape), np.zeros(shape))

    @property
    def labels(self) -> pd.DataFrame:
        return pd.DataFrame(product(*self.values_by_name.values()), columns=list(self.values_by_name))

    def add(self, day_row: pd.Series, amount: pd.Series | float, **label: pd.Series | list[str]) -> None:
        """Add each amount to its day and its label. A list of one value stands for all rows."""
        places = [values.get_indexer(label[name]) for name, values in self.values_by_name.items()]
        column = np.ravel_multi_index(places, [len(values) for values in self.values_by_name.values()])
        cells = (day_row.to_numpy(np.int64), column)
        np.add.at(self.amounts, cells, np.asarray(amount, np.float64))
        np.add.at(self.samples, cells, 1)


def totals(
    days: pd.DataFrame, trips: pd.DataFrame, legs: pd.DataFrame, attributes: pd.DataFrame, settings: SurveySettings
) -> Totals:
    """The totals, from frames like `days`, `survey_trips`, `legs` and `subject_attributes`."""
    days = days[days.weight > 0].reset_index(drop=True)
    trips = trips.merge(days[["subject", "day"]].reset_index(names="day_row"))
    legs = legs[["trip_id", "mode", "distance_m"]].merge(trips[["trip_id", "scope", "day_row"]])
    weight = days.weight.to_numpy(np.float64)
    level = settings.confidence_level
    every_split = list(splits(days, attributes, settings.max_groups))

    rates = _per_day(_measures(trips, len(days)), weight, every_split, level).drop(columns="sample")
    shares = _shares(_modes(trips, legs, len(days)), weight, every_split, level).drop(columns=["people", "days"])
    hours = _per_day(_hours(trips, len(days)), weight, every_split, level).drop(columns=["people", "days"])
    return Totals(
        trip_rates=_of_everyone(rates[rates.measure != "co2_g"]),
        mode_shares=_of_everyone(shares),
        time_of_day=_of_everyone(hours),
        trip_rates_by_group=rates,
        mode_shares_by_group=shares,
        time_of_day_by_group=hours,
    )


def _measures(trips: pd.DataFrame, day_count: int) -> _Tally:
    tally = _Tally.empty(day_count, scope=SCOPES, measure=MEASURES)
    amounts = (1.0, trips.legs, trips.distance_m, trips.duration_s, trips.co2_g.fillna(0))
    for measure, amount in zip(MEASURES, amounts, strict=True):
        tally.add(trips.day_row, amount, scope=trips.scope, measure=[measure])
    return tally


def _modes(trips: pd.DataFrame, legs: pd.DataFrame, day_count: int) -> _Tally:
    tally = _Tally.empty(day_count, scope=SCOPES, basis=BASES, mode=sorted(MODES))
    trips = trips.dropna(subset="main_mode")
    tally.add(trips.day_row, 1.0, scope=trips.scope, basis=["trips"], mode=trips.main_mode)
    tally.add(legs.day_row, 1.0, scope=legs.scope, basis=["legs"], mode=legs["mode"])
    tally.add(legs.day_row, legs.distance_m, scope=legs.scope, basis=["distance"], mode=legs["mode"])
    return tally


def _hours(trips: pd.DataFrame, day_count: int) -> _Tally:
    tally = _Tally.empty(day_count, scope=SCOPES, hour=range(24))
    tally.add(trips.day_row, 1.0, scope=trips.scope, hour=trips.hour)
    return tally


def _per_day(tally: _Tally, weight: Floats, every_split: list[Split], level: float) -> pd.DataFrame:
    """Each amount's weighted mean for a person-day."""
    weighted = tally.amounts * weight[:, None]
    found = [
        ratios_by_group(split.by_unit(weighted), split.by_unit(weight[:, None]), split.group, level, shares=False)
        for split in every_split
    ]
    return _as_rows(tally, every_split, found).rename(columns={"estimate": "per_day"})


def _shares(tally: _Tally, weight: Floats, every_split: list[Split], level: float) -> pd.DataFrame:
    """Each mode's weighted share of its scope and basis. A mode that a group never used has no row."""
    weighted = tally.amounts * weight[:, None]
    found = []
    for split in every_split:
        parts = split.by_unit(weighted)
        of_all_modes = parts.reshape(len(parts), len(SCOPES) * len(BASES), len(MODES)).sum(axis=2)
        wholes = of_all_modes.repeat(len(MODES), axis=1)
        found.append(ratios_by_group(parts, wholes, split.group, level, shares=True))
    rows = _as_rows(tally, every_split, found).rename(columns={"estimate": "share"})
    return rows[rows["sample"] > 0].reset_index(drop=True)


def _as_rows(tally: _Tally, every_split: list[Split], found: list[Estimates]) -> pd.DataFrame:
    """A row for each group and label, from the estimates of each split."""
    groups = pd.concat([split.groups for split in every_split])
    rows = groups[GROUP].merge(tally.labels, how="cross")
    for name in Estimates._fields:
        rows[name] = np.concatenate([getattr(estimates, name) for estimates in found]).ravel()
    rows["sample"] = np.concatenate([split.by_group(tally.samples) for split in every_split]).ravel().astype(np.int64)
    for name in ("people", "days"):
        rows[name] = np.repeat(groups[name].to_numpy(), tally.amounts.shape[1])
    return rows.dropna(subset="estimate").reset_index(drop=True)


def _of_everyone(by_group: pd.DataFrame) -> pd.DataFrame:
    is_of_everyone = (by_group.attribute == ALL) & (by_group.day_type == ALL)
    return by_group[is_of_everyone].drop(columns=GROUP).reset_index(drop=True)
