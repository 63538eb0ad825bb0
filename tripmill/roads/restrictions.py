"""From restrictions, which name ways and nodes, to the turns between edges that they ban."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.kernels import Ints
from tripmill.roads.edges import opposite
from tripmill.roads.ways import TurnRestriction

Approach = tuple[int, ...]
"""Some edges that are travelled one after the other."""


class TurnBan(NamedTuple):
    """The edges onto which some modes may not turn after an approach."""

    onto: set[int]
    modes: int


class EdgeJoins(NamedTuple):
    """Edge `e` leads onto the edges `onto[bounds[e]:bounds[e + 1]]`. The other arrays have a row for each edge."""

    bounds: NDArray[np.int32]
    onto: NDArray[np.int32]
    way_id: Ints
    end_node: Ints

    def after(self, edge: int) -> set[int]:
        """The edges that leave the end of an edge."""
        return set(self.onto[self.bounds[edge] : self.bounds[edge + 1]].tolist())


def turn_bans(restrictions: Sequence[TurnRestriction], joins: EdgeJoins) -> dict[Approach, list[TurnBan]]:
    """The bans that follow each approach. A restriction whose roads are not on the map, or do not meet, is ignored."""
    from_ways = [restriction.from_way for restriction in restrictions]
    edges_of_way = defaultdict(list)
    for edge in np.flatnonzero(np.isin(joins.way_id, from_ways)).tolist():
        edges_of_way[joins.way_id[edge]].append(edge)

    bans = defaultdict(list)
    for restriction in restrictions:
        for first_edge in edges_of_way[restriction.from_way]:
            for approach in _approaches(restriction, first_edge, joins):
                for banned_after, onto in _banned_turns(restriction, approach, joins):
                    bans[banned_after].append(TurnBan(onto, restriction.modes))
    return bans


def _approaches(restriction: TurnRestriction, first_edge: int, joins: EdgeJoins) -> Iterator[Approach]:
    """The ways from the end of an edge of the `from` way to the restriction's node, or along all of its `via` ways."""
    if not restriction.via_ways:
        if joins.end_node[first_edge] == restriction.via_node:
            yield (first_edge,)
        return
    via_ways = set(restriction.via_ways)
    unfinished: list[Approach] = [(first_edge,)]
    seen = {first_edge}
    while unfinished:
        approach = unfinished.pop()
        if via_ways <= set(joins.way_id[list(approach[1:])].tolist()):
            yield approach
        for edge in sorted(joins.after(approach[-1]) - seen):
            if joins.way_id[edge] in via_ways:
                seen |= {edge, opposite(edge)}
                unfinished.append((*approach, edge))


def _banned_turns(
    restriction: TurnRestriction, approach: Approach, joins: EdgeJoins
) -> Iterator[tuple[Approach, set[int]]]:
    """Each part of an approach after which the restriction bans some edges, with those edges."""
    last_edge = approach[-1]
    named = {edge for edge in joins.after(last_edge) if joins.way_id[edge] == restriction.to_way}
    if joins.way_id[last_edge] == restriction.to_way:  # the way may run through the node, and so leave it twice
        way_back = {opposite(last_edge)}
        named = named & way_back if restriction.rule.endswith("u_turn") else named - way_back
    if not named:
        return
    if restriction.rule.startswith("no_"):
        yield approach, named
        return
    yield approach, joins.after(last_edge) - named
    for size in range(1, len(approach)):
        yield approach[:size], joins.after(approach[size - 1]) - {approach[size]}
