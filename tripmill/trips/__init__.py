"""Trips, and the gaps between them. With the stops they account for a subject's time."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.settings import Settings
from tripmill.spans import Spans, status
from tripmill.stops import detect_stops
from tripmill.stops.silences import find_gaps, find_silences
from tripmill.tracks import Ordered, ordered
from tripmill.trips.describe import Cut, described
from tripmill.trips.runs import Kind, Runs, find_runs


class Timeline(NamedTuple):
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
    run is. Elsewhere a trip is the journey between two stops that are not transfers, or a stop and a gap.
    """
    return detect_timeline(fixes, stops, settings, threads=threads).trips


def detect_timeline(
    fixes: pd.DataFrame,
    stops: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    threads: int | None = None,
) -> Timeline:
    """The trips of `detect_trips`, and the gaps: silences that are in no stop and too long to be travel."""
    settings, found = settings or Settings(), ordered(fixes)
    if stops is None:
        stops = detect_stops(found.frame, settings, threads=threads)
    stays = Spans.read(stops, found.subjects)
    order = np.argsort(stays.start, kind="stable")
    stays, stops = stays.take(order), stops.iloc[order].reindex(columns=["stop_id", "lat", "lon", "is_transfer"])
    runs = find_runs(found)
    labelled = runs.spans(found.tracks).take(runs.kind == Kind.LABELLED)
    silences = find_silences(found.tracks, settings.stops.silence_s)
    gaps, metres = find_gaps(silences, stays.plus(labelled), settings.stops)
    journeys, journey_status = _journeys(
        found, runs, stays.take(~stops.is_transfer.to_numpy(bool, na_value=False)), gaps
    )
    fares, fare_status = _fares(found, runs, gaps)
    spans = journeys.plus(fares).plus(labelled)
    words = journey_status.append([fare_status, pd.Index(["given"]).repeat(len(labelled.start))])
    order = np.argsort(spans.start, kind="stable")
    trips = Cut(spans.take(order), pd.Series(words[order]), stays, stops.reset_index(drop=True))
    return Timeline(described(found, trips, settings, threads), gaps.frame(found.subjects).assign(distance_m=metres))


def _journeys(fixes: Ordered, runs: Runs, activities: Spans, gaps: Spans) -> tuple[Spans, pd.Index]:
    """The time between activities and gaps, where the fixes say nothing of trips; and the status of each."""
    journeys = runs.spans(fixes.tracks).take(runs.kind == Kind.NOTHING).without(activities.plus(gaps))
    return journeys, status(activities.holding(journeys.start) >= 0, activities.holding(journeys.end) >= 0)


def _fares(fixes: Ordered, runs: Runs, gaps: Spans) -> tuple[Spans, pd.Index]:
    """Occupied runs. One is `cut` unless the taxi was seen vacant just before it and just after."""
    after_gaps, _ = Spans(gaps.end, gaps.end).fixes(fixes.tracks)
    runs = runs.cut(after_gaps)
    joined = ~np.isin(runs.first[1:], np.concatenate([after_gaps, fixes.tracks.bounds]))
    vacant, fare = runs.kind == Kind.VACANT, np.flatnonzero(runs.kind == Kind.OCCUPIED)
    whole = np.append(False, joined & vacant[:-1])[fare] & np.append(joined & vacant[1:], False)[fare]
    return runs.spans(fixes.tracks).take(fare), pd.Index(["cut", "paid"])[whole * 1]
