"""What each choice of the matcher costs. Costs are negative log likelihoods, so 7 is a chance of one in a thousand.

A fix costs more the farther it lies from its road. A step from one fix to the next costs the weighted metres that its
path has beyond the straight line, divided by a scale that grows with the interval and the noise.

The values are judgements, not fits, unless a comment names a source. `benchmarks/matching.py` measures the mismatch
that they give. The paper's matcher has its own costs for fixes and steps, and takes the rest from here.
"""

import math
from typing import NamedTuple

from tripmill.kernels import inner

SKIP_COST = 11.0
"""To leave out a fix between two others."""
SKIP_LAST_COST = 14.0
"""To leave out the last fix. That saves a whole step, so it costs more."""
SKIP_FIRST_COST = 18.0
"""To leave out the first fix. The step that this saves counts in full, not `softened`, so it costs more still."""
BREAK_COST = 25.0
"""To end one route and begin another."""
BANNED_TURN_COST = 9.0
"""To make a forbidden turn onto the edge of a fix. Drivers do make them, and maps grow stale."""
WRONG_WAY_COST = 6.0
"""To begin driving against a one-way rule."""
WRONG_WAY_FIX_COST = 2.0
"""For each fix on a wrong-way edge."""

_DEGREES_OF_FREEDOM = 6.0  # of Student's t; fewer would forgive a stray fix more readily
_SOFTENED_FROM = 5.0  # a step that costs more than this says more about the map than about the fix
_SPEEDING_COST = 3.0  # at twice a road's top speed
_MOST_SPEEDING_COST = 5.0  # less than SKIP_COST, so that speed alone never makes a fix an outlier

_LEAST_NOISE_M = 6.0  # the width of the lanes, and the map's own error
_NOISE_MEMORY = 0.85  # the weight of the earlier estimate at each fix
_MOST_ERROR_SIGMAS = 3  # in the estimate of the noise, a fix's error is capped at this many times the noise so far

_TOWN_MPS = 15.0  # 54 km/h
_MOTORWAY_MPS = 40.0  # 144 km/h
_IMPOSSIBLE_MPS = 100.0  # nothing on a road is faster
_LEAST_SCALE_M = 12.0  # the scale of a step before its noise and its interval are counted
_SCALE_PER_METRE = 0.06  # of the distance that could be driven between two fixes

_LONGEST_STEP_M = 15_000.0  # between two fixes; this bounds the time of one search
_MOST_CIRCUITY = 1.6  # a little over the 1.41 of a street grid that is crossed diagonally
_LONGEST_LOOP_M = 3000.0  # what a path may add to that, however long the time between its fixes


class MatchParameters(NamedTuple):
    """The settings of the group `match`, as kernels read them."""

    radius_m: float
    noise_m: float
    max_gap_s: float


class MatchStep(NamedTuple):
    """The move from an earlier fix to the one that is being matched."""

    straight_m: float
    seconds: float
    noise_m: float
    scale_m: float
    """The weighted metres beyond the straight line that cost 1."""
    longest_m: float
    """No path of more weighted metres is tried."""


@inner
def can_be_driven(parameters: MatchParameters, straight_m: float, seconds: float) -> bool:
    """Whether two fixes are near enough that a path between them is worth a search."""
    return straight_m <= min(_LONGEST_STEP_M, _IMPOSSIBLE_MPS * seconds + parameters.radius_m)


@inner
def longest_path_m(parameters: MatchParameters, straight_m: float, moving_s: float) -> float:
    """The most weighted metres that a path between two fixes may have.

    That allows for an indirect path, for a loop that town speeds leave time for, and for both fixes' error.
    """
    loop_m = min(_TOWN_MPS * moving_s, _LONGEST_LOOP_M)
    return _MOST_CIRCUITY * straight_m + loop_m + 2 * parameters.radius_m


@inner
def step_scale_m(straight_m: float, seconds: float, interval_s: float, noise_m: float) -> float:
    """The `scale_m` of a step. In town it is about 20 m with a fix each second, and 75 m with one each minute."""
    straight_mps = straight_m / (seconds + 1e-3)  # the millisecond avoids a division by zero
    speed_mps = min(_MOTORWAY_MPS, max(_TOWN_MPS, straight_mps))
    return _LEAST_SCALE_M + noise_m + _SCALE_PER_METRE * speed_mps * interval_s


@inner
def observation_cost(distance_m: float, noise_m: float) -> float:
    """The cost of a fix at this distance from the road, by Student's t, whose heavy tail forgives a stray fix."""
    squared_error = (distance_m / noise_m) ** 2
    return (_DEGREES_OF_FREEDOM + 1) / 2 * math.log(1 + squared_error / _DEGREES_OF_FREEDOM)


@inner
def transition_cost(step: MatchStep, length_m: float, weighted_m: float, top_mps: float) -> float:
    """The cost of making a step by a path of this length and these weighted metres. It is never negative."""
    excess_m = abs(length_m - step.straight_m) + max(0.0, weighted_m - length_m)
    possible_m = top_mps * step.seconds + 2 * step.noise_m
    overspeed = max(0.0, length_m / possible_m - 1)
    return excess_m / step.scale_m + min(_MOST_SPEEDING_COST, _SPEEDING_COST * overspeed)


@inner
def affordable_m(step: MatchStep, cost: float) -> float:
    """The most weighted metres that a path can have, if its transition is to cost no more than `cost`."""
    return min(step.longest_m, step.straight_m + cost * step.scale_m)


@inner
def softened(cost: float) -> float:
    """What a fix's best step counts for when it is weighed against skipping the fix.

    A high cost grows only logarithmically, because a winding road is no reason to doubt a fix.
    """
    if cost <= _SOFTENED_FROM:
        return cost
    return _SOFTENED_FROM * (1 + math.log(cost / _SOFTENED_FROM))


@inner
def off_map_cost(interval_s: float) -> float:
    """The cost of running a route past a fix that has no road near: 3, and 1 more for each 5 s.

    A burst of spikes then costs less than a break, and two minutes off the map cost more.
    """
    return 3 + interval_s / 5


@inner
def u_turn_cost(interval_s: float) -> float:
    """The cost of turning round at a fix. It falls from 12 to 4 as the interval grows, and is halfway at 4 s.

    Frequent fixes give more chances of a false U-turn, and also more evidence of a real one.
    """
    return 4 + 8 / (1 + (interval_s / 4) ** 2)


@inner
def beam_width(interval_s: float) -> float:
    """How much more than its fix's cheapest a candidate may cost, and be kept. It falls from 32 to 6, halfway at 20 s.

    Frequent fixes share their errors, so they can favour the wrong one of two parallel roads many times in a row.
    """
    return 6 + 26 / (1 + (interval_s / 20) ** 3)


@inner
def updated_noise_m(noise_m: float, distance_m: float) -> float:
    """The estimate of a track's noise, after one more fix at this distance from its road."""
    error_m = min(distance_m, _MOST_ERROR_SIGMAS * noise_m)
    variance = _NOISE_MEMORY * noise_m**2 + (1 - _NOISE_MEMORY) * error_m**2
    return max(_LEAST_NOISE_M, math.sqrt(variance))
