"""The stops stage."""

from functools import partial

import pandas as pd

from tripmill.settings import Settings
from tripmill.stops import detect_corrected_stops
from tripmill.tasks.batches import Frames
from tripmill.tasks.scopes import per_timeline
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.transit import TRANSIT_TABLES, transit_of
from tripmill.tasks.work import Work
from tripmill.transit import Transit


@stage(
    version=5,
    reads=("fixes", "coverage", "corrections"),
    rebuilds_on=TRANSIT_TABLES,
    writes=("stops", "overruled_stops"),
    settings=("stops",),
)
def stops(work: Work) -> Result:
    """Find where each subject stopped, and apply the analyst's added and removed stops."""
    rows = per_timeline(
        work, partial(_detect, settings=work.settings, transit=transit_of(work)), "fixes", "corrections"
    )
    return Result(rows=rows, figures=work.record("stops/figures"))


def _detect(fixes: pd.DataFrame, corrections: pd.DataFrame, settings: Settings, transit: Transit) -> Frames:
    return detect_corrected_stops(fixes, corrections, settings, transit=transit, threads=settings.run.threads)._asdict()
