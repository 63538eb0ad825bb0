"""DMDO: points of interest by dilation (Wang, Ding, Fu and Ren 2017).

The paper counts stop points on a grid, keeps the cells over a count, dilates them by a square, and
takes the connected regions. Touching squares chain along a whole coast, so by default each cell
joins only the heaviest cell near it, and every peak is a region.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats, Ints, kernel
from tripmill.pois.dilation import Cells, connected, covering, peaks
from tripmill.pois.grid import Grid, grid_of, key_of, keys_of, mean_positions
from tripmill.settings.pois import PoiSettings

BRIEF_STAY_S = 120.0  # evidence grows in step with a stay up to about this long, and with its logarithm beyond
STRONG = 2  # a cell with this many times the evidence that a poi needs is no mere outskirt of another


class Points(NamedTuple):
    """Evidence of places. `subject` is a number, and `amount`, above 0, is seconds or a count of stop points."""

    subject: Ints
    lat: Floats
    lon: Floats
    amount: Floats


class Bars(NamedTuple):
    """The evidence that a cell must exceed (the paper's theta), and that a region must reach."""

    cell: float
    region: float


class Regions(NamedTuple):
    """The cells that were kept, the `region` of each, and each region's centre and evidence."""

    cells: Cells
    width: int
    region: Ints
    lat: Floats
    lon: Floats
    evidence: Floats

    def locate(self, lat: Floats, lon: Floats) -> Ints:
        """The region that covers each position, or -1. Where two do, the cell's own region or else the heavier wins."""
        position = (np.require(np.asarray(axis), np.float64, ["C", "W"]) for axis in (lat, lon))
        cell, keys = pd.factorize(keys_of(self.cells.grid, *position))
        regions: Ints = covering(self.cells, self.region, self.width // 2, keys)[cell]
        return regions


def dmdo(points: Points, bars: Bars, settings: PoiSettings) -> Regions:
    """Count, binarise, dilate, and describe the regions that hold enough."""
    cells, cell, points = count(points, settings)
    lat, lon = mean_positions(cell, points.lat, points.lon, points.amount)

    kept = cells.weight > bars.cell
    cells, lat, lon = _only(cells, kept), lat[kept], lon[kept]

    width, as_printed = settings.template_cells, settings.regions == "connected"
    top = connected(cells, width) if as_printed else peaks(cells, width, STRONG * max(bars))
    fullest, region = np.unique(top, return_inverse=True)
    lat, lon = (lat[fullest], lon[fullest]) if as_printed else mean_positions(region, lat, lon, cells.weight)

    inside = kept[cell]
    evidence = weigh(region[_renumbered(cell, kept)], points.subject[inside], points.amount[inside], settings)
    enough = evidence >= bars.region
    if as_printed:
        enough &= np.bincount(region) > 1  # one cell dilates to w x w cells, and the paper asks for more
    cells, region = _only(cells, enough[region]), _renumbered(region, enough)
    return Regions(cells, width, region, lat[enough], lon[enough], evidence[enough])


def count(points: Points, settings: PoiSettings) -> tuple[Cells, Ints, Points]:
    """The cells that hold points; the place among them of each point; and the points, with their runs joined."""
    grid = grid_of(settings.cell_m, even=settings.even_cells)
    keys, points = _joined_runs(grid, points)
    cell, keys = pd.factorize(keys, sort=True)
    return Cells(grid, keys, weigh(cell, points.subject, points.amount, settings)), cell, points


def weigh(group: Ints, subject: Ints, amount: Floats, settings: PoiSettings) -> Floats:
    """Each group's evidence. The paper counts points, so one parked ship outweighs a busy ferry pier.

    By default each subject adds the logarithm of its time there.
    """
    if settings.evidence == "slow_fixes":
        return np.bincount(group, amount).astype(np.float64)
    pair, pairs = pd.factorize(group * (subjects := subject.max(initial=0) + 1) + subject)
    return np.bincount(pairs // subjects, np.log1p(np.bincount(pair, amount) / BRIEF_STAY_S)).astype(np.float64)


@kernel
def _joined_runs(grid: Grid, points: Points) -> tuple[Ints, Points]:
    """A subject's successive points in one cell as one point at their mean, with that cell's key."""
    keys, subject = np.empty(len(points.lat), np.int64), np.empty(len(points.lat), np.int64)
    (lat, lon, amount), run = np.empty((3, len(points.lat))), -1
    for i, more in enumerate(points.amount):
        key = key_of(grid, points.lat[i], points.lon[i])
        if run < 0 or key != keys[run] or points.subject[i] != subject[run]:
            run += 1
            keys[run], subject[run], lat[run], lon[run], amount[run] = key, points.subject[i], 0, 0, 0
        amount[run] += more
        lat[run] += (points.lat[i] - lat[run]) * (more / amount[run])
        lon[run] += (points.lon[i] - lon[run]) * (more / amount[run])
    return keys[: run + 1], Points(subject[: run + 1], lat[: run + 1], lon[: run + 1], amount[: run + 1])


def _only(cells: Cells, kept: Flags) -> Cells:
    return Cells(cells.grid, cells.keys[kept], cells.weight[kept])


def _renumbered(numbers: Ints, kept: Flags) -> Ints:
    """Those of the numbers that are kept, counted again from 0."""
    return (np.cumsum(kept) - 1)[numbers[kept[numbers]]]
