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

from tripmill.kernels import Record, Records, as_int64, inner, kernel
from tripmill.matching import lattice, model
from tripmill.matching.job import OFF_MAP, SAME_EDGE, MatchJob, metres_between
from tripmill.matching.tables import path_between_edges, table_reaching
from tripmill.roads.edges import edges_of
from tripmill.roads.grid import find_streets_near


@kernel
def choose_by_pc_atd(job: MatchJob, first_track: int, past_track: int) -> None:
    """Steps 1 to 4: give each fix of these tracks its status and, if it is matched, its position on the roads."""
    for track in range(first_track, past_track):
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
    if depth > 0 and layer.interval_s <= job.parameters.max_gap_s:
        _add_transitions(job, previous, layer)
    lattice.close_layer(job.candidates, previous, layer)
    return lattice.UNDECIDED


@inner
def _add_candidates(job: MatchJob, layer: Record) -> None:
    """Steps 1 and 2."""
    lat = job.tracks.lat[layer.fix]
    lon = job.tracks.lon[layer.fix]
    street_count = find_streets_near(job.shapes, job.grid, lat, lon, job.parameters.radius_m, job.nearest)
    for point in job.nearest[:street_count]:
        observation = math.exp(-((point.distance_m / job.parameters.noise_m) ** 2) / 2)
        for edge in edges_of(point.street):
            if not job.router.graph.edges[edge].wrong_way:
                lattice.add_candidate(job, layer, point, edge, 1 - observation)


@inner
def _add_transitions(job: MatchJob, previous: Record, layer: Record) -> None:
    """Step 3, from each candidate of the previous fix to each candidate of this one."""
    straight_m = metres_between(job.tracks, previous.fix, layer.fix)
    seconds = job.tracks.time_s[layer.fix] - job.tracks.time_s[previous.fix]
    if not model.can_be_driven(job.parameters, straight_m, seconds):
        return
    longest_m = model.longest_path_m(job.parameters, straight_m, layer.interval_s)
    edges = job.router.graph.edges
    banned_turn_m = 0.0  # the paper has no turn restrictions
    for row in range(previous.first, previous.past):
        source = job.candidates[row]
        rest_of_edge_m = edges[source.edge].length_m - source.offset_m
        reach_m = longest_m - rest_of_edge_m + 1  # a metre more, against rounding
        table = table_reaching(job.router, as_int64(edges[source.edge].head), reach_m)
        cost_before = source.cost + previous.off_map_cost
        for target in job.candidates[layer.first : layer.past]:
            if cost_before + target.observation_cost > target.cost:
                continue  # not even a transition probability of 1 would win

            # Along the same edge. Noise may put a fix a little behind the one before.
            ahead_m = target.offset_m - source.offset_m
            if target.edge == source.edge and ahead_m >= -job.parameters.noise_m:
                cost = _cost_at(target, cost_before, straight_m, ahead_m)
                lattice.keep_if_cheaper(layer, target, cost, row, as_int64(SAME_EDGE), 0.0)
            if target.edge == source.edge and ahead_m >= 0:
                continue

            # Through the junction at which the target's edge begins.
            for tail in range(as_int64(edges[target.edge].first_tail), edges[target.edge].past_tail):
                between_cost_m, between_length_m = path_between_edges(
                    job.router, table, source.edge, target.edge, tail, banned_turn_m
                )
                if rest_of_edge_m + between_cost_m + target.offset_m <= longest_m:
                    road_m = rest_of_edge_m + between_length_m + target.offset_m
                    cost = _cost_at(target, cost_before, straight_m, road_m)
                    lattice.keep_if_cheaper(layer, target, cost, row, tail, between_cost_m)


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
