"""Hours and weekdays, for times that `clock.local_seconds` has put on the local clock."""

import numpy as np

from tripmill.kernels import Flags, Ints

HOUR_S = 3600
DAY_S = 86_400


def is_weekday(day: Ints) -> Flags:
    """Whether each day, counted from 1 January 1970, is a Monday to Friday."""
    return np.is_busday(day.astype("datetime64[D]"))
