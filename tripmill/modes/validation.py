"""Scoring a model on labelled pieces that it was not trained on, and calibrating its confidence by them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints
from tripmill.modes.legs import joined_legs
from tripmill.modes.model import DEFAULT_CALIBRATION
from tripmill.modes.pieces import MeasuredPieces
from tripmill.modes.scores import calibration_error, score_legs
from tripmill.settings.modes import MODES

# A mode's default calibration weighs as much as this many of its labels, so that a few labels move it only a little.
CALIBRATION_PRIOR_LABELS = 20.0


@dataclass(frozen=True)
class LabelledPieces:
    """Pieces, each with the `mode` (or -1) and `weight` that the `labels` give it, and its `fold`."""

    measured: MeasuredPieces
    labels: pd.DataFrame
    mode: Ints
    weight: Floats
    fold: Ints


class HeldOutResult(NamedTuple):
    """A model's scores on held-out labels, and the calibration of each mode that those labels support."""

    scores: dict[str, float]
    calibration: Floats

    @property
    def accuracy(self) -> float:
        """The share of the labels that were named rightly, or 0 if none could be scored."""
        return self.scores.get("accuracy", 0.0)


def validate(labelled: LabelledPieces, posterior: Floats) -> HeldOutResult:
    """Score the posterior of each piece, which must come from a model that saw no label of the piece's fold.

    The confidence in each fold is scored under the calibration that the other folds give.
    """
    predicted = posterior.argmax(axis=1)
    probability = posterior.max(axis=1)
    is_right = predicted == labelled.mode

    def calibration(weight: Floats) -> Floats:
        """For each mode, how often it was right, over how often the network expected it to be."""
        right = np.bincount(predicted, weight * is_right, len(MODES))
        expected = np.bincount(predicted, weight * probability, len(MODES))
        return (right + DEFAULT_CALIBRATION * CALIBRATION_PRIOR_LABELS) / (expected + CALIBRATION_PRIOR_LABELS)

    folds = range(labelled.fold.max() + 1)
    by_other_folds = np.array([calibration(labelled.weight * (labelled.fold != fold)) for fold in folds])
    confidence = np.minimum(probability * by_other_folds[labelled.fold, predicted], 1)

    legs = joined_legs(labelled.measured.pieces, predicted, confidence)
    scores = score_legs(legs, labelled.labels)
    scores["calibration_error"] = calibration_error(confidence, is_right, labelled.weight)
    return HeldOutResult(scores, calibration(labelled.weight))
