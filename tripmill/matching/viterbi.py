"""Viterbi's algorithm over the fixes of a track, with ways round a fix that fits no route.

Each state takes the cheapest of three ways in: from the fix before, from an earlier fix at a toll for each one
skipped, or by a break, which ends one route and begins another.
"""

from typing import Any

import numpy as np

from tripmill.geodesy import distance_m
from tripmill.kernels import inner, kernel
from tripmill.matching import model
from tripmill.matching.candidates import hardly_moved, noise_at, propose
from tripmill.matching.exploring import NONE
from tripmill.matching.intrinsics import widened
from tripmill.matching.lattice import BEGINS, INTERPOLATED, MATCHED, OFF_MAP, OUTLIER, STREETS_PER_FIX, Job
from tripmill.matching.transitions import Link, connect

_TOP_SPEED_MPS = 100.0  # nothing on a road is faster
_FARTHEST_M = 15_000.0  # between two fixes; it bounds the time of one search
_MOST_SKIPS, _MOST_SKIPPED_S = 7, 60.0  # for several fixes in a row; a single one may always be skipped


@kernel
def decode(job: Job, first_track: int, past_track: int) -> None:
    """Mark each fix of these tracks with its status and, if it is matched, with its state on the best path."""
    for track in range(first_track, past_track):
        start, past = job.layers[0], job.tracks.bounds[track + 1]
        start.first, start.past, start.noise_m, start.off_map_cost = 0, 0, job.model.noise_m, 0.0
        start.unbegun_cost, start.end_cost, start.end = 0.0, np.inf, NONE
        depth = widened(0)
        for fix in range(job.tracks.bounds[track], past):
            status = _admit(job, depth, fix, fix == past - 1)
            job.marks[fix].edge, job.marks[fix].status = NONE, status
            depth += status == OUTLIER
            if job.layers[depth].past + 2 * STREETS_PER_FIX >= len(job.states) - 1:
                depth = _decide_so_far(job, job.layers[depth])
        _mark_path(job, job.layers[depth].end)


@inner
def _admit(job: Job, depth: int, fix: int, is_last: bool) -> int:
    """Add the fix's layer after `depth`, and call it an outlier until the best path runs through it; or say why not."""
    last, layer = job.layers[depth], job.layers[depth + 1]
    noise_m = noise_at(job, fix, last.noise_m)
    if depth and not is_last and hardly_moved(job, last.fix, fix, noise_m):
        return INTERPOLATED
    interval_s = job.tracks.time_s[fix] - job.tracks.time_s[fix - 1] if depth else 0.0
    layer.fix, layer.first = fix, last.past
    propose(job, layer, noise_m)
    if layer.past == layer.first:
        last.off_map_cost += model.off_map_cost(interval_s)
        return OFF_MAP
    best = _continue_routes(job, depth + 1, _begin_routes(job, last, layer, interval_s), interval_s, noise_m)
    if not job.model.paper:
        _turn_round(job, layer, model.u_turn_cost(interval_s))
    _keep_best(job, layer, best + model.beam_of(interval_s))
    _sum_up(job, last, layer, noise_m)
    return OUTLIER


@inner
def _begin_routes(job: Job, last: Any, layer: Any, interval_s: float) -> float:
    """Price each state as the start of a route: the track's first, or one after a break. Gives the least cost."""
    cut_off = interval_s > job.model.max_gap_s or last.off_map_cost >= model.BREAK  # a break that must be is free
    before, cost, best = last.end, last.end_cost + (0.0 if cut_off else model.BREAK), np.inf
    if last.unbegun_cost < cost:
        before, cost = NONE, last.unbegun_cost
    for state in job.states[layer.first : layer.past]:
        state.cost = cost + state.observation + model.WRONG_WAY * job.router.graph.edges[state.edge].wrong_way
        state.before, state.via, state.turned = before, BEGINS, False
        best = min(best, state.cost)
    return best


@inner
def _continue_routes(job: Job, depth: int, best: float, interval_s: float, noise_m: float) -> float:
    """Connect the layer to the one before, and to any earlier one that might do better. Gives the least cost."""
    _, time_s, lat, lon = job.tracks
    layer, toll = job.layers[depth], 0.0
    for skips in range(min(depth - 1, 1 if job.model.paper else _MOST_SKIPS + 1)):
        earlier, following = job.layers[depth - 1 - skips], job.layers[depth - skips].fix
        toll += earlier.off_map_cost + model.SKIP * (skips > 0)
        moving_s = time_s[layer.fix] - time_s[following - 1]
        is_cut = time_s[following] - time_s[following - 1] > job.model.max_gap_s
        if is_cut or (skips > 1 and moving_s > _MOST_SKIPPED_S):
            break
        if job.states[earlier.first].cost + toll + layer.least_observation >= best:
            continue
        straight_m = distance_m(lat[earlier.fix], lon[earlier.fix], lat[layer.fix], lon[layer.fix])
        seconds = time_s[layer.fix] - time_s[earlier.fix]
        if straight_m <= min(_FARTHEST_M, _TOP_SPEED_MPS * seconds + job.model.radius_m):
            step = model.step_of(job.model, straight_m, seconds, moving_s, interval_s, noise_m)
            best = connect(
                job, Link(earlier, layer, step, toll, model.beam_of(interval_s), best if skips else np.inf), best
            )
    return best


@inner
def _turn_round(job: Job, layer: Any, u_turn: float) -> None:
    """Let each state be reached by a U-turn from its opposite, which stands next to it."""
    for k in range(layer.first + 1, layer.past):
        one, other = job.states[k - 1], job.states[k]
        cheap, dear = (one, other) if one.cost < other.cost else (other, one)
        wrong_way = job.router.graph.edges[dear.edge].wrong_way
        cost = cheap.cost + u_turn + (model.WRONG_WAY + model.WRONG_WAY_FIX) * wrong_way
        if one.edge == other.edge ^ 1 and cost < dear.cost and cheap.via != BEGINS:
            dear.cost, dear.before, dear.via, dear.via_m, dear.turned = cost, cheap.before, cheap.via, cheap.via_m, True


@inner
def _keep_best(job: Job, layer: Any, ceiling: float) -> None:
    """Drop the states that cost more than the ceiling, and put the cheapest first."""
    states, past, cheapest = job.states, layer.first, layer.first
    for k in range(layer.first, layer.past):
        states[past] = states[k]
        cheapest = past if states[past].cost < states[cheapest].cost else cheapest
        past += states[past].cost <= ceiling
    states[past] = states[cheapest]
    states[cheapest] = states[layer.first]
    states[layer.first] = states[past]
    layer.past = past


@inner
def _sum_up(job: Job, last: Any, layer: Any, noise_m: float) -> None:
    """Carry the track's running figures from the last layer to the new one."""
    best = job.states[layer.first]
    if best.via != BEGINS and best.before >= last.first:
        rise = best.cost - job.states[last.first].cost
        forgiven = rise - model.softened(rise)
        for state in job.states[layer.first : layer.past]:
            state.cost -= forgiven
    layer.off_map_cost, layer.unbegun_cost = 0.0, last.unbegun_cost + model.SKIP_FIRST
    layer.end, layer.end_cost = last.end, last.end_cost + model.SKIP_LAST
    if best.cost <= layer.end_cost:
        layer.end, layer.end_cost = layer.first, best.cost
    adapts = noise_m == last.noise_m and not job.model.paper
    layer.noise_m = model.adapted_noise_m(noise_m, best.distance_m) if adapts else last.noise_m


@inner
def _mark_path(job: Job, last: int) -> None:
    """Follow the best path back from its last state, as far as it is not marked yet."""
    while last != NONE and job.marks[job.states[last].fix].status != MATCHED:
        state = job.states[last]
        mark, last = job.marks[state.fix], widened(state.before)
        mark.status, mark.edge, mark.offset_m = MATCHED, state.edge, state.offset_m
        mark.via, mark.via_m, mark.turned = state.via, state.via_m, state.turned
        mark.distance_m, mark.rival_m = state.distance_m, state.rival_m


@inner
def _decide_so_far(job: Job, layer: Any) -> int:
    """The lattice is full: commit to the best path, and go on from its last state alone. Gives the new depth."""
    _mark_path(job, layer.first)
    job.states[0] = job.states[layer.first]
    job.layers[1] = layer
    kept = job.layers[1]
    kept.first, kept.past, kept.end, kept.end_cost, kept.unbegun_cost = 0, 1, 0, job.states[0].cost, np.inf
    return 1
