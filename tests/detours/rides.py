"""A town with a direct way and a long way round, and fleets of rides through it."""

import numpy as np
import pandas as pd

from tests.streets import DrawnTown
from tripmill.geodesy import distances_m

DRAWING = """
A1B-----------C2D
  |           |
  |     x     |
  |           |
  E-----------F
  |           |
  G-----3-----H
"""
WAYS = ("AB", "BC", "CD", "BE", "EG", "GH", "HF", "FC", "EF")
TOWN = DrawnTown(DRAWING, *WAYS, cell_m=400)
DIRECT = "12"  # 5.6 km
ROUND = "1BEFC2"  # 8.8 km
FAR_ROUND = "1BGHC2"  # 10.4 km


def ride(marks, subject, *, town=TOWN, speed_mps=10, every_s=20, hour=0, seed=0):
    fixes = town.drive(marks, every_s, speed_mps=speed_mps, noise_m=4, seed=seed, subject=subject, trip=str(hour))
    return fixes.assign(time=fixes.time + pd.Timedelta(hours=hour))


def honest_rides(count, **how):
    return [ride(DIRECT, f"honest{n:02}", seed=n, **how) for n in range(count)]


def metered(fixes):
    """A ride marked by its meter and not by a label, with a vacant fix before it and after."""
    minute = pd.Timedelta(minutes=1)
    before, after = fixes[:1].assign(time=fixes.time.min() - minute), fixes[-1:].assign(time=fixes.time.max() + minute)
    parts = [before.assign(occupied=False), fixes.assign(occupied=True), after.assign(occupied=False)]
    return pd.concat(parts, ignore_index=True).drop(columns="trip")


def metres_along(points):
    lon, lat = (np.array(column) for column in points.T)
    return distances_m(lat[:-1], lon[:-1], lat[1:], lon[1:]).sum()
