"""Matching batches of tracks in threads, which share a costed map."""

import threading
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.kernels import Ints, Records, cores
from tripmill.matching.assembly import ROUTE, TRAVERSAL, assemble
from tripmill.matching.batches import BatchColumns, batch_columns
from tripmill.matching.borders import extend_to_borders
from tripmill.matching.graph import CostedMap
from tripmill.matching.job import CANDIDATE, END_COST, FIX_RESULT, LAYER, MatchJob, OutOfRoomError
from tripmill.matching.lattice import LATTICE_SIZE, STREETS_PER_FIX
from tripmill.matching.likelihood import choose_by_likelihood
from tripmill.matching.model import MatchModel
from tripmill.matching.published import choose_by_pc_atd, extend_to_junctions
from tripmill.ragged import bounds_of
from tripmill.roads.grid import NEAREST_POINT
from tripmill.roads.search import new_search
from tripmill.roads.shapes import StreetShapes
from tripmill.tracks import Tracks

# These affect only speed and memory. Room grows if a batch needs more, and the system allots only what is written.
_FIRST_TRAVERSAL_ROOM = 2**19
_FIRST_PATH_ROOM = 2**23
_MEAN_BATCH_FIXES = 25_000
_EXTRA_BATCHES_PER_THREAD = 6
_CELLS_PER_DEGREE = 50  # a cell is about 2 km high


class MatchMethod(NamedTuple):
    """The two steps in which the values of `match.method` differ."""

    choose_positions: Callable[[MatchJob, Ints], None]
    extend_ends: Callable[[MatchJob, Records, Records], None]


METHODS = {
    "likelihood": MatchMethod(choose_by_likelihood, extend_to_borders),
    "pc_atd": MatchMethod(choose_by_pc_atd, extend_to_junctions),
}


class FixesToMatch(NamedTuple):
    """The fields of `MatchJob` that have a row for each fix."""

    tracks: Tracks
    accuracy_m: NDArray[np.float32]
    results: Records
    start_costs: Records
    end_costs: Records

    @classmethod
    def of(cls, tracks: Tracks, accuracy_m: np.ndarray) -> "FixesToMatch":
        """Fixes whose routes may begin and end anywhere."""
        anywhere = np.empty((0, 0), END_COST)
        results = np.empty(len(tracks.time_s), FIX_RESULT)
        return cls(tracks, accuracy_m.astype(np.float32), results, anywhere, anywhere)


def track_batches(tracks: Tracks, chosen: Ints, threads: int | None) -> list[Ints]:
    """Some tracks, in batches. Each has fewer fixes than the one before, so that threads finish together."""
    chosen = _by_place(tracks, chosen)
    fix_bounds = bounds_of(np.diff(tracks.bounds)[chosen])
    batch_count = 1 + fix_bounds[-1] // _MEAN_BATCH_FIXES
    if cores(threads) > 1:
        batch_count += _EXTRA_BATCHES_PER_THREAD * cores(threads)
    share_remaining = np.linspace(1, 0, batch_count + 1) ** 2  # squares make the sizes fall in equal steps
    cuts = np.searchsorted(fix_bounds, fix_bounds[-1] * (1 - share_remaining)).tolist()
    return [chosen[first:past] for first, past in pairwise(sorted({*cuts, len(chosen)}))]


def _by_place(tracks: Tracks, chosen: Ints) -> Ints:
    """The tracks that have fixes, sorted by the cells of their ends. Each then finds its roads in the CPU's cache."""
    chosen = chosen[np.diff(tracks.bounds)[chosen] > 0]
    first = tracks.bounds[chosen]
    last = tracks.bounds[chosen + 1] - 1
    degrees = np.array([tracks.lon[last], tracks.lat[last], tracks.lon[first], tracks.lat[first]])
    return np.asarray(chosen[np.lexsort(np.floor(degrees * _CELLS_PER_DEGREE))])


class BatchMatcher(threading.local):
    """Matches batches of tracks under one costing, and writes what became of each fix to `fixes.results`.

    As with any `threading.local`, `__init__` runs again in each thread, which gives each its own working memory.
    """

    def __init__(
        self, fixes: FixesToMatch, shapes: StreetShapes, costed: CostedMap, model: MatchModel, method: MatchMethod
    ) -> None:
        self._method = method
        self._job = MatchJob(
            **fixes._asdict(),
            model=model,
            shapes=shapes,
            map=costed,
            search=new_search(costed.graph),
            candidates=np.empty(LATTICE_SIZE, CANDIDATE),
            layers=np.empty(LATTICE_SIZE, LAYER),
            nearest=np.empty(STREETS_PER_FIX, NEAREST_POINT),
            path_edges=np.empty(_FIRST_PATH_ROOM, np.int32),
            path_edges_used=np.zeros(1, np.int64),
        )
        self._routes = np.empty(len(fixes.results), ROUTE)  # each route has at least one fix
        self._traversals = np.empty(_FIRST_TRAVERSAL_ROOM, TRAVERSAL)

    def match(self, batch: Ints) -> BatchColumns:
        """The routes and the traversals of some tracks."""
        while True:
            try:
                self._job.path_edges_used[0] = 0
                self._method.choose_positions(self._job, batch)
                route_count, traversal_count = assemble(self._job, batch, self._routes, self._traversals)
                break
            except OutOfRoomError:
                self._job = self._job._replace(path_edges=np.empty(4 * len(self._job.path_edges), np.int32))
                self._traversals = np.empty(4 * len(self._traversals), TRAVERSAL)
        routes = self._routes[:route_count]
        traversals = self._traversals[:traversal_count]
        self._method.extend_ends(self._job, routes, traversals)
        return batch_columns(routes, traversals)
