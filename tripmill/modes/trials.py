"""Judging a model's word on labelled pieces that it has not seen, and calibrating its confidence by that."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints
from tripmill.modes.legs import joined_legs
from tripmill.modes.model import FIRST_TRUST
from tripmill.modes.pieces import Measured
from tripmill.modes.scores import calibration_error, score_legs
from tripmill.settings.modes import MODES

TRUST_LABELS = 20.0  # the first trust weighs as much as this many labels of a mode


class Trial(NamedTuple):
    """A model's scores, and the trust that it has earned for each mode."""

    scores: dict[str, float]
    trust: Floats


@dataclass(frozen=True)
class Examples:
    """Pieces with their `mode` and `weight` by the `labels`, and the `fold` in which each is held out."""

    measured: Measured
    labels: pd.DataFrame
    mode: Ints
    weight: Floats
    fold: Ints

    def tried(self, posterior: Floats) -> Trial:
        """What held-out posteriors are worth. Each fold's confidence is judged under the trust earned on the others."""
        named, probability = posterior.argmax(axis=1), posterior.max(axis=1)

        def trust(weight: Floats) -> Floats:
            right, expected = (np.bincount(named, weight * p, len(MODES)) for p in (named == self.mode, probability))
            return (right + FIRST_TRUST * TRUST_LABELS) / (expected + TRUST_LABELS)

        by_the_others = np.array([trust(self.weight * (self.fold != out)) for out in range(self.fold.max() + 1)])
        confidence = np.minimum(probability * by_the_others[self.fold, named], 1)
        scores = score_legs(joined_legs(self.measured.pieces, named, confidence), self.labels)
        scores["calibration_error"] = calibration_error(confidence, named == self.mode, self.weight)
        return Trial(scores, trust(self.weight))
