"""Matching the trips of a frame of fixes to a road map."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tripmill.arguments import checked_frame, checked_settings, checked_threads
from tripmill.columns import numbers
from tripmill.kernels import Ints, in_threads
from tripmill.matching.costing import BY_DISTANCE, COSTINGS
from tripmill.matching.graph import costed_map
from tripmill.matching.result import Matched, TrackLabels
from tripmill.matching.selection import (
    SPAN_COLUMNS,
    checked_mode,
    checked_trips,
    detect_travel,
    legs_to_match,
    modes_of,
    trip_mode,
)
from tripmill.matching.workers import METHODS, BatchMatcher, FixesToMatch, track_batches
from tripmill.roads.network import Roads, checked_roads
from tripmill.settings import Settings
from tripmill.settings.match import MatchSettings
from tripmill.tracks import Ordered, Tracks, ordered, read_only_tracks
from tripmill.trips.describe import trip_ids
from tripmill.trips.runs import RunsOfFixes, TripMark, find_runs


class _TripTracks(NamedTuple):
    """A track for each trip or leg, and the row of the frame that each of its fixes came from.

    `make_labels` gives the ids of each track. It is a function so that one thread can do that work while the others
    match.
    """

    tracks: Tracks
    rows: Ints | slice
    modes: pd.Categorical
    make_labels: Callable[[], TrackLabels]


def match(
    fixes: pd.DataFrame,
    roads: Roads,
    trips: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    mode: str | None = None,
    threads: int | None = None,
) -> Matched:
    """Match trips to the roads. The result has the frames `.routes`, `.traversals` and `.matched_fixes`.

    `trips` may be any trips or legs with `subject, trip_id, started_at, finished_at`, and each is matched as given.
    Without it, the trips are those of `detect_trips`. One that the fixes give by `trip` or `occupied` is matched
    whole. Of any other, only the legs in `match.modes` are matched, unless that setting is empty.

    With a `mode` of walk, bike, car, taxi or bus, every trip is matched whole, in that mode. Without one, a leg is
    matched in its own mode, and a whole trip as a car or, for `fleet`, as a taxi.
    """
    ordered_fixes = ordered(fixes)
    roads = checked_roads(roads)
    trips = None if trips is None else checked_trips(trips)
    settings = checked_settings(settings)
    mode = checked_mode(mode)
    threads = checked_threads(threads)

    if trips is None:
        trip_tracks = _detected_tracks(ordered_fixes, settings, mode, threads)
    else:
        trip_tracks = _tracks_within(ordered_fixes, trips, settings, mode)
    to_match = FixesToMatch.of(trip_tracks.tracks, numbers(ordered_fixes.frame, "accuracy_m")[trip_tracks.rows])

    tasks: list[Callable[[], Any]] = [trip_tracks.make_labels]
    for code, track_mode in enumerate(trip_tracks.modes.categories):
        matcher = _batch_matcher(to_match, roads, track_mode, settings.match)
        batches = track_batches(trip_tracks.tracks, np.flatnonzero(trip_tracks.modes.codes == code), threads)
        tasks += [partial(matcher.match, batch) for batch in batches]
    labels, *columns = in_threads(lambda task: task(), tasks, threads)
    return Matched.of(roads, labels, trip_tracks.modes, to_match, columns, mode or trip_mode(settings))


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
        return match(fixes, roads, trips, settings, mode=trip_mode(settings), threads=threads)
    legs = checked_frame(legs, "legs", [*SPAN_COLUMNS, "mode"])
    return match(fixes, roads, legs_to_match(legs, settings), settings, threads=threads)


def _batch_matcher(fixes: FixesToMatch, roads: Roads, mode: str, settings: MatchSettings) -> BatchMatcher:
    """A matcher for one mode. The map keeps its costed form, for later calls."""
    rules_mode = mode if mode in COSTINGS else settings.vehicle  # `match.modes` may list rail or other
    costing = BY_DISTANCE if settings.method == "pc_atd" else COSTINGS[rules_mode]
    key = f"{__name__} {settings.method} {rules_mode}"
    costed = roads.derived.get(key) or roads.derived.setdefault(key, costed_map(roads, rules_mode, costing))
    model = costing.model._replace(radius_m=settings.radius_m, noise_m=settings.noise_m, max_gap_s=settings.max_gap_s)
    return BatchMatcher(fixes, roads.shapes, costed, model, METHODS[settings.method])


def _detected_tracks(fixes: Ordered, settings: Settings, mode: str | None, threads: int | None) -> _TripTracks:
    runs = find_runs(fixes, settings)
    if (runs.kind == TripMark.LABELLED).all():
        return _tracks_of_runs(fixes, runs, mode or trip_mode(settings))
    travel = detect_travel(fixes, settings, threads, as_whole_trips=mode is not None)
    return _tracks_within(fixes, travel.to_match, settings, mode)


def _tracks_of_runs(fixes: Ordered, runs: RunsOfFixes, mode: str) -> _TripTracks:
    """A track for each stretch of fixes with one `trip` value. All fixes must have one, so none need be copied."""
    bounds = np.append(runs.first, len(fixes.frame))
    tracks = read_only_tracks(bounds, fixes.tracks.time_s, fixes.tracks.lat, fixes.tracks.lon)
    spans = runs.spans(fixes.tracks)
    subjects = fixes.subjects[spans.track]

    def make_labels() -> TrackLabels:
        return TrackLabels.of(pd.DataFrame({"subject": subjects, "trip_id": trip_ids(subjects, spans.start_s)}))

    return _TripTracks(tracks, slice(None), _one_mode(mode, len(subjects)), make_labels)


def _tracks_within(fixes: Ordered, trips: pd.DataFrame, settings: Settings, mode: str | None) -> _TripTracks:
    trips = trips.sort_values(["subject", "started_at"])
    tracks, rows = fixes.within(trips)
    modes = _one_mode(mode, len(trips)) if mode else pd.Categorical(modes_of(trips, settings))
    return _TripTracks(tracks, rows, modes, partial(TrackLabels.of, trips))


def _one_mode(mode: str, track_count: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.zeros(track_count, np.int8), [mode])
