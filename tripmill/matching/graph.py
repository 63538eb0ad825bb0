"""The road map as the matcher searches it: vertices joined by arcs, which cost weighted metres.

Each junction has one vertex, and one more for each edge that arrives there under a turn restriction. Each vertex has an
arc for every edge that leaves its junction. This is several times quicker to search than a vertex for every edge.
The drawback is that turns are paid for only along the cheapest path to each vertex. A path that arrives at a slightly
higher cost, but facing the right way, can be missed.

A heading is measured in 256ths of a circle, so that it fits in a byte.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.kernels import Flags, Floats, Ints, Records, inner
from tripmill.matching.costing import Costing
from tripmill.ragged import bounds_of, group_of_items, place_in_group
from tripmill.roads import Roads
from tripmill.roads.edges import opposite
from tripmill.roads.shapes import initial_headings
from tripmill.roads.turns import Turns
from tripmill.tracks import ranges

_FULL_CIRCLE = 256

EDGE = np.dtype(
    [
        ("length_m", "f8"),
        ("weight", "f4"),  # what a metre counts for
        ("top_mps", "f4"),  # the highest speed that is no surprise
        ("head", "i4"),  # the vertex that the edge leads to
        ("first_tail", "i4"),  # the junction that it leaves has the vertices `first_tail` up to `past_tail`
        ("past_tail", "i4"),
        ("exit_number", "u2"),  # its place among the arcs of each of those vertices
        ("heading", "u1"),  # in which it sets out
        ("wrong_way", "?"),
    ]
)
ARC = np.dtype(
    [
        ("tail", "i4"),
        ("head", "i4"),
        ("edge", "i4"),
        ("cost_m", "f4"),  # of the whole edge, and of the turn onto it if that is banned
        ("length_m", "f4"),
        ("heading", "u1"),  # in which it sets out
        ("back_heading", "u1"),  # in which the opposite edge sets out
        ("banned", "?"),  # whether the turn onto the edge from this tail is forbidden
    ],
    align=True,
)


class JunctionGraph(NamedTuple):
    """Vertex `v` has the arcs `bounds[v]` up to `bounds[v + 1]`. `turn_m` is the table behind `turn_cost_m`."""

    edges: Records
    bounds: NDArray[np.int32]
    arcs: Records
    turn_m: NDArray[np.float32]


def build_graph(roads: Roads, costing: Costing) -> JunctionGraph:
    """The graph of a map under a costing."""
    turns = roads.turns
    edges = np.zeros(len(roads.length_m), EDGE)
    edges["length_m"] = roads.length_m
    edges["weight"] = costing.weight
    edges["top_mps"] = costing.top_mps
    edges["heading"] = _headings_from_degrees(initial_headings(roads.shapes))
    edges["wrong_way"] = roads.wrong_way
    arriving_edge = _assign_vertices(turns, edges)

    # The arcs of a vertex are the turns of any edge that arrives at it.
    first_turn = turns.bounds[arriving_edge].astype(np.int64)
    past_turn = turns.bounds[arriving_edge + 1].astype(np.int64)
    bounds = bounds_of(past_turn - first_turn)
    turn = ranges(first_turn, past_turn)
    edge_of_arc = turns.onto[turn]
    edges["exit_number"][edge_of_arc] = place_in_group(bounds)
    arcs = _arcs_along(edges, edge_of_arc, costing.is_banned[turn], costing)
    arcs["tail"] = group_of_items(bounds)
    return JunctionGraph(edges, bounds.astype(np.int32), arcs, _turn_costs(costing))


def _headings_from_degrees(degrees: Floats) -> Ints:
    heading: Ints = np.rint(degrees * _FULL_CIRCLE / 360).astype(np.int64)
    return heading % _FULL_CIRCLE


def _assign_vertices(turns: Turns, edges: Records) -> Ints:
    """Set the head and the tails of each edge. Returns, for each vertex, one edge that arrives at it."""
    edge_count = len(edges)
    edge = np.arange(edge_count)
    end_junction = turns.onto[turns.bounds[:-1]].astype(np.int64)  # a junction is named by its first exit
    start_junction = end_junction[opposite(edge)]

    # Edges with the same key share their head. Sorted keys put the vertices of a junction next to each other.
    has_restriction = np.logical_or.reduceat(turns.banned, turns.bounds[:-1])
    key_within_junction = np.where(has_restriction, edge + 1, 0)  # edges with no restriction share the key 0
    head_key = end_junction * (edge_count + 1) + key_within_junction
    _, arriving_edge, head = np.unique(head_key, return_index=True, return_inverse=True)
    vertex_bounds = bounds_of(np.bincount(end_junction[arriving_edge], minlength=edge_count))

    edges["head"] = head
    edges["first_tail"] = vertex_bounds[start_junction]
    edges["past_tail"] = vertex_bounds[start_junction + 1]
    return arriving_edge


def _arcs_along(edges: Records, edge: NDArray[np.int32], is_banned: Flags, costing: Costing) -> Records:
    """An arc along each `edge`, complete but for its tail."""
    arcs = np.zeros(len(edge), ARC)
    arcs["edge"] = edge
    for name in ("head", "length_m", "heading"):
        arcs[name] = edges[name][edge]
    arcs["back_heading"] = edges["heading"][opposite(edge)]
    arcs["banned"] = is_banned
    lawful_cost_m = arcs["length_m"] * edges["weight"][edge]
    wrong_way_cost_m = costing.wrong_way_weight * lawful_cost_m + costing.wrong_way_m
    edge_cost_m = np.where(edges["wrong_way"][edge], wrong_way_cost_m, lawful_cost_m)
    ban_cost_m = costing.banned_turn_m * is_banned
    arcs["cost_m"] = edge_cost_m + ban_cost_m
    return arcs


def _turn_costs(costing: Costing) -> NDArray[np.float32]:
    """The cost of a turn, by the angle between the way back and the way on. Half a circle is straight ahead."""
    degrees_from_way_back = np.arange(_FULL_CIRCLE) * 360 / _FULL_CIRCLE
    degrees_turned = np.abs(degrees_from_way_back - 180)
    return np.interp(degrees_turned, list(costing.turn_m), list(costing.turn_m.values())).astype(np.float32)


@inner
def turn_cost_m(graph: JunctionGraph, back_heading: int, heading: int) -> float:
    """The cost of leaving a junction on `heading`, when the way back leaves it on `back_heading`."""
    angle = (heading - back_heading) & (_FULL_CIRCLE - 1)
    return float(graph.turn_m[angle])
