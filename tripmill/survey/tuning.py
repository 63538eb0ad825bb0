"""The stop paper's search over its four thresholds."""

from typing import Any

import pandas as pd

from tripmill.settings import Settings
from tripmill.stops import detect_stops
from tripmill.survey.stop_scores import Truth
from tripmill.tuning import Tuned, search

THRESHOLDS = ("radius_m", "min_duration_s", "merge_distance_m", "merge_pause_s")
FACTORS = (2 / 3, 1, 3 / 2)  # one step down and one up for each threshold, which makes 81 combinations


def search_stops(fixes: pd.DataFrame, diary: pd.DataFrame, party: pd.Series, settings: Settings) -> Tuned | None:
    """The thresholds, within a step of the present ones, under which the stops best match the diary's stays."""
    truth = Truth.of(diary, fixes)

    def tally(thresholds: dict[str, Any]) -> pd.DataFrame:
        tried = settings.model_copy(update={"stops": settings.stops.model_copy(update=thresholds)})
        return truth.tally(detect_stops(fixes, tried, threads=settings.run.threads))

    present = {name: getattr(settings.stops, name) for name in THRESHOLDS}
    grid = {name: [max(1, round(value * factor)) for factor in FACTORS] for name, value in present.items()}
    return search(present, grid, tally, party)
