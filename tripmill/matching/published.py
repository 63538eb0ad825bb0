"""The paper's matcher, as printed (Su et al., PC-ATD, section 3).

1. The candidates of a fix are the nearest points of the edges within a radius.
2. A candidate's observation probability is Gaussian in its distance from the fix.
3. The transition probability between two candidates is the straight distance over the road distance.
4. Viterbi's algorithm finds the sequence with the greatest sum of observation times transition probability.
5. Both ends of the route are extended to their junctions.

The lattice seeks the least cost, so each fix costs `1 - observation * transition`. The paper does not say what happens
where no road joins two fixes. Here the route breaks or loses an end, as `lattice.py` decides for both methods.
"""

import math

from tripmill.kernels import Ints, Record, Records, as_int64, inner, kernel
from tripmill.matching import lattice, model
from tripmill.matching.job import OFF_MAP, SAME_EDGE, MatchJob, metres_between
from tripmill.matching.paths import aim_at_layer, keep_path, trace_path
from tripmill.roads.edges import NONE, edges_of
from tripmill.roads.grid import find_streets_near
from tripmill.roads.search import add_origin, next_arrival


@kernel
def choose_by_pc_atd(job: MatchJob, batch: Ints) -> None:
    """Steps 1 to 4: give each fix of these tracks its status and, if it is matched, its position on the roads."""
    for track in batch:
        depth = lattice.begin_track(job)
        for fix in range(job.tracks.bounds[track], job.tracks.bounds[track + 1]):
            status = _add_layer(job, depth, fix)
            depth = lattice.finish_fix(job, depth, fix, status)
        lattice.mark_best_sequence(job.candidates, job.results, job.layers[depth].end_candidate)


@inner
def _add_layer(job: MatchJob, depth: int, fix: int) -> int:
    """One step of Viterbi's algorithm. Returns the status of the fix so far."""
    previous = job.layers[depth]
    layer = lattice.open_layer(job, depth, fix)
    _add_candidates(job, layer)
    if layer.past == layer.first:
        previous.off_map_cost += model.off_map_cost(layer.interval_s)
        return OFF_MAP
    lattice.price_as_route_starts(job, previous, layer)
    if depth > 0 and layer.interval_s <= job.model.max_gap_s:
        _add_transitions(job, previous, layer)
    lattice.close_layer(job, previous, layer)
    return lattice.UNDECIDED


@inner
def _add_candidates(job: MatchJob, layer: Record) -> None:
    """Steps 1 and 2."""
    lat = job.tracks.lat[layer.fix]
    lon = job.tracks.lon[layer.fix]
    street_count = find_streets_near(job.shapes, job.map.grid, lat, lon, job.model.radius_m, job.nearest)
    for point in job.nearest[:street_count]:
        observation = math.exp(-((point.distance_m / job.model.noise_m) ** 2) / 2)
        for edge in edges_of(as_int64(point.street)):
            if not job.map.edges[edge].wrong_way:
                lattice.add_candidate(job, layer, point, edge, 1 - observation)


@inner
def _add_transitions(job: MatchJob, previous: Record, layer: Record) -> None:
    """Step 3, from each candidate of the previous fix to each candidate of this one."""
    straight_m = metres_between(job.tracks, previous.fix, layer.fix)
    seconds = job.tracks.time_s[layer.fix] - job.tracks.time_s[previous.fix]
    if not model.can_be_travelled(job.model, straight_m, seconds):
        return
    longest_m = model.longest_path_m(job.model, straight_m, layer.interval_s)
    for row in range(previous.first, previous.past):
        _add_transitions_from(job, row, job.candidates[row].cost + previous.off_map_cost, layer, straight_m, longest_m)


@inner
def _add_transitions_from(
    job: MatchJob, source_row: int, cost_before: float, layer: Record, straight_m: float, longest_m: float
) -> None:
    """The paper's cost is no sum over edges, so each earlier candidate needs a search of its own."""
    graph = job.map.graph
    source = job.candidates[source_row]
    targets = job.candidates[layer.first : layer.past]
    for target in targets:
        ahead_m = target.offset_m - source.offset_m
        if target.edge == source.edge and ahead_m >= -job.model.noise_m:  # noise may put a fix a little behind
            cost = _cost_at(target, cost_before, straight_m, ahead_m)
            if cost < target.cost:
                lattice.take_way(layer, target, cost, source_row, as_int64(0), as_int64(SAME_EDGE), 0.0)

    limit_m = min(longest_m, _useful_m(targets, cost_before, straight_m))
    rest_of_edge_m = job.map.edges[source.edge].length_m - source.offset_m
    aim_at_layer(job, layer)
    add_origin(graph, job.search, source.edge, rest_of_edge_m, source_row, limit_m)
    while True:
        arrival = next_arrival(graph, job.search, limit_m)
        if arrival == NONE:
            return
        for target in targets:
            road_m = job.search.labels[arrival].cost + target.offset_m
            cost = _cost_at(target, cost_before, straight_m, road_m)
            if target.start_junction == graph.states[arrival].junction and road_m <= longest_m and cost < target.cost:
                path = trace_path(job, arrival)
                keep_path(job, path)
                lattice.take_way(layer, target, cost, source_row, path.first, path.size, 0.0)
        limit_m = min(longest_m, _useful_m(targets, cost_before, straight_m))


@inner
def _useful_m(targets: Records, cost_before: float, straight_m: float) -> float:
    """The greatest road distance that would still lower the cost of some candidate."""
    useful_m = 0.0
    for target in targets:
        needed_transition = (cost_before + 1 - target.cost) / (1 - target.observation_cost)
        if needed_transition <= 0:
            return math.inf
        if needed_transition < 1:
            useful_m = max(useful_m, straight_m / needed_transition)
    return useful_m


@inner
def _cost_at(target: Record, cost_before: float, straight_m: float, road_m: float) -> float:
    """Add `1 - observation * transition`, which is `1 - observation` plus `observation * (1 - transition)`."""
    observation = 1 - target.observation_cost
    transition = straight_m / road_m if road_m > straight_m else 1.0
    return float(cost_before + target.observation_cost + observation * (1 - transition))


def extend_to_junctions(job: MatchJob, routes: Records, traversals: Records) -> None:
    """Step 5. An end keeps the time of its fix."""
    first = routes["first_traversal"]
    last = first + routes["traversal_count"] - 1
    traversals["from_m"][first] = 0.0
    traversals["to_m"][last] = job.shapes.length_m[traversals["edge"][last]]
