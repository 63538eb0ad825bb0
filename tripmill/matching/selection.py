"""Which parts of the fixes are matched, and in which mode: whole trips, or their legs in the modes of `match.modes`."""

from typing import NamedTuple

import pandas as pd

from tripmill.arguments import checked_frame
from tripmill.columns import with_zoned_times
from tripmill.errors import InputError
from tripmill.modes import infer_modes
from tripmill.roads.access import MOTOR_MODES, TRAVEL_MODES
from tripmill.settings import Settings
from tripmill.settings.modes import MODES
from tripmill.spans import Spans
from tripmill.stops import stops_among
from tripmill.tracks import Ordered
from tripmill.trips import detect_trips
from tripmill.trips.runs import TripMark, find_runs

SPAN_COLUMNS = ["subject", "trip_id", "started_at", "finished_at"]
LEG_COLUMNS = [*SPAN_COLUMNS, "leg_id", "mode"]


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


def checked_mode(mode: object) -> str | None:
    """The argument `mode` of a public function."""
    if mode is None or (isinstance(mode, str) and mode in TRAVEL_MODES):
        return mode
    raise InputError(f"`mode` must be one of {', '.join(TRAVEL_MODES)}, but it is {mode!r}")


def trip_mode(settings: Settings) -> str:
    """The mode in which whole trips are matched, and in which trips are judged."""
    fixed = settings.modes.fixed
    return fixed if fixed in ("walk", "bike", "bus") else settings.match.vehicle


def needs_paths(settings: Settings) -> bool:
    """Whether a run may match anyone on foot or on a bicycle."""
    return trip_mode(settings) not in MOTOR_MODES or not {"walk", "bike"}.isdisjoint(settings.match.modes)


def modes_of(spans: pd.DataFrame, settings: Settings) -> pd.Series:
    """The mode in which each trip or leg is matched: its own if it has one, with `match.vehicle` for `car`."""
    own_mode = spans.reindex(columns=["mode"])["mode"].astype("str")
    unknown = set(own_mode.dropna()) - {*TRAVEL_MODES, *MODES}
    if unknown:
        raise InputError(f"some of `trips` have the mode {min(unknown)!r}; rename it, or pass `mode`")
    return own_mode.replace("car", settings.match.vehicle).fillna(trip_mode(settings))


def legs_to_match(legs: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """The legs whose mode is one of `match.modes`."""
    return legs[legs["mode"].isin(settings.match.modes)]


def detect_travel(
    fixes: Ordered, settings: Settings, threads: int | None, *, as_whole_trips: bool = False
) -> DetectedTravel:
    """Find the trips, and choose what to match of each.

    If `match.modes` is empty, every trip is matched whole. So is a trip that the fixes give by `trip` or `occupied`.
    Any other trip is cut into legs, and only those in `match.modes` are matched.
    """
    stops = stops_among(fixes, settings.stops, threads)
    trips = detect_trips(fixes.frame, stops, settings, threads=threads)
    if as_whole_trips or not settings.match.modes:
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
    to_match = pd.concat([whole_trips[SPAN_COLUMNS], legs_to_match(legs, settings)[LEG_COLUMNS]], ignore_index=True)
    return DetectedTravel(trips, to_match)
