"""Dilation on the sparse grid: which cells lie near each other, and the two ways of joining them."""

from typing import NamedTuple

import numpy as np

from tripmill.kernels import Floats, Ints, kernel, lean
from tripmill.pois.grid import Grid, around


class Cells(NamedTuple):
    """Cells of a grid in order of key, with the evidence in each."""

    grid: Grid
    keys: Ints
    weight: Floats


def peaks(cells: Cells, width: int, strong: float = np.inf) -> Ints:
    """The peak that each cell reaches by stepping to the heaviest cell under its square (a grey-scale dilation).

    A peak that is not `strong` steps on to the heaviest cell whose square touches its own. So scattered berths
    make one port, and yet a busy harbour resolves into its ports as data grows.
    """
    top = heaviest_near(cells, cells.keys, width // 2)
    is_weak_peak = (top == np.arange(len(top))) & (cells.weight < strong)
    top[is_weak_peak] = heaviest_near(cells, cells.keys[is_weak_peak], width)
    while (top[top] != top).any():
        top = top[top]
    return top


@kernel
def connected(cells: Cells, width: int) -> Ints:
    """The fullest cell of each cell's connected region. Two squares touch when their cells are within `width`."""
    top, near = np.arange(len(cells.keys)), np.empty((2 * width + 1) ** 2, np.int64)
    for cell, key in enumerate(cells.keys):
        for i in range(around(cells.grid, cells.keys, key, width, near)):
            a, b = _root(top, cell), _root(top, near[i])
            top[a] = top[b] = a if _outweighs(cells.weight, a, b) else b
    for cell in range(len(top)):
        top[cell] = _root(top, cell)
    return top


@kernel
def heaviest_near(cells: Cells, keys: Ints, reach: int) -> Ints:
    """The heaviest of `cells` within `reach` rows and columns of each of `keys`, or -1."""
    best, near = np.empty(len(keys), np.int64), np.empty((2 * reach + 1) ** 2, np.int64)
    for k, key in enumerate(keys):
        best[k] = _heaviest(cells, key, reach, near)
    return best


@kernel
def covering(cells: Cells, region: Ints, reach: int, keys: Ints) -> Ints:
    """The `region` of each key's own cell, or else of the heaviest cell within `reach`, or else -1."""
    found, near = np.empty(len(keys), np.int64), np.empty((2 * reach + 1) ** 2, np.int64)
    for i, key in enumerate(keys):
        cell = _heaviest(cells, key, 0, near)
        cell = cell if cell >= 0 else _heaviest(cells, key, reach, near)
        found[i] = region[cell] if cell >= 0 else -1
    return found


@lean
def _heaviest(cells: Cells, key: int, reach: int, near: Ints) -> int:
    best = -1
    for i in range(around(cells.grid, cells.keys, key, reach, near)):
        if best < 0 or _outweighs(cells.weight, near[i], best):
            best = near[i]
    return best


@lean
def _outweighs(weight: Floats, a: int, b: int) -> bool:
    return bool(weight[a] > weight[b] or (weight[a] == weight[b] and a < b))


@lean
def _root(top: Ints, cell: int) -> int:
    while top[cell] != cell:
        top[cell] = top[top[cell]]
        cell = top[cell]
    return cell
