"""One step of Viterbi's algorithm: the cheapest way to each state of a fix from the states of an earlier fix.

Only ways that end within the beam of the best are wanted, so a table grows only as far as such a way could run.
What a larger table holds beyond that cannot win, which is why results never depend on what the tables hold.
"""

from typing import Any

import numpy as np

from tripmill.kernels import lean
from tripmill.matching.lattice import SAME_EDGE
from tripmill.matching.model import Model, Step, affordable_m, observation_cost, transition_cost
from tripmill.matching.tables import NO_TABLE, Router, new_table, path_between, reach_m, stored_table

_GROWTH = 1.3  # a table that is searched again reaches at least this much farther
_ROUNDING_M = 1.0


@lean
def connect(
    router: Router, model: Model, step: Step, states: np.ndarray, earlier: Any, layer: Any, best: float
) -> float:
    """Lower the costs of the layer's states by way of an earlier layer. `best` is their least cost, before and after.

    The first round reads the tables as they are. That makes `best` low, and so the searches of the second short.
    """
    for may_search in (False, True):
        for source in range(earlier.first, earlier.past):
            state = states[source]
            if state.cost + step.toll > best + step.beam:
                continue
            vertex = router.graph.edges[state.edge].head
            table = stored_table(router, vertex)
            if not may_search:
                state.searched_m = -np.inf
            while True:
                if reach_m(router, table) > state.searched_m:
                    state.searched_m = reach_m(router, table)
                    best = _offer(router, model, step, states, source, table, layer, best)
                wanted_m = _wanted_m(router, model, step, states, state, layer, best) if may_search else -1.0
                if wanted_m <= state.searched_m:
                    break
                table = new_table(router, vertex, _next_reach_m(step, state.searched_m, wanted_m))
    return best


@lean
def _floor(router: Router, model: Model, step: Step, source: Any, target: Any) -> float:
    """What the target costs by way of the source, before the path between them is paid for."""
    turns_wrong = router.graph.edges[target.edge].wrong_way and not router.graph.edges[source.edge].wrong_way
    return float(source.cost + step.toll + target.observation + model.p[0].wrong * turns_wrong)


@lean
def _wanted_m(
    router: Router, model: Model, step: Step, states: np.ndarray, source: Any, layer: Any, best: float
) -> float:
    """How far the source's table must reach to hold every path that could improve a state; negative for none."""
    slack = -1.0
    for k in range(layer.first, layer.past):
        slack = max(slack, min(states[k].cost, best + step.beam) - _floor(router, model, step, source, states[k]))
    edge = router.graph.edges[source.edge]
    rest_m = (edge.length_m - source.offset_m) * edge.factor
    wanted_m = affordable_m(model, step, slack) - rest_m + _ROUNDING_M
    return wanted_m if slack >= 0 and wanted_m >= 0 else -1.0


@lean
def _next_reach_m(step: Step, searched_m: float, wanted_m: float) -> float:
    """Until a path is found, `wanted_m` is far too high, so go little beyond the straight line at first."""
    likely_m = 1.3 * step.straight_m + 10 * step.scale_m
    return float(np.float32(max(_GROWTH * searched_m, min(wanted_m, likely_m) + _ROUNDING_M)))


@lean
def _offer(
    router: Router, model: Model, step: Step, states: np.ndarray, before: int, table: int, layer: Any, best: float
) -> float:
    """Try the paths that the table holds from one state to each state of the layer."""
    source = states[before]
    leaves = router.graph.edges[source.edge]
    rest_m = leaves.length_m - source.offset_m
    for k in range(layer.first, layer.past):
        target = states[k]
        floor = _floor(router, model, step, source, target)
        if floor > min(target.cost, best + step.beam):
            continue
        enters = router.graph.edges[target.edge]
        via, via_m, length_m = SAME_EDGE, np.inf, target.offset_m - source.offset_m
        if target.edge == source.edge and length_m > -(model.noise_m if model.paper else model.radius_m):
            floor += observation_cost(model, length_m, step.noise_m) if length_m < 0 and not model.paper else 0.0
            length_m = max(0.0, length_m)
            weighted_m = length_m * enters.factor
        elif table != NO_TABLE:
            for tail in range(enters.first_tail, enters.past_tail):
                cost_m, path_m = path_between(router, table, source.edge, target.edge, tail)
                if cost_m < via_m:
                    via, via_m, length_m = tail, cost_m, rest_m + path_m + target.offset_m
            weighted_m = rest_m * leaves.factor + via_m + target.offset_m * enters.factor
        else:
            continue
        if weighted_m > step.limit_m:
            continue
        top_mps = max(leaves.top_mps, enters.top_mps)
        cost = floor + transition_cost(model, step, target.observation, length_m, weighted_m, top_mps)
        if cost < target.cost or (cost == target.cost and before > target.before):
            target.cost, target.before, target.via, target.via_m = cost, before, via, via_m
            best = min(best, cost)
    return best
