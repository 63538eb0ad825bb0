"""The stops that the analyst adds and removes, and the time that added trips take out of stops."""

import numpy as np
import pandas as pd

from tripmill.columns import numbers
from tripmill.spans import Spans
from tripmill.stops.candidates import CANDIDATE, Candidates, in_order, longer_than, spans_of
from tripmill.tracks import Ordered
from tripmill.typed_times import fitted_between, pointing_at


def correct_stops(
    fixes: Ordered, inferred: Candidates, corrections: pd.DataFrame, min_duration_s: float
) -> tuple[Candidates, Candidates, Candidates]:
    """What is left of the inferred stops, the stops that are added, and the inferred stops that are overruled."""
    inferred_spans = spans_of(inferred)
    removals = Spans.read(corrections[corrections.action == "remove_stop"], fixes.subjects)
    additions = corrections[
        corrections.action.isin(["add_stop", "add_trip"]) & corrections.subject.isin(fixes.subjects)
    ]
    taken = fitted_between(Spans.read(additions, fixes.subjects), inferred_spans)
    kept, overruled = _overrule(inferred, pointing_at(removals, inferred_spans), taken, min_duration_s)
    is_stop = (additions.action == "add_stop").to_numpy(bool)
    return kept, _added_stops(fixes, additions[is_stop], taken.take(is_stop)), overruled


def _overrule(stops: Candidates, removed: Spans, added: Spans, min_duration_s: float) -> tuple[Candidates, Candidates]:
    """What is left of the inferred stops, and those of them that a correction removed or cut.

    A removal takes away each stop that it touches. An added stop or trip takes its own time out of an inferred stop,
    and each remaining part is kept if it is long enough.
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


def _added_stops(fixes: Ordered, rows: pd.DataFrame, spans: Spans) -> Candidates:
    """The stops that these corrections add. One with no position of its own lies at the last fix before its middle."""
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
