"""The one search for cheapest paths: A*, from any number of origins toward some goals that lie close together.

    begin(search, x, y, z, radius_m)
    add_goal(graph, search, edge)
    add_origin(graph, search, edge, cost, tag, limit)
    state = next_arrival(graph, search, limit)

An *arrival* is a state that ends where a goal's edge begins. The caller takes arrivals one at a time, and lowers the
limit as it finds paths. A label holds the cost to the end of its state, so turns are paid for exactly.

The search is steered by a lower bound on the cost that remains. That is the straight line at the graph's least cost for
a metre or, if it is greater, the bound that the graph's landmarks give.
"""

import math
from typing import NamedTuple

import numpy as np

from tripmill.kernels import Ints, Record, Records, as_int64, inner
from tripmill.roads.edges import NONE, opposite
from tripmill.roads.graph import Graph, LandmarkTicks

_LABEL = np.dtype(
    [
        ("cost", "f4"),
        ("previous", "i4"),  # the state before this one on its cheapest path; negative at an origin
        ("mark", "i4"),  # the search's number once the state is reached, and one more once it is settled
        ("goal_mark", "i4"),  # the search's number, if a goal begins at the junction that has this row's number
    ]
)
_PROGRESS = np.dtype(
    [
        ("number", "i4"),  # it rises by two for each search, which makes the marks of earlier searches stale
        ("heap_size", "i4"),
        ("x", "f4"),  # the centre of the goals
        ("y", "f4"),
        ("z", "f4"),
        ("radius_m", "f4"),  # within which they lie
    ]
)
_GREATEST_KEY = np.iinfo(np.int64).max
_GREATEST_TICKS = np.iinfo(np.int32).max // 2


class Search(NamedTuple):
    """The working memory of one thread. `labels` has a row for each state, and `progress` has a single row.

    `heap` is a binary heap of keys, whose root is at index 1.
    """

    labels: Records
    heap: Ints
    progress: Records
    goal_ticks: LandmarkTicks
    """The least of the goals' `landmark_ticks`."""


def new_search(graph: Graph) -> Search:
    """Room for any search of the graph. The system allots only the memory that searches touch."""
    state_count = len(graph.states)
    heap_room = len(graph.turns) + 2 * state_count + 2  # each turn is offered once, and the rest is for the origins
    return Search(
        labels=np.zeros(state_count, _LABEL),
        heap=np.empty(heap_room, np.int64),
        progress=np.zeros(1, _PROGRESS),
        goal_ticks=np.empty(graph.landmark_ticks.shape[1], np.int32),
    )


def settled_costs(search: Search) -> np.ndarray:
    """The cost of each state that the latest search settled, and 0 for any other."""
    is_settled = search.labels["mark"] > search.progress["number"]
    return np.where(is_settled, search.labels["cost"], 0)


@inner
def begin(search: Search, x: float, y: float, z: float, radius_m: float) -> None:
    """Forget the last search, in constant time, and aim at goals that lie within a radius of a point in space."""
    progress = search.progress[0]
    progress.number += 2
    progress.heap_size = 0
    progress.x = x
    progress.y = y
    progress.z = z
    progress.radius_m = radius_m
    for column in range(len(search.goal_ticks)):
        search.goal_ticks[column] = _GREATEST_TICKS


@inner
def add_goal(graph: Graph, search: Search, edge: int) -> None:
    """Seek the start of an edge. All goals must be added before any origin."""
    junction = start_junction(graph, edge)
    search.labels[junction].goal_mark = search.progress[0].number
    for column in range(len(search.goal_ticks)):
        search.goal_ticks[column] = min(search.goal_ticks[column], graph.landmark_ticks[junction, column])


@inner
def add_origin(graph: Graph, search: Search, edge: int, cost: float, tag: int, limit: float) -> None:
    """Let paths begin at the end of an edge, at some cost. `origin_tag` gives back the tag, which is not negative."""
    _offer(graph, search, edge, np.float32(cost), -1 - tag, np.float32(limit))


@inner
def next_arrival(graph: Graph, search: Search, limit: float) -> int:
    """Search on to the next arrival. Returns NONE once no path to a goal can cost as little as the limit."""
    progress = search.progress[0]
    rounded_limit = np.float32(limit)
    greatest_key = _heap_key(rounded_limit, 0xFFFFFFFF)
    while progress.heap_size and search.heap[1] <= greatest_key:
        number = search.heap[1] & 0xFFFFFFFF  # the low half of the least key
        progress.heap_size -= 1
        _remove_root(search.heap, progress.heap_size)
        label = search.labels[np.uint64(number)]  # an unsigned index saves Numba's test for a negative one
        if label.mark > progress.number:
            continue
        label.mark += 1
        state = graph.states[np.uint64(number)]
        turn_count = state.turn_count if is_origin(label) else state.onward_count
        for row in range(as_int64(state.first_turn), state.first_turn + turn_count):
            turn = graph.turns[np.uint64(row)]
            onto = as_int64(turn.onto)
            cost = label.cost + turn.cost + graph.states[np.uint64(onto)].cost
            _offer(graph, search, onto, cost, number, rounded_limit)
        if search.labels[np.uint64(state.junction)].goal_mark == progress.number:
            return int(number)
    return NONE


@inner
def start_junction(graph: Graph, edge: int) -> int:
    """The junction at which an edge begins."""
    return as_int64(graph.states[opposite(edge)].junction)


@inner
def turn_cost(graph: Graph, state: int, edge: int) -> float:
    """The cost of turning from a state onto an edge. It is infinite if the graph has no such turn."""
    first_turn = as_int64(graph.states[state].first_turn)
    for row in range(first_turn, first_turn + graph.states[state].turn_count):
        if graph.states[graph.turns[row].onto].edge == edge:
            return float(graph.turns[row].cost)
    return np.inf


@inner
def is_origin(label: Record) -> bool:
    """Whether the cheapest path to a state begins with that state."""
    return bool(label.previous < 0)


@inner
def origin_tag(label: Record) -> int:
    """The tag that an origin was added with."""
    return -1 - as_int64(label.previous)


@inner
def _offer(graph: Graph, search: Search, number: int, cost: np.float32, previous: int, limit: np.float32) -> None:
    """Queue a state, if this is the cheapest path to it so far, and it could reach a goal within the limit."""
    progress = search.progress[0]
    least_total = cost + _lower_bound(graph, search, graph.states[np.uint64(number)])
    if not least_total < limit:
        return
    label = search.labels[np.uint64(number)]
    if label.mark < progress.number or (label.mark == progress.number and cost < label.cost):
        label.cost = cost
        label.previous = previous
        label.mark = progress.number
        progress.heap_size += 1
        _sift_up(search.heap, progress.heap_size, _heap_key(least_total, number))


@inner
def _lower_bound(graph: Graph, search: Search, state: Record) -> np.float32:
    """The least that a path can cost from the end of a state to a goal."""
    goals = search.progress[0]
    squared_m = (state.x - goals.x) ** 2 + (state.y - goals.y) ** 2 + (state.z - goals.z) ** 2
    by_straight_line = (np.float32(math.sqrt(squared_m)) - goals.radius_m) * np.float32(graph.least_cost_per_m)
    ticks = np.int32(0)
    for column in range(len(search.goal_ticks)):
        ticks = max(
            ticks, np.int32(search.goal_ticks[column] - graph.landmark_ticks[np.uint64(state.junction), column])
        )
    return max(np.float32(ticks), by_straight_line)


@inner
def _heap_key(cost: np.float32, state: int) -> int:
    """The bits of the cost, followed by the state. The bits of floats that are not negative sort as the floats do."""
    cost_bits = as_int64(np.float32(cost).view(np.int32))
    return (cost_bits << 32) | state


@inner
def _sift_up(heap: Ints, slot: int, key: int) -> None:
    """Put a key in an empty slot, or as far above it as it belongs."""
    while slot > 1 and heap[np.uint64(slot >> 1)] > key:
        heap[np.uint64(slot)] = heap[np.uint64(slot >> 1)]
        slot >>= 1
    heap[np.uint64(slot)] = key


@inner
def _remove_root(heap: Ints, new_size: int) -> None:
    """Move the empty slot from the root down to a leaf, and fill it with the last key.

    The lesser child is chosen by arithmetic, because the processor would mispredict a branch half of the time.
    """
    last_key = heap[new_size + 1]
    heap[new_size + 1] = _GREATEST_KEY
    slot = 1
    while 2 * slot <= new_size:
        lesser_child = 2 * slot + (heap[np.uint64(2 * slot + 1)] < heap[np.uint64(2 * slot)])
        heap[np.uint64(slot)] = heap[np.uint64(lesser_child)]
        slot = lesser_child
    _sift_up(heap, slot, last_key)
