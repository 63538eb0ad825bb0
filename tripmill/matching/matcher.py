"""Matching the trips of a frame of fixes, a share of them in each thread."""

import threading
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from tripmill.errors import InputError
from tripmill.kernels import Ints, cores, in_threads
from tripmill.matching.assembly import PASSAGE, ROUTE, assemble
from tripmill.matching.graph import Graph, graph_of
from tripmill.matching.lattice import MARK, Job, new_lattice
from tripmill.matching.model import Model
from tripmill.matching.result import Labels, Matched, Share, share_of
from tripmill.matching.tables import Tables, new_router, new_tables
from tripmill.matching.viterbi import decode
from tripmill.roads import Roads
from tripmill.settings import Settings
from tripmill.settings.match import MatchSettings
from tripmill.tracks import Ordered, Tracks, frozen_tracks, ordered
from tripmill.trips import detect_trips
from tripmill.trips.describe import trip_ids
from tripmill.trips.runs import Kind, find_runs

_FIRST_PASSAGES = 2**19  # a guess of the room that a share needs; memory that is not written is not taken
_SHARE_FIXES = 50_000  # tables that have filled are replaced between shares
_TRIP_COLUMNS = ("subject", "trip_id", "started_at", "finished_at")
_keeping = threading.Lock()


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
    if not isinstance(roads, Roads):
        raise InputError(f"the roads must come from tripmill.read_roads, not be a {type(roads).__name__}")
    if trips is not None and not set(_TRIP_COLUMNS) <= set(getattr(trips, "columns", ())):
        raise InputError(f"the trips must be a frame with the columns {', '.join(_TRIP_COLUMNS)}")
    settings, found = settings or Settings(), ordered(fixes)
    tracks, rows, labels = _trip_tracks(found, trips, settings, threads)
    accuracy_m = np.full(len(tracks.lat), np.nan, np.float32)
    if "accuracy_m" in found.frame:
        accuracy_m[:] = found.frame.accuracy_m.to_numpy(np.float32, na_value=np.nan)[rows]
    marks = np.empty(len(tracks.lat), MARK)
    worker = _Worker(roads, settings.match, tracks, accuracy_m, marks)
    work: list[Callable[[], Any]] = [labels, *(partial(worker.match, *share) for share in _shares(tracks, threads))]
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
    """Ranges of tracks that grow ever smaller, so that the threads finish together."""
    fixes, workers = len(tracks.lat), cores(threads)
    count = 1 + 2 * fixes // _SHARE_FIXES + (6 * workers if workers > 1 else 0)
    cuts = np.searchsorted(tracks.bounds, fixes * (1 - np.linspace(0, 1, count + 1) ** 2))
    return list(pairwise(np.union1d(cuts, [len(tracks.bounds) - 1]).tolist())) or [(0, 0)]


class _Worker(threading.local):
    """Matches shares of the tracks. Each thread that uses it gets working memory of its own, once."""

    def __init__(
        self, roads: Roads, settings: MatchSettings, tracks: Tracks, accuracy_m: np.ndarray, marks: np.ndarray
    ) -> None:
        self.roads, self.settings = roads, settings
        model = Model(settings.method == "pc_atd", settings.radius_m, settings.noise_m, settings.max_gap_s)
        graph, _ = _kept(roads, settings)
        router = new_router(graph, new_tables(graph, 0))  # each share takes the tables of its moment
        self.job = Job(tracks, accuracy_m, marks, model, roads.shapes, roads.grid, router, *new_lattice())
        self.routes, self.passages = np.empty(len(marks), ROUTE), np.empty(_FIRST_PASSAGES, PASSAGE)

    def match(self, first: int, past: int) -> Share:
        """The routes and passages of the tracks from `first` up to `past`."""
        _, tables = _kept(self.roads, self.settings)
        job = self.job._replace(router=self.job.router._replace(tables=tables))
        decode(job, first, past)
        while True:
            try:
                routes, passages = assemble(job, first, past, self.routes, self.passages)
            except IndexError:
                self.passages = np.empty(4 * len(self.passages), PASSAGE)
            else:
                return share_of(self.roads, self.routes[:routes], self.passages[:passages])


def _kept(roads: Roads, settings: MatchSettings) -> tuple[Graph, Tables]:
    """The graph and tables that the map keeps. Full tables make way for empty ones."""
    with _keeping:
        kept_for, graph, tables = roads.derived.get(__name__, (None, None, None))
        if kept_for != (settings.method, settings.tables_mb):
            graph, tables = graph_of(roads, plain=settings.method == "pc_atd"), None
        if tables is None or tables.is_full():
            tables = new_tables(graph, settings.tables_mb / 2)  # other threads may still be reading the full ones
            roads.derived[__name__] = ((settings.method, settings.tables_mb), graph, tables)
    return graph, tables
