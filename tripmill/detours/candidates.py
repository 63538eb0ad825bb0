"""For the review: the fixes that give a track its shape, and the positions on the roads that each may stand for."""

from typing import NamedTuple

import numpy as np

from tripmill.geodesy import distance_m, distances_m
from tripmill.kernels import Floats, Ints, Records, inner, lean
from tripmill.roads import Roads
from tripmill.roads.edges import NONE, edges_of
from tripmill.roads.grid import NEAREST_POINT, SegmentGrid, find_streets_near
from tripmill.roads.paths import EdgePositions
from tripmill.roads.shapes import StreetShapes, flip_if_backward
from tripmill.tracks import Tracks

# These values are judgements. `benchmarks/detours.py` measures the accuracy that they give.
_SPACING_M = 100.0  # closer fixes add nothing to the shape of a route
_HALT_RADIUS_M = 40.0  # a vehicle that stays within this is standing still
_RADIUS_M = 100.0  # a fix with no road this near says nothing about the route
_LEAST_MARGIN_M = 20.0  # a candidate may lie twice as far as the nearest street, and always this much farther
_STREETS_PER_LAYER = 6
CANDIDATES_PER_LAYER = 2 * _STREETS_PER_LAYER

_LAYER = np.dtype(
    [
        ("time_s", "f8"),
        ("lat", "f8"),
        ("lon", "f8"),
        ("halt_s", "f8"),  # the longest halt between this layer's fix and the next layer's
    ]
)
_CANDIDATE = np.dtype([("edge", "i8"), ("offset_m", "f8")])


class ReviewLattice(NamedTuple):
    """Track `k` has the `layers` from `bounds[k]` up to `bounds[k + 1]`. A layer is one fix with its candidates.

    Each layer has CANDIDATES_PER_LAYER rows of `candidates`. The edge of a row that is not in use is NONE.
    """

    bounds: Ints
    layers: Records
    candidates: Records

    def positions(self, rows: Ints) -> EdgePositions:
        """Where some of the candidates are."""
        return EdgePositions(self.candidates["edge"][rows], self.candidates["offset_m"][rows])

    def straight_m(self, from_layer: Ints, to_layer: Ints) -> Floats:
        """The straight distance between the fixes of each pair of layers."""
        lat = self.layers["lat"]
        lon = self.layers["lon"]
        return distances_m(lat[from_layer], lon[from_layer], lat[to_layer], lon[to_layer])


@inner
def layer_of(row: int) -> int:
    """The layer that a candidate belongs to."""
    return row // CANDIDATES_PER_LAYER


@inner
def candidates_of(first_layer: int, past_layer: int) -> range:
    """The rows of the candidates of some layers."""
    return range(first_layer * CANDIDATES_PER_LAYER, past_layer * CANDIDATES_PER_LAYER)


def build_lattice(tracks: Tracks, roads: Roads) -> ReviewLattice:
    """Make a layer of each fix that is near a road, and is well away from the layer before or is its track's last."""
    fix_count = len(tracks.time_s)
    lattice = ReviewLattice(
        bounds=np.zeros(len(tracks.bounds), np.int64),
        layers=np.zeros(fix_count, _LAYER),
        candidates=np.empty(fix_count * CANDIDATES_PER_LAYER, _CANDIDATE),
    )
    _fill_lattice(tracks, roads.shapes, roads.grid, np.empty(_STREETS_PER_LAYER, NEAREST_POINT), lattice)
    layer_count = lattice.bounds[-1]
    return lattice._replace(
        layers=lattice.layers[:layer_count], candidates=lattice.candidates[: layer_count * CANDIDATES_PER_LAYER]
    )


@lean
def _fill_lattice(
    tracks: Tracks, shapes: StreetShapes, grid: SegmentGrid, nearest: Records, lattice: ReviewLattice
) -> None:
    bounds, time_s, lat, lon = tracks
    layer_count = 0
    for track in range(len(bounds) - 1):
        last_used = NONE
        halt_start = bounds[track]
        for fix in range(bounds[track], bounds[track + 1]):
            # Make a layer of the fix, if it adds to the track's shape.
            is_first_or_last = last_used == NONE or fix == bounds[track + 1] - 1
            if is_first_or_last or distance_m(lat[last_used], lon[last_used], lat[fix], lon[fix]) > _SPACING_M:
                street_count = find_streets_near(shapes, grid, lat[fix], lon[fix], _RADIUS_M, nearest)
                if street_count > 0:
                    _fill_candidates(shapes, nearest[:street_count], lattice.candidates, layer_count)
                    lattice.layers[layer_count].time_s = time_s[fix]
                    lattice.layers[layer_count].lat = lat[fix]
                    lattice.layers[layer_count].lon = lon[fix]
                    layer_count += 1
                    last_used = fix

            # Note in the latest layer how long the vehicle has been standing still.
            if distance_m(lat[halt_start], lon[halt_start], lat[fix], lon[fix]) > _HALT_RADIUS_M:
                halt_start = fix
            if last_used != NONE:
                layer = lattice.layers[layer_count - 1]
                layer.halt_s = max(layer.halt_s, time_s[fix] - time_s[halt_start])
        lattice.bounds[track + 1] = layer_count


@inner
def _fill_candidates(shapes: StreetShapes, nearest: Records, candidates: Records, layer: int) -> None:
    """Give a layer both directions of each street that is about as near as the nearest."""
    for row in candidates_of(layer, layer + 1):
        candidates[row].edge = NONE
    nearest_m = nearest[0].distance_m
    farthest_m = nearest_m + max(_LEAST_MARGIN_M, nearest_m)
    row = layer * CANDIDATES_PER_LAYER
    for point in nearest:
        if point.distance_m > farthest_m:
            break
        for edge in edges_of(point.street):
            candidates[row].edge = edge
            candidates[row].offset_m = flip_if_backward(shapes, edge, point.along_m)
            row += 1
