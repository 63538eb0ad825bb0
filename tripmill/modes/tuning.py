"""The mode paper's search over its two thresholds."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tripmill.modes.companions import parties
from tripmill.modes.labels import overlaps_any, usable_labels
from tripmill.modes.model import ModeModel
from tripmill.modes.pieces import TrackedTrips
from tripmill.modes.scores import tally_changes
from tripmill.settings import Settings
from tripmill.tuning import Tuned, search

# The paper searches speeds of 0.5 to 5 m/s, and angles of 4 to 40 degrees.
GRID: dict[str, list[Any]] = {
    "cuts": ["turning_points"],
    "turning_speed_mps": [0.5, 1, 2, 3.5, 5],
    "turning_angle_deg": [4, 10, 20, 40],
}


def companions(fixes: pd.DataFrame, settings: Settings) -> pd.Series:
    """The number of each subject's party. Those who travelled together, or shared a receiver, have the same."""
    threads = settings.run.threads
    tracked = TrackedTrips.of(fixes, None, None, settings, threads)
    measured = tracked.measured(Settings().modes, threads)
    party_of_piece = pd.Series(parties(measured))
    party = party_of_piece.groupby(measured.subject).first().reindex(tracked.fixes.subjects)
    # A subject who never travelled is a party of one, under a negative number that no other has.
    own_number = -1 - np.arange(len(party))
    return party.where(party.notna(), own_number).astype(np.int64)


def search_turning_points(
    fixes: pd.DataFrame, diary: pd.DataFrame, party: pd.Series, settings: Settings
) -> Tuned | None:
    """The thresholds whose cuts best match the diary's changes of mode.

    The pieces are named by the built-in model, which has seen no diary.
    """
    threads = settings.run.threads
    labels, _ = usable_labels(diary, settings.modes)
    model = ModeModel.built_in(settings.modes)
    tracked = TrackedTrips.of(fixes, None, None, settings, threads)
    labelled = replace(tracked, trips=tracked.trips[overlaps_any(tracked.trips, labels)])

    def tally(thresholds: dict[str, Any]) -> pd.DataFrame:
        tried = settings.modes.model_copy(update=thresholds)
        legs = model.legs(labelled.measured(tried, threads))
        return tally_changes(legs, labels)

    present = {name: getattr(settings.modes, name) for name in GRID}
    return search(present, GRID, tally, party)
