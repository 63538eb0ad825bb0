"""Corridors: the cells of the map through which diaries' rides have run, by mode.

They stand in for a map of bus routes and railways, and are learned from the project's own diaries.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.kernels import Flags, Floats, Ints
from tripmill.modes.steps import Pieces
from tripmill.settings.modes import MODES

VEHICLES = ("bike", "bus", "car", "rail")
CELL_M = 150.0  # about one step of a vehicle, so that a ride marks most cells on its way
AXES = 4  # directions are told apart, so that a road does not inherit from the railway that crosses it
RIDING_MPS = 2.0  # the slowest that anyone cycles
COLUMNS = 1 << 20  # more cells than go round the equator


class Marks(NamedTuple):
    """A piece entered a cell at a time."""

    piece: Ints
    cell: Ints
    time_s: Floats

    @classmethod
    def joined(cls, parts: Sequence["Marks"], pieces: list[int]) -> "Marks":
        """The marks of several lots of so many pieces each, which are numbered on."""
        piece, cell, time_s = map(np.concatenate, zip(*parts, strict=True))
        return cls(piece + np.repeat(np.cumsum(pieces) - pieces, [len(part.piece) for part in parts]), cell, time_s)

    def of(self, chosen: Flags) -> "Marks":
        """The marks of the chosen pieces, which are numbered anew."""
        kept = chosen[self.piece]
        return Marks((np.cumsum(chosen) - 1)[self.piece[kept]], self.cell[kept], self.time_s[kept])


def find_marks(pieces: Pieces) -> Marks:
    """The cells that each piece passed at a riding speed."""
    steps = pieces.steps
    step = np.flatnonzero(steps.speed_mps > RIDING_MPS)
    row = np.rint(steps.lat[step] * (METRES_PER_DEGREE / CELL_M))
    column = np.rint(
        steps.lon[step] * np.cos(row * np.radians(CELL_M / METRES_PER_DEGREE)) * (METRES_PER_DEGREE / CELL_M)
    )
    axis = np.rint(steps.heading[step] * (AXES / np.pi)).astype(np.int64) % AXES
    cell, piece = (
        (row * COLUMNS + column).astype(np.int64) * AXES + axis,
        pieces.spread(np.arange(len(pieces.stretch)))[step],
    )
    enters = (np.diff(cell, prepend=-1) != 0) | (np.diff(piece, prepend=-1) != 0)
    return Marks(piece[enters], cell[enters], steps.end_s[step[enters]])


class Corridors(NamedTuple):
    """For each of `cells`, in order, the number of rides in each of `VEHICLES` that passed it."""

    cells: Ints
    rides: Ints

    @classmethod
    def none(cls) -> "Corridors":
        """No corridors."""
        return cls(np.empty(0, np.int64), np.empty((len(VEHICLES), 0), np.int64))

    @classmethod
    def learn(cls, marks: Marks, mode: Ints) -> "Corridors":
        """From pieces whose modes are numbered as in `MODES`, or -1 where they are not known."""
        column = np.append(pd.Index(VEHICLES).get_indexer(MODES), -1)[mode][marks.piece]
        cell, cells = pd.factorize(marks.cell[column >= 0], sort=True)
        rides = np.bincount(column[column >= 0] * len(cells) + cell, minlength=len(VEHICLES) * len(cells))
        return cls(cells, rides.reshape(len(VEHICLES), len(cells)))

    def features(self, marks: Marks, pieces: int) -> dict[str, Floats]:
        """Each mode's mean share of the rides in the cells that a piece passed; NaN if it passed no known cell.

        Roots keep one commuter from owning a street, and the 1 leaves doubt about a cell that few have passed.
        """
        row = pd.Index(self.cells).get_indexer(marks.cell)
        piece, roots = marks.piece[row >= 0], np.sqrt(self.rides.take(row[row >= 0], axis=1))
        passed = np.where(np.bincount(piece, minlength=pieces), np.bincount(marks.piece, minlength=pieces), np.nan)
        shares = zip(VEHICLES, roots / (1 + roots.sum(axis=0)), strict=True)
        return {f"{mode}_corridor": np.bincount(piece, share, pieces) / passed for mode, share in shares}
