"""The road map as the matcher searches it: junctions joined by arcs, in weighted metres.

A metre of a minor road counts for more than one, and a turn adds some. There is one vertex for each junction, and
one more for each edge that arrives there under a turn restriction. That is several times quicker to search than a
vertex for every edge. The price: turns are paid for along the cheapest path to each vertex, so a path that arrives
a little dearer but facing the right way can be missed.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.kernels import lean
from tripmill.roads import Roads
from tripmill.roads.turns import headings

P = dict(
    beam=9.0,
    skip=9.0,
    end_skip=12.0,
    start_skip=18.0,
    knee=5.0,
    brk=30.0,
    uturn=6.0,
    wrong=6.0,
    wrong_fix=1.0,
    thin=2.5,
    thin_m=20.0,
    b0=15.0,
    b1=0.6,
    floor=5.0,
    rate=0.15,
    tail=4.0,
    turn_m=20.0,
    u_m=100.0,
    speed=10.0,
    short=1.0,
    near=4.0,
    near_m=40.0,
    expo=0.35,
    a=0.0,
    b=0.0,
    c1=1.0,
    c=0.0,
    d=0.0,
)
P.update(
    wide=24.0,
    wide_s=15.0,
    corr=1.0,
    top0=12.0,
    top1=1.5,
    floor=7.0,
    wrong_fix=2.0,
    expo=0.2,
    a=1.0,
    b0=12.0,
    turn_m=35.0,
    tail=6.0,
)
P.update(b1=0.9, turn_m=60.0, u_m=150.0, expo=0.3, skip=8.0, floor=6.0, top0=5.0, top1=1.2, speed=3.0, uturn=5.0)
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
        ("ban_m", "f4"),  # the cost of turning onto the edge from this tail, if that is forbidden
        ("cost_m", "f4"),  # of passing through the edge, ban included
        ("length_m", "f4"),
        ("heading", "u1"),
        ("back", "u1"),  # the heading of the way back from its head
    ],
    align=True,
)

_BANNED_TURN_M = 200.0  # drivers do break the rules, and maps grow stale
_RESTRICTED_FACTOR = 1.5
_WRONG_WAY_FACTOR, _WRONG_WAY_M = 8.0, 100.0  # to pass through a wrong-way edge that has no fix on it
_BEST_CLASS_MPS = 70 / 3.6  # trunk roads and motorways are equally attractive


class Graph(NamedTuple):
    """Vertex `v` has the arcs `bounds[v]` up to `bounds[v + 1]`. `turn_m` is by the angle, as `turn_cost_m` reads it."""

    edges: np.ndarray
    bounds: NDArray[np.int32]
    arcs: np.ndarray
    turn_m: NDArray[np.float32]


def graph_of(roads: Roads, *, plain: bool) -> Graph:
    """The weighted graph of a map. The paper's is `plain`: it counts metres alone, and keeps to one-way rules."""
    edges, turns = np.zeros(len(roads.length_m), EDGE), roads.turns
    edges["length_m"], edges["wrong_way"] = roads.length_m, roads.wrong_way
    edges["heading"] = np.rint(headings(roads.shapes) * 256 / 360).astype(np.int64) % 256
    slowness = np.maximum(1, _BEST_CLASS_MPS / roads.speed_mps) ** P["expo"]
    edges["factor"] = 1 if plain else slowness * np.where(roads.restricted, _RESTRICTED_FACTOR, 1)
    edges["top_mps"] = P["top0"] + P["top1"] * roads.speed_mps
    arriving = _number_vertices(roads, edges)
    sizes = np.diff(turns.bounds)[arriving]
    bounds = np.r_[0, np.cumsum(sizes)].astype(np.int32)
    place = np.arange(bounds[-1]) - np.repeat(bounds[:-1], sizes)
    turn = np.repeat(turns.bounds[arriving], sizes) + place
    edges["exit"][turns.onto[turn]] = place
    arcs = _arcs(edges, turns.onto[turn], turns.banned[turn], plain)
    arcs["tail"] = np.repeat(np.arange(len(sizes)), sizes)
    degrees = np.abs(np.arange(256) * 360 / 256 - 180)
    turn_m = np.interp(degrees, [30, 150, 175], [0, 2 * P["turn_m"], P["u_m"]]) * (not plain)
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
    arcs["ban_m"] = 0 if plain else _BANNED_TURN_M * banned
    legal_m = arcs["length_m"] * edges["factor"][edge]
    wrong_m = np.inf if plain else _WRONG_WAY_FACTOR * legal_m + _WRONG_WAY_M
    arcs["cost_m"] = np.where(edges["wrong_way"][edge], wrong_m, legal_m) + arcs["ban_m"]
    return arcs


@lean
def turn_cost_m(graph: Graph, back: int, heading: int) -> float:
    """The cost of setting out on a heading from a junction, when the way back has the heading `back`."""
    return float(graph.turn_m[(heading - back) & 255])
