"""For the review: telling round trips and errands from detours, and finding one point that would explain a detour."""

from typing import NamedTuple

import numpy as np

from tripmill.detours.candidates import ReviewLattice
from tripmill.detours.waypoint_paths import WaypointPaths
from tripmill.kernels import Flags, Floats, Ints
from tripmill.ragged import bounds_of, group_of_items
from tripmill.settings.detours import DetourSettings
from tripmill.tracks import ranges

# These values are judgements. `benchmarks/detours.py` measures the accuracy that they give.
_ROUND_TRIP_RATIO = 2.2  # a ride is a round trip if its `via_farthest_m` is over this many times its shortest route
_MOST_CIRCUITY = 2.5  # for that test, the shortest route counts as at most this many times the straight line
_NEAR_FARTHEST_SHARE = 0.8  # a halt is near the farthest point if it is at least this share as far out of the way
_VIA_RATIO = 1.2  # a point explains a ride that costs at most this many times the best route by way of it


class Excursions(NamedTuple):
    """How far out of its way each path's track goes.

    The distance via a layer is the straight line from the track's start to that layer, plus that from there to its end.
    """

    farthest_layer: Ints
    """The layer with the greatest such distance."""
    via_farthest_m: Floats
    """The distance via that layer."""
    straight_m: Floats
    """The distance from the start to the end."""
    halts_near_farthest: Flags
    """Whether the vehicle halted at a layer that is nearly as far out of the way."""


def measure_excursions(lattice: ReviewLattice, paths: WaypointPaths, settings: DetourSettings) -> Excursions:
    """Measure each path's track on all of its layers, including those that the path skips."""
    first_layer = lattice.bounds[paths.track]
    past_layer = lattice.bounds[paths.track + 1]
    bounds = bounds_of(past_layer - first_layer)

    # These have a row for each layer of those tracks.
    layer = ranges(first_layer, past_layer)
    path = group_of_items(bounds)
    via_layer_m = lattice.straight_m(first_layer[path], layer) + lattice.straight_m(layer, past_layer[path] - 1)
    straight_m = via_layer_m[bounds[:-1]]  # the distance via the first layer is the straight line
    out_of_way_m = via_layer_m - straight_m[path]

    by_path_then_distance = np.lexsort([via_layer_m, path])
    farthest_row = by_path_then_distance[bounds[1:] - 1]
    is_near_farthest = out_of_way_m > _NEAR_FARTHEST_SHARE * out_of_way_m[farthest_row][path]
    is_halt = lattice.layers["halt_s"][layer] >= settings.min_halt_s
    halts_near_farthest = np.bincount(path, is_near_farthest & is_halt, len(paths.track)) > 0
    return Excursions(layer[farthest_row], via_layer_m[farthest_row], straight_m, halts_near_farthest)


def is_round_trip(paths: WaypointPaths, excursions: Excursions) -> Flags:
    """Whether each ride went far out and came back."""
    direct_m = np.minimum(paths.shortest_m, _MOST_CIRCUITY * excursions.straight_m)
    return np.asarray(excursions.via_farthest_m > _ROUND_TRIP_RATIO * direct_m)


def is_errand(
    lattice: ReviewLattice, paths: WaypointPaths, excursions: Excursions, settings: DetourSettings, *, among: Flags
) -> Flags:
    """Whether each ride halted near its farthest point, or at points that together explain its route."""
    longest_halt_s = np.maximum.reduceat(lattice.layers["halt_s"], paths.layer)  # from each waypoint up to the next
    is_halt = longest_halt_s >= settings.min_halt_s
    return excursions.halts_near_farthest | paths.is_explained_by(is_halt, settings.gamma, among=among)


def via_points(
    lattice: ReviewLattice, paths: WaypointPaths, excursions: Excursions, settings: DetourSettings, *, among: Flags
) -> tuple[Floats, Floats]:
    """The latitude and longitude of each ride's farthest waypoint, if that alone explains the ride, or else NaN."""
    # A path may skip its farthest layer. The next waypoint then stands for it, or the path's last if there is no next.
    waypoint_at_or_after = np.searchsorted(paths.layer, excursions.farthest_layer)
    farthest_waypoint = waypoint_at_or_after.clip(paths.first, paths.last)
    is_farthest = np.zeros(len(paths.layer), bool)
    is_farthest[farthest_waypoint] = True
    is_explained = paths.is_explained_by(is_farthest, min(_VIA_RATIO, settings.gamma), among=among)
    farthest = lattice.layers[paths.layer[farthest_waypoint]]
    return np.where(is_explained, farthest["lat"], np.nan), np.where(is_explained, farthest["lon"], np.nan)
