"""For the default method: which fixes take part in the choice of a route, and where each may have been taken.

The values are judgements, like those in `model.py`. A fix's noise is the standard deviation of its error, and a
constant in SIGMAS is a multiple of that.
"""

from tripmill.kernels import Record, inner
from tripmill.matching.job import OFF_MAP, MatchJob, metres_between
from tripmill.matching.lattice import add_candidate
from tripmill.matching.model import WRONG_WAY_FIX_COST, observation_cost
from tripmill.roads.edges import edges_of
from tripmill.roads.grid import find_streets_near
from tripmill.roads.shapes import flip_if_backward

# Receivers report the circle that holds 68% of their fixes. For a Gaussian error, its radius is 1.5 deviations.
_ACCURACY_SIGMAS = 1.5

# A fix has moved if it lies farther than both of these from the last fix that took part.
_MOVE_SIGMAS = 2.5
_LEAST_MOVE_M = 20.0

# A street is a candidate if it lies no more than the greater of these beyond the nearest street.
_MARGIN_SIGMAS = 4.0
_LEAST_MARGIN_M = 45.0


@inner
def noise_of_fix(job: MatchJob, fix: int, track_noise_m: float) -> float:
    """The noise of the track, or more if the fix reports a poor accuracy."""
    reported_m = job.accuracy_m[fix] / _ACCURACY_SIGMAS
    if reported_m > track_noise_m:
        return min(float(reported_m), job.parameters.radius_m)
    return track_noise_m


@inner
def has_hardly_moved(job: MatchJob, last_used: int, fix: int, noise_m: float) -> bool:
    """Whether a fix is too near the last one that took part to add anything. `timing.py` places such fixes later."""
    follows_off_map = job.results[fix - 1].status == OFF_MAP
    follows_silence = job.tracks.time_s[fix] - job.tracks.time_s[fix - 1] > job.parameters.max_gap_s
    if follows_off_map or follows_silence:
        return False
    return metres_between(job.tracks, last_used, fix) < max(_LEAST_MOVE_M, _MOVE_SIGMAS * noise_m)


@inner
def add_candidates(job: MatchJob, layer: Record, noise_m: float) -> None:
    """Give a layer a candidate in each direction of each street near its fix, at the street's nearest point.

    The very start of an edge is left out. It is a junction, which the edges that end there already stand for.
    """
    street_count = _find_streets(job, layer.fix, noise_m)
    for point in job.nearest[:street_count]:
        distance_cost = observation_cost(point.distance_m, noise_m)
        for edge in edges_of(point.street):
            if flip_if_backward(job.shapes, edge, point.along_m) > 0:
                wrong_way_cost = WRONG_WAY_FIX_COST * job.router.graph.edges[edge].wrong_way
                add_candidate(job, layer, point, edge, distance_cost + wrong_way_cost)


@inner
def _find_streets(job: MatchJob, fix: int, noise_m: float) -> int:
    """Fill `job.nearest` with the streets that are not much farther than the nearest one, and return their number.

    Most fixes lie on a road, so a small circle is searched first, and a wider one only if that proves too small.
    """
    lat = job.tracks.lat[fix]
    lon = job.tracks.lon[fix]
    widest_m = job.parameters.radius_m
    margin_m = max(_LEAST_MARGIN_M, _MARGIN_SIGMAS * noise_m)
    radius_m = min(widest_m, margin_m + 2 * noise_m)
    while True:
        count = find_streets_near(job.shapes, job.grid, lat, lon, radius_m, job.nearest)
        needed_m = widest_m  # until some street is found
        if count > 0:
            needed_m = min(widest_m, job.nearest[0].distance_m + margin_m)
        if needed_m <= radius_m:
            break
        radius_m = needed_m
    while count > 0 and job.nearest[count - 1].distance_m > needed_m:
        count -= 1
    return count
