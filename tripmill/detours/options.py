"""The fixes that give a track its shape, and the spots on the road that each of them may stand for."""

from typing import NamedTuple

import numpy as np

from tripmill.detours.paths import Spots
from tripmill.geodesy import distance_m, distances_m
from tripmill.kernels import Floats, Ints, inner, lean
from tripmill.roads import Roads
from tripmill.roads.grid import NEAR, Grid, streets_near
from tripmill.roads.search import NONE
from tripmill.roads.shapes import Shapes
from tripmill.tracks import Tracks

SPACING_M = 100.0  # closer fixes add nothing to the shape of a route
HALT_M = 40.0  # a vehicle that keeps within this is standing still
REACH_M = 100.0  # a fix with no road this near says nothing of the route
DOUBT_M = 20.0  # any road this much farther than the nearest, or twice as far, may be the one driven
WIDTH = 12  # the most options of one fix: both directions of six streets

LAYER = np.dtype([("time_s", "f8"), ("lat", "f8"), ("lon", "f8"), ("halt_s", "f8")])
"""A fix, and the longest halt before the next."""
OPTION = np.dtype([("edge", "i8"), ("offset_m", "f8")])


class Layers(NamedTuple):
    """Track `k` has the `fixes` from `bounds[k]` up to `bounds[k + 1]`. Each has `WIDTH` options; some are NONE."""

    bounds: Ints
    fixes: np.ndarray
    options: np.ndarray

    def spots(self, rows: Ints) -> Spots:
        """Some of the options."""
        return Spots(self.options["edge"][rows], self.options["offset_m"][rows])

    def apart_m(self, these: Ints, those: Ints) -> Floats:
        """The straight distance between the fixes of pairs of layers."""
        return distances_m(*(self.fixes[axis][rows] for rows in (these, those) for axis in ("lat", "lon")))


def lay_out(tracks: Tracks, roads: Roads) -> Layers:
    """Choose fixes that are near a road and well apart, and the last, with their options."""
    room = len(tracks.time_s)  # memory that is not written is not taken
    layers = Layers(np.zeros(len(tracks.bounds), np.int64), np.zeros(room, LAYER), np.empty(room * WIDTH, OPTION))
    _lay_out(tracks, roads.shapes, roads.grid, np.empty(WIDTH // 2, NEAR), layers)
    return Layers(layers.bounds, layers.fixes[: layers.bounds[-1]], layers.options[: layers.bounds[-1] * WIDTH])


@lean
def _lay_out(tracks: Tracks, shapes: Shapes, grid: Grid, near: np.ndarray, layers: Layers) -> None:
    bounds, time_s, lat, lon = tracks
    count = 0
    for track in range(len(bounds) - 1):
        chosen, still_since = NONE, bounds[track]
        for fix in range(bounds[track], bounds[track + 1]):
            is_end = chosen == NONE or fix == bounds[track + 1] - 1
            if is_end or distance_m(lat[chosen], lon[chosen], lat[fix], lon[fix]) > SPACING_M:
                streets = streets_near(shapes, grid, lat[fix], lon[fix], REACH_M, near)
                if streets:
                    _list_options(shapes, near[:streets], layers.options[count * WIDTH : (count + 1) * WIDTH])
                    layer, chosen, count = layers.fixes[count], fix, count + 1
                    layer.time_s, layer.lat, layer.lon = time_s[fix], lat[fix], lon[fix]
            if distance_m(lat[still_since], lon[still_since], lat[fix], lon[fix]) > HALT_M:
                still_since = fix
            if chosen != NONE:
                layer = layers.fixes[count - 1]
                layer.halt_s = max(layer.halt_s, time_s[fix] - time_s[still_since])
        layers.bounds[track + 1] = count


@inner
def _list_options(shapes: Shapes, near: np.ndarray, options: np.ndarray) -> None:
    """Both directions of each street that is about as near as the nearest."""
    within_m = near[0].distance_m + max(DOUBT_M, near[0].distance_m)
    for slot in range(WIDTH):
        options[slot].edge = NONE
        if slot >> 1 < len(near) and near[slot >> 1].distance_m <= within_m:
            edge, along_m = 2 * near[slot >> 1].street + (slot & 1), near[slot >> 1].along_m
            options[slot].edge, options[slot].offset_m = edge, shapes.length_m[edge] - along_m if slot & 1 else along_m
