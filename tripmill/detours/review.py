"""The second look at a trip whose matched route seems too costly, in which every doubt goes the driver's way."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.detours.cases import Comparison, describe, length_ratio
from tripmill.detours.options import Layers, lay_out
from tripmill.detours.paths import Spots, joined, middles, owners, runs
from tripmill.detours.referee import Measured, Referee
from tripmill.detours.waypoints import find_waypoints
from tripmill.kernels import Flags, Floats, Ints
from tripmill.settings.detours import DetourSettings
from tripmill.tracks import Tracks

WINDING = 1.25  # fixes vouch for a route that is this many times the straight lines between them
ROUND_TRIP = 2.2  # a ride is a round trip if its farthest point alone makes it this many times the shortest route,
MOST_CIRCUITY = 2.5  # which counts as no more than this many times the straight line
FAR_OUT = 0.8  # a halt that is this share as far out of the way as the farthest point counts as being there
EXPLAINED = 1.2  # a point explains a ride that costs at most this many times the best route by way of it


class _Shape(NamedTuple):
    """The layer farthest out of each track's way, and the straight distance from start to end without it and by it."""

    farthest: Ints
    straight_m: Floats
    round_m: Floats
    halts_far_out: Flags


@dataclass(frozen=True)
class _Walks:
    """Walk `k` runs through the waypoints `first[k]` to `last[k]`. Step `i` leads from waypoint `i` to the next."""

    first: Ints
    last: Ints
    spots: Spots
    steps: Measured
    referee: Referee
    threads: int | None

    @cached_property
    def driven(self) -> Measured:
        return self.referee.measure(joined(self.steps.paths, self.first, self.last), self.steps.period[self.first])

    @cached_property
    def ends(self) -> tuple[Spots, Spots]:
        return self.spots.take(self.first), self.spots.take(self.last)

    @cached_property
    def best(self) -> Measured:
        return self.referee.best(self.driven.period, *self.ends, self.driven.cost, self.threads)

    def sums(self, per_step: np.ndarray) -> np.ndarray:
        """The sum of a figure over the steps of each walk."""
        bounds, rows = runs(self.first, self.last)
        return np.bincount(owners(bounds), per_step[rows], len(self.first))

    def explained(self, asked: Flags, called_at: Flags, ratio: float) -> Flags:
        """Whether each walk `asked` about is within a ratio of the best route through its waypoints `called_at`."""
        walk = np.flatnonzero(asked & (self.sums(called_at) > 0))
        bounds, rows = runs(self.first[walk], self.last[walk])
        begins = called_at[rows]
        begins[bounds[:-1]] = True
        own, first = walk[owners(bounds)[begins]], rows[begins]
        last = np.where(np.diff(own, append=-1), self.last[own], np.roll(first, -1))
        parts = replace(self, first=first, last=last)
        return self.driven.cost < ratio * np.bincount(own, np.minimum(parts.best.cost, parts.driven.cost), len(asked))


def review(
    tracks: Tracks, matched: Comparison, referee: Referee, settings: DetourSettings, threads: int | None
) -> pd.DataFrame:
    """A verdict on each track, by its kindest walk or its matched route, whichever scores lower."""
    layers = lay_out(tracks, referee.roads)
    walks, followed, kept = _walks(layers, matched, referee, threads)
    walked = Comparison(walks.driven, walks.best, referee.shortest_m(*walks.ends, walks.driven.metres, threads))
    vouched_m = WINDING * walks.sums(layers.apart_m(kept, np.roll(kept, -1)))
    kinder = matched.take(followed).kinder(walked, settings)
    score = np.minimum(kinder.score(settings), length_ratio(vouched_m, walked.shortest_m, settings))
    accused = score > settings.gamma

    shape = _shape(layers, followed, settings)
    is_round = shape.round_m > ROUND_TRIP * np.minimum(walked.shortest_m, MOST_CIRCUITY * shape.straight_m)
    halted = np.maximum.reduceat(layers.fixes["halt_s"], kept) >= settings.min_halt_s
    is_errand = shape.halts_far_out | walks.explained(accused, halted, settings.gamma)
    reason = np.select([~accused, is_round, is_errand], ["direct", "round_trip", "errand"], "detour")
    score[accused & (reason != "detour")] = np.nan

    far = np.searchsorted(kept, shape.farthest).clip(walks.first, walks.last)
    has_via = walks.explained(reason == "detour", np.isin(np.arange(len(kept)), far), min(EXPLAINED, settings.gamma))
    via = np.where(has_via, [layers.fixes[axis][kept[far]] for axis in ("lat", "lon")], np.nan)
    verdicts = describe(kinder, score, reason, referee.roads, via)
    return verdicts.set_axis(followed).reindex(range(len(tracks.bounds) - 1)).fillna({"reason": "weak_match"})


def _walks(layers: Layers, matched: Comparison, referee: Referee, threads: int | None) -> tuple[_Walks, Ints, Ints]:
    """The kindest walks, the track that each follows, and the layer of each waypoint."""
    chosen = find_waypoints(layers, matched.driven, middles(matched.best.paths), referee, threads)
    kept = np.flatnonzero(chosen >= 0)
    bounds, spots = np.searchsorted(kept, layers.bounds), layers.spots(chosen[kept])
    ahead = np.minimum(np.arange(len(kept)) + 1, bounds[1:][owners(bounds)] - 1)
    steps = referee.driven(matched.driven.period[owners(bounds)], spots, spots.take(ahead), threads)
    followed = np.flatnonzero(np.diff(bounds) > 1)
    return _Walks(bounds[followed], bounds[followed + 1] - 1, spots, steps, referee, threads), followed, kept


def _shape(layers: Layers, tracks: Ints, settings: DetourSettings) -> _Shape:
    bounds, rows = runs(layers.bounds[tracks], layers.bounds[tracks + 1])
    own, first, last = owners(bounds), layers.bounds[tracks], layers.bounds[tracks + 1] - 1
    round_m = layers.apart_m(first[own], rows) + layers.apart_m(rows, last[own])
    far, straight_m = np.lexsort([round_m, own])[bounds[1:] - 1], round_m[bounds[:-1]]
    out_m = round_m - straight_m[own]
    halts = (out_m > FAR_OUT * out_m[far][own]) & (layers.fixes["halt_s"][rows] >= settings.min_halt_s)
    return _Shape(rows[far], straight_m, round_m[far], np.bincount(own, halts, len(tracks)) > 0)
