"""Which fixes take part in the choice of a route, and the positions on the roads at which each may have been taken."""

from typing import Any

import numpy as np

from tripmill.geodesy import distance_m
from tripmill.kernels import inner
from tripmill.matching.lattice import OFF_MAP, Job
from tripmill.matching.model import WRONG_WAY_FIX, observation_cost
from tripmill.roads.grid import streets_near

_ACCURACY_IN_NOISES = 1.5  # receivers report the circle that holds two fixes in three
_MOVE_IN_NOISES, _LEAST_MOVE_M = 2.5, 20.0
_MARGIN_IN_NOISES, _LEAST_MARGIN_M = 4.0, 45.0  # how much farther than the nearest street another may lie


@inner
def noise_at(job: Job, fix: int, usual_m: float) -> float:
    """The track's usual noise, or more if the receiver says so."""
    reported_m = job.accuracy_m[fix] / _ACCURACY_IN_NOISES
    return min(float(reported_m), job.model.radius_m) if reported_m > usual_m and not job.model.paper else usual_m


@inner
def hardly_moved(job: Job, used: int, fix: int, noise_m: float) -> bool:
    """Whether the fix is too near the last one used to say anything new. Such fixes are placed afterwards."""
    _, time_s, lat, lon = job.tracks
    if job.model.paper or job.marks[fix - 1].status == OFF_MAP or time_s[fix] - time_s[fix - 1] > job.model.max_gap_s:
        return False
    return distance_m(lat[used], lon[used], lat[fix], lon[fix]) < max(_LEAST_MOVE_M, _MOVE_IN_NOISES * noise_m)


@inner
def propose(job: Job, layer: Any, noise_m: float) -> None:
    """Give the layer a state for each direction of each street near its fix, at the nearest point.

    A junction is the end of the edges that lead to it, so the start of an edge need not be a candidate too.
    """
    layer.past, layer.least_observation = layer.first, np.inf
    for near in job.near[: _streets(job, layer.fix, noise_m)]:
        observation = observation_cost(job.model, near.distance_m, noise_m)
        for edge in range(2 * near.street, 2 * near.street + 2):
            state, road = job.states[layer.past], job.router.graph.edges[edge]
            state.fix, state.edge, state.distance_m = layer.fix, edge, near.distance_m
            state.rival_m = near.distance_m - job.near[0].distance_m
            state.offset_m = road.length_m - near.along_m if edge & 1 else near.along_m
            state.observation = observation + WRONG_WAY_FIX * road.wrong_way
            layer.past += not road.wrong_way if job.model.paper else state.offset_m > 0
            layer.least_observation = min(layer.least_observation, state.observation)


@inner
def _streets(job: Job, fix: int, noise_m: float) -> int:
    """Fill `job.near` with the streets that are not much farther than the nearest one, and say how many."""
    model, near = job.model, job.near
    margin_m = model.radius_m if model.paper else max(_LEAST_MARGIN_M, _MARGIN_IN_NOISES * noise_m)
    radius_m = min(model.radius_m, margin_m + 2 * noise_m)
    while True:  # most fixes lie on a road, and a small circle is quicker
        count = streets_near(job.shapes, job.grid, job.tracks.lat[fix], job.tracks.lon[fix], radius_m, near)
        wanted_m = min(model.radius_m, near[0].distance_m + margin_m) if count else model.radius_m
        if wanted_m <= radius_m:
            break
        radius_m = wanted_m
    while count and near[count - 1].distance_m > wanted_m:
        count -= 1
    return count
