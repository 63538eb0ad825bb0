"""The bookkeeping of Viterbi's algorithm, which both methods share.

Each fix that takes part gets a layer of candidates. A method calls `begin_track`, and then for each fix:

1. `open_layer`, and `add_candidate` for each position at which the fix may have been taken.
2. `price_as_route_starts`, which gives each candidate the cost of beginning a route there.
3. `take_way` for each cheaper way to reach a candidate from one of an earlier layer.
4. `close_layer`, which drops the candidates that cannot win.
5. `finish_fix`.

At the end of the track, `mark_best_sequence` writes the cheapest sequence to the results. `depth` is always the number
of the last layer that was closed.
"""

import numpy as np

from tripmill.kernels import Record, Records, as_int64, inner
from tripmill.matching import model
from tripmill.matching.job import MATCHED, OUTLIER, ROUTE_START, MatchJob
from tripmill.roads.edges import NONE, opposite
from tripmill.roads.search import start_junction
from tripmill.roads.shapes import flip_if_backward

STREETS_PER_FIX = 10  # by judgement, enough for the levels and slip roads of an interchange
LATTICE_SIZE = 2**17  # candidates, which take 10 MB; a longer track is decided in parts

UNDECIDED = OUTLIER
"""The status of a fix that has a layer. It stays an outlier unless the best sequence turns out to pass through it."""


@inner
def begin_track(job: MatchJob) -> int:
    """Set up layer 0, which stands before the track. Returns the depth."""
    layer = job.layers[0]
    layer.first = 0
    layer.past = 0
    layer.track_noise_m = job.model.noise_m
    layer.off_map_cost = 0.0
    layer.late_start_cost = 0.0
    layer.end_cost = np.inf
    layer.end_candidate = NONE
    return as_int64(0)


@inner
def open_layer(job: MatchJob, depth: int, fix: int) -> Record:
    """The next layer, as yet without candidates."""
    layer = job.layers[depth + 1]
    layer.fix = fix
    layer.interval_s = job.tracks.time_s[fix] - job.tracks.time_s[fix - 1] if depth > 0 else 0.0
    layer.first = job.layers[depth].past
    layer.past = layer.first
    layer.least_cost = np.inf
    layer.least_observation_cost = np.inf
    layer.off_map_cost = 0.0
    return layer


@inner
def add_candidate(job: MatchJob, layer: Record, point: Record, edge: int, observation_cost: float) -> None:
    """Add a candidate at one of the points in `job.nearest`, on one of the two edges of its street."""
    candidate = job.candidates[layer.past]
    candidate.fix = layer.fix
    candidate.edge = edge
    candidate.offset_m = flip_if_backward(job.shapes, edge, point.along_m)
    candidate.distance_m = point.distance_m
    candidate.beyond_nearest_m = point.distance_m - job.nearest[0].distance_m
    candidate.observation_cost = observation_cost
    candidate.start_junction = start_junction(job.map.graph, edge)
    candidate.opposite = NONE
    if layer.past > layer.first and job.candidates[layer.past - 1].edge == opposite(edge):
        candidate.opposite = layer.past - 1
        job.candidates[layer.past - 1].opposite = layer.past
    layer.past += 1
    layer.least_observation_cost = min(layer.least_observation_cost, candidate.observation_cost)


@inner
def price_as_route_starts(job: MatchJob, previous: Record, layer: Record) -> None:
    """Give each candidate the cost of beginning a route there: after a break, or as the track's first matched fix."""
    must_break = layer.interval_s > job.model.max_gap_s or previous.off_map_cost >= model.BREAK_COST
    cost_before = previous.end_cost + (0.0 if must_break else model.BREAK_COST)
    candidate_before = previous.end_candidate
    if previous.late_start_cost < cost_before:
        cost_before = previous.late_start_cost
        candidate_before = NONE
    for row in range(layer.first, layer.past):
        candidate = job.candidates[row]
        start_cost = cost_before + job.model.wrong_way_cost * job.map.edges[candidate.edge].wrong_way
        if len(job.start_costs):
            start_cost = _listed_cost(job.start_costs, candidate)
            candidate_before = NONE
        cost = start_cost + candidate.observation_cost
        take_way(layer, candidate, cost, candidate_before, as_int64(0), as_int64(ROUTE_START), 0.0)


@inner
def _listed_cost(end_costs: Records, candidate: Record) -> float:
    for column in range(end_costs.shape[1]):
        if end_costs[candidate.fix, column].edge == candidate.edge:
            return float(end_costs[candidate.fix, column].cost)
    return np.inf


@inner
def take_way(
    layer: Record, candidate: Record, cost: float, source_row: int, path_first: int, path_size: int, step_m: float
) -> None:
    """Reach a candidate from the one in `source_row`, in place of any way that it had."""
    candidate.cost = cost
    candidate.previous = source_row
    candidate.path_first = path_first
    candidate.path_size = path_size
    candidate.step_m = step_m
    candidate.u_turn = False
    layer.least_cost = min(layer.least_cost, cost)


@inner
def close_layer(job: MatchJob, previous: Record, layer: Record) -> None:
    """Drop the candidates outside the beam, and note what it would cost for the track to end or to begin here."""
    _prune(job.candidates, layer, layer.least_cost + model.beam_width(job.model, layer.interval_s))
    _soften_step(job, previous, layer)
    layer.late_start_cost = previous.late_start_cost + model.SKIP_FIRST_COST
    layer.end_candidate = previous.end_candidate
    if len(job.end_costs):
        layer.end_cost = previous.end_cost
        for row in range(layer.first, layer.past):
            _end_if_cheaper(layer, row, job.candidates[row].cost + _listed_cost(job.end_costs, job.candidates[row]))
    else:
        layer.end_cost = previous.end_cost + model.SKIP_LAST_COST
        _end_if_cheaper(layer, layer.first, job.candidates[layer.first].cost)


@inner
def _end_if_cheaper(layer: Record, row: int, cost: float) -> None:
    if cost < layer.end_cost:
        layer.end_cost = cost
        layer.end_candidate = row


@inner
def _prune(candidates: Records, layer: Record, most_cost: float) -> None:
    """Keep the candidates that cost no more than this, and swap the cheapest to the front."""
    past_kept = layer.first
    cheapest = layer.first
    for row in range(layer.first, layer.past):
        if candidates[row].cost <= most_cost:
            candidates[past_kept] = candidates[row]
            if candidates[past_kept].cost < candidates[cheapest].cost:
                cheapest = past_kept
            past_kept += 1
    layer.past = past_kept

    spare = past_kept  # a record is a view of its array, so a swap needs a third row
    candidates[spare] = candidates[cheapest]
    candidates[cheapest] = candidates[layer.first]
    candidates[layer.first] = candidates[spare]


@inner
def _soften_step(job: MatchJob, previous: Record, layer: Record) -> None:
    """Discount a costly step from the previous layer, so that a winding road does not make a fix worth skipping.

    All candidates get the discount of the best one, so their order does not change.
    """
    candidates = job.candidates
    best = candidates[layer.first]
    skips_previous_layer = best.previous < previous.first
    if best.path_size == ROUTE_START or skips_previous_layer:
        return
    step_cost = best.cost - candidates[previous.first].cost
    discount = step_cost - model.softened(job.model, step_cost)
    for candidate in candidates[layer.first : layer.past]:
        candidate.cost -= discount


@inner
def finish_fix(job: MatchJob, depth: int, fix: int, status: int) -> int:
    """Record a fix's status, and return the new depth. Only an UNDECIDED fix has added a layer."""
    job.results[fix].status = status
    job.results[fix].edge = NONE
    if status != UNDECIDED:
        return depth
    layer = job.layers[depth + 1]
    room_for_next_layer = 2 * STREETS_PER_FIX + 1  # both edges of each street, and the spare row of `_prune`
    has_room = layer.past + room_for_next_layer < len(job.candidates)
    return depth + 1 if has_room else _restart_from_best(job, layer)


@inner
def _restart_from_best(job: MatchJob, last_layer: Record) -> int:
    """Empty a full lattice: accept the best sequence so far, and keep only its last candidate. Returns the depth."""
    mark_best_sequence(job.candidates, job.results, last_layer.first)
    job.candidates[0] = job.candidates[last_layer.first]
    job.layers[1] = last_layer
    layer = job.layers[1]
    layer.first = 0
    layer.past = 1
    layer.late_start_cost = np.inf
    layer.end_cost = job.candidates[0].cost
    layer.end_candidate = 0
    return 1


@inner
def mark_best_sequence(candidates: Records, results: Records, last_candidate: int) -> None:
    """Follow a sequence back from its last candidate, and mark its fixes as MATCHED, up to one that already is."""
    row = last_candidate
    while row != NONE:
        candidate = candidates[row]
        result = results[candidate.fix]
        if result.status == MATCHED:
            break
        result.status = MATCHED
        result.edge = candidate.edge
        result.offset_m = candidate.offset_m
        result.path_first = candidate.path_first
        result.path_size = candidate.path_size
        result.step_m = candidate.step_m
        result.u_turn = candidate.u_turn
        result.distance_m = candidate.distance_m
        result.beyond_nearest_m = candidate.beyond_nearest_m
        row = as_int64(candidate.previous)
