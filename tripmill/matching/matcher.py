"""Matching the trips of a frame of fixes, a share of them in each thread."""

import numpy as np
import pandas as pd

from tripmill.kernels import in_threads, shares
from tripmill.matching.assembly import PASSAGE, ROUTE, assemble
from tripmill.matching.graph import graph_of
from tripmill.matching.lattice import MARK, new_lattice
from tripmill.matching.model import model_of
from tripmill.matching.result import Matched
from tripmill.matching.tables import Router, new_router, new_tables
from tripmill.matching.viterbi import Job, decode
from tripmill.roads import Roads
from tripmill.settings import Settings
from tripmill.settings.match import MatchSettings
from tripmill.tracks import ordered
from tripmill.trips import detect_trips

_PASSAGES_PER_FIX = 8  # a first guess; memory that is not written is not taken


def match(
    fixes: pd.DataFrame,
    roads: Roads,
    trips: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    threads: int | None = None,
) -> Matched:
    """Match each trip to the roads, giving `.routes`, `.traversals` and `.matched_fixes`.

    `trips` has `subject, trip_id, started_at, finished_at`; without it, `detect_trips` finds them. Pass legs instead
    to match only those. Distance tables stay with `roads`, so later calls are quicker.
    """
    settings, found = settings or Settings(), ordered(fixes)
    if trips is None:
        trips = detect_trips(found.frame, settings=settings, threads=threads)
    trips = trips[["subject", "trip_id", "started_at", "finished_at"]].sort_values(["subject", "started_at"])
    tracks, rows = found.within(trips)
    accuracy_m = np.full(len(rows), np.nan, np.float32)
    if "accuracy_m" in found.frame:
        accuracy_m = found.frame.accuracy_m.to_numpy(np.float32, na_value=np.nan)[rows]
    marks, model = np.empty(len(rows), MARK), model_of(settings.match)

    def match_share(share: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        job = Job(
            tracks, accuracy_m, marks, model, roads.shapes, roads.grid, _router(roads, settings.match), new_lattice()
        )
        decode(job, *share)
        return _assembled(job, *share)

    _router(roads, settings.match)
    routes, passages = zip(*in_threads(match_share, shares(tracks.bounds, threads), threads), strict=True)
    return Matched(roads, trips, tracks, marks, np.concatenate(routes), np.concatenate(passages))


def _router(roads: Roads, settings: MatchSettings) -> Router:
    """A router for one thread, on the costs and tables that the map keeps. Full tables make way for empty ones."""
    key = (settings.method, settings.tables_mb)
    kept_for, graph, tables = roads.derived.get(__name__, (None,) * 3)
    if kept_for != key:
        graph = graph_of(roads, plain=settings.method == "pc_atd")
    if kept_for != key or tables.is_full():
        tables = new_tables(graph, settings.tables_mb)
        roads.derived[__name__] = (key, graph, tables)
    return new_router(graph, tables, roads.turns)


def _assembled(job: Job, first: int, past: int) -> tuple[np.ndarray, np.ndarray]:
    fixes = job.tracks.bounds[past] - job.tracks.bounds[first]
    routes, room = np.empty(fixes, ROUTE), _PASSAGES_PER_FIX * fixes
    while True:
        passages = np.empty(room, PASSAGE)
        try:
            route_count, count = assemble(job, first, past, routes, passages)
        except IndexError:
            room *= 4
        else:
            return routes[:route_count], passages[:count]
