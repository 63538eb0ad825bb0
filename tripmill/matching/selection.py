"""Which parts of the fixes are matched: whole trips, or their legs in the modes of `match.modes`."""

from typing import NamedTuple

import pandas as pd

from tripmill.arguments import checked_frame
from tripmill.columns import with_zoned_times
from tripmill.errors import InputError
from tripmill.modes import infer_modes
from tripmill.settings import Settings
from tripmill.spans import Spans
from tripmill.stops import stops_among
from tripmill.tracks import Ordered
from tripmill.trips import detect_trips
from tripmill.trips.runs import TripMark, find_runs

SPAN_COLUMNS = ["subject", "trip_id", "started_at", "finished_at"]


class DetectedTravel(NamedTuple):
    """The trips among some fixes, and the trips or legs among them that are to be matched."""

    trips: pd.DataFrame
    to_match: pd.DataFrame


def checked_trips(trips: object) -> pd.DataFrame:
    """The argument `trips`, which must be a frame of trips or legs. Times that are given as text are parsed."""
    frame = checked_frame(trips, "trips", SPAN_COLUMNS)
    frame = with_zoned_times(frame, "started_at", "finished_at")
    for column in SPAN_COLUMNS:
        if frame[column].hasnans:
            raise InputError(f"some of `trips` have no {column}")
    if (frame.finished_at < frame.started_at).any():
        raise InputError("some of `trips` have a finished_at before their started_at")
    return frame


def legs_to_match(legs: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """The legs whose mode is one of `match.modes`."""
    return legs[legs["mode"].isin(settings.match.modes)]


def detect_travel(fixes: Ordered, settings: Settings, threads: int | None) -> DetectedTravel:
    """Find the trips, and choose what to match of each.

    If `match.modes` is empty, every trip is matched whole. So is a trip that the fixes give by `trip` or `occupied`.
    Any other trip is cut into legs, and only those in `match.modes` are matched.
    """
    stops = stops_among(fixes, settings.stops, threads)
    trips = detect_trips(fixes.frame, stops, settings, threads=threads)
    if not settings.match.modes:
        return DetectedTravel(trips, trips)

    runs = find_runs(fixes, settings)
    is_unmarked = runs.kind == TripMark.NOTHING  # neither `trip` nor `occupied` says anything of these fixes
    unmarked_spans = runs.spans(fixes.tracks).take(is_unmarked)
    trip_starts = Spans.read(trips, fixes.subjects).start
    is_inferred = unmarked_spans.holding(trip_starts) >= 0
    if not is_inferred.any():
        return DetectedTravel(trips, trips)

    legs = infer_modes(fixes.frame, stops, trips[is_inferred], settings, threads=threads)
    whole_trips = trips[~is_inferred]
    to_match = pd.concat([whole_trips[SPAN_COLUMNS], legs_to_match(legs, settings)[SPAN_COLUMNS]], ignore_index=True)
    return DetectedTravel(trips, to_match)
