"""Updating the built-in model from diaries, and keeping the update only if it does better on what was held out."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats, Ints
from tripmill.modes.corridors import Corridors
from tripmill.modes.folds import FEWEST_LABELS, held_out_folds
from tripmill.modes.labels import lessons, sift_labels
from tripmill.modes.legs import joined_legs
from tripmill.modes.model import FIRST_TRUST, ModeModel
from tripmill.modes.pieces import Measured
from tripmill.modes.prior import prior_network
from tripmill.modes.scores import calibration_error, score_legs
from tripmill.modes.walks import WALKING_MPS
from tripmill.modes.weighing import weighed
from tripmill.settings.modes import MODES, ModeSettings

PRIOR_LABELS = 100.0  # the built-in ranges weigh as much as this many labels of each mode
HABIT_LABELS = 30.0  # one subject's labels of one mode weigh no more than this
TRUST_LABELS = 20.0  # and the first trust as much as this many


@dataclass(frozen=True)
class Examples:
    """Pieces with their `mode` and `weight` by the labels, and the `fold` in which each is held out."""

    measured: Measured
    mode: Ints
    weight: Floats
    fold: Ints


def train(measured: Measured, diary: pd.DataFrame, settings: ModeSettings) -> ModeModel:
    """The better of the built-in model and its update, calibrated, with its scores on held-out labels."""
    (labels, figures), model = sift_labels(diary, settings), ModeModel.built_in(settings)
    mode, weight = lessons(measured.pieces, labels)
    if not weight.any():
        return replace(model, figures=figures | {"adopted": 0.0})
    fold, by_people = held_out_folds(measured, weight)
    examples, named = Examples(measured, mode, weight, fold), model.name(measured)
    scores = score_legs(joined_legs(measured.pieces, *named), labels)
    figures |= {"adopted": 0.0, "held_out_by_people": float(by_people)} | _headline("built_in", scores)
    if weight.sum() - np.bincount(fold, weight).max() >= FEWEST_LABELS:
        renamed = _named_by_the_others(examples, settings)
        rescored = score_legs(joined_legs(measured.pieces, *renamed), labels)
        figures |= _headline("updated", rescored)
        if rescored.get("accuracy", 0) > scores.get("accuracy", 0):
            model, named, scores = _fitted(examples, fold >= 0, settings), renamed, rescored
            figures["adopted"] = 1.0
    scores["calibration_error"] = _held_out_calibration_error(examples, *named)
    figures |= {f"held_out_{name}": value for name, value in scores.items()}
    return replace(model, trust=_trust(*named, mode, weight), figures=figures)


def _named_by_the_others(examples: Examples, settings: ModeSettings) -> tuple[Ints, Floats]:
    """Each piece's mode and its probability, by a model that saw nothing of its fold."""
    mode, probability = np.empty_like(examples.mode), np.empty_like(examples.weight)
    for number in np.unique(examples.fold):
        out = examples.fold == number
        mode[out], probability[out] = _fitted(examples, ~out, settings).name(examples.measured.take(out))
    return mode, probability


def _fitted(examples: Examples, shown: Flags, settings: ModeSettings) -> ModeModel:
    """A model from the labels of the pieces that are `shown`."""
    pieces, prior = examples.measured.pieces, prior_network(settings.network)
    mode, weight = np.where(shown, examples.mode, -1), examples.weight
    if settings.network == "published":
        return ModeModel(prior.updated(pieces[mode >= 0], mode[mode >= 0], weight[mode >= 0], PRIOR_LABELS))
    # People fold the walk to a vehicle into its label, which must not teach that vehicles go at walking pace.
    mode[(pieces.median_speed_mps < WALKING_MPS[1]) & (mode != MODES.index("walk"))] = -1
    taught = mode >= 0
    rows = (
        _with_corridors_of_the_others(examples, mode),
        mode[taught],
        _capped(pieces.subject[taught], mode[taught], weight[taught]),
    )
    return ModeModel(weighed(prior.updated(*rows, PRIOR_LABELS), *rows), Corridors.learn(examples.measured.marks, mode))


def _capped(subjects: pd.Series, mode: Ints, weight: Floats) -> Floats:
    """One person's daily commute says little that is new after the first weeks."""
    habit = pd.factorize(subjects)[0] * len(MODES) + mode
    return weight * np.minimum(HABIT_LABELS / np.bincount(habit, weight)[habit], 1)


def _with_corridors_of_the_others(examples: Examples, mode: Ints) -> pd.DataFrame:
    """The labelled pieces' features. Their own corridors would give their labels away, so other folds' stand in."""
    (pieces, marks), parts = (examples.measured.pieces, examples.measured.marks), []
    for number in np.unique(examples.fold[mode >= 0]):
        own = (examples.fold == number) & (mode >= 0)
        corridors = Corridors.learn(marks, np.where(own, -1, mode))
        parts.append(pieces[own].assign(**corridors.features(marks.of(own), own.sum())))
    return pd.concat(parts).sort_index()


def _trust(named: Ints, probability: Floats, mode: Ints, weight: Floats) -> Floats:
    """For each mode, how often the network was right for each time that it expected to be."""
    right, expected = (np.bincount(named, weight * values, len(MODES)) for values in (named == mode, probability))
    return (right + FIRST_TRUST * TRUST_LABELS) / (expected + TRUST_LABELS)


def _held_out_calibration_error(examples: Examples, named: Ints, probability: Floats) -> float:
    folds = range(examples.fold.max() + 1)
    trust = [_trust(named, probability, examples.mode, examples.weight * (examples.fold != out)) for out in folds]
    confidence = np.minimum(probability * np.array(trust)[examples.fold, named], 1)
    return calibration_error(confidence, named == examples.mode, examples.weight)


def _headline(model: str, scores: dict[str, float]) -> dict[str, float]:
    return {f"{model}_{name}": scores[name] for name in ("accuracy", "macro_f1") if name in scores}
