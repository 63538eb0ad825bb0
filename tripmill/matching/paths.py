"""The paths between the candidates of two fixes: aiming the search at a layer, and reading back what it finds."""

from typing import NamedTuple

import numpy as np

from tripmill.kernels import Record, as_int64, inner
from tripmill.matching.job import MatchJob, OutOfRoomError
from tripmill.roads.graph import point_in_space
from tripmill.roads.search import add_goal, begin, is_origin, origin_tag


class PathBetween(NamedTuple):
    """The edges between the edge of a `source` candidate and that of a later one.

    They are `size` rows of `job.path_edges` from `first` on, the last edge first.
    """

    source: int
    first: int
    size: int
    length_m: float
    least_s: float
    passes_tunnel: bool


@inner
def aim_at_layer(job: MatchJob, layer: Record) -> None:
    """Begin a search for the candidates of a layer."""
    x, y, z = point_in_space(job.tracks.lat[layer.fix], job.tracks.lon[layer.fix])
    farthest = job.candidates[layer.past - 1]  # an open layer is in order of distance
    begin(job.search, x, y, z, float(farthest.distance_m))
    for row in range(layer.first, layer.past):
        add_goal(job.map.graph, job.search, job.candidates[row].edge)


@inner
def trace_path(job: MatchJob, arrival: int) -> PathBetween:
    """The path of an arrival. The next call overwrites its edges, unless `keep_path` is called first."""
    first = job.path_edges_used[0]
    size = 0
    length_m = 0.0
    least_s = 0.0
    passes_tunnel = False
    state = np.uint64(arrival)
    while not is_origin(job.search.labels[state]):
        if first + size == len(job.path_edges):
            raise OutOfRoomError
        number = job.map.graph.states[state].edge
        job.path_edges[first + size] = number
        edge = job.map.edges[np.uint64(number)]
        size += 1
        length_m += edge.length_m
        least_s += edge.length_m * edge.least_s_per_m
        passes_tunnel |= edge.in_tunnel
        state = np.uint64(job.search.labels[state].previous)
    source = origin_tag(job.search.labels[state])
    return PathBetween(source, as_int64(first), size, length_m, least_s, passes_tunnel)


@inner
def keep_path(job: MatchJob, path: PathBetween) -> None:
    """Keep a path's edges until the routes are assembled."""
    job.path_edges_used[0] = path.first + path.size
