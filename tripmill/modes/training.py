"""Updating the built-in model from diaries. The update is kept only if it does better on held-out labels."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats, Ints
from tripmill.modes.calibration import Calibration, calibrated, confidence, outcomes
from tripmill.modes.folds import can_hold_out, held_out_folds
from tripmill.modes.labels import labelled_modes, labels_met, overlaps_any, usable_labels
from tripmill.modes.legs import joined_legs
from tripmill.modes.model import ModeModel
from tripmill.modes.network import ModeNetwork
from tripmill.modes.scores import calibration_error, score_legs
from tripmill.settings.modes import MODES, ModeSettings

# These were set by judgement, and checked against GeoLife's diaries.
PRIOR_LABELS = 50.0  # the built-in tables weigh as much as this many labels of each kind
CALIBRATION_PENALTY = 5.0  # so a few dozen labels move the built-in calibration only a little
MAX_LABELS_PER_SUBJECT = 30.0  # of one mode; after some weeks, one person's daily commute shows little that is new
SLOWEST_RIDE_MPS = 2.0  # nobody cycles more slowly


@dataclass(frozen=True)
class _LabelledPieces:
    """Pieces, each with the `mode` (or -1) and `weight` that the labels give it, and its `fold`."""

    pieces: pd.DataFrame
    mode: Ints
    weight: Floats
    fold: Ints


def train(pieces: pd.DataFrame, diary: pd.DataFrame, settings: ModeSettings) -> ModeModel:
    """The better of the built-in model and its update, calibrated, with its scores on held-out labels."""
    labels, figures = usable_labels(diary, settings)
    model = ModeModel.built_in(settings)
    pieces = pieces[overlaps_any(pieces, labels) & ~pieces.is_added].reset_index(drop=True)
    mode, weight = labelled_modes(pieces, labels)
    if not weight.any():
        return replace(model, figures=figures | {"adopted": 0.0})

    def scores_of(posterior: Floats) -> dict[str, float]:
        legs = joined_legs(pieces, posterior.argmax(axis=1), posterior.max(axis=1))
        return {"accuracy": 0.0} | score_legs(legs, labels)

    fold, by_people = held_out_folds(pieces, weight)
    labelled = _LabelledPieces(pieces, mode, weight, fold)
    posterior = model.posterior(pieces)
    scores = scores_of(posterior)
    figures |= {"adopted": 0.0, "held_out_by_people": float(by_people), "built_in_accuracy": scores["accuracy"]}

    if can_hold_out(fold, weight):
        updated_posterior = _held_out_posterior(model.network, labelled)
        updated_scores = scores_of(updated_posterior)
        figures["updated_accuracy"] = updated_scores["accuracy"]
        if updated_scores["accuracy"] > scores["accuracy"]:
            model = replace(model, network=_fitted(model.network, labelled, np.ones(len(pieces), np.bool_)))
            posterior = updated_posterior
            scores = updated_scores
            figures["adopted"] = 1.0

    met = labels_met(pieces, labels)
    calibration, scores["calibration_error"] = _recalibrated(model.calibration, labelled, posterior, met)
    figures |= {f"held_out_{name}": score for name, score in scores.items()}
    return replace(model, calibration=calibration, figures=figures)


def _held_out_posterior(prior: ModeNetwork, labelled: _LabelledPieces) -> Floats:
    """Each piece's posterior, from a network that saw no label of the piece's fold."""
    posterior = np.empty((len(labelled.fold), len(MODES)))
    for fold in np.unique(labelled.fold):
        is_held_out = labelled.fold == fold
        posterior[is_held_out] = _fitted(prior, labelled, ~is_held_out).posterior(labelled.pieces[is_held_out])
    return posterior


def _fitted(prior: ModeNetwork, labelled: _LabelledPieces, is_training: Flags) -> ModeNetwork:
    """The network, updated from the labels of the flagged pieces."""
    pieces = labelled.pieces
    # People include the walk to a vehicle in its label. That must not teach that vehicles go at walking speed.
    is_slow = pieces.get("median_speed_mps", pieces.speed_mps).to_numpy() < SLOWEST_RIDE_MPS
    is_used = is_training & (labelled.mode >= 0) & (~is_slow | (labelled.mode == MODES.index("walk")))
    if not is_used.any():
        return prior
    mode = labelled.mode[is_used]
    weight = _capped_by_subject(pieces.subject[is_used], mode, labelled.weight[is_used])
    return prior.updated(pieces[is_used], mode, weight, PRIOR_LABELS)


def _capped_by_subject(subjects: pd.Series, mode: Ints, weight: Floats) -> Floats:
    """The weights, scaled down where one subject's of one mode add up to more than `MAX_LABELS_PER_SUBJECT`."""
    subject_mode = pd.factorize(subjects)[0] * len(MODES) + mode
    total = np.bincount(subject_mode, weight)[subject_mode]
    capped: Floats = weight * np.minimum(MAX_LABELS_PER_SUBJECT / total, 1)
    return capped


def _recalibrated(
    prior: Calibration, labelled: _LabelledPieces, posterior: Floats, met: Floats
) -> tuple[Calibration, float]:
    """The calibration that a held-out posterior supports, and its error when each fold is calibrated by the others."""

    def fitted_to(is_training: Flags) -> Calibration:
        return calibrated(prior, labelled.pieces, posterior, met * is_training[:, None], CALIBRATION_PENALTY)

    held_out = np.empty(len(met))
    for fold in np.unique(labelled.fold):
        in_fold = labelled.fold == fold
        held_out[in_fold] = confidence(fitted_to(~in_fold), labelled.pieces, posterior)[in_fold]
    return fitted_to(np.ones(len(met), np.bool_)), calibration_error(held_out, *outcomes(posterior, met))
