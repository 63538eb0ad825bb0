"""The columns of a user's frame, as the types that the library works with. One that does not fit is refused by name."""

import numpy as np
import pandas as pd

from tripmill.errors import InputError
from tripmill.kernels import Floats

_UTC_TIMES = "datetime64[us, UTC]"
_ENDS_WITH_ZONE = r"[T ]\d\d.*(?:Z|[+-]\d\d:?(?:\d\d)?)\s*$"  # a time of day, then Z or an offset from UTC


def numbers(frame: pd.DataFrame, column: str) -> Floats:
    """A column as floats, with NaN where it has no value. A column that the frame lacks is all NaN."""
    if column not in frame:
        return np.broadcast_to(np.nan, len(frame))
    given = _single_column(frame, column)
    if given.dtype.kind in "mM":
        raise InputError(f"the column {column} must hold numbers, but holds times")
    try:
        values: Floats = given.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"the column {column} must hold numbers ({error})") from None
    return values


def booleans(frame: pd.DataFrame, column: str) -> pd.Series:
    """A column as true, false or missing. A column that the frame lacks is all missing."""
    if column not in frame:
        return pd.Series(index=frame.index, dtype="boolean")
    given = _single_column(frame, column)
    try:
        return given.astype("boolean")
    except (TypeError, ValueError):
        raise InputError(f"the column {column} must hold True and False, or 1 and 0") from None


def with_zoned_times(frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The frame with these columns as instants. They may be text in ISO 8601, or Arrow's timestamps.

    Times that carry no zone are refused, since a guess could be hours off.
    """
    others = [column for column in columns if not isinstance(_single_column(frame, column).dtype, pd.DatetimeTZDtype)]
    if not others:
        return frame
    return frame.assign(**{column: _in_utc(frame[column]) for column in others})


def _single_column(frame: pd.DataFrame, column: str) -> pd.Series:
    found = frame[column]
    if isinstance(found, pd.DataFrame):
        raise InputError(f"the frame has more than one column {column}; drop or rename the others")
    return found


def _in_utc(times: pd.Series) -> pd.Series:
    given = times.dropna()
    if given.empty:
        return pd.Series(index=times.index, dtype=_UTC_TIMES)

    if times.dtype.kind == "M":
        has_zone = times.dt.tz is not None
        parsed = pd.to_datetime(times, utc=True)
    else:
        text = times.astype("str")
        has_zone = text.dropna().str.contains(_ENDS_WITH_ZONE).all()
        parsed = pd.to_datetime(text, utc=True, format="ISO8601", errors="coerce")

    unreadable = given[parsed[times.notna()].isna().to_numpy()]
    if len(unreadable):
        example = "2024-05-06 08:00:00+02:00"
        raise InputError(f"the column {times.name} must hold times such as {example}, but holds {unreadable.iloc[0]}")
    if not has_zone:
        advice = f"pd.to_datetime(frame.{times.name}).dt.tz_localize('UTC')"
        raise InputError(f"the times in the column {times.name} carry no zone; give them one, as in {advice}")
    return parsed.astype(_UTC_TIMES)
