"""For the default method: breaking a route where its track crosses ground on which the map has no road.

A track across a car park or a square has streets near it, so the likeliest sequence goes round by those. A receiver
that drifts also leaves its street, but keeps pace with it. So the sign of unmapped ground is a run of frequent fixes
far from their route, over which the route is much longer than the track. The values are judgements.
"""

from tripmill.kernels import inner
from tripmill.matching.job import INTERPOLATED, MATCHED, OFF_MAP, ROUTE_START, SAME_EDGE, MatchJob, metres_between
from tripmill.roads.edges import NONE

_LEAST_FAR_M = 25.0
_FAR_FACTOR = (
    3.0  # a far fix is also this many times the usual distance from its road, and reports an accuracy better than that
)
_NEAR_SHARE = 0.5  # the run lasts until a fix is within this share of that limit
_FEWEST_FAR_FIXES = 2
_CUT_CORNER_M = 40.0  # a receiver may round a junction this widely, so some fix must be farther
_BADLY_DRAWN_M = 60.0  # or than this, where no junction is passed, since a winding road may be drawn so far out
_LONGEST_MEAN_STEP_M = 120.0  # sparser fixes do not show the shape of the track
_LEAST_CIRCUITY = 1.2  # round a block is up to 1.41 times as far as across it


@inner
def break_at_unmapped_ground(job: MatchJob, first_fix: int, past_fix: int) -> None:
    """Put the fixes of one track that lie on such ground off the map, and begin a new route after them."""
    far_m = max(_LEAST_FAR_M, _FAR_FACTOR * _usual_distance_m(job, first_fix, past_fix))
    last_near = NONE
    for fix in range(first_fix, past_fix):
        result = job.results[fix]
        if result.status != MATCHED:
            continue
        if result.path_size == ROUTE_START:
            last_near = NONE
        if result.distance_m > _NEAR_SHARE * far_m:
            continue
        if last_near != NONE and _cuts_across(job, last_near, fix, far_m):
            for between in range(last_near + 1, fix):
                job.results[between].status = OFF_MAP
                job.results[between].edge = NONE
            result.path_size = ROUTE_START
        last_near = fix


@inner
def _usual_distance_m(job: MatchJob, first_fix: int, past_fix: int) -> float:
    """The mean distance of the matched fixes from their roads, with a cap that keeps the far ones from ruling it."""
    total_m = 0.0
    count = 0
    for fix in range(first_fix, past_fix):
        if job.results[fix].status == MATCHED:
            total_m += min(job.results[fix].distance_m, _LEAST_FAR_M)
            count += 1
    return total_m / max(count, 1)


@inner
def _cuts_across(job: MatchJob, start: int, end: int, far_m: float) -> bool:
    """Whether the track between two fixes that are near their route took a short cut which that route lacks."""
    if end - start <= _FEWEST_FAR_FIXES:
        return False
    route_m = 0.0
    track_m = 0.0
    step_count = 0
    far_count = 0
    farthest_m = 0.0
    passes_junction = False
    before = start
    for fix in range(start + 1, end + 1):
        result = job.results[fix]
        if result.status == INTERPOLATED:
            continue
        is_matched = result.status == MATCHED
        is_vague = job.accuracy_m[fix] > far_m
        far_count += (not is_matched or result.distance_m > far_m) and not is_vague
        farthest_m = max(farthest_m, result.distance_m if is_matched else _BADLY_DRAWN_M)
        passes_junction |= is_matched and result.path_size != SAME_EDGE
        route_m += result.step_m if is_matched else 0.0
        track_m += metres_between(job.tracks, before, fix)
        step_count += 1
        before = fix
    is_frequent = track_m <= _LONGEST_MEAN_STEP_M * step_count
    is_short_cut = route_m > _LEAST_CIRCUITY * track_m
    is_far = far_count >= _FEWEST_FAR_FIXES and farthest_m >= (_CUT_CORNER_M if passes_junction else _BADLY_DRAWN_M)
    return is_far and is_frequent and is_short_cut
