"""Corridors: for each kind of vehicle, the cells of the map through which the diaries' rides have passed.

They stand in for a map of bus routes and railways, and are learned from the project's own diaries.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.kernels import Flags, Floats, Ints
from tripmill.modes.steps import TripPieces
from tripmill.settings.modes import MODES

VEHICLES = ("bike", "bus", "car", "rail")
SLOWEST_RIDE_MPS = 2.0  # nobody cycles more slowly
CELL_M = 150.0  # about one step of a vehicle, so that a ride has a step in most of the cells on its way
# Each square of the map is four cells, one for each axis of travel: north-south, east-west and the two diagonals.
# So a road learns nothing from the railway that crosses it.
AXES = 4
_CELLS_PER_ROW = 1 << 20  # more than go round the equator


class CellEntries(NamedTuple):
    """Each time that a piece entered a cell at riding speed, in order of piece and time."""

    piece: Ints
    cell: Ints
    time_s: Floats

    @classmethod
    def joined(cls, batches: Sequence["CellEntries"], piece_counts: Sequence[int]) -> "CellEntries":
        """The entries of several batches, with the pieces of each numbered on from those of the batch before."""
        first_pieces = np.cumsum(piece_counts) - piece_counts
        return cls(
            piece=np.concatenate([batch.piece + first for batch, first in zip(batches, first_pieces, strict=True)]),
            cell=np.concatenate([batch.cell for batch in batches]),
            time_s=np.concatenate([batch.time_s for batch in batches]),
        )

    def of_pieces(self, is_chosen: Flags) -> "CellEntries":
        """The entries of the chosen pieces, which are numbered again from 0."""
        new_number = np.cumsum(is_chosen) - 1
        is_kept = is_chosen[self.piece]
        return CellEntries(new_number[self.piece[is_kept]], self.cell[is_kept], self.time_s[is_kept])


def find_cell_entries(pieces: TripPieces) -> CellEntries:
    """The cells that each piece passed at riding speed."""
    steps = pieces.steps
    riding = np.flatnonzero(steps.speed_mps > SLOWEST_RIDE_MPS)
    cell = _cells(steps.lat[riding], steps.lon[riding], steps.heading[riding])
    piece = pieces.at_steps(np.arange(len(pieces)))[riding]
    is_entry = (np.diff(cell, prepend=-1) != 0) | (np.diff(piece, prepend=-1) != 0)
    return CellEntries(piece[is_entry], cell[is_entry], steps.end_s[riding[is_entry]])


def _cells(lat: Floats, lon: Floats, heading: Floats) -> Ints:
    """The number of the cell for each position and heading in radians."""
    cells_per_degree = METRES_PER_DEGREE / CELL_M
    row = np.rint(lat * cells_per_degree)
    row_lat_radians = row * np.radians(CELL_M / METRES_PER_DEGREE)
    column = np.rint(lon * np.cos(row_lat_radians) * cells_per_degree)
    square = (row * _CELLS_PER_ROW + column).astype(np.int64)
    axis = np.rint(heading * (AXES / np.pi)).astype(np.int64) % AXES
    cells: Ints = square * AXES + axis
    return cells


class Corridors(NamedTuple):
    """`rides[v, c]` is the number of labelled rides in `VEHICLES[v]` that entered `cells[c]`. The cells are sorted."""

    cells: Ints
    rides: Ints

    @classmethod
    def none(cls) -> "Corridors":
        """No corridors, as before any diary."""
        return cls(np.empty(0, np.int64), np.empty((len(VEHICLES), 0), np.int64))

    @classmethod
    def learn(cls, entries: CellEntries, mode: Ints) -> "Corridors":
        """Count the rides of pieces whose `mode` is a place in `MODES`, or -1 where it is not known."""
        vehicle_of_mode = pd.Index(VEHICLES).get_indexer(MODES)
        vehicle_of_piece = np.where(mode >= 0, vehicle_of_mode[mode], -1)
        vehicle = vehicle_of_piece[entries.piece]
        is_ride = vehicle >= 0
        cell, cells = pd.factorize(entries.cell[is_ride], sort=True)
        rides = np.bincount(vehicle[is_ride] * len(cells) + cell, minlength=len(VEHICLES) * len(cells))
        return cls(cells, rides.reshape(len(VEHICLES), len(cells)))

    def features(self, entries: CellEntries, piece_count: int) -> dict[str, Floats]:
        """For each vehicle, its mean share of the rides in the cells that each piece entered.

        The features are NaN for a piece that entered no known cell.
        """
        cell = pd.Index(self.cells).get_indexer(entries.cell)
        is_known = cell >= 0
        piece = entries.piece[is_known]

        # Square roots keep one commuter's many rides from deciding a street alone.
        votes = np.sqrt(self.rides.take(cell[is_known], axis=1))
        # The extra vote keeps every share low in a cell that few rides have entered.
        shares = votes / (1 + votes.sum(axis=0))

        has_known_cell = np.bincount(piece, minlength=piece_count) > 0
        cells_entered = np.where(has_known_cell, np.bincount(entries.piece, minlength=piece_count), np.nan)
        return {
            f"{vehicle}_corridor": np.bincount(piece, share, piece_count) / cells_entered
            for vehicle, share in zip(VEHICLES, shares, strict=True)
        }
