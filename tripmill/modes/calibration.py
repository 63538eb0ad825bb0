"""Confidence: the chance that a piece's likeliest mode is the right one.

The network's own probability is too sure, since it cannot know that a cut was wrong or that the fixes were too sparse
to show a walk. A logistic regression on that probability, and on how well the piece was seen, corrects it.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tripmill.kernels import Floats
from tripmill.settings.modes import MODES

Calibration = Mapping[str, float]
"""The regression's coefficient for each of its terms. A term that is left out has 0."""

UNCALIBRATED: Calibration = {"log_odds": 1.0}
# `python -m benchmarks.mode_calibration` fits these, on every labelled set but GeoLife.
BUILT_IN: Calibration = {
    "constant": 0.11,
    "log_odds": 0.55,
    "sparse_ride": -0.43,
    "walk": -0.38,
    "sparse_walk": -1.04,
    "silent_walk": -0.93,
    "walk_at_odd_speed": -0.07,
}

_GREATEST_LOG_ODDS = 5.0  # beyond this the network's errors are those of the cuts, and do not grow rarer
_SPARSEST_STEP_S = 300.0  # the sparsest fixes to which the built-in coefficients are fitted
# By judgement, a walk that goes unseen for as long as a short ride takes has this chance of holding one.
_HIDDEN_RIDE_CHANCE = 0.25
_SHORT_RIDE_S = 180.0
_FEWEST_STEPS = 3  # a walk of fewer may be only what was left of a silence, after the stop in it
_WALKING_MPS = 1.3
_DECIMALS = 4


def confidence(calibration: Calibration, pieces: pd.DataFrame, posterior: Floats) -> Floats:
    """The confidence in each piece's likeliest mode."""
    terms = _terms(pieces, posterior)
    is_hardly_seen = pieces.step_count.to_numpy() < _FEWEST_STEPS
    may_hide_ride = terms["walk"] * np.where(is_hardly_seen, 1, pieces.unseen_s.to_numpy() / _SHORT_RIDE_S).clip(max=1)
    log_odds = sum(calibration.get(name, 0.0) * values for name, values in terms.items())
    ceiling = 1 - _HIDDEN_RIDE_CHANCE * may_hide_ride
    chance: Floats = np.minimum(1 / (1 + np.exp(-log_odds)), ceiling).round(_DECIMALS)
    return chance


def calibrated(prior: Calibration, pieces: pd.DataFrame, posterior: Floats, met: Floats, penalty: float) -> Calibration:
    """The coefficients under which the labels are likeliest, less `penalty` times their squared change from `prior`.

    `met` is from `labels_met`. So a walk that has swallowed a short ride is wrong for the whole of that ride's label.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    right, weight = outcomes(posterior, met)
    terms = _terms(pieces, posterior)
    values = np.column_stack(list(terms.values()))
    start = np.array([prior.get(name, 0.0) for name in terms])

    def loss_and_gradient(coefficients: Floats) -> tuple[float, Floats]:
        log_odds = values @ coefficients
        change = coefficients - start
        loss = weight @ np.logaddexp(0, log_odds) - right @ log_odds + penalty * change @ change
        return loss, (weight * expit(log_odds) - right) @ values + 2 * penalty * change

    fitted = minimize(loss_and_gradient, start, jac=True).x
    return dict(zip(terms, fitted.round(2).tolist(), strict=True))


def outcomes(posterior: Floats, met: Floats) -> tuple[Floats, Floats]:
    """For each piece, how many of the labels that it holds are of its likeliest mode, and how many it holds in all."""
    return met[np.arange(len(met)), posterior.argmax(axis=1)], met.sum(axis=1)


def _terms(pieces: pd.DataFrame, posterior: Floats) -> dict[str, Floats]:
    probability = posterior.max(axis=1)
    with np.errstate(divide="ignore"):
        log_odds = np.log(probability / (1 - probability).clip(0)).clip(max=_GREATEST_LOG_ODDS)
    is_walk = posterior.argmax(axis=1) == MODES.index("walk")
    sparseness = pieces.step_s.to_numpy().clip(max=_SPARSEST_STEP_S) / _SPARSEST_STEP_S
    unlike_walking = np.abs(np.log(pieces.speed_mps.to_numpy().clip(0.3) / _WALKING_MPS))
    return {
        "constant": np.ones(len(pieces)),
        "log_odds": log_odds,
        "sparse_ride": sparseness * ~is_walk,
        "walk": 1.0 * is_walk,
        "sparse_walk": sparseness * is_walk,
        "silent_walk": np.nan_to_num(pieces.silent_share.to_numpy()) * is_walk,
        "walk_at_odd_speed": unlike_walking * is_walk,
    }
