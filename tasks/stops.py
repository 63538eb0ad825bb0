"""The stops stage."""

from functools import partial

import pandas as pd

from tripmill.settings import Settings
from tripmill.stops import detect_corrected_stops
from tripmill.tasks.batches import Frames
from tripmill.tasks.scopes import per_timeline
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work


@Stage(reads=("fixes", "coverage", "corrections"), writes=("stops", "overruled_stops"), settings=("stops",))
def stops(work: Work) -> None:
    """Find where each subject stayed, and apply the analyst's added and removed stops."""
    per_timeline(work, partial(_detect, settings=work.settings, threads=work.threads), "fixes", "corrections")
    work.metrics(work.record("stops/figures"))


def _detect(fixes: pd.DataFrame, corrections: pd.DataFrame, settings: Settings, threads: int | None) -> Frames:
    return detect_corrected_stops(fixes, corrections, settings, threads=threads)._asdict()
