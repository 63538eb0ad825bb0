"""Ratios with intervals that allow for one person's days being alike (Cochran's ratio estimator, by linearisation)."""

import numpy as np
import pandas as pd

from tripmill.kernels import Floats

_ROUNDING_ERROR = 1e-9  # a smaller relative standard error comes from rounding alone: the units do not vary


def ratios(parts: pd.DataFrame, whole: pd.Series, level: float, *, shares: bool) -> pd.DataFrame:
    """A row for each column of `parts`: the `estimate` of its sum over that of `whole`, and the limits `low, high`.

    Each row of the arguments holds the weighted totals of one sampling unit. The interval is symmetric in the
    logarithm of the ratio, or with `shares` in its log odds, so it holds only possible values. It is null if the
    units do not vary, or if there are too few.
    """
    from scipy.special import stdtrit

    numerators = parts.to_numpy(np.float64)
    denominators = whole.to_numpy(np.float64)[:, None]
    units = np.float64(len(whole))
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        ratio: Floats = numerators.sum(axis=0) / denominators.sum()
        residuals = numerators - ratio * denominators
        standard_error = np.sqrt((residuals**2).sum(axis=0) * units / (units - 1)) / denominators.sum()
        margin = stdtrit(units - 1, (1 + level) / 2) * standard_error  # by Student's t

        # The limits are the ratio, or the odds of the share, divided and multiplied by this factor.
        factor = np.exp(margin / (ratio * (1 - ratio) if shares else ratio))
        factor[(standard_error <= _ROUNDING_ERROR * ratio) | ~np.isfinite(factor)] = np.nan
        low = ratio * (1 / factor)
        high = ratio * factor
        if shares:
            low = low / (1 - ratio + low)
            high = high / (1 - ratio + high)
    return pd.DataFrame({"estimate": ratio, "low": low, "high": high}, index=parts.columns)


def sampling_units(subject: pd.Series, day: pd.Series) -> pd.Series:
    """The unit with which each row was sampled: its person, or its day if there is only one person."""
    return subject if subject.nunique() > 1 else day
