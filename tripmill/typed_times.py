"""What a typed time means. A page shows 08:10:40 as 08:10, so the analyst who copies 08:10 means 08:10:40.

A correction whose times are both whole minutes is taken as typed to the minute, and likewise for whole seconds.
"""

import numpy as np

from tripmill.kernels import Floats
from tripmill.spans import Moments, Spans, moments_of, seconds_of, track_of

_INSIDE_S = 1e-3  # an instant this far into a span is in that span, and not in the one that ends where it starts


def precisions_s(typed: Spans) -> Floats:
    """For each typed span: 60 or 1 for the seconds that its times may have been rounded down by, or else 0."""
    are_multiples = [(typed.start_s % step_s == 0) & (typed.end_s % step_s == 0) for step_s in (60, 1)]
    return np.select(are_multiples, [60.0, 1.0], 0.0)


def as_shown(spans: Spans, precision_s: float) -> Spans:
    """The spans as a page of that precision shows them."""
    if not precision_s:
        return spans
    return Spans.of(spans.track, spans.start_s // precision_s * precision_s, spans.end_s // precision_s * precision_s)


def pointing_at(typed: Spans, targets: Spans) -> Spans:
    """Typed spans that pick out targets. One that starts when a target is shown to start now starts in that target."""
    starts = np.sort(targets.start)
    start = _meant(typed.start, precisions_s(typed), starts)
    start = moments_of(typed.track, seconds_of(start) + _INSIDE_S * np.isin(start, starts))
    return Spans(start, np.maximum(start, typed.end))


def fitted_between(typed: Spans, others: Spans) -> Spans:
    """Typed spans that are to be added. Each end moves to the end of another span that is shown with the same time.

    If the typed spans do not overlap each other, neither do the results.
    """
    edges = np.sort(np.concatenate([others.start, others.end]))
    precision_s = precisions_s(typed)
    start = _meant(typed.start, precision_s, edges)
    end = _meant(typed.end, precision_s, edges)
    next_start = np.append(np.sort(start), np.inf)[np.searchsorted(np.sort(start), typed.end)]
    return Spans(start, np.minimum(end, next_start))


def _meant(typed: Moments, precision_s: Floats, candidates: Moments) -> Moments:
    """For each typed moment, the first of the sorted candidates that is shown with that time, or else itself."""
    following = np.append(candidates, np.inf)[np.searchsorted(candidates, typed)]
    latest = moments_of(track_of(typed), seconds_of(typed) + precision_s)
    return np.where(following < latest, following, typed)
