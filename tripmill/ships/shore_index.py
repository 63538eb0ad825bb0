"""Outlines of land as flat arrays, in which the shore near any position is found at once.

Run as a script, this writes the index of OpenStreetMap's whole coastline into a folder. That takes a gigabyte, which is
why it has a process of its own. It imports nothing of tripmill, so the script runs from any folder.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

UNITS_PER_DEGREE = 10_000_000  # as in OpenStreetMap; 180 degrees then fit in 32 bits
CELLS_PER_DEGREE = 20  # a cell is 5.6 km high, and on a coast holds some tens of segments
COLUMNS = 360 * CELLS_PER_DEGREE
ROWS = 180 * CELLS_PER_DEGREE
_BATCH = 10_000  # polygons that are taken apart at a time, since each step copies them


class ShoreIndex(NamedTuple):
    """The segments of closed rings, by the cell in which each starts. No segment is longer than a cell.

    vertices: rows of longitude and latitude, in `UNITS_PER_DEGREE`, ring after ring.
    segments: the vertex at which each segment starts, in order of cell. It ends at the next vertex.
    keys: `column * ROWS + row` of each cell that has segments, in order.
    bounds: those of cell `k` are `segments[bounds[k] : bounds[k + 1]]`.
    ring_bounds: the vertices of ring `r` are `vertices[ring_bounds[r] : ring_bounds[r + 1]]`.
    ring_boxes: the west, south, east and north of each ring.
    ring_shells: the outer ring of each ring's polygon.
    """

    vertices: NDArray[np.int32]
    segments: NDArray[np.int32]
    keys: NDArray[np.int32]
    bounds: NDArray[np.int32]
    ring_bounds: NDArray[np.int32]
    ring_boxes: NDArray[np.int32]
    ring_shells: NDArray[np.int32]

    @classmethod
    def of(cls, polygons: np.ndarray) -> "ShoreIndex":
        """The index of polygons in degrees, which must not overlap."""
        batches = [_rings_of(polygons[first : first + _BATCH]) for first in range(0, len(polygons), _BATCH)]
        vertices, ring_sizes = map(np.concatenate, zip(*batches, strict=True))
        ring_bounds = _bounds(ring_sizes)
        corners = [extreme.reduceat(vertices, ring_bounds[:-1]) for extreme in (np.minimum, np.maximum)]
        ring_counts = 1 + shapely.get_num_interior_rings(polygons)
        ring_shells = np.repeat(_bounds(ring_counts)[:-1], ring_counts)

        starts_segment = np.ones(len(vertices), bool)
        starts_segment[ring_bounds[1:] - 1] = False
        segments = np.flatnonzero(starts_segment).astype(np.int32)

        column, row = (vertices[segments] // (UNITS_PER_DEGREE // CELLS_PER_DEGREE)).T
        key = (column + COLUMNS // 2).clip(0, COLUMNS - 1) * ROWS + (row + ROWS // 2).clip(0, ROWS - 1)
        keys, counts = np.unique(key, return_counts=True)
        segments = segments[np.argsort(key, kind="stable")]
        index = cls(vertices, segments, keys, _bounds(counts), ring_bounds, np.hstack(corners), ring_shells)
        for array in index:
            array.flags.writeable = False  # like those that are loaded, so that Numba compiles for one kind only
        return index

    @classmethod
    def load(cls, folder: Path) -> "ShoreIndex":
        """Map the files into memory, so that only the parts that are looked at are read."""
        return cls._make(np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in cls._fields)

    def save(self, folder: Path) -> None:
        for name, array in self._asdict().items():
            np.save(folder / f"{name}.npy", array)


def _bounds(sizes: np.ndarray) -> NDArray[np.int32]:
    return np.append(0, np.cumsum(sizes)).astype(np.int32)


def _rings_of(polygons: np.ndarray) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The vertices of all the rings, with more added along long segments, and how many each ring has."""
    rings = shapely.segmentize(shapely.get_rings(polygons), 1 / CELLS_PER_DEGREE)
    vertices = np.rint(shapely.get_coordinates(rings) * UNITS_PER_DEGREE).astype(np.int32)
    return vertices, shapely.get_num_coordinates(rings)


if __name__ == "__main__":
    from roaring_landmask import LandmaskProvider, Shapes

    land = shapely.get_parts(shapely.from_wkb(Shapes.wkb(LandmaskProvider.Osm)))
    ShoreIndex.of(land).save(Path(sys.argv[1]))
