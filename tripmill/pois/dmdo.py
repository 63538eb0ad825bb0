"""DMDO: points of interest by dilation (Wang, Ding, Fu and Ren 2017).

The paper counts stop points on a grid, keeps the cells over a count, dilates them by a square, and
takes the connected regions. Touching squares chain along a whole coast, so by default each cell
joins only the heaviest cell near it, and every peak is a region.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints, inline, kernel
from tripmill.pois.grid import Grid, around, grid_of, keys_of, mean_positions
from tripmill.settings.pois import PoiSettings

BRIEF_STAY_S = 120.0  # evidence grows in step with a stay up to about this long, and with its logarithm beyond
STRONG = 2  # a cell with this many times the evidence that a poi needs is no mere outskirt of another


class Points(NamedTuple):
    """Evidence of places. `subject` is a number, and `amount` seconds of stay, or stop points for `slow_fixes`."""

    subject: Ints
    lat: Floats
    lon: Floats
    amount: Floats


class Bars(NamedTuple):
    """The evidence that a cell must exceed (the paper's theta), and that a region must reach."""

    cell: float
    region: float


class Cells(NamedTuple):
    """Cells of a grid in order of key, with the evidence in each."""

    grid: Grid
    keys: Ints
    weight: Floats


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
        cell, keys = pd.factorize(keys_of(self.cells.grid, np.array(lat), np.array(lon)), sort=True)
        own, near = (heaviest_near(self.cells, keys, reach) for reach in (0, self.width // 2))
        found: Ints = np.append(self.region, -1)[np.where(own >= 0, own, near)][cell]
        return found


def dmdo(points: Points, bars: Bars, settings: PoiSettings) -> Regions:
    """Count, binarise, dilate, and describe the regions that hold enough."""
    cells, cell = count(points, settings)
    lat, lon = mean_positions(cell, points.lat, points.lon, points.amount)

    kept = cells.weight > bars.cell
    cells, lat, lon = _only(cells, kept), lat[kept], lon[kept]

    width = settings.template_cells
    top = connected(cells, width) if settings.regions == "connected" else peaks(cells, width, STRONG * max(bars))
    fullest, region = np.unique(top, return_inverse=True)

    inside = kept[cell]
    of_point = region[(np.cumsum(kept) - 1)[cell[inside]]]
    evidence = weigh(of_point, points.subject[inside], points.amount[inside], settings)
    enough = evidence >= bars.region
    if settings.regions == "connected":
        enough &= np.bincount(region) > 1  # one cell dilates to w x w cells, and the paper asks for more
        lat, lon = lat[fullest], lon[fullest]
    else:
        lat, lon = mean_positions(region, lat, lon, cells.weight)
    number = (np.cumsum(enough) - 1)[region[enough[region]]]
    return Regions(
        _only(cells, enough[region]), settings.template_cells, number, lat[enough], lon[enough], evidence[enough]
    )


def count(points: Points, settings: PoiSettings) -> tuple[Cells, Ints]:
    """The cells that hold points, and each point's place among them."""
    grid = grid_of(settings.cell_m, even=settings.even_cells)
    cell, keys = pd.factorize(keys_of(grid, points.lat, points.lon), sort=True)
    return Cells(grid, keys, weigh(cell, points.subject, points.amount, settings)), cell


def weigh(group: Ints, subject: Ints, amount: Floats, settings: PoiSettings) -> Floats:
    """Each group's evidence. The paper counts points, so one parked ship outweighs a busy ferry pier.

    By default each subject adds the logarithm of its time there.
    """
    if settings.evidence == "slow_fixes":
        return np.bincount(group, amount).astype(np.float64)
    pair, pairs = pd.factorize(group * (subjects := subject.max(initial=0) + 1) + subject)
    return np.bincount(pairs // subjects, np.log1p(np.bincount(pair, amount) / BRIEF_STAY_S)).astype(np.float64)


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
        best[k] = -1
        for i in range(around(cells.grid, cells.keys, key, reach, near)):
            if best[k] < 0 or _outweighs(cells.weight, near[i], best[k]):
                best[k] = near[i]
    return best


@inline
def _outweighs(weight: Floats, a: int, b: int) -> bool:
    return bool(weight[a] > weight[b] or (weight[a] == weight[b] and a < b))


@kernel
def _root(top: Ints, cell: int) -> int:
    while top[cell] != cell:
        top[cell] = top[top[cell]]
        cell = top[cell]
    return cell


def _only(cells: Cells, kept: np.ndarray) -> Cells:
    return Cells(cells.grid, cells.keys[kept], cells.weight[kept])
