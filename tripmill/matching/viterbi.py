"""Viterbi's algorithm over the fixes of a track, with ways round a fix that fits no route.

Each state takes the cheapest of three ways in: from the fix before, from an earlier fix at a toll for each one
skipped, or by a break, which ends one route and begins another.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.geodesy import distance_m
from tripmill.kernels import kernel, lean
from tripmill.matching.candidates import propose, streets_for
from tripmill.matching.lattice import BEGINS, INTERPOLATED, MATCHED, OFF_MAP, OUTLIER, STREETS_PER_FIX, Lattice
from tripmill.matching.model import FARTHEST_M, TOP_SPEED_MPS, Model, beam_of, step_of
from tripmill.matching.tables import Router
from tripmill.matching.transitions import connect
from tripmill.roads.grid import Grid
from tripmill.roads.search import NONE
from tripmill.roads.shapes import Shapes
from tripmill.tracks import Tracks

_LOOK_BACK = 8  # layers; to skip more costs more than two breaks


class Job(NamedTuple):
    """Tracks to match, with each fix's reported accuracy or NaN, and all that it takes. `marks` has a row for each fix."""

    tracks: Tracks
    accuracy_m: NDArray[np.float32]
    marks: np.ndarray
    model: Model
    shapes: Shapes
    grid: Grid
    router: Router
    lattice: Lattice


@kernel
def decode(job: Job, first_track: int, past_track: int) -> None:
    """Mark each fix of these tracks with its status and, if it is matched, with its state on the best path."""
    for track in range(first_track, past_track):
        _decode_track(job, job.tracks.bounds[track], job.tracks.bounds[track + 1])


@lean
def _decode_track(job: Job, first: int, past: int) -> None:
    tracks, model, lattice = job.tracks, job.model, job.lattice
    p = model.p[0]
    depth, tolls, usual_m = 0, 0.0, model.noise_m
    end, end_cost, unmatched_cost = NONE, np.inf, 0.0  # the best state at which to stop; the cost of not starting yet
    for fix in range(first, past):
        noise_m = job.accuracy_m[fix] / 1.5 if job.accuracy_m[fix] / 1.5 > usual_m and not model.paper else usual_m
        job.marks[fix].edge, job.marks[fix].status = NONE, INTERPOLATED
        if depth and fix < past - 1 and _hardly_moved(job, lattice.layers[depth - 1].fix, fix, noise_m):
            continue
        layer = lattice.layers[depth]
        layer.fix, layer.first = fix, lattice.layers[depth - 1].past if depth else 0
        streets = streets_for(job.shapes, job.grid, model, tracks.lat[fix], tracks.lon[fix], noise_m, lattice.near)
        layer.past = propose(
            lattice,
            job.router.graph.edges,
            model,
            streets,
            noise_m,
            layer.first,
            min(1.0, (tracks.time_s[fix] - tracks.time_s[lattice.layers[depth - 1].fix]) / p.corr) if depth else 1.0,
        )
        if layer.past == layer.first:
            job.marks[fix].status = OFF_MAP
            tolls += 3 + (tracks.time_s[fix] - tracks.time_s[max(first, fix - 1)]) / 5
            continue
        job.marks[fix].status = OUTLIER  # unless the best path runs through it
        if unmatched_cost < end_cost + p.brk:
            _begin_routes(job, layer, NONE, unmatched_cost)
        else:
            _begin_routes(job, layer, end, end_cost + p.brk)
        _continue_routes(job, depth, tolls, noise_m)
        _keep_best(job, layer)
        best = lattice.states[layer.first]
        if best.via != BEGINS and best.before >= lattice.layers[depth - 1].first:
            rise = best.cost - lattice.states[lattice.layers[depth - 1].first].cost
            if rise > p.knee:
                forgiven = rise - p.knee * (1 + np.log(rise / p.knee))
                for k in range(layer.first, layer.past):
                    lattice.states[k].cost -= forgiven
        end_cost, unmatched_cost, tolls = end_cost + p.end_skip, unmatched_cost + p.start_skip, tolls + p.skip
        if best.cost <= end_cost:
            end, end_cost = layer.first, best.cost
        if noise_m == usual_m and not model.paper:
            usual_m = max(
                p.floor, np.sqrt((1 - p.rate) * usual_m**2 + p.rate * p.c1 * min(best.distance_m, 3 * usual_m) ** 2)
            )
        layer.tolls, depth = tolls, depth + 1
        if layer.past + 2 * STREETS_PER_FIX >= len(lattice.states):
            _settle_so_far(job, layer)
            depth, end, end_cost, unmatched_cost = 1, 0, lattice.states[0].cost, np.inf
    _mark_path(job, end)


@lean
def _hardly_moved(job: Job, used: int, fix: int, noise_m: float) -> bool:
    """Whether the fix is too near the last one used to say anything new. Such fixes are placed afterwards."""
    _, time_s, lat, lon = job.tracks
    if job.model.paper or job.marks[fix - 1].status == OFF_MAP or time_s[fix] - time_s[fix - 1] > job.model.max_gap_s:
        return False
    return distance_m(lat[used], lon[used], lat[fix], lon[fix]) < max(
        job.model.p[0].thin_m, job.model.p[0].thin * noise_m
    )


@lean
def _begin_routes(job: Job, layer: Any, before: int, cost: float) -> None:
    for k in range(layer.first, layer.past):
        state = job.lattice.states[k]
        state.cost = cost + state.observation + job.model.p[0].wrong * job.router.graph.edges[state.edge].wrong_way
        state.fix, state.before, state.via, state.turned = layer.fix, before, BEGINS, False


@lean
def _continue_routes(job: Job, depth: int, tolls: float, noise_m: float) -> None:
    """Connect the newest layer to the one before, and to any earlier one that might do better."""
    _, time_s, lat, lon = job.tracks
    states, layer = job.lattice.states, job.lattice.layers[depth]
    best = least_observation = np.inf
    for k in range(layer.first, layer.past):
        best, least_observation = min(best, states[k].cost), min(least_observation, states[k].observation)
    for back in range(1, min(depth, 1 if job.model.paper else _LOOK_BACK) + 1):
        earlier = job.lattice.layers[depth - back]
        toll, left_s = tolls - earlier.tolls, time_s[job.lattice.layers[depth - back + 1].fix - 1]
        if time_s[job.lattice.layers[depth - back + 1].fix] - left_s > job.model.max_gap_s:
            break
        if back > 2 and time_s[layer.fix] - left_s > 60:
            break
        if states[earlier.first].cost + toll + least_observation >= best:
            continue
        straight_m = distance_m(lat[earlier.fix], lon[earlier.fix], lat[layer.fix], lon[layer.fix])
        seconds = time_s[layer.fix] - time_s[earlier.fix]
        if straight_m <= min(FARTHEST_M, TOP_SPEED_MPS * seconds + job.model.radius_m):
            step = step_of(job.model, straight_m, seconds, time_s[layer.fix] - time_s[layer.fix - 1], noise_m, toll)
            best = connect(job.router, job.model, step, states, earlier, layer, best)


@lean
def _keep_best(job: Job, layer: Any) -> None:
    """Let each state turn round into its opposite. Then drop those outside the beam, and put the best first."""
    states, best = job.lattice.states, np.inf
    for k in range(layer.first, layer.past):
        best = min(best, states[k].cost)
        if k > layer.first and states[k].edge == states[k - 1].edge ^ 1 and not job.model.paper:
            cheap, dear = (
                (states[k], states[k - 1]) if states[k].cost < states[k - 1].cost else (states[k - 1], states[k])
            )
            cost = (
                cheap.cost + job.model.p[0].uturn + job.model.p[0].wrong * job.router.graph.edges[dear.edge].wrong_way
            )
            if cost < dear.cost and cheap.via != BEGINS:
                dear.cost, dear.before, dear.via, dear.via_m, dear.turned = (
                    cost,
                    cheap.before,
                    cheap.via,
                    cheap.via_m,
                    True,
                )
    past = layer.first
    for k in range(layer.first, layer.past):
        if states[k].cost <= best + beam_of(job.model, job.tracks.time_s[layer.fix] - job.tracks.time_s[layer.fix - 1]):
            states[past] = states[k]
            if states[past].cost < states[layer.first].cost:
                states[layer.past] = states[past]
                states[past] = states[layer.first]
                states[layer.first] = states[layer.past]
            past += 1
    layer.past = past


@lean
def _mark_path(job: Job, last: int) -> None:
    """Follow the best path back from its last state."""
    while last != NONE:
        state = job.lattice.states[last]
        mark, last = job.marks[state.fix], state.before
        if mark.status == MATCHED:
            break
        mark.status, mark.edge, mark.offset_m = MATCHED, state.edge, state.offset_m
        mark.via, mark.via_m, mark.turned = state.via, state.via_m, state.turned
        mark.misfit = state.observation if state.via == BEGINS else state.cost - job.lattice.states[last].cost


@lean
def _settle_so_far(job: Job, layer: Any) -> None:
    """The lattice is full: commit to the best path up to this layer, and go on from its last state alone."""
    _mark_path(job, layer.first)
    job.lattice.states[0] = job.lattice.states[layer.first]
    job.lattice.layers[0] = layer
    job.lattice.layers[0].first, job.lattice.layers[0].past = 0, 1
