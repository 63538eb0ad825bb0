"""Trips, and the gaps between them. With the stops they account for a subject's time."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.settings import Settings
from tripmill.spans import Spans, status
from tripmill.stops import detect_stops
from tripmill.stops.silences import find_gaps, find_silences
from tripmill.tracks import Ordered, ordered
from tripmill.trips.describe import described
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
    stops = stops[stops.subject.isin(found.subjects)].sort_values(["subject", "started_at"], ignore_index=True)
    stays, runs = Spans.read(stops, found.subjects), find_runs(found)
    labelled = runs.spans(found.tracks).take(runs.kind == Kind.LABELLED)
    silences = find_silences(found.tracks, settings.stops.silence_s)
    gaps, metres = find_gaps(silences, stays.plus(labelled), settings.stops)
    activities = stays.take(~stops.is_transfer.to_numpy(bool)) if "is_transfer" in stops else stays
    kinds = [_journeys(found, runs, activities, gaps), _fares(found, runs, gaps)]
    trips = pd.concat([*kinds, labelled.frame(found.subjects).assign(status="given")])
    trips = described(found, trips.sort_values(["subject", "started_at"], ignore_index=True), stops, settings, threads)
    return Timeline(trips, gaps.frame(found.subjects).assign(distance_m=metres))


def _journeys(fixes: Ordered, runs: Runs, activities: Spans, gaps: Spans) -> pd.DataFrame:
    """The time between activities and gaps, where the fixes say nothing of trips."""
    journeys = runs.spans(fixes.tracks).take(runs.kind == Kind.NOTHING).without(activities.plus(gaps))
    start_seen, end_seen = (activities.holding(edge) >= 0 for edge in journeys)
    return journeys.frame(fixes.subjects).assign(status=status(start_seen, end_seen))


def _fares(fixes: Ordered, runs: Runs, gaps: Spans) -> pd.DataFrame:
    """Occupied runs. One is `cut` unless the taxi was seen vacant just before it and just after."""
    after_gaps = fixes.spans(Spans(gaps.end, gaps.end).frame(fixes.subjects))[0]
    runs = runs.cut(after_gaps)
    joined = ~np.isin(runs.first[1:], np.concatenate([after_gaps, fixes.tracks.bounds]))
    vacant, fare = runs.kind == Kind.VACANT, np.flatnonzero(runs.kind == Kind.OCCUPIED)
    whole = np.append(False, joined & vacant[:-1])[fare] & np.append(joined & vacant[1:], False)[fare]
    return runs.spans(fixes.tracks).take(fare).frame(fixes.subjects).assign(status=pd.Index(["cut", "paid"])[whole * 1])
