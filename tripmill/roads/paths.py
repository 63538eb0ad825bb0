"""Many paths over the roads at once, as flat arrays."""

from typing import NamedTuple

import numpy as np

from tripmill.kernels import Floats, Ints
from tripmill.ragged import bounds_of, group_of_items
from tripmill.tracks import ranges


class EdgePositions(NamedTuple):
    """Positions on directed edges."""

    edge: Ints
    offset_m: Floats

    def take(self, rows: Ints) -> "EdgePositions":
        """Some of the positions."""
        return EdgePositions(self.edge[rows], self.offset_m[rows])


class EdgePaths(NamedTuple):
    """Path `k` is the traversals `bounds[k]` up to `bounds[k + 1]`. A path with none is one that was not found.

    A traversal covers its `edge` from the offset `from_m` to the offset `to_m`.
    """

    bounds: Ints
    edge: Ints
    from_m: Floats
    to_m: Floats

    def origins(self) -> EdgePositions:
        """Where each path begins."""
        first = self.bounds[:-1]
        return EdgePositions(self.edge[first], self.from_m[first])

    def destinations(self) -> EdgePositions:
        """Where each path ends."""
        last = self.bounds[1:] - 1
        return EdgePositions(self.edge[last], self.to_m[last])

    def middles(self) -> EdgePositions:
        """Where the middle traversal of each path begins."""
        middle = (self.bounds[:-1] + self.bounds[1:]) // 2
        return EdgePositions(self.edge[middle], self.from_m[middle])

    def totals(self, per_metre: Floats | float = 1.0) -> Floats:
        """The sum over each path of each traversal's metres times its rate. It is infinite for a path not found."""
        sizes = np.diff(self.bounds)
        amounts = (self.to_m - self.from_m) * per_metre
        sums = np.bincount(group_of_items(self.bounds), amounts, len(sizes))
        return np.where(sizes > 0, sums, np.inf)

    def joined(self, first: Ints, past: Ints) -> "EdgePaths":
        """One path for each range: the paths from `first` up to `past`, end to end."""
        first_traversal = self.bounds[first]
        past_traversal = self.bounds[past]
        rows = ranges(first_traversal, past_traversal)
        bounds = bounds_of(past_traversal - first_traversal)
        return EdgePaths(bounds, self.edge[rows], self.from_m[rows], self.to_m[rows])

    def take(self, rows: Ints) -> "EdgePaths":
        """Some of the paths."""
        return self.joined(rows, rows + 1)

    def followed_by(self, others: "EdgePaths") -> "EdgePaths":
        """These paths, and then the others."""
        return EdgePaths(
            bounds=np.concatenate([self.bounds, self.bounds[-1] + others.bounds[1:]]),
            edge=np.concatenate([self.edge, others.edge]),
            from_m=np.concatenate([self.from_m, others.from_m]),
            to_m=np.concatenate([self.to_m, others.to_m]),
        )
