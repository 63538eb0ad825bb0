"""The turns from each edge onto the next, which are the arcs that a route search follows."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tripmill.kernels import Flags, Ints
from tripmill.ragged import bounds_of, group_of_items
from tripmill.roads.edges import opposite
from tripmill.roads.ways import TurnRestriction
from tripmill.tracks import ranges


class Turns(NamedTuple):
    """The turns at the end of edge `e` are `bounds[e]` up to `bounds[e + 1]`. Turn `t` leads onto the edge `onto[t]`.

    Every turn is listed, including U-turns, turns onto a wrong-way edge, and those that a restriction has `banned`.
    """

    bounds: NDArray[np.int32]
    onto: NDArray[np.int32]
    banned: Flags

    def origins(self) -> Ints:
        """The edge that each turn leaves."""
        return group_of_items(self.bounds)

    def u_turns(self) -> Flags:
        """Whether each turn leads back along the same street."""
        leads_back: Flags = self.onto == opposite(self.origins())
        return leads_back


def find_turns(start_node: Ints, way_id: Ints, restrictions: Sequence[TurnRestriction]) -> Turns:
    """Join the edges, given the node at which each starts and the way that it is part of."""
    start_junction, _ = pd.factorize(start_node)
    end_junction = start_junction[opposite(np.arange(len(start_node)))]

    # Junction `j` is left by the edges `exits[exit_bounds[j]:exit_bounds[j + 1]]`.
    exits = np.argsort(start_junction, kind="stable").astype(np.int32)
    exit_bounds = bounds_of(np.bincount(start_junction))

    first_exit = exit_bounds[end_junction]
    past_exit = exit_bounds[end_junction + 1]
    onto = exits[ranges(first_exit, past_exit)]
    turns = Turns(bounds_of(past_exit - first_exit).astype(np.int32), onto, np.zeros(len(onto), bool))
    _apply_restrictions(turns, start_node, way_id, restrictions)
    return turns


def _apply_restrictions(turns: Turns, start_node: Ints, way_id: Ints, restrictions: Sequence[TurnRestriction]) -> None:
    """Mark the turns that restrictions forbid. A restriction that names a road which is not on the map is ignored."""
    via_nodes = [restriction.via_node for restriction in restrictions]
    arriving_edges: dict[tuple[int, int], list[int]] = defaultdict(list)  # by way and node
    for leaving in np.flatnonzero(np.isin(start_node, via_nodes)).tolist():
        arriving_edges[way_id[leaving], start_node[leaving]].append(opposite(leaving))

    for restriction in restrictions:
        for edge in arriving_edges[restriction.from_way, restriction.via_node]:
            edge_turns = slice(turns.bounds[edge], turns.bounds[edge + 1])
            is_named = _named_turns(restriction, edge, turns.onto[edge_turns], way_id)
            if is_named.any():
                turns.banned[edge_turns] |= ~is_named if restriction.rule.startswith("only_") else is_named


def _named_turns(restriction: TurnRestriction, edge: int, onto: NDArray[np.int32], way_id: Ints) -> Flags:
    """Which of the turns from an edge a restriction speaks of."""
    is_named: Flags = way_id[onto] == restriction.to_way
    if restriction.from_way == restriction.to_way:  # the way may run through the node, and so leave it twice
        is_u_turn = onto == opposite(edge)
        is_named &= is_u_turn if restriction.rule.endswith("u_turn") else ~is_u_turn
    return is_named
