"""The trips stage."""

from functools import partial

import pandas as pd

from tripmill.settings import Settings
from tripmill.tasks.batches import Frames
from tripmill.tasks.scopes import per_timeline
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work
from tripmill.trips.corrected import detect_corrected_timeline


@stage(
    version=5,
    reads=("fixes", "coverage", "stops", "corrections"),
    writes=("trips", "gaps"),
    settings=("stops", "trips"),
)
def trips(work: Work) -> Result:
    """Cut the time between stops into trips and gaps, and apply the analyst's added trips."""
    rows = per_timeline(work, partial(_detect, settings=work.settings), "fixes", "stops", "corrections")
    return Result(rows=rows, figures=work.figures("trips/figures"))


def _detect(fixes: pd.DataFrame, stops: pd.DataFrame, corrections: pd.DataFrame, settings: Settings) -> Frames:
    return detect_corrected_timeline(fixes, stops, corrections, settings, threads=settings.run.threads)._asdict()
