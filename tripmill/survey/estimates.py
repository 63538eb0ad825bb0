"""Ratios with intervals that allow for one person's days being alike, and for unequal weights.

The variance is the jackknife's, which leaves out each sampling unit in turn. Student's t takes its degrees of freedom
from Kish's effective number of units. `benchmarks/survey.py` measures how often the intervals hold the truth.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints

_ROUNDING_ERROR = 1e-9  # a smaller relative standard error comes from rounding alone: the units do not vary


class Estimates(NamedTuple):
    """Ratios and the limits of their intervals. Each array has a row for each group, and a column for each part."""

    estimate: Floats
    low: Floats
    high: Floats


def ratios_by_group(parts: Floats, whole: Floats, group: Ints, level: float, *, shares: bool) -> Estimates:
    """Within each group, the sum of each column of `parts` over the sum of that of `whole`, which may have just one.

    Each row of the arguments holds the weighted totals of one sampling unit. `group` numbers the rows from 0, in order.
    The interval is symmetric in the logarithm of the ratio, or with `shares` in its log odds, so it holds only possible
    values. It is null if the units do not vary, or if there are too few.
    """
    from scipy.special import stdtrit

    first_rows = np.flatnonzero(np.diff(group, prepend=-1))

    def summed(values: np.ndarray) -> Floats:
        return np.add.reduceat(values.astype(np.float64), first_rows, axis=0)

    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        whole_sum = summed(whole)
        ratio = summed(parts) / whole_sum

        change_if_left_out = (ratio[group] * whole - parts) / (whole_sum[group] - whole)
        units = summed(whole > 0)
        standard_error = np.sqrt(summed(change_if_left_out**2) * (units - 1) / units)
        effective_units = whole_sum**2 / summed(whole**2)
        margin = stdtrit(np.maximum(effective_units - 1, 1), (1 + level) / 2) * standard_error

        # The limits are the ratio, or the odds of the share, divided and multiplied by this factor.
        factor = np.exp(margin / (ratio * (1 - ratio) if shares else ratio))
        factor[(standard_error <= _ROUNDING_ERROR * ratio) | ~np.isfinite(factor)] = np.nan
        low = ratio / factor
        high = ratio * factor
        if shares:
            low = low / (1 - ratio + low)
            high = high / (1 - ratio + high)
    return Estimates(ratio, low, high)


def ratios(parts: pd.DataFrame, whole: pd.Series, level: float, *, shares: bool) -> pd.DataFrame:
    """`ratios_by_group` for a single group, with a row of `estimate, low, high` for each column of `parts`."""
    one_group = np.zeros(len(whole), np.int64)
    found = ratios_by_group(
        parts.to_numpy(np.float64), whole.to_numpy(np.float64)[:, None], one_group, level, shares=shares
    )
    return pd.DataFrame(np.vstack(found).T, index=parts.columns, columns=Estimates._fields)


def sampling_units(subject: pd.Series, day: pd.Series) -> pd.Series:
    """The unit with which each row was sampled: its person, or its day if there is only one person."""
    return subject if subject.nunique() > 1 else day
