"""The trips stage."""

from functools import partial

import pandas as pd

from tripmill.settings import Settings
from tripmill.tasks.batches import Frames
from tripmill.tasks.scopes import per_timeline
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work
from tripmill.trips import detect_timeline


@Stage(reads=("fixes", "coverage", "stops"), writes=("trips", "gaps"), settings=("stops", "trips"))
def trips(work: Work) -> None:
    """Cut the time between stops into trips and gaps."""
    per_timeline(work, partial(_detect, settings=work.settings, threads=work.threads), "fixes", "stops")
    work.metrics(dict(work.execute("trips/figures").fetchall()))


def _detect(fixes: pd.DataFrame, stops: pd.DataFrame, settings: Settings, threads: int | None) -> Frames:
    return detect_timeline(fixes, stops, settings, threads=threads)._asdict()
