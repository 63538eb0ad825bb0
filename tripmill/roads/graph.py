"""A map under one costing, laid out for the search, which moves between the states that `turns.py` describes.

Costs are in weighted metres: a metre of a usual road costs about 1.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.geodesy import EARTH_RADIUS_M, cos_lat
from tripmill.kernels import Flags, Records, inner
from tripmill.ragged import bounds_of
from tripmill.roads.edges import opposite
from tripmill.roads.network import Roads
from tripmill.roads.turns import Turns

STATE = np.dtype(
    [
        ("x", "f4"),  # where the state ends, in metres from the Earth's centre
        ("y", "f4"),
        ("z", "f4"),
        ("junction", "i4"),  # at which it ends
        ("first_turn", "i4"),  # of its `turn_count` rows in `Graph.turns`
        ("turn_count", "u2"),
        ("onward_count", "u2"),  # the same, less a U-turn that no cheapest path could make on its way
        ("edge", "i4"),
        ("cost", "f4"),  # of the whole edge; an infinite cost closes it, but a path may still begin or end on it
    ]
)
TURN = np.dtype([("onto", "i4"), ("cost", "f4")])
_SHORTEST_M = 1e-9  # only keeps a division from warning

LandmarkTicks = NDArray[np.int32]


class Graph(NamedTuple):
    """States and turns with their costs, and what the search needs for a lower bound on the cost of a path."""

    states: Records
    turns: Records
    least_cost_per_m: float
    landmark_ticks: LandmarkTicks
    """A row for each junction, as `landmarks.py` describes. A graph without landmarks has no columns."""


def build_graph(roads: Roads, is_passable: Flags, edge_cost: np.ndarray, turn_cost: np.ndarray) -> Graph:
    """The graph of the passable edges, without the turns whose cost is infinite."""
    all_turns = roads.turns
    is_kept = np.isfinite(turn_cost)
    if not is_passable.all():
        is_kept &= is_passable[all_turns.from_edges()] & is_passable[all_turns.onto_edges()]
    turns = np.empty(np.count_nonzero(is_kept), TURN)
    turns["onto"] = all_turns.onto[is_kept]
    turns["cost"] = turn_cost[is_kept]
    turn_bounds = bounds_of(is_kept)[all_turns.bounds]

    states = np.empty(len(all_turns.edge), STATE)
    states["x"], states["y"], states["z"] = roads.junctions_in_space[all_turns.end_junction].T
    states["junction"] = all_turns.end_junction
    states["first_turn"] = turn_bounds[:-1]
    states["turn_count"] = np.diff(turn_bounds)
    states["onward_count"] = np.diff(turn_bounds) - _has_needless_u_turn(all_turns, turn_cost, is_kept)
    states["edge"] = all_turns.edge
    graph = Graph(states, turns, 0.0, np.empty((0, 0), np.int32))
    return with_edge_costs(graph, roads, np.where(is_passable, edge_cost, np.inf))


def _has_needless_u_turn(turns: Turns, turn_cost: np.ndarray, is_kept: Flags) -> Flags:
    """Whether each state has a U-turn that costs no less than any turn at the junction to which it leads back.

    A path that came through that junction would do better to turn there at once.
    """
    leads_onto_copy = turns.onto > turns.edge.max()  # and so may commit a path to a dear turn later
    dearest_of_state = np.maximum.reduceat(np.where(leads_onto_copy, np.inf, turn_cost), turns.bounds[:-1])
    dearest_at_junction = np.zeros(len(turns.edge))
    np.maximum.at(dearest_at_junction, turns.end_junction, dearest_of_state)
    u_turn = turns.bounds[1:] - 1
    start_junction = turns.end_junction[opposite(turns.edge)]
    return np.asarray(is_kept[u_turn] & (turn_cost[u_turn] >= dearest_at_junction[start_junction]))


@inner
def point_in_space(lat: float, lon: float) -> tuple[float, float, float]:
    """A position as the `x`, `y` and `z` of a state."""
    from_axis_m = EARTH_RADIUS_M * cos_lat(lat)
    x = from_axis_m * math.cos(math.radians(lon))
    y = from_axis_m * math.sin(math.radians(lon))
    return x, y, EARTH_RADIUS_M * math.sin(math.radians(lat))


def with_edge_costs(graph: Graph, roads: Roads, edge_cost: np.ndarray) -> Graph:
    """The same graph with other costs for its edges."""
    states = graph.states.view(np.uint8).copy().view(STATE)  # NumPy would copy records one field at a time
    states["cost"] = edge_cost[roads.turns.edge]
    least_cost_per_m = (edge_cost / roads.length_m.clip(min=_SHORTEST_M)).min(where=roads.length_m > 0, initial=np.inf)
    return graph._replace(states=states, least_cost_per_m=float(least_cost_per_m) if least_cost_per_m < np.inf else 0.0)
