"""The faults that a GPS record shows by itself. The readers and the cleaning both take them from here."""

import pandas as pd

from tripmill.kernels import Flags, Floats

EARLIEST_S = pd.Timestamp("1900", tz="UTC").timestamp()
LATEST_S = pd.Timestamp("2200", tz="UTC").timestamp()


def is_possible_time(time_s: Floats) -> Flags:
    """Which times, in seconds since 1970, lie between 1900 and 2200. NaN does not."""
    possible: Flags = (time_s >= EARLIEST_S) & (time_s < LATEST_S)
    return possible


def record_faults(time_s: Floats, lat: Floats, lon: Floats) -> dict[str, Flags]:
    """Which records have each fault, by its word in `rejects.reason`. The first that applies is a record's reason.

    A missing value is NaN, and counts as a fault.
    """
    on_earth = (lat >= -90) & (lat <= 90) & (lon >= -180) & (lon <= 180)
    return {"bad_time": ~is_possible_time(time_s), "bad_position": ~on_earth, "null_island": (lat == 0) & (lon == 0)}
