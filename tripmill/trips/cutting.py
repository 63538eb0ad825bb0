"""Cutting each subject's time into trips. They are inferred from stops, or are fares, or are given by the fixes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.spans import Spans, status
from tripmill.stops.silences import fixes_after
from tripmill.tracks import Tracks
from tripmill.trips.runs import RunsOfFixes, TripMark


class TripSpans(NamedTuple):
    """The time of each trip, and its status as far as its ends decide it."""

    spans: Spans
    status: pd.Index


def inferred_trips(tracks: Tracks, runs: RunsOfFixes, activities: Spans, gaps: Spans) -> TripSpans:
    """Where the fixes say nothing of trips, the time that lies in no gap and in no stop that is an activity."""
    unmarked = runs.spans(tracks).take(runs.kind == TripMark.NOTHING)
    trips = unmarked.without(activities.plus(gaps))
    start_seen = activities.holding(trips.start) >= 0
    end_seen = activities.holding(trips.end) >= 0
    return TripSpans(trips, status(start_seen, end_seen))


def fares(tracks: Tracks, runs: RunsOfFixes, gaps: Spans) -> TripSpans:
    """The occupied runs, cut at gaps. One is `paid` if the taxi was seen vacant just before and after, else `cut`."""
    fixes_after_gaps = fixes_after(tracks, gaps)
    runs = runs.cut_before(fixes_after_gaps)
    adjoins_next = ~np.isin(runs.first[1:], np.concatenate([fixes_after_gaps, tracks.bounds]))
    is_vacant = runs.kind == TripMark.VACANT
    vacant_before = np.append(False, adjoins_next & is_vacant[:-1])
    vacant_after = np.append(adjoins_next & is_vacant[1:], False)

    occupied = np.flatnonzero(runs.kind == TripMark.OCCUPIED)
    seen_whole = vacant_before[occupied] & vacant_after[occupied]
    words = pd.Index(["cut", "paid"])[seen_whole.astype(np.int64)]
    return TripSpans(runs.spans(tracks).take(occupied), words)


def given_trips(tracks: Tracks, runs: RunsOfFixes) -> TripSpans:
    """The runs of one `trip` value."""
    spans = runs.spans(tracks).take(runs.kind == TripMark.LABELLED)
    return TripSpans(spans, pd.Index(["given"]).repeat(len(spans.start)))


def all_in_order(first: TripSpans, *others: TripSpans) -> TripSpans:
    """Several sets of trips as one, in order of subject and time."""
    spans, words = first
    for other in others:
        spans = spans.plus(other.spans)
        words = words.append(other.status)
    order = spans.order()
    return TripSpans(spans.take(order), words[order])
