"""For the default method: which fixes take part in the choice of a route, and where each may have been taken.

The values are judgements, like those in `model.py`.
"""

from tripmill.kernels import Record, as_int64, inner
from tripmill.matching.job import OFF_MAP, MatchJob, metres_between
from tripmill.matching.lattice import add_candidate
from tripmill.matching.model import observation_cost
from tripmill.roads.edges import edges_of
from tripmill.roads.grid import find_streets_near
from tripmill.roads.shapes import flip_if_backward

# Receivers report the circle that holds 68% of their fixes. For a Gaussian error, its radius is 1.5 deviations.
_ACCURACY_SIGMAS = 1.5

# A receiver that has lost the sky, as in a tunnel, needs a few fixes to find its position again.
_SILENCE_FACTOR = 3.0  # a silence is this many times as long as the interval before it or the one after it
_LEAST_SILENCE_S = 20.0
_LEAST_SILENT_MOVE_M = 300.0
_UNSETTLED_FIXES = 3
_UNSETTLED_NOISE_M = 35.0


@inner
def follows_silence(job: MatchJob, track: int, fix: int) -> bool:
    """Whether the receiver fell silent before a fix, for much longer than usual, while it was on the move."""
    time_s = job.tracks.time_s
    if fix < job.tracks.bounds[track] + 2 or fix + 1 >= job.tracks.bounds[track + 1]:
        return False
    usual_s = max(time_s[fix - 1] - time_s[fix - 2], time_s[fix + 1] - time_s[fix])
    is_long = time_s[fix] - time_s[fix - 1] >= max(_LEAST_SILENCE_S, _SILENCE_FACTOR * usual_s)
    return is_long and metres_between(job.tracks, fix - 1, fix) > _LEAST_SILENT_MOVE_M


@inner
def noise_of_fix(job: MatchJob, fix: int, track_noise_m: float, fixes_since_silence: int) -> float:
    """The noise of the track, or more if the fix reports a poor accuracy, or comes soon after a silence."""
    own_noise_m = _UNSETTLED_NOISE_M if fixes_since_silence < _UNSETTLED_FIXES else 0.0
    reported_m = job.accuracy_m[fix] / _ACCURACY_SIGMAS
    if reported_m > own_noise_m:
        own_noise_m = float(reported_m)
    return max(track_noise_m, min(own_noise_m, job.model.radius_m))


@inner
def has_hardly_moved(job: MatchJob, last_used: int, fix: int, noise_m: float) -> bool:
    """Whether a fix is too near the last one that took part to add anything. `timing.py` places such fixes later."""
    follows_off_map = job.results[fix - 1].status == OFF_MAP
    follows_gap = job.tracks.time_s[fix] - job.tracks.time_s[fix - 1] > job.model.max_gap_s
    if follows_off_map or follows_gap:
        return False
    return metres_between(job.tracks, last_used, fix) < max(job.model.least_move_m, job.model.move_sigmas * noise_m)


@inner
def add_candidates(job: MatchJob, layer: Record, noise_m: float) -> None:
    """Give a layer a candidate in each direction of each street near its fix, at the street's nearest point.

    The very start of an edge is left out. It is a junction, which the edges that end there already stand for.
    """
    street_count = _find_streets(job, layer.fix, noise_m)
    for point in job.nearest[:street_count]:
        distance_cost = observation_cost(point.distance_m, noise_m)
        for edge in edges_of(as_int64(point.street)):
            if flip_if_backward(job.shapes, edge, point.along_m) > 0:
                wrong_way_cost = job.model.wrong_way_fix_cost * job.map.edges[edge].wrong_way
                add_candidate(job, layer, point, edge, distance_cost + wrong_way_cost)


@inner
def _find_streets(job: MatchJob, fix: int, noise_m: float) -> int:
    """Fill `job.nearest` with the streets that are not much farther than the nearest one, and return their number.

    Most fixes lie on a road, so a small circle is searched first, and a wider one only if that proves too small.
    """
    lat = job.tracks.lat[fix]
    lon = job.tracks.lon[fix]
    widest_m = job.model.radius_m
    margin_m = max(job.model.least_margin_m, job.model.margin_sigmas * noise_m)
    radius_m = min(widest_m, margin_m + 2 * noise_m)
    while True:
        count = find_streets_near(job.shapes, job.map.grid, lat, lon, radius_m, job.nearest)
        needed_m = widest_m  # until some street is found
        if count > 0:
            needed_m = min(widest_m, job.nearest[0].distance_m + margin_m)
        if needed_m <= radius_m:
            break
        radius_m = needed_m
    while count > 0 and job.nearest[count - 1].distance_m > needed_m:
        count -= 1
    return count
