"""Dilation on the sparse grid: which cells lie near each other, and the two ways of joining them into regions.

A cell's *square* is the `width` by `width` cells around it. A cell is *heavier* than another if it has more evidence.
"""

from typing import NamedTuple

import numpy as np

from tripmill.kernels import Floats, Ints, kernel, lean
from tripmill.pois.grid import PoiGrid, find_nearby


class OccupiedCells(NamedTuple):
    """Some cells of a grid, in order of their keys, with the `weight` of evidence in each."""

    grid: PoiGrid
    keys: Ints
    weight: Floats


def peaks(cells: OccupiedCells, width: int, strong_weight: float = np.inf) -> Ints:
    """The peak that each cell reaches by stepping, again and again, to the heaviest cell in its square.

    This is a grey-scale dilation. A peak under `strong_weight` steps on to the heaviest cell whose square touches its
    own. So scattered berths make one port, and yet a busy harbour resolves into its ports as data grows.
    """
    uphill = heaviest_near(cells, cells.keys, width // 2)
    is_peak = uphill == np.arange(len(uphill))
    is_weak_peak = is_peak & (cells.weight < strong_weight)
    uphill[is_weak_peak] = heaviest_near(cells, cells.keys[is_weak_peak], width)
    while (uphill[uphill] != uphill).any():
        uphill = uphill[uphill]
    return uphill


@kernel
def connected(cells: OccupiedCells, width: int) -> Ints:
    """The heaviest cell of each cell's connected region. Two squares touch when their cells are within `width`.

    The regions are found by union-find, in which the heaviest cell of each set is its root.
    """
    parent = np.arange(len(cells.keys))
    nearby = _room_for_nearby(width)
    for cell, key in enumerate(cells.keys):
        for i in range(find_nearby(cells.grid, cells.keys, key, width, nearby)):
            root = _root(parent, cell)
            other_root = _root(parent, nearby[i])
            if _is_heavier(cells.weight, root, other_root):
                parent[other_root] = root
            else:
                parent[root] = other_root
    for cell in range(len(parent)):
        parent[cell] = _root(parent, cell)
    return parent


@kernel
def heaviest_near(cells: OccupiedCells, keys: Ints, reach: int) -> Ints:
    """The heaviest of `cells` within `reach` rows and columns of each of `keys`, or -1."""
    heaviest = np.empty(len(keys), np.int64)
    nearby = _room_for_nearby(reach)
    for i, key in enumerate(keys):
        heaviest[i] = _heaviest(cells, key, reach, nearby)
    return heaviest


@kernel
def covering_regions(cells: OccupiedCells, region: Ints, reach: int, keys: Ints) -> Ints:
    """The `region` of each key's own cell, or else that of the heaviest cell within `reach`, or else -1."""
    covering = np.empty(len(keys), np.int64)
    nearby = _room_for_nearby(reach)
    for i, key in enumerate(keys):
        cell = _heaviest(cells, key, 0, nearby)
        if cell < 0:
            cell = _heaviest(cells, key, reach, nearby)
        covering[i] = region[cell] if cell >= 0 else -1
    return covering


@kernel
def _room_for_nearby(reach: int) -> Ints:
    """An array that `find_nearby` can fill."""
    return np.empty((2 * reach + 1) ** 2, np.int64)


@lean
def _heaviest(cells: OccupiedCells, key: int, reach: int, nearby: Ints) -> int:
    heaviest = -1
    for i in range(find_nearby(cells.grid, cells.keys, key, reach, nearby)):
        if heaviest < 0 or _is_heavier(cells.weight, nearby[i], heaviest):
            heaviest = nearby[i]
    return heaviest


@lean
def _is_heavier(weight: Floats, cell: int, other: int) -> bool:
    """Of two cells of equal weight, the one with the lower key counts as heavier."""
    return bool(weight[cell] > weight[other] or (weight[cell] == weight[other] and cell < other))


@lean
def _root(parent: Ints, cell: int) -> int:
    while parent[cell] != cell:
        parent[cell] = parent[parent[cell]]  # this halves the path for the next search
        cell = parent[cell]
    return cell
