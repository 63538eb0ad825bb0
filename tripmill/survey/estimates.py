"""Ratios with intervals that allow for one person's days being alike (Cochran's ratio estimator, by linearisation)."""

import numpy as np
import pandas as pd

from tripmill.kernels import Floats


def ratios(parts: pd.DataFrame, whole: pd.Series, level: float, *, shares: bool) -> pd.DataFrame:
    """For each column of `parts`: the `estimate` of its sum over that of `whole`, with `low` and `high`.

    Each row holds the weighted totals of one sampling unit. The interval is symmetric in the logarithm, or for
    `shares` in the log odds, so it keeps within what is possible. It is null if the units do not vary or are too few.
    """
    from scipy.special import stdtrit

    top, bottom, units = parts.to_numpy(np.float64), whole.to_numpy(np.float64)[:, None], np.float64(len(whole))
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        ratio: Floats = top.sum(axis=0) / bottom.sum()
        error = np.sqrt(((top - ratio * bottom) ** 2).sum(axis=0) * units / (units - 1)) / bottom.sum()
        rest = 1 - ratio if shares else 1
        factor = np.exp(stdtrit(units - 1, (1 + level) / 2) * error / (ratio * rest))
        factor[(error <= 1e-9 * ratio) | ~np.isfinite(factor)] = np.nan
        low, high = (ratio * k / (rest + ratio * k) if shares else ratio * k for k in (1 / factor, factor))
    return pd.DataFrame({"estimate": ratio, "low": low, "high": high}, parts.columns)


def sampling_units(days: pd.DataFrame) -> pd.Series:
    """The unit that each row of `subject, day` was sampled with: the person, or the day if there is only one person."""
    return days.subject if days.subject.nunique() > 1 else days.day
