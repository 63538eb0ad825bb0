"""Matching the trips of a frame of fixes to a road map."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tripmill.arguments import checked_frame, checked_settings, checked_threads
from tripmill.columns import numbers
from tripmill.kernels import Ints, in_threads
from tripmill.matching.job import FIX_RESULT
from tripmill.matching.result import Matched, TrackLabels
from tripmill.matching.selection import SPAN_COLUMNS, checked_trips, detect_travel, legs_to_match
from tripmill.matching.workers import BatchMatcher, track_batches
from tripmill.roads.network import Roads, checked_roads
from tripmill.settings import Settings
from tripmill.tracks import Ordered, Tracks, ordered, read_only_tracks
from tripmill.trips.describe import trip_ids
from tripmill.trips.runs import RunsOfFixes, TripMark, find_runs


class _TripTracks(NamedTuple):
    """A track for each trip or leg, and the row of the frame that each of its fixes came from.

    `make_labels` gives the subject and the trip id of each track. It is a function so that one thread can do that work
    while the others match.
    """

    tracks: Tracks
    rows: Ints | slice
    make_labels: Callable[[], TrackLabels]


def match(
    fixes: pd.DataFrame,
    roads: Roads,
    trips: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    threads: int | None = None,
) -> Matched:
    """Match trips to the roads. The result has the frames `.routes`, `.traversals` and `.matched_fixes`.

    `trips` may be any trips or legs with `subject, trip_id, started_at, finished_at`, and each is matched as given.
    Without it, the trips are those of `detect_trips`. One that the fixes give by `trip` or `occupied` is matched
    whole. Of any other, only the legs in `match.modes` are matched, unless that setting is empty.

    Distance tables stay with `roads`, so later calls are quicker.
    """
    ordered_fixes = ordered(fixes)
    roads = checked_roads(roads)
    trips = None if trips is None else checked_trips(trips)
    settings = checked_settings(settings)
    threads = checked_threads(threads)

    if trips is None:
        trip_tracks = _detected_tracks(ordered_fixes, settings, threads)
    else:
        trip_tracks = _tracks_within(ordered_fixes, trips)
    tracks = trip_tracks.tracks
    accuracy_m = numbers(ordered_fixes.frame, "accuracy_m")[trip_tracks.rows].astype(np.float32)
    fix_results = np.empty(len(tracks.time_s), FIX_RESULT)
    matcher = BatchMatcher(roads, settings.match, tracks, accuracy_m, fix_results)

    batch_tasks = [partial(matcher.match, first, past) for first, past in track_batches(tracks, threads)]
    tasks: list[Callable[[], Any]] = [trip_tracks.make_labels, *batch_tasks]
    labels, *batches = in_threads(lambda task: task(), tasks, threads)
    return Matched(roads, labels, tracks, fix_results, batches)


def match_by_mode(
    fixes: pd.DataFrame,
    roads: Roads,
    trips: pd.DataFrame,
    legs: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    threads: int | None = None,
) -> Matched:
    """Match the legs whose mode is in `match.modes`. If that is empty, match the trips, and `legs` may be None."""
    settings = checked_settings(settings)
    if not settings.match.modes:
        return match(fixes, roads, trips, settings, threads=threads)
    legs = checked_frame(legs, "legs", [*SPAN_COLUMNS, "mode"])
    return match(fixes, roads, legs_to_match(legs, settings), settings, threads=threads)


def _detected_tracks(fixes: Ordered, settings: Settings, threads: int | None) -> _TripTracks:
    runs = find_runs(fixes, settings)
    if (runs.kind == TripMark.LABELLED).all():
        return _tracks_of_runs(fixes, runs)
    return _tracks_within(fixes, detect_travel(fixes, settings, threads).to_match)


def _tracks_of_runs(fixes: Ordered, runs: RunsOfFixes) -> _TripTracks:
    """A track for each stretch of fixes with one `trip` value. All fixes must have one, so none need be copied."""
    bounds = np.append(runs.first, len(fixes.frame))
    tracks = read_only_tracks(bounds, fixes.tracks.time_s, fixes.tracks.lat, fixes.tracks.lon)
    spans = runs.spans(fixes.tracks)
    subjects = fixes.subjects[spans.track]

    def make_labels() -> TrackLabels:
        return TrackLabels.of(subjects, trip_ids(subjects, spans.start_s))

    return _TripTracks(tracks, slice(None), make_labels)


def _tracks_within(fixes: Ordered, trips: pd.DataFrame) -> _TripTracks:
    trips = trips.sort_values(["subject", "started_at"])
    tracks, rows = fixes.within(trips)
    return _TripTracks(tracks, rows, partial(TrackLabels.of, trips.subject, trips.trip_id))
