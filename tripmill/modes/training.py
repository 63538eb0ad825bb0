"""Updating the built-in model from diaries, and keeping the update only if it does better on what was held out."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats, Ints
from tripmill.modes.corridors import RIDING_MPS, Corridors
from tripmill.modes.folds import FEWEST_LABELS, held_out_folds
from tripmill.modes.habits import Habits
from tripmill.modes.labels import lessons, sift_labels, touching
from tripmill.modes.model import ModeModel
from tripmill.modes.pieces import Measured
from tripmill.modes.prior import prior_network
from tripmill.modes.trials import Examples
from tripmill.modes.weighing import weighed
from tripmill.settings.modes import MODES, ModeSettings

PRIOR_LABELS = 200.0  # the built-in ranges weigh as much as this many labels of each mode
MOST_LABELS = 30.0  # one subject's labels of one mode weigh no more than this


def train(measured: Measured, diary: pd.DataFrame, settings: ModeSettings) -> ModeModel:
    """The better of the built-in model and its update, calibrated, with its scores on held-out labels."""
    (labels, counts), model = sift_labels(diary, settings), ModeModel.built_in(settings)
    trip = pd.factorize(measured.pieces.trip_id)[0]
    labelled = measured.take(np.isin(trip, trip[touching(measured.pieces, labels)]))
    mode, weight = lessons(labelled.pieces, labels)
    if not weight.any():
        return replace(model, figures=counts | {"adopted": 0.0})
    fold, by_people = held_out_folds(labelled, weight)
    examples = Examples(labelled, labels, mode, weight, fold)
    trials = {"built_in": examples.tried(model.posterior(labelled))}
    if weight.sum() - np.bincount(fold, weight).max() >= FEWEST_LABELS:
        trials["updated"] = examples.tried(_posterior_by_the_others(examples, settings))
    best = max(trials, key=lambda name: trials[name].scores.get("accuracy", 0))
    if best == "updated":
        model = _with_habits(_fitted(examples, fold >= 0, settings), measured)
    figures = counts | {"adopted": float(best == "updated"), "held_out_by_people": float(by_people)}
    figures |= {f"{name}_accuracy": trial.scores.get("accuracy", 0.0) for name, trial in trials.items()}
    figures |= {f"held_out_{name}": value for name, value in trials[best].scores.items()}
    return replace(model, trust=trials[best].trust, figures=figures)


def _posterior_by_the_others(examples: Examples, settings: ModeSettings) -> Floats:
    """Each piece's posterior, by a model that saw no label of its fold."""
    posterior = np.empty((len(examples.fold), len(MODES)))
    for number in np.unique(examples.fold):
        out = examples.fold == number
        unseen = examples.measured.take(out)
        posterior[out] = _with_habits(_fitted(examples, ~out, settings), unseen).posterior(unseen)
    return posterior


def _with_habits(model: ModeModel, measured: Measured) -> ModeModel:
    if model.habits is None:
        return model
    return replace(model, habits=Habits.learn(measured.marks, model.posterior(measured)))


def _fitted(examples: Examples, shown: Flags, settings: ModeSettings) -> ModeModel:
    """A model from the labels of the pieces that are `shown`."""
    pieces, prior = examples.measured.pieces, prior_network(settings.network)
    mode, weight = np.where(shown, examples.mode, -1), examples.weight
    if settings.network == "published":
        return ModeModel(prior.updated(pieces[mode >= 0], mode[mode >= 0], weight[mode >= 0], PRIOR_LABELS))
    # People fold the walk to a vehicle into its label, which must not teach that vehicles go at walking pace.
    mode[(pieces.median_speed_mps < RIDING_MPS) & (mode != MODES.index("walk"))] = -1
    if not (taught := mode >= 0).any():
        return ModeModel.built_in(settings)
    features = _with_corridors_of_the_others(examples, mode)
    weight = _capped(features.subject, mode[taught], weight[taught])
    network = weighed(prior.updated(features, mode[taught], weight, PRIOR_LABELS), features, mode[taught], weight)
    return ModeModel(network, Corridors.learn(examples.measured.marks, mode), Habits.none())


def _capped(subjects: pd.Series, mode: Ints, weight: Floats) -> Floats:
    """One person's daily commute says little that is new after the first weeks."""
    kind = pd.factorize(subjects)[0] * len(MODES) + mode
    capped: Floats = weight * np.minimum(MOST_LABELS / np.bincount(kind, weight)[kind], 1)
    return capped


def _with_corridors_of_the_others(examples: Examples, mode: Ints) -> pd.DataFrame:
    """The labelled pieces' features. Their own corridors would give their labels away, so other folds' stand in."""
    (pieces, marks), parts = (examples.measured.pieces, examples.measured.marks), []
    for number in np.unique(examples.fold[mode >= 0]):
        own = (examples.fold == number) & (mode >= 0)
        corridors = Corridors.learn(marks, np.where(own, -1, mode))
        parts.append(pieces[own].assign(**corridors.features(marks.of(own), own.sum())))
    return pd.concat(parts).sort_index()
