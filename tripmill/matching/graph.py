"""The road map as the matcher searches it: junctions joined by arcs, in weighted metres.

A metre of a minor road counts for more than one, and a turn adds some. There is one vertex for each junction, and
one more for each edge that arrives there under a turn restriction. That is several times quicker to search than a
vertex for every edge. The price: turns are paid for along the cheapest path to each vertex, so a path that arrives
a little dearer but facing the right way can be missed.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.kernels import inner
from tripmill.roads import Roads
from tripmill.roads.shapes import headings

EDGE = np.dtype(
    [
        ("length_m", "f8"),
        ("factor", "f4"),  # the weight of a metre
        ("top_mps", "f4"),  # the highest speed that is no surprise
        ("head", "i4"),  # the vertex that it leads to
        ("first_tail", "i4"),  # the vertices of the junction that it leaves: these, up to `past_tail`
        ("past_tail", "i4"),
        ("exit", "u2"),  # its place among the arcs of each of those
        ("heading", "u1"),  # in which it sets out, in 256ths of a circle
        ("wrong_way", "?"),
    ]
)
ARC = np.dtype(
    [
        ("tail", "i4"),
        ("head", "i4"),
        ("edge", "i4"),
        ("cost_m", "f4"),  # of passing through the edge, a ban included
        ("length_m", "f4"),
        ("heading", "u1"),
        ("back", "u1"),  # the heading of the way back from its head
        ("banned", "?"),  # whether the turn onto the edge from this tail is forbidden
    ],
    align=True,
)

_TURN_M = {30: 0.0, 90: 60.0, 180: 150.0}  # by degrees, from a bend to a U-turn
_CLASS_POWER = 0.3  # 0 would choose the shortest route and 1 the quickest; drivers do neither
_HASTE, _HASTE_MPS = 1.2, 5.0  # how far over its nominal speed a road is commonly driven
_BANNED_TURN_M = 1000.0  # between fixes; more than going round a block
_RESTRICTED_FACTOR = 1.5
_WRONG_WAY_FACTOR, _WRONG_WAY_M = 4.0, 100.0  # to pass through a wrong-way edge that has no fix on it
_BEST_CLASS_MPS = 70 / 3.6  # trunk roads and motorways are equally attractive


class Graph(NamedTuple):
    """Vertex `v` has the arcs `bounds[v]` up to `bounds[v + 1]`. `turn_m` is read by `turn_cost_m`."""

    edges: np.ndarray
    bounds: NDArray[np.int32]
    arcs: np.ndarray
    turn_m: NDArray[np.float32]


def graph_of(roads: Roads, *, plain: bool) -> Graph:
    """The weighted graph of a map. The paper's is `plain`: it counts metres alone, and keeps to one-way rules."""
    edges, turns = np.zeros(len(roads.length_m), EDGE), roads.turns
    edges["length_m"], edges["wrong_way"] = roads.length_m, roads.wrong_way
    edges["heading"] = np.rint(headings(roads.shapes) * 256 / 360).astype(np.int64) % 256
    slowness = np.maximum(1, _BEST_CLASS_MPS / roads.speed_mps) ** _CLASS_POWER
    edges["factor"] = 1 if plain else slowness * np.where(roads.restricted, _RESTRICTED_FACTOR, 1)
    edges["top_mps"] = _HASTE_MPS + _HASTE * roads.speed_mps
    arriving = _number_vertices(roads, edges)
    sizes = np.diff(turns.bounds)[arriving]
    bounds = np.r_[0, np.cumsum(sizes)].astype(np.int32)
    place = np.arange(bounds[-1]) - np.repeat(bounds[:-1], sizes)
    turn = np.repeat(turns.bounds[arriving], sizes) + place
    edges["exit"][turns.onto[turn]] = place
    arcs = _arcs(edges, turns.onto[turn], turns.banned[turn], plain)
    arcs["tail"] = np.repeat(np.arange(len(sizes)), sizes)
    degrees = np.abs(np.arange(256) * 360 / 256 - 180)
    turn_m = np.interp(degrees, list(_TURN_M), list(_TURN_M.values())) * (not plain)
    return Graph(edges, bounds, arcs, turn_m.astype(np.float32))


def _number_vertices(roads: Roads, edges: np.ndarray) -> np.ndarray:
    """Give the edges their heads and tails, and name for each vertex an edge that arrives at it."""
    turns, count = roads.turns, len(edges)
    junction = turns.onto[turns.bounds[:-1]].astype(np.int64)  # named by the first edge that leaves it
    own = np.logical_or.reduceat(turns.banned, turns.bounds[:-1]) * np.arange(1, count + 1)
    _, arriving, edges["head"] = np.unique(junction * (count + 1) + own, return_index=True, return_inverse=True)
    vertices = np.bincount(junction[arriving], minlength=count)
    leaves = junction[np.arange(count) ^ 1]
    edges["past_tail"] = np.cumsum(vertices)[leaves]
    edges["first_tail"] = edges["past_tail"] - vertices[leaves]
    return arriving


def _arcs(edges: np.ndarray, edge: np.ndarray, banned: np.ndarray, plain: bool) -> np.ndarray:
    arcs = np.zeros(len(edge), ARC)
    for name in ("head", "length_m", "heading"):
        arcs[name] = edges[name][edge]
    arcs["edge"], arcs["back"] = edge, edges["heading"][edge ^ 1]
    arcs["banned"] = banned & (not plain)
    legal_m = arcs["length_m"] * edges["factor"][edge]
    wrong_m = np.inf if plain else _WRONG_WAY_FACTOR * legal_m + _WRONG_WAY_M
    arcs["cost_m"] = np.where(edges["wrong_way"][edge], wrong_m, legal_m) + _BANNED_TURN_M * arcs["banned"]
    return arcs


@inner
def turn_cost_m(graph: Graph, back: int, heading: int) -> float:
    """The cost of setting out on a heading from a junction, when the way back has the heading `back`."""
    return float(graph.turn_m[(heading - back) & 255])
