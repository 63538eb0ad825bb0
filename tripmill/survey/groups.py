"""The groups by which the totals are split, and the valid days that belong to each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints
from tripmill.survey.estimates import sampling_units

ALL = "all"
GROUP = ["attribute", "value", "day_type"]
"""The columns that name a group."""


class Split(NamedTuple):
    """The days of one type, as sampling units that are sorted into groups by one attribute.

    groups: a row for each group, with its `GROUP` columns and its numbers of `people` and `days`.
    day_rows: the rows of the days, in order of group and unit.
    unit_starts: the place in `day_rows` at which each unit begins.
    group: the row of `groups` to which each unit belongs.
    """

    groups: pd.DataFrame
    day_rows: Ints
    unit_starts: Ints
    group: Ints

    def by_unit(self, by_day: Floats) -> Floats:
        """An array that has a row for each day, summed for each unit."""
        return np.add.reduceat(by_day[self.day_rows], self.unit_starts, axis=0)

    def by_group(self, by_day: Floats) -> Floats:
        """The same, summed for each group."""
        first_units = np.flatnonzero(np.diff(self.group, prepend=-1))
        return np.add.reduceat(by_day[self.day_rows], self.unit_starts[first_units], axis=0)


def day_types(day: pd.Series) -> pd.Index:
    """`weekday` or `weekend`, for each date."""
    is_weekday = np.is_busday(day.to_numpy().astype("datetime64[D]"))
    return pd.Index(["weekend", "weekday"])[is_weekday.astype(int)]


def too_fine(attributes: pd.DataFrame, max_groups: int) -> list[str]:
    """The names in a frame like `subject_attributes` that have too many values to split by, as an address has."""
    value_counts = attributes[attributes.name != "weight"].groupby("name").value.nunique()
    return list(value_counts.index[value_counts > max_groups])


def splits(days: pd.DataFrame, attributes: pd.DataFrame, max_groups: int) -> Iterator[Split]:
    """Each way to split the days, which must all have a weight. The first has one group, of everyone on all days.

    `attributes` is a frame like `subject_attributes`. Those who lack a value form a group, so that groups add up.
    """
    days = pd.DataFrame(
        {
            "subject": pd.factorize(days.subject)[0],
            "name": days.subject.array,
            "unit": pd.factorize(sampling_units(days.subject, days.day))[0],
            "day_type": day_types(days.day),
        }
    )
    values_by_attribute = {ALL: pd.Series(ALL, days.index, "str")}
    usable = attributes[~attributes.name.isin(["weight", *too_fine(attributes, max_groups)])]
    for name, rows in usable.groupby("name"):
        attribute = f"given_{name}" if name == ALL else str(name)
        values_by_attribute[attribute] = days.name.map(rows.set_index("subject").value).astype("str")

    for attribute, values in values_by_attribute.items():
        valued = days.assign(attribute=attribute, value=values)
        yield _split(valued.assign(day_type=ALL))
        for _, of_one_type in valued.groupby("day_type"):
            yield _split(of_one_type)


def _split(days: pd.DataFrame) -> Split:
    days = days.sort_values(["value", "unit"], kind="stable")
    by_group = days.groupby(GROUP, dropna=False, sort=False)
    groups = by_group.subject.agg(people="nunique", days="size").reset_index()
    unit_starts = np.flatnonzero(np.diff(days.unit, prepend=-1))
    return Split(groups, days.index.to_numpy(), unit_starts, by_group.ngroup().to_numpy()[unit_starts])
