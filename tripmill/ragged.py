"""Groups of different sizes in one flat array. Group `k` is the items `bounds[k]` up to `bounds[k + 1]`."""

import numpy as np

from tripmill.kernels import Ints


def bounds_of(sizes: np.ndarray) -> Ints:
    """The bounds of groups of these sizes."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def group_of_items(bounds: np.ndarray) -> Ints:
    """The group that each item belongs to."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


def place_in_group(bounds: np.ndarray) -> Ints:
    """The place of each item in its group, from 0."""
    group_start = np.repeat(bounds[:-1], np.diff(bounds))
    place: Ints = np.arange(len(group_start)) - group_start
    return place
