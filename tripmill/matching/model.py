"""What a match costs. Costs are negative log likelihoods, so a cost of 7 is a chance of one in a thousand.

A fix costs by its distance from the road. A step from one fix to the next costs its weighted metres beyond the
straight line, over a scale that grows with the interval and the noise.

`Model.paper` switches to the rule of Su et al. (PC-ATD, section 3.1), which maximises the sum over the fixes of
observation probability times transition probability. That is the least sum of `1 - observation * transition`.
"""

import math
from typing import NamedTuple

from tripmill.kernels import inner

SKIP = 11.0
"""To leave out a fix between two others."""
SKIP_LAST, SKIP_FIRST = 14.0, 18.0
"""To leave out a fix at an end, which saves a whole step. The first step is judged before it is `softened`."""
BREAK = 25.0
"""To end one route and begin another."""
BANNED_TURN = 9.0
"""To make a forbidden turn onto the edge of a fix. Drivers do, and maps grow stale."""
WRONG_WAY, WRONG_WAY_FIX = 6.0, 2.0
"""To start against a one-way rule, and each fix that is spent so."""

_DEGREES_OF_FREEDOM = 6.0
_SURPRISE = 5.0  # a step that costs more says more about the map than about the fix
_TOO_FAST, _MOST_TOO_FAST = 3.0, 5.0  # for twice a road's top speed; under SKIP, for a fast track is still a track
_LEAST_NOISE_M = 6.0  # lanes, and the map's own error
_NOISE_MEMORY = 0.85  # the weight of the past at each fix


class Model(NamedTuple):
    """The settings, as kernels read them."""

    paper: bool
    radius_m: float
    noise_m: float
    max_gap_s: float


class Step(NamedTuple):
    """The move from an earlier fix to the one being matched. No path of over `limit_m` weighted metres is tried."""

    straight_m: float
    seconds: float
    noise_m: float
    scale_m: float
    limit_m: float


@inner
def step_of(
    model: Model, straight_m: float, seconds: float, moving_s: float, interval_s: float, noise_m: float
) -> Step:
    """`moving_s` leaves out any wait at the earlier fix. `interval_s` is the time since the fix just before."""
    speed_mps = min(40.0, max(15.0, straight_m / (seconds + 1e-3)))
    scale_m = 12 + noise_m + 0.06 * speed_mps * interval_s  # in town, 20 m at a fix a second and 75 m at one a minute
    limit_m = 1.6 * straight_m + min(15 * moving_s, 3000.0) + 2 * model.radius_m
    return Step(straight_m, seconds, noise_m, scale_m, limit_m)


@inner
def observation_cost(model: Model, distance_m: float, noise_m: float) -> float:
    """The cost of a fix at this distance from the road: Student's t, whose heavy tail forgives a stray."""
    squared = (distance_m / noise_m) ** 2
    if model.paper:
        return 1 - math.exp(-squared / 2)
    return (_DEGREES_OF_FREEDOM + 1) / 2 * math.log(1 + squared / _DEGREES_OF_FREEDOM)


@inner
def transition_cost(
    model: Model, step: Step, observation: float, length_m: float, weighted_m: float, top_mps: float
) -> float:
    """The cost of making the step by a path. It is never negative."""
    if model.paper:
        return (1 - observation) * (1 - step.straight_m / length_m) if length_m > step.straight_m else 0.0
    cost = (abs(length_m - step.straight_m) + max(0.0, weighted_m - length_m)) / step.scale_m
    haste = length_m / (top_mps * step.seconds + 2 * step.noise_m)
    return cost + min(_MOST_TOO_FAST, _TOO_FAST * max(0.0, haste - 1))


@inner
def affordable_m(model: Model, step: Step, cost: float) -> float:
    """The most weighted metres that a path can have, if its transition is to cost no more than this."""
    return step.limit_m if model.paper else min(step.limit_m, step.straight_m + cost * step.scale_m)


@inner
def softened(cost: float) -> float:
    """What the best step counts for against skipping its fix. A winding road is no reason to doubt a fix."""
    return cost if cost <= _SURPRISE else _SURPRISE * (1 + math.log(cost / _SURPRISE))


@inner
def off_map_cost(interval_s: float) -> float:
    """The cost of running a route past a fix that has no road near: a burst of spikes may pass, but not minutes."""
    return 3 + interval_s / 5


@inner
def u_turn_cost(interval_s: float) -> float:
    """To turn round at a fix. Close fixes give more chances of a false U-turn, and more evidence of a real one."""
    return 4 + 8 / (1 + (interval_s / 4) ** 2)


@inner
def beam_of(interval_s: float) -> float:
    """How much dearer than the best a state may be, and live.

    Close fixes share their errors, and so can favour the wrong one of two parallel roads many times over.
    """
    return 6 + 26 / (1 + (interval_s / 20) ** 3)


@inner
def adapted_noise_m(noise_m: float, distance_m: float) -> float:
    """The track's noise, after one more fix at this distance from its road."""
    variance = _NOISE_MEMORY * noise_m**2 + (1 - _NOISE_MEMORY) * min(distance_m, 3 * noise_m) ** 2
    return max(_LEAST_NOISE_M, math.sqrt(variance))
