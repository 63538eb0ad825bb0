"""A sparse grid over the whole Earth. Only cells that hold something exist, as sorted integer keys."""

import math
from typing import NamedTuple

import numpy as np

from tripmill.geodesy import METRES_PER_DEGREE, cos_lat
from tripmill.kernels import Floats, Ints, kernel, lean


class Grid(NamedTuple):
    """Rows of equal height. On an `even` grid they hold fewer cells towards the poles, so cells stay square.

    A cell's key is `row * 2 * rows + column`. Adding a multiple of `size` moves it to a separate
    sheet of the same grid, whose cells are no neighbours of this one's.
    """

    rows: int
    even: bool

    @property
    def size(self) -> int:
        """More than any key."""
        return 2 * self.rows * self.rows


def grid_of(cell_m: float, *, even: bool = True) -> Grid:
    """The grid whose cells are about `cell_m` high."""
    return Grid(round(180 * METRES_PER_DEGREE / cell_m), even)


def mean_positions(group: Ints, lat: Floats, lon: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The weighted mean position of each group of nearby positions, which may straddle the 180th meridian."""
    total = np.bincount(group, weight)
    one_lon = np.empty(len(total))
    one_lon[group] = lon
    east = _wrapped(lon - one_lon[group])
    return np.bincount(group, weight * lat) / total, _wrapped(one_lon + np.bincount(group, weight * east) / total)


def _wrapped(degrees: Floats) -> Floats:
    turns: Floats = np.rint(degrees / 360)
    return degrees - 360 * turns


@kernel
def _columns(grid: Grid, row: int) -> int:
    shrink = cos_lat((row + 0.5) * 180 / grid.rows - 90) if grid.even else 1.0
    return max(1, int(2 * grid.rows * shrink + 0.5))


@kernel
def key_of(grid: Grid, lat: float, lon: float) -> int:
    """The cell of a position."""
    row = min(int((lat + 90) / 180 * grid.rows), grid.rows - 1)
    columns = _columns(grid, row)
    return row * 2 * grid.rows + min(int((lon + 180) / 360 * columns), columns - 1)


@kernel
def keys_of(grid: Grid, lat: Floats, lon: Floats) -> Ints:
    """The cell of each position."""
    keys = np.empty(len(lat), np.int64)
    for i in range(len(lat)):
        keys[i] = key_of(grid, lat[i], lon[i])
    return keys


@kernel
def squares(grid: Grid, keys: Ints, width: int) -> Floats:
    """West, south, east and north of the square of `width` cells around each cell. It may pass 180 degrees."""
    edges = np.empty((len(keys), 4))
    for i, key in enumerate(keys):
        row, column = divmod(key, 2 * grid.rows)
        across, up = 360 / _columns(grid, row), 180 / grid.rows
        for side in range(2):
            reach = 0.5 + width * (side - 0.5)
            edges[i, 2 * side] = (column + reach) * across - 180
            edges[i, 2 * side + 1] = min(max((row + reach) * up - 90, -90.0), 90.0)
    return edges


@lean
def around(grid: Grid, keys: Ints, key: int, reach: int, found: Ints) -> int:
    """Put in `found` the places in `keys` of the cells within `reach` rows and columns of a cell, and count them."""
    line, column = divmod(key, 2 * grid.rows)
    row, count = line % grid.rows, 0
    turn = (column + 0.5) / _columns(grid, row)
    for other in range(max(row - reach, 0), min(row + reach + 1, grid.rows)):
        columns, start = _columns(grid, other), (line + other - row) * 2 * grid.rows
        west = (math.floor(turn * columns) - reach) % columns
        east = west + min(2 * reach + 1, columns)
        for low, past in ((0, east - columns), (west, min(east, columns))):  # each side of the 180th meridian
            at = _first_from(keys, start + low) if low < past else len(keys)
            while at < len(keys) and keys[at] < start + past:
                found[count], count, at = at, count + 1, at + 1
    return count


@lean
def _first_from(keys: Ints, key: int) -> int:
    """The first place that holds `key` or more, as by `np.searchsorted`, which is slow to compile."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low
