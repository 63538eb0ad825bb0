"""Trips, and the gaps between them. With the stops they account for a subject's time."""

from typing import NamedTuple

import pandas as pd

from tripmill.arguments import checked_frame, checked_settings, checked_threads
from tripmill.columns import booleans, numbers, with_zoned_times
from tripmill.errors import InputError
from tripmill.settings import Settings
from tripmill.spans import Spans
from tripmill.stops import stops_among
from tripmill.stops.silences import find_gaps, find_silences
from tripmill.tracks import ordered
from tripmill.trips.cutting import all_in_order, fares, given_trips, inferred_trips
from tripmill.trips.describe import SortedStops, trips_table
from tripmill.trips.runs import find_runs


class TripsAndGaps(NamedTuple):
    """Frames like the tables of the same names."""

    trips: pd.DataFrame
    gaps: pd.DataFrame


def detect_trips(
    fixes: pd.DataFrame,
    stops: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    threads: int | None = None,
) -> pd.DataFrame:
    """The trips among fixes, as a frame like the table `trips`. Stops are detected unless they are given.

    Where fixes carry a `trip` value, each run of one value is a trip. Where they carry `occupied`, each occupied
    run is. Elsewhere a trip is the travel between two stops that are not transfers, or between a stop and a gap.
    """
    return detect_timeline(fixes, stops, settings, threads=threads).trips


def detect_timeline(
    fixes: pd.DataFrame,
    stops: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    threads: int | None = None,
) -> TripsAndGaps:
    """The trips of `detect_trips`, and the gaps: silences that are in no stop and too long to be travel."""
    settings = checked_settings(settings)
    threads = checked_threads(threads)
    sorted_fixes = ordered(fixes)
    tracks = sorted_fixes.tracks
    if stops is None:
        stops = stops_among(sorted_fixes, settings.stops, threads)
    sorted_stops = _sorted_stops(stops, sorted_fixes.subjects)

    runs = find_runs(sorted_fixes, settings)
    given = given_trips(tracks, runs)
    silences = find_silences(tracks, settings.stops.silence_s)
    gaps = find_gaps(silences, sorted_stops.spans.plus(given.spans), settings.stops)
    activities = sorted_stops.spans.take(~sorted_stops.frame.is_transfer.to_numpy())
    inferred = inferred_trips(tracks, runs, activities, gaps.spans)
    trips = all_in_order(inferred, fares(tracks, runs, gaps.spans), given)
    return TripsAndGaps(
        trips=trips_table(sorted_fixes, trips, sorted_stops, settings, threads),
        gaps=gaps.spans.frame(sorted_fixes.subjects).assign(distance_m=gaps.distance_m),
    )


def _sorted_stops(stops: pd.DataFrame, subjects: pd.Index) -> SortedStops:
    """Check a frame of `subject, started_at, finished_at`, which may have the other columns of `stops`, and sort it."""
    stops = checked_frame(stops, "stops", ("subject", "started_at", "finished_at"))
    stops = with_zoned_times(stops, "started_at", "finished_at")
    if not (stops.started_at <= stops.finished_at).all():
        raise InputError("some of `stops` lack a time, or finish before they start")
    spans = Spans.read(stops, subjects)
    frame = stops.reindex(columns=["stop_id"]).assign(
        lat=numbers(stops, "lat"),
        lon=numbers(stops, "lon"),
        is_transfer=booleans(stops, "is_transfer").to_numpy(bool, na_value=False),
    )
    order = spans.order()
    return SortedStops(spans.take(order), frame.take(order).reset_index(drop=True))
