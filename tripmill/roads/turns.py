"""The turns from each edge onto the next, which are the arcs that a route search follows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tripmill.kernels import Flags, Ints
from tripmill.roads.ways import Restriction


class Turns(NamedTuple):
    """The turns at the end of edge `e` are `bounds[e]` up to `bounds[e + 1]`. Turn `t` leads onto the edge `onto[t]`.

    Every turn is listed: U-turns, those that a restriction has `banned`, and those onto a wrong-way edge.
    """

    bounds: NDArray[np.int32]
    onto: NDArray[np.int32]
    banned: Flags

    def origins(self) -> Ints:
        """The edge that each turn leaves."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def u_turns(self) -> Flags:
        """Whether each turn leads back along the same street."""
        back: Flags = self.onto == self.origins() ^ 1
        return back


def turns_of(start_node: Ints, way_id: Ints, restrictions: Sequence[Restriction]) -> Turns:
    """Join edges, given the node at which each starts and the way that it is part of."""
    opposite = np.arange(len(start_node)) ^ 1
    start, _ = pd.factorize(start_node)
    leaving, degree = np.argsort(start, kind="stable").astype(np.int32), np.bincount(start)
    end = start[opposite]
    bounds = np.r_[0, np.cumsum(degree[end])]
    origin = np.repeat(np.arange(len(end), dtype=np.int32), degree[end])
    onto = leaving[np.arange(bounds[-1]) + ((np.cumsum(degree) - degree)[end] - bounds[:-1])[origin]]
    turns = Turns(bounds.astype(np.int32), onto, np.zeros(len(onto), bool))
    _ban(turns, start_node, way_id, restrictions)
    return turns


def _ban(turns: Turns, start_node: Ints, way_id: Ints, restrictions: Sequence[Restriction]) -> None:
    """Mark the turns that restrictions forbid. One that names a road which is not on the map is ignored."""
    leaving = np.flatnonzero(np.isin(start_node, [restriction.via_node for restriction in restrictions]))
    arriving: dict[tuple[int, int], list[int]] = {}
    for edge in leaving.tolist():
        arriving.setdefault((way_id[edge], start_node[edge]), []).append(edge ^ 1)
    for from_way, via_node, to_way, rule in restrictions:
        for edge in arriving.get((from_way, via_node), []):
            own = slice(turns.bounds[edge], turns.bounds[edge + 1])
            named = way_id[turns.onto[own]] == to_way
            if from_way == to_way:  # a way that runs through the node: back along it, or on
                named &= (turns.onto[own] == edge ^ 1) == rule.endswith("u_turn")
            if named.any():
                turns.banned[own] |= ~named if rule.startswith("only_") else named
