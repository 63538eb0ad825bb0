"""Landmarks, which steer a long search (Goldberg and Harrelson's ALT).

By the triangle inequality, a path costs at least the difference between its two ends' costs from any landmark, or to
any landmark. Each junction has a row of *ticks*: its cost from each landmark, and then minus its cost to each.
They are whole numbers, which the processor compares many at a time.
"""

import numpy as np

from tripmill.kernels import Floats, Ints, as_int64, lean
from tripmill.ragged import bounds_of
from tripmill.roads.edges import opposite
from tripmill.roads.graph import STATE, TURN, Graph, LandmarkTicks
from tripmill.roads.network import Roads
from tripmill.roads.search import Search, add_origin, begin, new_search, next_arrival, settled_costs

# Each landmark takes two searches of the whole map, so a large map gets fewer. These affect only speed.
_FEWEST_LANDMARKS = 4
_MOST_LANDMARKS = 16  # the ticks of one junction then fill two cache lines
_LANDMARKS_TIMES_EDGES = 2_000_000


def place_landmarks(roads: Roads, edge_cost: Floats, hub: int) -> LandmarkTicks:
    """Landmarks for any costs that are no lower than these, which must be finite in both directions or in neither.

    The first is the junction farthest from the edge `hub`, and each other is the farthest from those before it.
    """
    edge = np.arange(len(edge_cost))
    end_junction = roads.turns.end_junction[edge].astype(np.int64)
    outward = _junction_graph(end_junction, edge_cost)
    inward = _junction_graph(end_junction, edge_cost[opposite(edge)])  # a search of this finds the costs to its origin
    search = new_search(outward)

    def costs_around(junction: int, graph: Graph) -> np.ndarray:
        _search_whole_map(graph, search, junction)
        return settled_costs(search)

    count = int(np.clip(_LANDMARKS_TIMES_EDGES // len(edge), _FEWEST_LANDMARKS, _MOST_LANDMARKS))
    ticks = np.empty((len(outward.states), 2 * count), np.int32)
    landmark = int(costs_around(int(end_junction[hub]), outward).argmax())
    to_nearest_landmark = np.full(len(outward.states), np.inf)
    for number in range(count):
        from_landmark = costs_around(landmark, outward)
        to_landmark = costs_around(landmark, inward)
        ticks[:, number] = from_landmark
        ticks[:, count + number] = -to_landmark
        to_nearest_landmark = np.minimum(to_nearest_landmark, np.minimum(from_landmark, to_landmark))
        landmark = int(to_nearest_landmark.argmax())
    return ticks


def _junction_graph(end_junction: Ints, edge_cost: Floats) -> Graph:
    """A graph whose states are the junctions, and whose turns are the edges. It is quicker to search."""
    start_junction = end_junction[opposite(np.arange(len(end_junction)))]
    by_start = np.argsort(start_junction, kind="stable")
    bounds = bounds_of(np.bincount(start_junction))
    states = np.zeros(len(bounds) - 1, STATE)
    states["first_turn"] = bounds[:-1]
    states["turn_count"] = np.diff(bounds)
    states["onward_count"] = np.diff(bounds)
    turns = np.empty(len(by_start), TURN)
    turns["onto"] = end_junction[by_start]
    turns["cost"] = edge_cost[by_start]
    return Graph(states, turns, 0.0, np.empty((0, 0), np.int32))


@lean
def _search_whole_map(graph: Graph, search: Search, origin: int) -> None:
    begin(search, 0.0, 0.0, 0.0, 0.0)
    add_origin(graph, search, origin, 0.0, as_int64(0), np.inf)
    next_arrival(graph, search, np.inf)  # there is no goal to arrive at
