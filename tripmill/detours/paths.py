"""Many routes at once, as `Stretches` of edges, and what is measured of them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints
from tripmill.roads.shapes import Stretches
from tripmill.tracks import ranges


class Spots(NamedTuple):
    """Positions on directed edges."""

    edge: Ints
    offset_m: Floats

    def take(self, rows: Ints) -> "Spots":
        return Spots(self.edge[rows], self.offset_m[rows])


def runs(first: Ints, past: Ints) -> tuple[Ints, Ints]:
    """The numbers from each `first` up to its `past`, end to end, preceded by the bounds between those runs."""
    return np.concatenate([[0], np.cumsum(past - first)]), ranges(first, past)


def owners(bounds: Ints) -> Ints:
    """The run that each item between `bounds` belongs to."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


def joined(paths: Stretches, first: Ints, past: Ints) -> Stretches:
    """The paths from each `first` up to its `past` as one."""
    bounds, rows = runs(paths.bounds[first], paths.bounds[past])
    return Stretches(bounds, paths.edge[rows], paths.from_m[rows], paths.to_m[rows])


def picked(paths: Stretches, rows: Ints) -> Stretches:
    """Some of the paths."""
    return joined(paths, rows, rows + 1)


def ends(paths: Stretches) -> tuple[Spots, Spots]:
    """Where each path begins, and where it ends."""
    return Spots(paths.edge, paths.from_m).take(paths.bounds[:-1]), Spots(paths.edge, paths.to_m).take(
        paths.bounds[1:] - 1
    )


def middles(paths: Stretches) -> Spots:
    """Where the middle stretch of each path begins."""
    return Spots(paths.edge, paths.from_m).take((paths.bounds[:-1] + paths.bounds[1:]) // 2)


def totals(paths: Stretches, per_metre: Floats | float = 1.0) -> Floats:
    """The sum along each path of a rate for each stretch; by default its metres. An empty path was not found: inf."""
    sizes = np.diff(paths.bounds)
    return np.where(
        sizes, np.bincount(owners(paths.bounds), (paths.to_m - paths.from_m) * per_metre, len(sizes)), np.inf
    )


def trip_rows(trips: pd.DataFrame, frame: pd.DataFrame) -> Ints:
    """The row of `trips` that each row of a frame belongs to, by `subject` and `trip_id`, or -1."""
    (subject, subjects), (trip, trip_ids) = pd.factorize(frame.subject), pd.factorize(frame.trip_id)
    pair, pairs = pd.factorize(subject * len(trip_ids) + trip)
    known = subjects.astype("str").get_indexer(trips.subject), trip_ids.astype("str").get_indexer(trips.trip_id)
    place = pd.Index(pairs).get_indexer(np.where(np.minimum(*known) < 0, -1, known[0] * len(trip_ids) + known[1]))
    row: Ints = np.full(len(pairs) + 1, -1)
    row[place] = np.arange(len(trips))
    return np.asarray(row[pair])
