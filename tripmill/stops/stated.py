"""The visits that a file states, as Google's exports do. Each is a stop, however short or long it is."""

import numpy as np

from tripmill.clock import seconds
from tripmill.stops.candidates import CANDIDATE, Candidates, in_order, longer_than, spans_of
from tripmill.tracks import Ordered, track_holding

_LEAST_FIXES = 4  # a part with fewer holds little more than the ends of the visits and trips on either side


def with_stated_visits(fixes: Ordered, inferred: Candidates, min_duration_s: float) -> Candidates:
    """The stops, with each run of fixes that share a `visit_started_at` in place of what was inferred for its time.

    What is left of an inferred stop beside a visit is kept only if it is long enough, and has fixes of its own.
    """
    visits = _visits(fixes)
    if not len(visits):
        return inferred
    spans = spans_of(inferred)
    is_cut = spans_of(visits).meet(spans)
    remainders = spans.take(is_cut).without(spans_of(visits))
    parts = inferred[spans.holding(remainders.start)]
    parts["start_s"] = remainders.start_s
    parts["end_s"] = remainders.end_s
    first, past = remainders.fixes(fixes.tracks)
    return in_order(visits, inferred[~is_cut], longer_than(parts[past - first >= _LEAST_FIXES], min_duration_s))


def _visits(fixes: Ordered) -> Candidates:
    """Each visit from its first fix to its last, at the place of its first."""
    if "visit_started_at" not in fixes.frame:
        return np.zeros(0, CANDIDATE)
    rows = np.flatnonzero(fixes.frame.visit_started_at.notna())
    if not len(rows):
        return np.zeros(0, CANDIDATE)
    tracks = fixes.tracks
    track = track_holding(tracks, rows)
    stated_start_s = seconds(fixes.frame.visit_started_at.iloc[rows])
    is_another = (np.diff(stated_start_s) != 0) | (np.diff(track) != 0)
    first = rows[np.append(True, is_another)]
    last = rows[np.append(is_another, True)]

    visits = np.zeros(len(first), CANDIDATE)
    visits["track"] = track_holding(tracks, first)
    visits["first"] = first
    visits["last"] = last
    visits["start_s"] = tracks.time_s[first]
    visits["end_s"] = tracks.time_s[last]
    visits["lat"] = tracks.lat[first]
    visits["lon"] = tracks.lon[first]
    return longer_than(visits, 0)
