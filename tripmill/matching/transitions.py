"""For the default method: the cheapest way to each candidate of a fix from the candidates of an earlier fix.

One search serves all the pairs. It sets out from every earlier candidate at once, each with its cost so far in weighted
metres, and ends when no path could lower the cost of any candidate that will be kept.
"""

from typing import NamedTuple

import numpy as np

from tripmill.kernels import Record, as_int64, inner
from tripmill.matching import model
from tripmill.matching.job import SAME_EDGE, MatchJob
from tripmill.matching.lattice import take_way
from tripmill.matching.model import MatchStep, StepPath
from tripmill.matching.paths import PathBetween, aim_at_layer, keep_path, trace_path
from tripmill.roads.edges import NONE
from tripmill.roads.search import add_origin, next_arrival, turn_cost


class LayerLink(NamedTuple):
    """A step from an `earlier` layer to the open `layer`."""

    earlier: Record
    layer: Record
    step: MatchStep
    skip_cost: float
    """The cost of the fixes between the two layers."""
    base_cost: float
    """That of the cheapest earlier candidate, plus `skip_cost`. The search counts weighted metres from here."""
    beam: float
    u_turn_cost: float
    most_cost: float
    """No way that costs more than this is taken."""


@inner
def add_transitions(job: MatchJob, link: LayerLink) -> None:
    """Lower the costs of the open layer's candidates by ways from the earlier layer."""
    graph = job.map.graph
    greatest_head_start_m = 0.0
    wrong_way_entry_cost = job.model.wrong_way_cost  # unless some earlier candidate is already on the wrong way
    for row in range(link.earlier.first, link.earlier.past):
        _move_along_edge(job, link, row)
        greatest_head_start_m = max(greatest_head_start_m, _cost_so_far_m(link, job.candidates[row]))
        if job.map.edges[job.candidates[row].edge].wrong_way:
            wrong_way_entry_cost = 0.0
    longest_m = greatest_head_start_m + link.step.longest_m
    limit_m = min(longest_m, _useful_m(job, link, wrong_way_entry_cost))

    aim_at_layer(job, link.layer)
    for row in range(link.earlier.first, link.earlier.past):
        source = job.candidates[row]
        edge = job.map.edges[source.edge]
        cost_m = _cost_so_far_m(link, source) + (edge.length_m - source.offset_m) * edge.weight
        add_origin(graph, job.search, source.edge, cost_m, row, limit_m)
    while True:
        arrival = next_arrival(graph, job.search, limit_m)
        if arrival == NONE:
            return
        if _turn_onto_targets(job, link, arrival):
            limit_m = min(longest_m, _useful_m(job, link, wrong_way_entry_cost))


@inner
def _cost_so_far_m(link: LayerLink, source: Record) -> float:
    """What an earlier candidate costs more than the cheapest one, in weighted metres."""
    return float(max(0.0, source.cost + link.skip_cost - link.base_cost) * link.step.scale_m)


@inner
def _highest_useful_cost(link: LayerLink, target: Record) -> float:
    """A way to a candidate that costs more than this would lose, or be refused, or be pruned."""
    return float(min(target.cost, link.most_cost, link.layer.least_cost + link.beam))


@inner
def _useful_m(job: MatchJob, link: LayerLink, wrong_way_entry_cost: float) -> float:
    """The most weighted metres at which the search could still lower the cost of some candidate."""
    sought_cost = min(link.most_cost, link.layer.least_cost + link.beam - job.model.unsought_beam)
    farthest_m = job.candidates[link.layer.past - 1].distance_m
    useful_m = -np.inf
    for row in range(link.layer.first, link.layer.past):
        target = job.candidates[row]
        own_cost = target.observation_cost + wrong_way_entry_cost * job.map.edges[target.edge].wrong_way
        spare_m = (min(target.cost, sought_cost) - own_cost - link.base_cost) * link.step.scale_m
        # The search's lower bound is for the farthest candidate, and falls short by more for a nearer one.
        shortfall_m = (farthest_m - target.distance_m) * job.map.graph.least_cost_per_m
        useful_m = max(useful_m, spare_m - shortfall_m * (len(job.search.goal_ticks) == 0))
    return link.step.free_m + useful_m


@inner
def _move_along_edge(job: MatchJob, link: LayerLink, source_row: int) -> None:
    """Try the way from a candidate to a later one on the same edge. A move backward is an error of position."""
    source = job.candidates[source_row]
    edge = job.map.edges[source.edge]
    for target_row in range(link.layer.first, link.layer.past):
        target = job.candidates[target_row]
        ahead_m = target.offset_m - source.offset_m
        if target.edge != source.edge or ahead_m < -job.model.radius_m:
            continue
        error_cost = model.observation_cost(ahead_m, link.step.noise_m) if ahead_m < 0 else 0.0
        length_m = max(0.0, ahead_m)
        move = StepPath(length_m, length_m * edge.weight, length_m * edge.least_s_per_m, edge.in_tunnel)
        cost = source.cost + link.skip_cost + target.observation_cost + error_cost
        cost += model.transition_cost(link.step, move)
        if cost < _highest_useful_cost(link, target):
            take_way(link.layer, target, cost, source_row, as_int64(0), as_int64(SAME_EDGE), move.length_m)
            _allow_u_turn(job, link, target)


@inner
def _turn_onto_targets(job: MatchJob, link: LayerLink, arrival: int) -> bool:
    """Try the path of an arrival for each candidate whose edge begins there. Returns whether any took it."""
    graph = job.map.graph
    step = link.step
    is_traced = False
    is_taken = False
    path = PathBetween(0, 0, 0, 0.0, 0.0, False)
    for row in range(link.layer.first, link.layer.past):
        target = job.candidates[row]
        if target.start_junction != graph.states[arrival].junction:
            continue
        turn_m = min(turn_cost(graph, arrival, target.edge), job.model.most_turn_cost * step.scale_m)
        total_m = job.search.labels[arrival].cost + turn_m + target.offset_m * job.map.edges[target.edge].weight
        least_cost = link.base_cost + target.observation_cost + (total_m - step.free_m) / step.scale_m
        if least_cost >= _highest_useful_cost(link, target):
            continue
        if not is_traced:
            path = trace_path(job, arrival)
            is_traced = True
        is_taken |= _try_path(job, link, path, target, total_m)
    if is_taken:
        keep_path(job, path)
    return is_taken


@inner
def _try_path(job: MatchJob, link: LayerLink, path: PathBetween, target: Record, total_m: float) -> bool:
    """Give a candidate the way by a path, if that is its cheapest so far. `total_m` includes the source's cost."""
    source = job.candidates[path.source]
    from_edge = job.map.edges[source.edge]
    to_edge = job.map.edges[target.edge]
    rest_of_edge_m = from_edge.length_m - source.offset_m
    move = StepPath(
        length_m=rest_of_edge_m + path.length_m + target.offset_m,
        weighted_m=total_m - _cost_so_far_m(link, source),
        least_s=rest_of_edge_m * from_edge.least_s_per_m + path.least_s + target.offset_m * to_edge.least_s_per_m,
        passes_tunnel=from_edge.in_tunnel or path.passes_tunnel or to_edge.in_tunnel,
    )
    begins_wrong_way = to_edge.wrong_way and not from_edge.wrong_way
    cost = source.cost + link.skip_cost + target.observation_cost + job.model.wrong_way_cost * begins_wrong_way
    cost += model.transition_cost(link.step, move)
    if move.weighted_m > link.step.longest_m or cost >= _highest_useful_cost(link, target):
        return False
    take_way(link.layer, target, cost, path.source, path.first, path.size, move.length_m)
    _allow_u_turn(job, link, target)
    return True


@inner
def _allow_u_turn(job: MatchJob, link: LayerLink, arrived: Record) -> None:
    """Let the candidate on the opposite edge be reached by turning round at one that has just been reached."""
    if arrived.opposite == NONE:
        return
    turned = job.candidates[arrived.opposite]
    wrong_way_cost = (job.model.wrong_way_cost + job.model.wrong_way_fix_cost) * job.map.edges[turned.edge].wrong_way
    cost = arrived.cost + link.u_turn_cost + wrong_way_cost
    if cost < turned.cost:
        previous = as_int64(arrived.previous)
        take_way(link.layer, turned, cost, previous, arrived.path_first, as_int64(arrived.path_size), arrived.step_m)
        turned.u_turn = True
