"""The default method: the likeliest sequence of candidates, by Viterbi's algorithm, with ways round a stray fix.

Each candidate takes the cheapest of these ways to it:

- from a candidate of the fix before;
- from a candidate of an earlier fix, at a cost for each fix that is skipped;
- by a U-turn from the candidate on the opposite edge;
- by a break, which ends one route and begins another.
"""

import numpy as np

from tripmill.kernels import Record, inner, kernel
from tripmill.matching import lattice, model
from tripmill.matching.candidates import add_candidates, has_hardly_moved, noise_of_fix
from tripmill.matching.job import INTERPOLATED, OFF_MAP, ROUTE_START, MatchJob, metres_between
from tripmill.matching.transitions import LayerLink, add_transitions
from tripmill.roads.edges import opposite

# One fix may always be skipped. Several in a row may be, within these limits, which are meant for a burst of spikes.
_MOST_SKIPPED = 7
_MOST_SKIPPED_S = 60.0


@kernel
def choose_by_likelihood(job: MatchJob, first_track: int, past_track: int) -> None:
    """Give each fix of these tracks its status and, if it is matched, its position on the roads."""
    for track in range(first_track, past_track):
        depth = lattice.begin_track(job)
        past_fix = job.tracks.bounds[track + 1]
        for fix in range(job.tracks.bounds[track], past_fix):
            status = _add_layer(job, depth, fix, fix == past_fix - 1)
            depth = lattice.finish_fix(job, depth, fix, status)
        lattice.mark_best_sequence(job.candidates, job.results, job.layers[depth].end_candidate)


@inner
def _add_layer(job: MatchJob, depth: int, fix: int, is_last_fix: bool) -> int:
    """One step of Viterbi's algorithm. Returns the status of the fix so far."""
    previous = job.layers[depth]
    noise_m = noise_of_fix(job, fix, previous.track_noise_m)
    if depth > 0 and not is_last_fix and has_hardly_moved(job, previous.fix, fix, noise_m):
        return INTERPOLATED

    layer = lattice.open_layer(job, depth, fix)
    add_candidates(job, layer, noise_m)
    if layer.past == layer.first:
        previous.off_map_cost += model.off_map_cost(layer.interval_s)
        return OFF_MAP

    lattice.price_as_route_starts(job, previous, layer)
    _link_to_earlier_layers(job, depth, noise_m)
    _allow_u_turns(job, layer)
    lattice.close_layer(job.candidates, previous, layer)

    reports_poor_accuracy = noise_m != previous.track_noise_m
    if reports_poor_accuracy:  # its error then says nothing of the other fixes
        layer.track_noise_m = previous.track_noise_m
    else:
        layer.track_noise_m = model.updated_noise_m(noise_m, job.candidates[layer.first].distance_m)
    return lattice.UNDECIDED


@inner
def _link_to_earlier_layers(job: MatchJob, depth: int, noise_m: float) -> None:
    """Try the ways to the open layer from the one before it, and from each earlier one that might do better."""
    time_s = job.tracks.time_s
    layer = job.layers[depth + 1]
    beam = model.beam_width(layer.interval_s)
    skip_cost = 0.0
    for skipped in range(min(depth, _MOST_SKIPPED + 1)):
        earlier = job.layers[depth - skipped]
        following = job.layers[depth - skipped + 1]
        departure_fix = following.fix - 1  # the earlier layer's fix, or the last of those after it that got no layer
        moving_s = time_s[layer.fix] - time_s[departure_fix]
        crosses_silence = following.interval_s > job.parameters.max_gap_s
        skips_too_long = skipped > 1 and moving_s > _MOST_SKIPPED_S
        if crosses_silence or skips_too_long:
            break

        skip_cost += earlier.off_map_cost + (model.SKIP_COST if skipped > 0 else 0.0)
        lowest_possible = job.candidates[earlier.first].cost + skip_cost + layer.least_observation_cost
        if lowest_possible >= layer.least_cost:
            continue

        straight_m = metres_between(job.tracks, earlier.fix, layer.fix)
        seconds = time_s[layer.fix] - time_s[earlier.fix]
        if not model.can_be_driven(job.parameters, straight_m, seconds):
            continue

        scale_m = model.step_scale_m(straight_m, seconds, layer.interval_s, noise_m)
        longest_m = model.longest_path_m(job.parameters, straight_m, moving_s)
        step = model.MatchStep(straight_m, seconds, noise_m, scale_m, longest_m)
        most_cost = layer.least_cost if skipped > 0 else np.inf  # a way that skips must be as cheap as the best so far
        add_transitions(job, LayerLink(earlier, layer, step, skip_cost, beam, most_cost))


@inner
def _allow_u_turns(job: MatchJob, layer: Record) -> None:
    """Let the dearer of the two candidates on a street be reached by a U-turn from the cheaper one."""
    turn_cost = model.u_turn_cost(layer.interval_s)
    for row in range(layer.first + 1, layer.past):
        one = job.candidates[row - 1]  # the two candidates on a street are in neighbouring rows
        other = job.candidates[row]
        if one.edge != opposite(other.edge):
            continue
        cheaper, dearer = (one, other) if one.cost < other.cost else (other, one)
        is_wrong_way = job.router.graph.edges[dearer.edge].wrong_way
        wrong_way_cost = (model.WRONG_WAY_COST + model.WRONG_WAY_FIX_COST) * is_wrong_way
        cost = cheaper.cost + turn_cost + wrong_way_cost
        if cost < dearer.cost and cheaper.entered_from != ROUTE_START:
            dearer.cost = cost
            dearer.previous = cheaper.previous
            dearer.entered_from = cheaper.entered_from
            dearer.between_cost_m = cheaper.between_cost_m
            dearer.u_turn = True
