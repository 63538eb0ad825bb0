"""How far a route can be trusted. The figure ranks routes, and is not a probability.

The cost of a match says little about this, because a winding road is costly and yet certain. Instead, each step between
two matched fixes gets odds of being wrong, as the sum of five signs. A route's confidence is the mean over its length
of `1 / (1 + odds)`. The values are judgements; `benchmarks/matching.py` shows the mismatch in each band of confidence.
"""

from tripmill.kernels import inner
from tripmill.matching.job import MATCHED, MatchJob, metres_between
from tripmill.roads.edges import NONE

_EVEN_ODDS_M = 40.0  # fixes this far from the road make the odds even
_NEARER_ROAD_ODDS = 0.15  # where another road is much nearer to the fix
_NEARER_ROAD_M = 3.0  # a road that is nearer by this much gives half of those odds
_JUNCTION_ODDS = 0.01  # for each junction that is passed between two fixes
_INDIRECT_JUNCTION_ODDS = 0.1  # more for each of them, on a path that is twice the straight line
_SKIP_ODDS = 0.2  # for passing over fixes that are on no route
_SPEED_POWER = 8  # so that ordinary speeds add next to nothing
_NOISE_M = 20.0  # what noise alone may add to a step
_DOUBTFUL_ENDS_M = 50.0  # the ends of a route are the least certain, and count as this many more metres of confidence 0


@inner
def route_confidence(job: MatchJob, first_fix: int, last_fix: int) -> float:
    """The confidence of the route through these fixes, from 0 to 1."""
    results = job.results
    trusted_m = 0.0
    before = first_fix
    for fix in range(first_fix + 1, last_fix + 1):
        if results[fix].status == MATCHED:
            length_m = results[fix].driven_m - results[before].driven_m
            trusted_m += length_m / (1 + _odds_of_error(job, before, fix, length_m))
            before = fix
    route_m = results[before].driven_m
    return float(trusted_m / (route_m + _DOUBTFUL_ENDS_M))


@inner
def _odds_of_error(job: MatchJob, before: int, fix: int, length_m: float) -> float:
    """The odds that the path of this length between two matched fixes is not the one that was driven."""
    tracks = job.tracks
    results = job.results
    start = results[before]
    end = results[fix]

    mean_distance_m = (start.distance_m + end.distance_m) / 2
    distance_odds = (mean_distance_m / _EVEN_ODDS_M) ** 2

    nearer_road_odds = _NEARER_ROAD_ODDS * end.beyond_nearest_m / (end.beyond_nearest_m + _NEARER_ROAD_M)

    indirectness = max(0.0, length_m / (metres_between(tracks, before, fix) + _NOISE_M) - 1)
    junction_odds = end.junctions * (_JUNCTION_ODDS + _INDIRECT_JUNCTION_ODDS * indirectness)

    seconds = tracks.time_s[fix] - tracks.time_s[before]
    speed_odds = (length_m / (job.model.impossible_mps * seconds + _NOISE_M)) ** _SPEED_POWER

    follows_unplaced_fix = results[fix - 1].edge == NONE  # an outlier, or a fix off the map
    skip_odds = _SKIP_ODDS if follows_unplaced_fix else 0.0
    return float(distance_odds + nearer_road_odds + junction_odds + speed_odds + skip_odds)
