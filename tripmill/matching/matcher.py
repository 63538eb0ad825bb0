"""Matching the trips of a frame of fixes, a share of them in each thread."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from tripmill.kernels import Ints, in_threads, shares
from tripmill.matching.assembly import PASSAGE, ROUTE, assemble
from tripmill.matching.graph import graph_of
from tripmill.matching.lattice import MARK, Job, new_lattice
from tripmill.matching.model import Model
from tripmill.matching.result import Labels, Matched, Share, share_of
from tripmill.matching.tables import Router, new_router, new_tables
from tripmill.matching.viterbi import decode
from tripmill.roads import Roads
from tripmill.settings import Settings
from tripmill.settings.match import MatchSettings
from tripmill.tracks import Ordered, Tracks, frozen_tracks, ordered
from tripmill.trips import detect_trips
from tripmill.trips.describe import trip_ids
from tripmill.trips.runs import Kind, find_runs

_PASSAGES_PER_FIX, _MOST_GUESSED = 8, 2**21  # a first guess of the room needed; memory that is not written is not taken
_SHARE_FIXES = 50_000  # tables that have filled are replaced between shares
_keeping = Lock()


def match(
    fixes: pd.DataFrame,
    roads: Roads,
    trips: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    threads: int | None = None,
) -> Matched:
    """Match each trip to the roads, giving `.routes`, `.traversals` and `.matched_fixes`.

    `trips` has `subject, trip_id, started_at, finished_at`; without it, they are those of `detect_trips`. Pass legs
    instead to match only those. Distance tables stay with `roads`, so later calls are quicker.
    """
    settings, found = settings or Settings(), ordered(fixes)
    tracks, rows, labels = _trip_tracks(found, trips, settings, threads)
    accuracy_m = np.full(len(tracks.lat), np.nan, np.float32)
    if "accuracy_m" in found.frame:
        accuracy_m[:] = found.frame.accuracy_m.to_numpy(np.float32, na_value=np.nan)[rows]
    marks, own = np.empty(len(tracks.lat), MARK), settings.match
    model = Model(own.method == "pc_atd", float(own.radius_m), float(own.noise_m), float(own.max_gap_s))

    def match_share(first: int, past: int) -> Share:
        job = Job(tracks, accuracy_m, marks, model, roads.shapes, roads.grid, _router(roads, own), *new_lattice())
        decode(job, first, past)
        return share_of(roads, *_assembled(job, first, past))

    work: list[Callable[[], Any]] = [labels, *(partial(match_share, *share) for share in _shares(tracks, threads))]
    named, *parts = in_threads(lambda task: task(), work, threads)
    return Matched(roads, named, tracks, marks, parts)


def _trip_tracks(
    found: Ordered, trips: pd.DataFrame | None, settings: Settings, threads: int | None
) -> tuple[Tracks, Ints | slice, Callable[[], Labels]]:
    """A track for each trip, the rows of their fixes, and how to name them, which can wait for a free thread."""
    if trips is None:
        runs = find_runs(found)
        if (runs.kind == Kind.LABELLED).all():  # the fixes give their trips, so stops need not be sought
            spans = runs.spans(found.tracks)
            tracks = frozen_tracks(np.append(runs.first, len(found.frame)), *found.tracks[1:])
            subjects = found.subjects[spans.track]
            return tracks, slice(None), lambda: Labels.of(subjects, trip_ids(subjects, spans.start.imag))
        trips = detect_trips(found.frame, settings=settings, threads=threads)
    wanted = trips.sort_values(["subject", "started_at"])
    return *found.within(wanted), partial(Labels.of, wanted.subject, wanted.trip_id)


def _shares(tracks: Tracks, threads: int | None) -> list[tuple[int, int]]:
    """Enough for every thread, and none much over _SHARE_FIXES unless it is a single track."""
    cuts = np.searchsorted(tracks.bounds, np.arange(0, len(tracks.lat), _SHARE_FIXES))
    return list(pairwise(np.union1d(cuts, shares(tracks.bounds, threads)).tolist())) or [(0, 0)]


def _router(roads: Roads, settings: MatchSettings) -> Router:
    """A router for one thread, on the graph and tables that the map keeps. Full tables make way for empty ones."""
    key = (settings.method, settings.tables_mb)
    with _keeping:
        kept_for, graph, tables = roads.derived.get(__name__, (None, None, None))
        if kept_for != key:
            graph = graph_of(roads, plain=settings.method == "pc_atd")
        if kept_for != key or tables.is_full():
            tables = new_tables(graph, settings.tables_mb)
            roads.derived[__name__] = (key, graph, tables)
    return new_router(graph, tables)


def _assembled(job: Job, first: int, past: int) -> tuple[np.ndarray, np.ndarray]:
    """The routes and passages of some tracks that have been decoded."""
    fixes = job.tracks.bounds[past] - job.tracks.bounds[first]
    routes, room = np.empty(fixes, ROUTE), min(_PASSAGES_PER_FIX * fixes, _MOST_GUESSED)
    while True:
        passages = np.empty(room, PASSAGE)
        try:
            route_count, count = assemble(job, first, past, routes, passages)
        except IndexError:
            room *= 4
        else:
            return routes[:route_count], passages[:count]
