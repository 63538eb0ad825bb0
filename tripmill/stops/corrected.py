"""The stops that the analyst adds and removes."""

import numpy as np
import pandas as pd

from tripmill.columns import numbers
from tripmill.spans import Spans
from tripmill.stops.candidates import CANDIDATE, Candidates, in_order, longer_than, spans_of
from tripmill.tracks import Ordered


def overrule(stops: Candidates, removed: Spans, added: Spans, min_duration_s: float) -> tuple[Candidates, Candidates]:
    """What is left of the inferred stops, and those of them that a correction removed or cut.

    A removal takes away each stop that it touches. An added stop takes its own time out of an inferred one, and each
    remaining part is kept if it is long enough.
    """
    spans = spans_of(stops)
    is_removed = removed.meet(spans, ends=True)
    is_cut = added.meet(spans)
    is_overruled = is_removed | is_cut

    remainders = spans.take(is_cut & ~is_removed).without(added)
    parts = stops[spans.holding(remainders.start)]
    parts["start_s"] = remainders.start_s
    parts["end_s"] = remainders.end_s
    kept = in_order(stops[~is_overruled], longer_than(parts, min_duration_s))
    return kept, stops[is_overruled]


def added_stops(fixes: Ordered, corrections: pd.DataFrame) -> Candidates:
    """The stops that the corrections add. One with no position of its own lies at the last fix before its middle."""
    rows = corrections[(corrections.action == "add_stop") & corrections.subject.isin(fixes.subjects)]
    spans = Spans.read(rows, fixes.subjects)
    middle = rows.started_at + (rows.finished_at - rows.started_at) / 2
    _, past_middle = fixes.spans(rows.assign(finished_at=middle))
    fix = np.maximum(past_middle - 1, fixes.tracks.bounds[spans.track])
    given_lat = numbers(rows, "lat")
    given_lon = numbers(rows, "lon")

    stops = np.zeros(len(rows), CANDIDATE)
    stops["track"] = spans.track
    stops["start_s"] = spans.start_s
    stops["end_s"] = spans.end_s
    stops["lat"] = np.where(np.isnan(given_lat), fixes.tracks.lat[fix], given_lat)
    stops["lon"] = np.where(np.isnan(given_lon), fixes.tracks.lon[fix], given_lon)
    return stops
