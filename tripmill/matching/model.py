"""What each choice of the matcher costs. Costs are negative log likelihoods, so 7 is a chance of one in a thousand.

A fix costs more the farther it lies from its road. A step from one fix to the next costs the weighted metres that its
path has beyond the straight line, divided by a scale that grows with the interval and the noise.

The values are judgements, not fits, unless a comment names a source. `benchmarks/matching.py` measures the mismatch
that they give. The paper's matcher has its own costs for fixes and steps, and takes the rest from here.
"""

import math
from typing import NamedTuple

from tripmill.kernels import inner

SKIP_LAST_COST = 14.0
"""To leave out the last fix. That saves a whole step, so it costs more than to leave out another."""
SKIP_FIRST_COST = 18.0
"""To leave out the first fix. The step that this saves counts in full, not `softened`, so it costs more still."""
BREAK_COST = 25.0
"""To end one route and begin another."""

_DEGREES_OF_FREEDOM = 6.0  # of Student's t; fewer would forgive a stray fix more readily
_SPEEDING_COST = 3.0  # at twice the roads' top speed
_MOST_SPEEDING_COST = 5.0  # less than the cost of a skip, so that speed alone never makes a fix an outlier
_UNEXPLAINED_SILENCE_COST = 3.0  # for a path with no tunnel, where the receiver fell silent on the move
_MOST_ERROR_SIGMAS = 3  # in the estimate of the noise, a fix's error is capped at this many times the noise so far

_IMPOSSIBLE_MPS = 100.0  # nothing on a road is faster
_LONGEST_STEP_M = 15_000.0  # between two fixes; this bounds the time of one search
_MOST_CIRCUITY = 1.6  # a little over the 1.41 of a street grid that is crossed diagonally
_LONGEST_LOOP_M = 3000.0  # what a path may add to that, however long the time between its fixes


class MatchModel(NamedTuple):
    """What differs between costings, as kernels read it. The defaults are for a car. All values must be floats.

    A fix's noise is the standard deviation of its error, and a value in `sigmas` is a multiple of that.
    """

    # These three are the settings of the group `match`.
    radius_m: float = 0.0
    noise_m: float = 0.0
    max_gap_s: float = 0.0

    least_noise_m: float = 6.0
    """The width of the lanes, and the map's own error."""
    noise_memory: float = 0.85
    """The weight of the earlier estimate of the noise at each fix."""
    move_sigmas: float = 2.5
    least_move_m: float = 20.0
    """A fix has moved if it lies farther than both of these from the last fix that took part."""
    margin_sigmas: float = 4.0
    least_margin_m: float = 45.0
    """A street is a candidate if it lies no more than the greater of these beyond the nearest street."""

    usual_mps: float = 15.0
    fast_mps: float = 40.0
    impossible_mps: float = 60.0
    """A route at this speed is as likely wrong as right."""
    least_scale_m: float = 12.0
    """The scale of a step before its noise and its interval are counted."""
    scale_per_metre: float = 0.06
    """Of the distance that could be travelled between two fixes."""
    free_share: float = 1.0
    """How much of the straight line between two fixes costs nothing."""
    spare_m: float = 0.0
    """What a path may have beyond the usual limit."""
    softened_from: float = 5.0
    """A step that costs more than this says more about the map than about the fix."""
    least_beam: float = 6.0
    unsought_beam: float = 3.0
    """The last part of the beam is not searched for. A candidate there is kept only if a path to it turns up."""

    skip_cost: float = 11.0
    """To leave out a fix between two others."""
    most_skipped: float = 7.0
    most_skipped_s: float = 60.0
    """One fix may always be skipped. Several in a row may be, within these limits, for a burst of spikes."""
    most_turn_cost: float = 10.0
    """To make a forbidden turn onto the edge of a fix. People do make them, and maps grow stale."""
    wrong_way_cost: float = 6.0
    """To begin travelling against a one-way rule."""
    wrong_way_fix_cost: float = 2.0
    """For each fix on a wrong-way edge."""


class MatchStep(NamedTuple):
    """The move from an earlier fix to the one that is being matched."""

    free_m: float
    seconds: float
    noise_m: float
    scale_m: float
    """The weighted metres beyond `free_m` that cost 1."""
    longest_m: float
    """No path of more weighted metres is taken."""
    spans_silence: bool


class StepPath(NamedTuple):
    """The path by which a step may have been made."""

    length_m: float
    weighted_m: float
    least_s: float
    """The least time for it that is no surprise."""
    passes_tunnel: bool


@inner
def can_be_travelled(model: MatchModel, straight_m: float, seconds: float) -> bool:
    """Whether two fixes are near enough that a path between them is worth a search."""
    return straight_m <= min(_LONGEST_STEP_M, _IMPOSSIBLE_MPS * seconds + model.radius_m)


@inner
def longest_path_m(model: MatchModel, straight_m: float, moving_s: float) -> float:
    """The most weighted metres that a path between two fixes may have.

    That allows for an indirect path, for a loop that the usual speed leaves time for, and for both fixes' error.
    """
    loop_m = min(model.usual_mps * moving_s, _LONGEST_LOOP_M)
    return _MOST_CIRCUITY * straight_m + loop_m + 2 * model.radius_m + model.spare_m


@inner
def step_scale_m(model: MatchModel, straight_m: float, seconds: float, interval_s: float, noise_m: float) -> float:
    """The `scale_m` of a step. For a car in town it is about 20 m with a fix each second, and 75 m each minute."""
    straight_mps = straight_m / (seconds + 1e-3)  # the millisecond avoids a division by zero
    speed_mps = min(model.fast_mps, max(model.usual_mps, straight_mps))
    return model.least_scale_m + noise_m + model.scale_per_metre * speed_mps * interval_s


@inner
def observation_cost(distance_m: float, noise_m: float) -> float:
    """The cost of a fix at this distance from the road, by Student's t, whose heavy tail forgives a stray fix."""
    squared_error = (distance_m / noise_m) ** 2
    return (_DEGREES_OF_FREEDOM + 1) / 2 * math.log(1 + squared_error / _DEGREES_OF_FREEDOM)


@inner
def transition_cost(step: MatchStep, path: StepPath) -> float:
    """The cost of making a step by a path. It is at least the weighted metres beyond `free_m`, over the scale."""
    excess_m = abs(path.length_m - step.free_m) + path.weighted_m - path.length_m
    speeding_cost = min(
        _MOST_SPEEDING_COST, _SPEEDING_COST * overspeed(path.length_m, path.least_s, step.seconds, step.noise_m)
    )
    silence_cost = _UNEXPLAINED_SILENCE_COST * (step.spans_silence and not path.passes_tunnel)
    return excess_m / step.scale_m + speeding_cost + silence_cost


@inner
def overspeed(length_m: float, least_s: float, seconds: float, noise_m: float) -> float:
    """By how many times its top speed a path was travelled too fast. Noise may have made it seem longer."""
    if least_s <= seconds:
        return 0.0
    possible_m = length_m * seconds / least_s + 2 * noise_m
    return max(0.0, length_m / possible_m - 1)


@inner
def softened(model: MatchModel, cost: float) -> float:
    """What a fix's best step counts for when it is weighed against skipping the fix.

    A high cost grows only logarithmically, because a winding road is no reason to doubt a fix.
    """
    if cost <= model.softened_from:
        return cost
    return model.softened_from * (1 + math.log(cost / model.softened_from))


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
def beam_width(model: MatchModel, interval_s: float) -> float:
    """How much more than its fix's cheapest a candidate may cost, and be kept.

    Frequent fixes share their errors, so they can favour the wrong one of two parallel roads many times in a row. They
    get up to 26 more than the least beam, and half of that at 20 s.
    """
    return model.least_beam + 26 / (1 + (interval_s / 20) ** 3)


@inner
def updated_noise_m(model: MatchModel, noise_m: float, distance_m: float) -> float:
    """The estimate of a track's noise, after one more fix at this distance from its road."""
    error_m = min(distance_m, _MOST_ERROR_SIGMAS * noise_m)
    variance = model.noise_memory * noise_m**2 + (1 - model.noise_memory) * error_m**2
    return max(model.least_noise_m, math.sqrt(variance))
