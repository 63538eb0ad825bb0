"""Cutting each subject's time into trips. They are inferred from stops, or are fares, or are given by the fixes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Ints
from tripmill.spans import Spans, status
from tripmill.stops.silences import fixes_after
from tripmill.stops.speeds import apart_m
from tripmill.tracks import Tracks
from tripmill.trips.runs import RunsOfFixes, TripMark

# These values are judgements.
_QUEUE_M = 3000.0  # an airport's holding lot may lie this far from its terminals
_PULLING_AWAY_MPS = 14.0  # 50 km/h; a taxi that is heard again at more than this is well into its ride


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
    """The occupied runs, cut at gaps. One is `paid` if the taxi was seen vacant just before and after, else `cut`.

    A vacant taxi often falls silent in a queue or at a break. So a gap may lie before a fare, if that begins where the
    taxi is heard again.
    """
    fixes_after_gaps = fixes_after(tracks, gaps)
    runs = runs.cut_before(fixes_after_gaps)
    starts_track = np.isin(runs.first, tracks.bounds)
    follows_gap = np.isin(runs.first, fixes_after_gaps) & ~starts_track
    adjoins_next = ~(starts_track | follows_gap)[1:]
    resumes_at_pick_up = np.zeros(len(runs.first), bool)
    resumes_at_pick_up[follows_gap] = _could_be_pick_ups(tracks, runs.first[follows_gap], runs.last[follows_gap])
    is_vacant = runs.kind == TripMark.VACANT
    vacant_before = np.append(False, (adjoins_next | resumes_at_pick_up[1:]) & is_vacant[:-1])
    vacant_after = np.append(adjoins_next & is_vacant[1:], False)

    occupied = np.flatnonzero(runs.kind == TripMark.OCCUPIED)
    seen_whole = vacant_before[occupied] & vacant_after[occupied]
    words = pd.Index(["cut", "paid"])[seen_whole.astype(np.int64)]
    return TripSpans(runs.spans(tracks).take(occupied), words)


def _could_be_pick_ups(tracks: Tracks, first: Ints, last: Ints) -> Flags:
    """Whether each run after a gap begins near where the taxi fell silent, or slowly, as from a kerb."""
    second = np.minimum(first + 1, last)
    first_step_s = tracks.time_s[second] - tracks.time_s[first]
    pulls_away = apart_m(tracks, first, second) < _PULLING_AWAY_MPS * first_step_s
    return np.asarray((apart_m(tracks, first - 1, first) < _QUEUE_M) | pulls_away)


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
