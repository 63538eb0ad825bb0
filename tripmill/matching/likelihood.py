"""The default method: the likeliest sequence of candidates, by Viterbi's algorithm, with ways round a stray fix.

Each candidate takes the cheapest of these ways to it:

- from a candidate of the fix before;
- from a candidate of an earlier fix, at a cost for each fix that is skipped;
- by a U-turn from the candidate on the opposite edge;
- by a break, which ends one route and begins another.
"""

import numpy as np

from tripmill.kernels import Ints, inner, kernel
from tripmill.matching import lattice, model
from tripmill.matching.candidates import add_candidates, follows_silence, has_hardly_moved, noise_of_fix
from tripmill.matching.job import INTERPOLATED, OFF_MAP, MatchJob, metres_between
from tripmill.matching.transitions import LayerLink, add_transitions
from tripmill.matching.unmapped import break_at_unmapped_ground

_LONG_AGO = -(2**40)  # the number of a fix that is before any other


@kernel
def choose_by_likelihood(job: MatchJob, batch: Ints) -> None:
    """Give each fix of these tracks its status and, if it is matched, its position on the roads."""
    for track in batch:
        depth = lattice.begin_track(job)
        past_fix = job.tracks.bounds[track + 1]
        fix_after_silence = _LONG_AGO
        for fix in range(job.tracks.bounds[track], past_fix):
            if follows_silence(job, track, fix):
                fix_after_silence = fix
            status = _add_layer(job, depth, fix, fix - fix_after_silence, fix == past_fix - 1)
            depth = lattice.finish_fix(job, depth, fix, status)
        lattice.mark_best_sequence(job.candidates, job.results, job.layers[depth].end_candidate)
        if not len(job.start_costs):  # a route whose ends are given has no breaks
            break_at_unmapped_ground(job, job.tracks.bounds[track], past_fix)


@inner
def _add_layer(job: MatchJob, depth: int, fix: int, fixes_since_silence: int, is_last_fix: bool) -> int:
    """One step of Viterbi's algorithm. Returns the status of the fix so far."""
    previous = job.layers[depth]
    noise_m = noise_of_fix(job, fix, previous.track_noise_m, fixes_since_silence)
    if depth > 0 and not is_last_fix and has_hardly_moved(job, previous.fix, fix, noise_m):
        return INTERPOLATED

    layer = lattice.open_layer(job, depth, fix)
    add_candidates(job, layer, noise_m)
    if layer.past == layer.first:
        previous.off_map_cost += model.off_map_cost(layer.interval_s)
        return OFF_MAP

    lattice.price_as_route_starts(job, previous, layer)
    _link_to_earlier_layers(job, depth, noise_m, fixes_since_silence == 0)
    lattice.close_layer(job, previous, layer)

    has_own_noise = noise_m != previous.track_noise_m
    if has_own_noise:  # its error then says nothing of the other fixes
        layer.track_noise_m = previous.track_noise_m
    else:
        layer.track_noise_m = model.updated_noise_m(job.model, noise_m, job.candidates[layer.first].distance_m)
    return lattice.UNDECIDED


@inner
def _link_to_earlier_layers(job: MatchJob, depth: int, noise_m: float, spans_silence: bool) -> None:
    """Try the ways to the open layer from the one before it, and from each earlier one that might do better."""
    time_s = job.tracks.time_s
    layer = job.layers[depth + 1]
    beam = model.beam_width(job.model, layer.interval_s)
    u_turn_cost = model.u_turn_cost(layer.interval_s)
    skip_cost = 0.0
    for skipped in range(min(depth, int(job.model.most_skipped) + 1)):
        earlier = job.layers[depth - skipped]
        following = job.layers[depth - skipped + 1]
        departure_fix = following.fix - 1  # the earlier layer's fix, or the last of those after it that got no layer
        moving_s = time_s[layer.fix] - time_s[departure_fix]
        crosses_gap = following.interval_s > job.model.max_gap_s
        skips_too_long = skipped > 1 and moving_s > job.model.most_skipped_s
        if crosses_gap or skips_too_long:
            break

        skip_cost += earlier.off_map_cost + (job.model.skip_cost if skipped > 0 else 0.0)
        base_cost = job.candidates[earlier.first].cost + skip_cost
        if base_cost + layer.least_observation_cost >= layer.least_cost:
            continue

        straight_m = metres_between(job.tracks, earlier.fix, layer.fix)
        seconds = time_s[layer.fix] - time_s[earlier.fix]
        if not model.can_be_travelled(job.model, straight_m, seconds):
            continue

        scale_m = model.step_scale_m(job.model, straight_m, seconds, layer.interval_s, noise_m)
        longest_m = model.longest_path_m(job.model, straight_m, moving_s)
        step = model.MatchStep(job.model.free_share * straight_m, seconds, noise_m, scale_m, longest_m, spans_silence)
        most_cost = layer.least_cost if skipped > 0 else np.inf  # a way that skips must be as cheap as the best so far
        add_transitions(job, LayerLink(earlier, layer, step, skip_cost, base_cost, beam, u_turn_cost, most_cost))
