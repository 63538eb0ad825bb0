"""Fit the built-in calibration of modes, and print it for `tripmill/modes/calibration.py`.

python -m benchmarks.mode_calibration DATA

GeoLife is never used, since its licence does not allow that.
"""

import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.cities import labelled_set
from tripmill import Settings
from tripmill.kernels import Floats
from tripmill.modes import ModeModel
from tripmill.modes.calibration import UNCALIBRATED, Calibration, calibrated
from tripmill.modes.labels import labels_met
from tripmill.settings.modes import MODES

FITTED_ON = ("bayarea", "toronto", "helsinki", "cities")
THINNED_TO_S = (60, 300)
MOST_LABELS = 30  # of one mode in one city, so that no large set decides alone
PENALTY = 1.0


class _Examples(NamedTuple):
    pieces: pd.DataFrame
    posterior: Floats
    met: Floats


@cache
def _examples(data: Path) -> _Examples:
    """The pieces of each set as it is and thinned, with its lines and without."""
    model = ModeModel.built_in(Settings().modes)
    parts = []
    for name in FITTED_ON:
        whole = labelled_set(data, name)
        variants = [whole, *map(whole.thinned, THINNED_TO_S)]
        variants += [variant.with_lines(None) for variant in variants if variant.transit]
        for variant in variants:
            posterior = model.posterior(variant.pieces)
            met = labels_met(variant.pieces, variant.labels)
            if name == "cities":  # its tracks are single rides, so a walk there could never be right
                met[posterior.argmax(axis=1) == MODES.index("walk")] = 0
            in_city = pd.DataFrame(met).groupby(variant.pieces.city).transform("sum").to_numpy()
            parts.append(_Examples(variant.pieces, posterior, met * MOST_LABELS / in_city.clip(MOST_LABELS)))
    pieces, posteriors, mets = zip(*parts, strict=True)
    return _Examples(pd.concat(pieces, ignore_index=True), np.vstack(posteriors), np.vstack(mets))


@cache
def fit(data: Path, without_city: str | None = None) -> Calibration:
    """The calibration that all cities but one support."""
    pieces, posterior, met = _examples(data)
    return calibrated(UNCALIBRATED, pieces, posterior, met * (pieces.city != without_city).to_numpy()[:, None], PENALTY)


if __name__ == "__main__":
    print(f"BUILT_IN: Calibration = {fit(Path(sys.argv[1]))}")
