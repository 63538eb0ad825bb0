"""The stops that the analyst adds and removes."""

import numpy as np
import pandas as pd

from tripmill.kernels import Flags
from tripmill.spans import Spans
from tripmill.stops.circles import STAY, Stays, spans
from tripmill.tracks import Ordered


def overruled(stays: Stays, corrections: pd.DataFrame, subjects: pd.Index) -> Flags:
    """Whether each stay gives way: it is removed by any time in it, or replaced by a stop added over it."""
    own = spans(stays)
    removed, added = (Spans.read(corrections[corrections.action == x], subjects) for x in ("remove_stop", "add_stop"))
    return removed.meet(own, ends=True) | added.meet(own)


def added_stays(fixes: Ordered, corrections: pd.DataFrame) -> Stays:
    """The added stops. One with no position of its own lies at the last fix before its middle."""
    rows = corrections[(corrections.action == "add_stop") & corrections.subject.isin(fixes.subjects)]
    added, stays = Spans.read(rows, fixes.subjects), np.zeros(len(rows), STAY)
    _, past = fixes.spans(rows.assign(finished_at=rows.started_at + (rows.finished_at - rows.started_at) / 2))
    fix = np.maximum(past - 1, fixes.tracks.bounds[added.track])
    stays["track"], stays["start_s"], stays["end_s"] = added.track, added.start.imag, added.end.imag
    given = rows.reindex(columns=["lat", "lon"]).astype(float)
    stays["lat"] = np.where(given.lat.isna(), fixes.tracks.lat[fix], given.lat)
    stays["lon"] = np.where(given.lon.isna(), fixes.tracks.lon[fix], given.lon)
    return stays
