"""How far a route can be trusted. It ranks routes, and is no probability.

The cost of a match says little of this: a winding road is costly and certain. So each step is given odds of being
wrong, as the sum of the signs below, and a route's confidence is the mean over its length of `1 / (1 + odds)`.
"""

from tripmill.geodesy import distance_m
from tripmill.kernels import inner
from tripmill.matching.lattice import MATCHED, Job

_FAR_M = 40.0  # fixes this far from the road make even odds
_RIVAL, _RIVAL_M = 0.15, 3.0  # the odds where another road is clearly nearer, and what "clearly" is
_JUNCTION, _INDIRECT_JUNCTION = 0.01, 0.1  # for each one passed unseen; more on a path twice the straight line
_SKIPPED = 0.2  # for passing over outliers
_UNHEARD_OF_MPS = 60.0
_SLACK_M = 20.0  # what noise alone may add to a step
_ENDS_M = 50.0  # ends have evidence on one side only, so this much of any route is in doubt


@inner
def confidence(job: Job, first: int, last: int) -> float:
    """The confidence of the route through these fixes."""
    marks, trusted_m, before = job.marks, 0.0, first
    for fix in range(first + 1, last + 1):
        if marks[fix].status == MATCHED:
            length_m = marks[fix].driven_m - marks[before].driven_m
            trusted_m += length_m / (1 + _odds(job, before, fix, length_m))
            before = fix
    return float(trusted_m / (marks[before].driven_m + _ENDS_M))


@inner
def _odds(job: Job, before: int, fix: int, length_m: float) -> float:
    _, time_s, lat, lon = job.tracks
    start, end = job.marks[before], job.marks[fix]
    far = ((start.distance_m + end.distance_m) / 2 / _FAR_M) ** 2
    rival = _RIVAL * end.rival_m / (end.rival_m + _RIVAL_M)
    excess = length_m / (distance_m(lat[before], lon[before], lat[fix], lon[fix]) + _SLACK_M) - 1
    unseen = end.junctions * (_JUNCTION + _INDIRECT_JUNCTION * max(0.0, excess))
    too_fast = (length_m / (_UNHEARD_OF_MPS * (time_s[fix] - time_s[before]) + _SLACK_M)) ** 8
    return float(far + rival + unseen + too_fast + _SKIPPED * (job.marks[fix - 1].edge < 0))
