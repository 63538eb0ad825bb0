"""What a match costs. Costs are negative log likelihoods, so a cost of 7 is a chance of one in a thousand.

Routes are searched in *weighted metres*: a metre of a minor road counts for more, and a turn adds some. A step from
one fix to the next costs its weighted metres beyond the straight line, over a scale that grows with the interval.

`Model.paper` switches to the rule of Su et al. (PC-ATD, section 3.1), which maximises the sum over the fixes of
observation probability times transition probability. That is the least sum of `1 - observation * transition`.
"""

import math
from typing import NamedTuple

import numpy as np

from tripmill.kernels import lean
from tripmill.matching.graph import P
from tripmill.settings.match import MatchSettings

T = np.dtype([(k, "f8") for k in P])

TOP_SPEED_MPS = 100.0  # nothing on a road is faster
FARTHEST_M = 15_000.0  # between two fixes; it bounds the time of one search
_TOO_FAST = 5.0  # the most that speed can cost: less than a skip, for a fast track is still a track


class Model(NamedTuple):
    """The settings, as kernels read them."""

    paper: bool
    radius_m: float
    noise_m: float
    max_gap_s: float
    p: np.ndarray


class Step(NamedTuple):
    """The move from an earlier fix to the one being matched. `toll` is the cost of the fixes skipped between them."""

    straight_m: float
    seconds: float
    noise_m: float
    scale_m: float
    limit_m: float
    toll: float
    beam: float


def model_of(settings: MatchSettings) -> Model:
    """The model that the settings ask for."""
    return Model(
        settings.method == "pc_atd",
        float(settings.radius_m),
        float(settings.noise_m),
        float(settings.max_gap_s),
        np.array([tuple(P.values())], T),
    )


@lean
def observation_cost(model: Model, distance_m: float, noise_m: float) -> float:
    """The cost of a fix at this distance from the road: Student's t, whose heavy tail forgives a stray."""
    squared = (distance_m / noise_m) ** 2
    if model.paper:
        return 1 - math.exp(-squared / 2)
    tail = model.p[0].tail
    return (tail + 1) / 2 * math.log(1 + squared / tail)


@lean
def transition_cost(
    model: Model, step: Step, observation: float, length_m: float, weighted_m: float, top_mps: float
) -> float:
    """The cost of making the step by a path. It is never less than `(weighted_m - straight_m) / scale_m`, or 0."""
    if model.paper:
        return (1 - observation) * (1 - step.straight_m / length_m) if length_m > step.straight_m else 0.0
    cost = (
        max(length_m - step.straight_m, model.p[0].short * (step.straight_m - length_m))
        + max(0.0, weighted_m - length_m)
    ) / step.scale_m
    allowed_m = top_mps * step.seconds + 2 * step.noise_m
    return cost + min(_TOO_FAST, model.p[0].speed * (length_m / allowed_m - 1)) if length_m > allowed_m else cost


@lean
def affordable_m(model: Model, step: Step, cost: float) -> float:
    """The most weighted metres that a path can have, if its transition is to cost no more than this."""
    return step.limit_m if model.paper else min(step.limit_m, step.straight_m + cost * step.scale_m)


@lean
def step_of(model: Model, straight_m: float, seconds: float, interval_s: float, noise_m: float, toll: float) -> Step:
    """`interval_s` is the time since the fix just before, whether or not that one was used."""
    p = model.p[0]
    scale_m = p.b0 + p.b1 * interval_s + p.a * noise_m
    limit_m = 2 * straight_m + min(25 * seconds, 3000.0) + 2 * model.radius_m
    return Step(straight_m, seconds, noise_m, scale_m, limit_m, toll, beam_of(model, interval_s))


@lean
def beam_of(model: Model, interval_s: float) -> float:
    return model.p[0].beam + model.p[0].wide / (1 + (interval_s / model.p[0].wide_s) ** 2)
