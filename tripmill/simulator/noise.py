"""Random offsets, such as the errors of a receiver."""

import numpy as np

from tripmill.kernels import Floats
from tripmill.simulator.plane import PlanePoints, points_at

_DEGREES_OF_FREEDOM = 5  # of Student's t, whose tails are heavier than a Gaussian's


def scatter(rng: np.random.Generator, count: int, sigma_m: float) -> PlanePoints:
    """Independent Gaussian offsets."""
    east_m = rng.normal(0, sigma_m, count)
    north_m = rng.normal(0, sigma_m, count)
    return points_at(east_m, north_m)


def wander(rng: np.random.Generator, time_s: Floats, sigma_m: float, *, memory_s: float) -> PlanePoints:
    """A receiver's error at each time. It has heavy tails, and is alike for fixes within `memory_s` of each other."""
    period = time_s // memory_s
    drawn_at_s = np.union1d(period, period + 1) * memory_s
    east_m, north_m = sigma_m * rng.standard_t(_DEGREES_OF_FREEDOM, (2, len(drawn_at_s)))
    return np.asarray(np.interp(time_s, drawn_at_s, points_at(east_m, north_m)))
