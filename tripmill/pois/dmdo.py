"""DMDO: points of interest by dilation (Wang, Ding, Fu and Ren 2017).

The paper counts stop points on a grid, keeps the cells over a count, dilates each by a square, and takes the
connected regions. Touching squares can join a whole coast. So by default each cell joins only the heaviest cell near
it, and every peak is a region.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats, Ints, kernel
from tripmill.pois.dilation import OccupiedCells, connected, covering_regions, peaks
from tripmill.pois.grid import PoiGrid, grid_of, key_of, keys_of, mean_positions
from tripmill.settings.pois import PoiSettings

# Both were set by judgement, and checked against one day of ships in US waters.
BRIEF_STOP_S = 120.0  # evidence grows in proportion to a subject's time up to about this, and with its logarithm beyond
STRONG_PEAK_FACTOR = 2  # a peak with this many times the evidence that a poi needs joins no other peak


class Points(NamedTuple):
    """Evidence of places. `subject` is a number. `amount` is seconds, or a count of stop points, and is above 0."""

    subject: Ints
    lat: Floats
    lon: Floats
    amount: Floats


class EvidenceThresholds(NamedTuple):
    """The evidence that a `cell` must exceed, which is the paper's theta, and that a `region` must reach."""

    cell: float
    region: float


class Regions(NamedTuple):
    """What DMDO found.

    cells: the cells that belong to some region, each of which is dilated by a square of `width` cells.
    region: the number of each of those cells' region.
    lat, lon, evidence: the centre and the evidence of each region.
    """

    cells: OccupiedCells
    width: int
    region: Ints
    lat: Floats
    lon: Floats
    evidence: Floats

    def locate(self, lat: Floats, lon: Floats) -> Ints:
        """The region that covers each position, or -1."""
        return regions_at(self.cells, self.region, self.width, lat, lon)

    def inside(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows whose `lat, lon` lies in some region, each with the number of that `region`."""
        region = self.locate(rows.lat, rows.lon)
        return rows.assign(region=region)[region >= 0]


def regions_at(cells: OccupiedCells, region: Ints, width: int, lat: Floats, lon: Floats) -> Ints:
    """The `region` of the dilated cell that covers each position, or -1.

    Where several do, it is that of the position's own cell, or else that of the heaviest cell nearby.
    """
    # Numba would compile the kernel again for arrays that are read-only or not contiguous.
    lat = np.require(np.asarray(lat), np.float64, ["C", "W"])
    lon = np.require(np.asarray(lon), np.float64, ["C", "W"])
    cell, keys = pd.factorize(keys_of(cells.grid, lat, lon))
    regions: Ints = covering_regions(cells, region, width // 2, keys)[cell]
    return regions


def dmdo(points: Points, thresholds: EvidenceThresholds, settings: PoiSettings) -> Regions:
    """Sum the evidence in each cell, keep the heavy cells, join them into regions, and keep the heavy regions."""
    cells, cell_of_point, points = on_grid(points, settings)
    cell_lat, cell_lon = mean_positions(cell_of_point, points.lat, points.lon, points.amount)

    is_heavy = cells.weight > thresholds.cell
    cells = _only(cells, is_heavy)
    cell_lat, cell_lon = cell_lat[is_heavy], cell_lon[is_heavy]
    points = Points._make(column[is_heavy[cell_of_point]] for column in points)
    cell_of_point = _renumbered(cell_of_point, is_heavy)

    width = settings.template_cells
    if settings.regions == "connected":
        fullest_cell, region = np.unique(connected(cells, width), return_inverse=True)
        lat, lon = cell_lat[fullest_cell], cell_lon[fullest_cell]
        fewest_cells = 2  # one cell dilates to w x w cells, and the paper asks for more than that
    else:
        strong_weight = STRONG_PEAK_FACTOR * max(thresholds.cell, thresholds.region)
        _, region = np.unique(peaks(cells, width, strong_weight), return_inverse=True)
        lat, lon = mean_positions(region, cell_lat, cell_lon, cells.weight)
        fewest_cells = 1

    evidence = _evidence_by_group(region[cell_of_point], points, settings)
    is_poi = (evidence >= thresholds.region) & (np.bincount(region) >= fewest_cells)
    return Regions(
        cells=_only(cells, is_poi[region]),
        width=width,
        region=_renumbered(region, is_poi),
        lat=lat[is_poi],
        lon=lon[is_poi],
        evidence=evidence[is_poi],
    )


def on_grid(points: Points, settings: PoiSettings) -> tuple[OccupiedCells, Ints, Points]:
    """Put the points on the grid. A subject's successive points in one cell are first merged into one.

    The results are the cells that hold points, the place among those of each merged point, and the merged points.
    """
    grid = grid_of(settings.cell_m, even=settings.even_cells)
    key_of_point, points = _merged_runs(grid, points)
    cell_of_point, keys = pd.factorize(key_of_point, sort=True)
    weight = _evidence_by_group(cell_of_point, points, settings)
    return OccupiedCells(grid, keys, weight), cell_of_point, points


def _evidence_by_group(group: Ints, points: Points, settings: PoiSettings) -> Floats:
    """The evidence of each group of points, such as a cell or a region.

    The paper counts the points, so one laid-up ship outweighs a busy ferry pier. By default each subject adds the
    logarithm of its time there.
    """
    if settings.evidence == "slow_fixes":
        return np.bincount(group, points.amount).astype(np.float64)
    subject_count = points.subject.max(initial=0) + 1
    pair, pair_codes = pd.factorize(group * subject_count + points.subject)
    group_of_pair = pair_codes // subject_count
    seconds_of_pair = np.bincount(pair, points.amount)
    return np.bincount(group_of_pair, np.log1p(seconds_of_pair / BRIEF_STOP_S)).astype(np.float64)


@kernel
def _merged_runs(grid: PoiGrid, points: Points) -> tuple[Ints, Points]:
    """Each run of a subject's points in one cell as one point at their weighted mean, and the key of its cell."""
    size = len(points.lat)
    keys = np.empty(size, np.int64)
    subject = np.empty(size, np.int64)
    lat, lon, amount = np.zeros((3, size))
    run = -1
    for i in range(size):
        key = key_of(grid, points.lat[i], points.lon[i])
        if run < 0 or key != keys[run] or points.subject[i] != subject[run]:
            run += 1
            keys[run] = key
            subject[run] = points.subject[i]
        amount[run] += points.amount[i]
        share = points.amount[i] / amount[run]
        lat[run] += (points.lat[i] - lat[run]) * share
        lon[run] += (points.lon[i] - lon[run]) * share
    runs = run + 1
    return keys[:runs], Points(subject[:runs], lat[:runs], lon[:runs], amount[:runs])


def _only(cells: OccupiedCells, is_kept: Flags) -> OccupiedCells:
    return OccupiedCells(cells.grid, cells.keys[is_kept], cells.weight[is_kept])


def _renumbered(numbers: Ints, is_kept: Flags) -> Ints:
    """Drop each number `n` for which `is_kept[n]` is false, and number the kept ones again from 0."""
    new_number = np.cumsum(is_kept) - 1
    return new_number[numbers[is_kept[numbers]]]
