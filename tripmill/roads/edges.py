"""How edges are numbered.

A street runs between two junctions, and has two edges. For street `k`, edge `2k` runs forward, in the order of the
street's points, and edge `2k + 1` runs backward. These functions take one number in a kernel, or an array in Python.
"""

from typing import TypeVar

import numpy as np

from tripmill.kernels import inner

NONE = -1
"""Stands where there is no edge, or no row of some other array."""

Numbers = TypeVar("Numbers", int, np.ndarray)


@inner
def opposite(edge: Numbers) -> Numbers:
    """The edge that runs the other way along the same street."""
    other: Numbers = edge ^ 1
    return other


@inner
def street_of(edge: Numbers) -> Numbers:
    """The street that an edge runs along."""
    street: Numbers = edge >> 1
    return street


@inner
def is_backward(edge: int) -> bool:
    """Whether an edge runs against the order of its street's points."""
    return edge & 1 == 1


@inner
def edges_of(street: int) -> range:
    """The forward and the backward edge of a street."""
    return range(2 * street, 2 * street + 2)


def by_edge(forward: np.ndarray, backward: np.ndarray) -> np.ndarray:
    """A value for each edge, from a value for each street in each direction."""
    return np.column_stack([forward, backward]).ravel()
