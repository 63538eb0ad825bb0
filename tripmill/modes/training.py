"""Updating the built-in model from diaries. The update is kept only if it does better on held-out labels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats, Ints
from tripmill.modes.corridors import SLOWEST_RIDE_MPS, Corridors
from tripmill.modes.folds import can_hold_out, held_out_folds
from tripmill.modes.habits import Habits
from tripmill.modes.labels import labelled_modes, overlaps_any, usable_labels
from tripmill.modes.model import ModeModel
from tripmill.modes.pieces import MeasuredPieces
from tripmill.modes.prior import prior_network
from tripmill.modes.validation import LabelledPieces, validate
from tripmill.modes.weighing import weighed
from tripmill.settings.modes import MODES, ModeSettings

# Both were set by judgement, and checked against GeoLife's diaries.
PRIOR_LABELS = 200.0  # the built-in tables weigh as much as this many labels of each mode
MAX_LABELS_PER_SUBJECT = 30.0  # of one mode; after some weeks, one person's daily commute shows little that is new


def train(measured: MeasuredPieces, diary: pd.DataFrame, settings: ModeSettings) -> ModeModel:
    """The better of the built-in model and its update, calibrated, with its scores on held-out labels."""
    labels, figures = usable_labels(diary, settings)
    model = ModeModel.built_in(settings)
    reported = _trips_with_labels(measured, labels)
    mode, weight = labelled_modes(reported.pieces, labels)
    if not weight.any():
        return replace(model, figures=figures | {"adopted": 0.0})

    fold, by_people = held_out_folds(reported, weight)
    labelled = LabelledPieces(reported, labels, mode, weight, fold)
    best = validate(labelled, model.posterior(reported))
    figures |= {"adopted": 0.0, "held_out_by_people": float(by_people), "built_in_accuracy": best.accuracy}

    if can_hold_out(fold, weight):
        updated = validate(labelled, _held_out_posterior(labelled, settings))
        figures["updated_accuracy"] = updated.accuracy
        if updated.accuracy > best.accuracy:
            every_piece = np.ones(len(fold), bool)
            model = _fitted(labelled, every_piece, settings)
            model = _with_habits(model, measured)
            best = updated
            figures["adopted"] = 1.0

    figures |= {f"held_out_{name}": score for name, score in best.scores.items()}
    return replace(model, calibration=best.calibration, figures=figures)


def _trips_with_labels(measured: MeasuredPieces, labels: pd.DataFrame) -> MeasuredPieces:
    """All the pieces of each trip that some label overlaps. The other pieces of a trip are evidence on a ride."""
    trip = pd.factorize(measured.pieces.trip_id)[0]
    labelled_trips = trip[overlaps_any(measured.pieces, labels)]
    return measured.take(np.isin(trip, labelled_trips))


def _held_out_posterior(labelled: LabelledPieces, settings: ModeSettings) -> Floats:
    """Each piece's posterior, from a model that saw no label of the piece's fold."""
    posterior = np.empty((len(labelled.fold), len(MODES)))
    for fold in np.unique(labelled.fold):
        is_held_out = labelled.fold == fold
        held_out = labelled.measured.take(is_held_out)
        model = _fitted(labelled, ~is_held_out, settings)
        model = _with_habits(model, held_out)  # habits are learned without labels
        posterior[is_held_out] = model.posterior(held_out)
    return posterior


def _with_habits(model: ModeModel, measured: MeasuredPieces) -> ModeModel:
    """The model with its own votes on the routes of these pieces, unless it is one that uses no habits."""
    if model.habits is None:
        return model
    return replace(model, habits=Habits.learn(measured.entries, model.posterior(measured)))


def _fitted(labelled: LabelledPieces, is_training: Flags, settings: ModeSettings) -> ModeModel:
    """A model that is fitted to the labels of the flagged pieces."""
    pieces = labelled.measured.pieces
    prior = prior_network(settings.network)
    is_used = is_training & (labelled.mode >= 0)
    if settings.network == "published":
        network = prior.updated(pieces[is_used], labelled.mode[is_used], labelled.weight[is_used], PRIOR_LABELS)
        return ModeModel(network)

    # People include the walk to a vehicle in its label. That must not teach that vehicles go at walking speed.
    is_slow = pieces.median_speed_mps.to_numpy() < SLOWEST_RIDE_MPS
    is_used &= ~is_slow | (labelled.mode == MODES.index("walk"))
    if not is_used.any():
        return ModeModel.built_in(settings)

    mode_if_used = np.where(is_used, labelled.mode, -1)
    features = _training_features(labelled, mode_if_used)
    mode = labelled.mode[is_used]
    weight = _capped_by_subject(features.subject, mode, labelled.weight[is_used])
    network = prior.updated(features, mode, weight, PRIOR_LABELS)
    network = weighed(network, features, mode, weight)
    return ModeModel(network, Corridors.learn(labelled.measured.entries, mode_if_used), Habits.none())


def _capped_by_subject(subjects: pd.Series, mode: Ints, weight: Floats) -> Floats:
    """The weights, scaled down where one subject's of one mode add up to more than `MAX_LABELS_PER_SUBJECT`."""
    subject_mode = pd.factorize(subjects)[0] * len(MODES) + mode
    total = np.bincount(subject_mode, weight)[subject_mode]
    capped: Floats = weight * np.minimum(MAX_LABELS_PER_SUBJECT / total, 1)
    return capped


def _training_features(labelled: LabelledPieces, mode: Ints) -> pd.DataFrame:
    """The features of the pieces whose `mode` is not -1.

    Corridors that were learned from a piece would give its label away. So each fold's corridor features come from
    the other folds.
    """
    measured = labelled.measured
    folds = []
    for fold in np.unique(labelled.fold[mode >= 0]):
        in_fold = (labelled.fold == fold) & (mode >= 0)
        corridors = Corridors.learn(measured.entries, np.where(in_fold, -1, mode))
        corridor_features = corridors.features(measured.entries.of_pieces(in_fold), in_fold.sum())
        folds.append(measured.pieces[in_fold].assign(**corridor_features))
    return pd.concat(folds).sort_index()
