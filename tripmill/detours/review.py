"""The second look at a trip whose matched route seems too costly, in which every doubt goes the driver's way."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from tripmill.detours.cases import Comparison, describe, length_ratio
from tripmill.detours.options import Layers, lay_out
from tripmill.detours.paths import Spots, joined, owners, ranges
from tripmill.detours.referee import Measured, Referee
from tripmill.detours.waypoints import find_waypoints
from tripmill.kernels import Flags, Floats, Ints
from tripmill.settings.detours import DetourSettings
from tripmill.tracks import Tracks

WINDING = 1.25  # fixes vouch for a route that is this many times the straight lines between them
ROUND_TRIP = 2.2  # a ride is a round trip if its farthest point alone makes it this many times the shortest route,
MOST_CIRCUITY = 2.5  # which counts as no more than this many times the straight line
EXPLAINED = 1.1  # a point explains a ride that costs at most this many times the best route by way of it


@dataclass(frozen=True)
class _Walks:
    """Walk `k` runs through the waypoints `first[k]` to `last[k]`. Step `i` leads from waypoint `i` to the next."""

    first: Ints
    last: Ints
    period: Ints
    spots: Spots
    steps: Measured
    referee: Referee
    threads: int | None

    @cached_property
    def driven(self) -> Measured:
        return self.referee.measure(joined(self.steps.paths, self.first, self.last), self.period)

    @cached_property
    def ends(self) -> tuple[Spots, Spots]:
        return self.spots.take(self.first), self.spots.take(self.last)

    @cached_property
    def best(self) -> Measured:
        return self.referee.best(self.period, *self.ends, self.driven.cost, self.threads)

    def sums(self, per_step: Floats) -> Floats:
        """The sum of a figure over the steps of each walk."""
        bounds, rows = ranges(self.first, self.last)
        return np.bincount(owners(bounds), per_step[rows], len(self.first))

    def explained(self, asked: Flags, called_at: Flags, ratio: float) -> Flags:
        """Whether each walk `asked` about is within a ratio of the best route through its waypoints `called_at`."""
        walk = np.flatnonzero(asked & (self.sums(1.0 * called_at) > 0))
        bounds, rows = ranges(self.first[walk], self.last[walk])
        begins = called_at[rows]
        begins[bounds[:-1]] = True
        own, first = walk[owners(bounds)[begins]], rows[begins]
        last = np.where(np.diff(own, append=-1), self.last[own], np.roll(first, -1))
        parts = replace(self, first=first, last=last, period=self.period[own])
        return self.driven.cost < ratio * np.bincount(own, np.minimum(parts.best.cost, parts.driven.cost), len(asked))


def review(
    tracks: Tracks,
    period: Ints,
    matched: Measured,
    matched_score: Floats,
    referee: Referee,
    settings: DetourSettings,
    threads: int | None,
) -> pd.DataFrame:
    """A verdict on each track. Its score is never higher than its matched route's."""
    layers = lay_out(tracks, referee.roads)
    walks, followed, kept = _walks(layers, period, matched, referee, threads)
    shortest_m = referee.shortest_m(*walks.ends, walks.driven.metres, threads)
    vouched_m = np.minimum(walks.driven.metres, WINDING * walks.sums(layers.apart_m(kept, np.roll(kept, -1))))
    compared = Comparison(walks.driven, walks.best, shortest_m)
    score = np.min(
        [compared.cost_ratio, length_ratio(vouched_m, shortest_m, settings), matched_score[followed]], axis=0
    )
    accused = score > settings.gamma

    far, round_m, straight_m = _farthest(layers, followed)
    is_round = round_m > ROUND_TRIP * np.minimum(shortest_m, MOST_CIRCUITY * straight_m)
    halted = np.maximum.reduceat(layers.fixes["halt_s"], kept) >= settings.min_halt_s
    is_errand = walks.explained(accused, halted, settings.gamma)
    reason = np.select([~accused, is_round, is_errand], ["direct", "round_trip", "errand"], "detour")
    score[accused & (reason != "detour")] = np.nan

    far = np.searchsorted(kept, far).clip(walks.first, walks.last)
    has_via = walks.explained(reason == "detour", np.isin(np.arange(len(kept)), far), EXPLAINED)
    via = layers.fixes[kept[far]]
    verdicts = describe(compared, score, reason, referee.roads, np.where(has_via, [via["lat"], via["lon"]], np.nan))
    return verdicts.set_axis(followed).reindex(range(len(period))).fillna({"reason": "weak_match"})


def _walks(
    layers: Layers, period: Ints, matched: Measured, referee: Referee, threads: int | None
) -> tuple[_Walks, Ints, Ints]:
    """The kindest walks, the track that each follows, and the layer of each waypoint."""
    chosen = find_waypoints(layers, period, matched, referee, threads)
    kept = np.flatnonzero(chosen >= 0)
    bounds, spots = np.searchsorted(kept, layers.bounds), layers.spots(chosen[kept])
    ahead = np.minimum(np.arange(len(kept)) + 1, bounds[1:][owners(bounds)] - 1)
    steps = referee.driven(period[owners(bounds)], spots, spots.take(ahead), threads)
    followed = np.flatnonzero(np.diff(bounds) > 1)
    return (
        _Walks(bounds[followed], bounds[followed + 1] - 1, period[followed], spots, steps, referee, threads),
        followed,
        kept,
    )


def _farthest(layers: Layers, tracks: Ints) -> tuple[Ints, Floats, Floats]:
    """The layer farthest out of each track's way, and the straight distance from start to end by it and without it."""
    bounds, rows = ranges(layers.bounds[tracks], layers.bounds[tracks + 1])
    track = tracks[owners(bounds)]
    round_m = layers.apart_m(layers.bounds[track], rows) + layers.apart_m(rows, layers.bounds[track + 1] - 1)
    far = np.lexsort([round_m, track])[bounds[1:] - 1]
    return rows[far], round_m[far], round_m[bounds[:-1]]
