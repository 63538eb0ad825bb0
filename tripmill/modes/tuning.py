"""The mode paper's search over its two thresholds."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tripmill.modes.folds import parties
from tripmill.modes.labels import sift_labels, touching
from tripmill.modes.model import ModeModel
from tripmill.modes.pieces import Travel
from tripmill.modes.scores import tally_changes
from tripmill.settings import Settings
from tripmill.tuning import Tuned, search

GRID: dict[str, list[Any]] = {
    "cuts": ["turning_points"],
    "turning_speed_mps": [0.5, 1, 2, 3.5, 5],
    "turning_angle_deg": [4, 10, 20, 40],
}


def companions(fixes: pd.DataFrame, settings: Settings) -> pd.Series:
    """A number for each subject, which those who travelled together or shared a receiver have in common."""
    travel = Travel.of(fixes, None, None, settings, settings.run.threads)
    measured = travel.measured(Settings().modes, settings.run.threads)
    party = pd.Series(parties(measured)).groupby(measured.pieces.subject).first().reindex(travel.fixes.subjects)
    return party.where(party.notna(), -1 - np.arange(len(party))).astype(np.int64)


def search_turning_points(
    fixes: pd.DataFrame, diary: pd.DataFrame, party: pd.Series, settings: Settings
) -> Tuned | None:
    """The cuts that best match the diary's changes of mode. The built-in model, which knows none, names the pieces."""
    labels, threads = sift_labels(diary, settings.modes)[0], settings.run.threads
    travel, model = Travel.of(fixes, None, None, settings, threads), ModeModel.built_in(settings.modes)
    travel = replace(travel, trips=travel.trips[touching(travel.trips, labels)])

    def tally(thresholds: dict[str, Any]) -> pd.DataFrame:
        tried = settings.modes.model_copy(update=thresholds)
        return tally_changes(model.legs(travel.measured(tried, threads)), labels)

    return search({name: getattr(settings.modes, name) for name in GRID}, GRID, tally, party)
