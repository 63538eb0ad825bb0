"""A sparse grid over the whole Earth. Only the cells that hold something exist, as sorted integer keys."""

import math
from typing import NamedTuple

import numpy as np

from tripmill.geodesy import METRES_PER_DEGREE, cos_lat
from tripmill.kernels import Floats, Ints, kernel, lean

DEGREE_DECIMALS = 7  # positions are given to a centimetre


class PoiGrid(NamedTuple):
    """`rows` of equal height, from the south pole to the north.

    On an `even` grid a row holds fewer cells towards the poles, so that cells stay square. Otherwise every row holds
    as many as the equator's, which is `2 * rows`. A cell's key is `row * 2 * rows + column`.

    Adding a multiple of `size` to a key moves its cell to a separate copy of the grid, where it is no neighbour of
    any cell of this copy.
    """

    rows: int
    even: bool

    @property
    def size(self) -> int:
        """A number above every key."""
        return 2 * self.rows * self.rows


def grid_of(cell_m: float, *, even: bool = True) -> PoiGrid:
    """The grid whose cells are about `cell_m` high."""
    return PoiGrid(round(180 * METRES_PER_DEGREE / cell_m), even)


def mean_positions(group: Ints, lat: Floats, lon: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The weighted mean latitude and longitude of each group of nearby positions.

    Longitudes are measured from one member of the group, so a group may straddle the 180th meridian.
    """
    total_weight = np.bincount(group, weight)
    mean_lat = np.bincount(group, weight * lat) / total_weight
    reference_lon = np.empty(len(total_weight))
    reference_lon[group] = lon
    east_deg = _wrapped(lon - reference_lon[group])
    mean_east_deg = np.bincount(group, weight * east_deg) / total_weight
    return mean_lat, _wrapped(reference_lon + mean_east_deg)


def _wrapped(degrees: Floats) -> Floats:
    """Longitudes, or differences of them, brought into -180 to 180."""
    turns: Floats = np.rint(degrees / 360)
    return degrees - 360 * turns


@kernel
def _column_count(grid: PoiGrid, row: int) -> int:
    middle_lat = (row + 0.5) * 180 / grid.rows - 90
    share_of_equator = cos_lat(middle_lat) if grid.even else 1.0
    return max(1, int(2 * grid.rows * share_of_equator + 0.5))


@kernel
def key_of(grid: PoiGrid, lat: float, lon: float) -> int:
    """The key of the cell that holds a position."""
    row = min(int((lat + 90) / 180 * grid.rows), grid.rows - 1)
    columns = _column_count(grid, row)
    column = min(int((lon + 180) / 360 * columns), columns - 1)
    return row * 2 * grid.rows + column


@kernel
def keys_of(grid: PoiGrid, lat: Floats, lon: Floats) -> Ints:
    """The key of the cell that holds each position."""
    keys = np.empty(len(lat), np.int64)
    for i in range(len(lat)):
        keys[i] = key_of(grid, lat[i], lon[i])
    return keys


@kernel
def squares(grid: PoiGrid, keys: Ints, width: int) -> Floats:
    """A row of west, south, east and north, in degrees, for the square of `width` cells around each cell.

    West and east may lie beyond the 180th meridian.
    """
    boxes = np.empty((len(keys), 4))
    cell_height_deg = 180 / grid.rows
    half_width = width / 2
    for i, key in enumerate(keys):
        row, column = divmod(key, 2 * grid.rows)
        cell_width_deg = 360 / _column_count(grid, row)
        boxes[i, 0] = (column + 0.5 - half_width) * cell_width_deg - 180
        boxes[i, 1] = max((row + 0.5 - half_width) * cell_height_deg - 90, -90.0)
        boxes[i, 2] = (column + 0.5 + half_width) * cell_width_deg - 180
        boxes[i, 3] = min((row + 0.5 + half_width) * cell_height_deg - 90, 90.0)
    return boxes


@lean
def find_nearby(grid: PoiGrid, keys: Ints, key: int, reach: int, nearby: Ints) -> int:
    """Find those of the sorted `keys` that lie within `reach` rows and columns of the cell `key`.

    Their places in `keys` are written to the start of `nearby`, and their number is returned.
    """
    keys_per_row = 2 * grid.rows
    column = key % keys_per_row
    row = key // keys_per_row % grid.rows  # the same in every copy of the grid
    share_of_turn = (column + 0.5) / _column_count(grid, row)
    count = 0
    for other_row in range(max(row - reach, 0), min(row + reach + 1, grid.rows)):
        columns = _column_count(grid, other_row)
        row_key = key - column + (other_row - row) * keys_per_row
        west = (math.floor(share_of_turn * columns) - reach) % columns
        past_east = west + min(2 * reach + 1, columns)
        if past_east > columns:  # the columns go on at the other side of the 180th meridian
            count = _append_between(keys, row_key, row_key + past_east - columns, nearby, count)
        count = _append_between(keys, row_key + west, row_key + min(past_east, columns), nearby, count)
    return count


@lean
def _append_between(keys: Ints, first_key: int, past_key: int, found: Ints, count: int) -> int:
    """Append to `found[:count]` the places of the keys from `first_key` up to `past_key`. Return the new count."""
    place = _first_at_least(keys, first_key)
    while place < len(keys) and keys[place] < past_key:
        found[count] = place
        count += 1
        place += 1
    return count


@lean
def _first_at_least(keys: Ints, key: int) -> int:
    """The first place that holds `key` or more. `np.searchsorted` does the same, but is slow to compile."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low
