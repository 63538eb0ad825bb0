"""Many paths over the roads at once, as flat arrays."""

from collections.abc import Sequence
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

    def take(self, rows: Ints) -> "EdgePaths":
        """Some of the paths."""
        first = self.bounds[rows]
        past = self.bounds[rows + 1]
        traversals = ranges(first, past)
        return EdgePaths(bounds_of(past - first), self.edge[traversals], self.from_m[traversals], self.to_m[traversals])

    @classmethod
    def none(cls) -> "EdgePaths":
        """No paths."""
        return cls(np.zeros(1, np.int64), np.empty(0, np.int64), np.empty(0), np.empty(0))

    @classmethod
    def concatenated(cls, parts: Sequence["EdgePaths"]) -> "EdgePaths":
        """The paths of one part after those of another."""
        return cls(
            bounds=bounds_of(np.concatenate([np.diff(part.bounds) for part in parts])),
            edge=np.concatenate([part.edge for part in parts]),
            from_m=np.concatenate([part.from_m for part in parts]),
            to_m=np.concatenate([part.to_m for part in parts]),
        )
