"""A map as the matcher sees it for one kind of traveller."""

from typing import NamedTuple

import numpy as np

from tripmill.kernels import Flags, Floats, Ints, Records
from tripmill.matching.costing import Costing
from tripmill.ragged import group_of_items
from tripmill.roads import Roads
from tripmill.roads.classes import is_among
from tripmill.roads.edges import opposite
from tripmill.roads.graph import Graph, build_graph
from tripmill.roads.grid import SegmentGrid, build_grid
from tripmill.roads.network import ModeRules
from tripmill.roads.shapes import initial_headings

EDGE = np.dtype(
    [
        ("length_m", "f8"),
        ("weight", "f4"),  # what a metre counts for, on an edge that has a fix
        ("least_s_per_m", "f4"),  # at the highest speed that is no surprise
        ("wrong_way", "?"),
        ("in_tunnel", "?"),
    ],
    align=True,
)


class CostedMap(NamedTuple):
    """The streets that a traveller can pass, with costs in weighted metres. `edges` has an EDGE for each of the map."""

    graph: Graph
    edges: Records
    grid: SegmentGrid


def costed_map(roads: Roads, mode: str, costing: Costing) -> CostedMap:
    """The map under the rules of a mode, and a costing."""
    rules = roads.rules(mode)
    weight = costing.weight(roads) * np.select(
        [rules.is_forbidden, rules.is_limited], [costing.forbidden_weight, costing.limited_weight], 1.0
    )
    lawful_m = weight * roads.length_m
    edge_m = np.where(rules.is_wrong_way, costing.wrong_way_weight * lawful_m + costing.wrong_way_m, lawful_m)
    graph = build_graph(roads, rules.is_passable, edge_m, _turn_costs_m(roads, rules, costing))
    edges = edge_records(roads, weight, costing.top_mps(roads), rules.is_wrong_way)
    return CostedMap(graph, edges, passable_grid(roads, rules.is_passable))


def edge_records(roads: Roads, weight: np.ndarray, top_mps: Floats | float, is_wrong_way: Flags) -> Records:
    """An EDGE for each edge of the map."""
    edges = np.empty(len(roads.length_m), EDGE)
    edges["length_m"] = roads.length_m
    edges["weight"] = weight
    edges["least_s_per_m"] = 1 / top_mps
    edges["wrong_way"] = is_wrong_way
    edges["in_tunnel"] = roads.in_tunnel
    return edges


def passable_grid(roads: Roads, is_passable: Flags) -> SegmentGrid:
    """An index of the streets whose edges are passable."""
    return roads.grid if is_passable.all() else build_grid(roads.shapes, is_passable[::2].copy())


def _turn_costs_m(roads: Roads, rules: ModeRules, costing: Costing) -> Floats:
    from_edge = roads.turns.from_edges()
    onto_edge = roads.turns.onto_edges()
    heading = np.rint(initial_headings(roads.shapes)).astype(np.int16)
    degrees_from_way_back = np.abs(heading[onto_edge] - heading[opposite(from_edge)])
    degrees_turned = np.abs(np.arange(361) - 180)
    cost_by_angle = np.interp(degrees_turned, list(costing.turn_m), list(costing.turn_m.values()))

    cost_m: Floats = cost_by_angle[degrees_from_way_back]
    cost_m[_forks(roads, rules, degrees_turned[degrees_from_way_back])] += costing.fork_m
    cost_m[rules.is_banned] += costing.banned_turn_m
    cost_m[rules.is_gated] += costing.gate_m
    return cost_m


def _forks(roads: Roads, rules: ModeRules, degrees_turned: Ints) -> Ints:
    """The turns from one motorway or trunk road onto another, but for the straightest lawful one at each junction."""
    turns = roads.turns
    is_fast = is_among(roads.road_class, ["motorway", "trunk"])
    state = group_of_items(turns.bounds)
    turn = np.flatnonzero(is_fast[turns.edge][state] & (is_fast & ~rules.is_wrong_way)[turns.onto_edges()])
    least_degrees = np.full(len(turns.edge), 180)
    np.minimum.at(least_degrees, state[turn], degrees_turned[turn])
    return turn[degrees_turned[turn] > least_degrees[state[turn]]]
