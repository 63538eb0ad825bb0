"""Matching batches of tracks in threads, which share a graph and its distance tables."""

import threading
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.kernels import Records, cores
from tripmill.matching.assembly import ROUTE, TRAVERSAL, TooManyTraversalsError, assemble
from tripmill.matching.borders import extend_to_borders
from tripmill.matching.costing import Costing, car_costing, distance_costing
from tripmill.matching.graph import JunctionGraph, build_graph
from tripmill.matching.job import CANDIDATE, LAYER, MatchJob
from tripmill.matching.lattice import LATTICE_SIZE, STREETS_PER_FIX
from tripmill.matching.likelihood import choose_by_likelihood
from tripmill.matching.model import MatchParameters
from tripmill.matching.published import choose_by_pc_atd, extend_to_junctions
from tripmill.matching.result import BatchColumns, batch_columns
from tripmill.matching.tables import DistanceTables, new_table_router, new_tables
from tripmill.roads import Roads
from tripmill.roads.grid import NEAREST_POINT
from tripmill.settings.match import MatchSettings
from tripmill.tracks import Tracks

# These three affect only speed and memory.
_FIRST_TRAVERSAL_ROOM = 2**19  # it grows if a batch needs more; the system allots only the memory that is written
_MOST_BATCH_FIXES = 50_000  # tables that have filled up are replaced only between batches
_EXTRA_BATCHES_PER_THREAD = 6

_cache_lock = threading.Lock()


class MatchMethod(NamedTuple):
    """The three things in which the values of `match.method` differ."""

    costing: Callable[[Roads], Costing]
    choose_positions: Callable[[MatchJob, int, int], None]
    extend_ends: Callable[[MatchJob, Records, Records], None]


METHODS = {
    "likelihood": MatchMethod(car_costing, choose_by_likelihood, extend_to_borders),
    "pc_atd": MatchMethod(distance_costing, choose_by_pc_atd, extend_to_junctions),
}


class _CachedGraph(NamedTuple):
    """What a map keeps from one call to the next, with the settings that it was made for."""

    method: str
    tables_mb: float
    graph: JunctionGraph
    tables: DistanceTables


def track_batches(tracks: Tracks, threads: int | None) -> list[tuple[int, int]]:
    """Ranges `(first, past)` of tracks. Each has fewer fixes than the one before, so that threads finish together.

    There is always at least one range, so that an empty result has its columns.
    """
    track_count = len(tracks.bounds) - 1
    if track_count == 0:
        return [(0, 0)]
    fix_count = len(tracks.time_s)
    most_mean_fixes = _MOST_BATCH_FIXES // 2  # the first batch is twice the mean size
    batch_count = 1 + fix_count // most_mean_fixes
    if cores(threads) > 1:
        batch_count += _EXTRA_BATCHES_PER_THREAD * cores(threads)
    share_remaining = np.linspace(1, 0, batch_count + 1) ** 2  # squares make the sizes fall in equal steps
    first_fixes = fix_count * (1 - share_remaining)
    first_tracks = np.searchsorted(tracks.bounds, first_fixes).tolist()
    return list(pairwise(sorted({*first_tracks, track_count})))


class BatchMatcher(threading.local):
    """Matches batches of some tracks, and writes what became of each fix to `fix_results`.

    As with any `threading.local`, `__init__` runs again in each thread, which gives each its own working memory.
    """

    def __init__(
        self,
        roads: Roads,
        settings: MatchSettings,
        tracks: Tracks,
        accuracy_m: NDArray[np.float32],
        fix_results: Records,
    ) -> None:
        self._roads = roads
        self._settings = settings
        graph = _cached_graph(roads, settings).graph
        placeholder_tables = new_tables(graph, megabytes=0)  # `match` swaps in the map's current tables for each batch
        self._job = MatchJob(
            tracks=tracks,
            accuracy_m=accuracy_m,
            results=fix_results,
            parameters=MatchParameters(settings.radius_m, settings.noise_m, settings.max_gap_s),
            shapes=roads.shapes,
            grid=roads.grid,
            router=new_table_router(graph, placeholder_tables),
            candidates=np.empty(LATTICE_SIZE, CANDIDATE),
            layers=np.empty(LATTICE_SIZE, LAYER),
            nearest=np.empty(STREETS_PER_FIX, NEAREST_POINT),
        )
        self._routes = np.empty(len(fix_results), ROUTE)  # each route has at least one fix
        self._traversals = np.empty(_FIRST_TRAVERSAL_ROOM, TRAVERSAL)

    def match(self, first_track: int, past_track: int) -> BatchColumns:
        """The routes and the traversals of the tracks from `first_track` up to `past_track`."""
        method = METHODS[self._settings.method]
        router = self._job.router._replace(tables=_cached_graph(self._roads, self._settings).tables)
        job = self._job._replace(router=router)
        method.choose_positions(job, first_track, past_track)
        routes, traversals = self._assemble(job, first_track, past_track)
        method.extend_ends(job, routes, traversals)
        return batch_columns(self._roads, routes, traversals)

    def _assemble(self, job: MatchJob, first_track: int, past_track: int) -> tuple[Records, Records]:
        while True:
            try:
                route_count, traversal_count = assemble(job, first_track, past_track, self._routes, self._traversals)
            except TooManyTraversalsError:
                self._traversals = np.empty(4 * len(self._traversals), TRAVERSAL)
            else:
                return self._routes[:route_count], self._traversals[:traversal_count]


def _cached_graph(roads: Roads, settings: MatchSettings) -> _CachedGraph:
    """The graph and the tables that the map keeps. Tables that have filled up are replaced by empty ones."""
    block_mb = settings.tables_mb / 2  # other threads may still be reading the full tables while the new ones fill
    with _cache_lock:
        cached: _CachedGraph | None = roads.derived.get(__name__)
        if cached is None or cached.method != settings.method or cached.tables_mb != settings.tables_mb:
            graph = build_graph(roads, METHODS[settings.method].costing(roads))
            cached = _CachedGraph(settings.method, settings.tables_mb, graph, new_tables(graph, block_mb))
        elif cached.tables.is_full():
            cached = cached._replace(tables=new_tables(cached.graph, block_mb))
        roads.derived[__name__] = cached
    return cached
