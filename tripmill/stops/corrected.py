"""The stops that the analyst adds and removes."""

import numpy as np
import pandas as pd

from tripmill.spans import Spans
from tripmill.stops.circles import STAY, Stays, in_order, longer, spans
from tripmill.tracks import Ordered


def overrule(stays: Stays, removed: Spans, added: Spans, min_duration_s: float) -> tuple[Stays, Stays]:
    """What is left of the stays, and those that gave way.

    Any time in a stay removes it. An added stop takes its own time out of a stay, and the rest stands if long enough.
    """
    own = spans(stays)
    gone, cut = removed.meet(own, ends=True), added.meet(own)
    rest = own.take(cut & ~gone).without(added)
    parts = stays[own.holding(rest.start)]
    parts["start_s"], parts["end_s"] = rest.start.imag, rest.end.imag
    return in_order(stays[~gone & ~cut], longer(parts, min_duration_s)), stays[gone | cut]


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
