"""The second look at a trip whose matched route seems too costly, in which every doubt goes the driver's way."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tripmill.detours.cases import Comparison, describe
from tripmill.detours.options import lay_out
from tripmill.detours.paths import Spots, joined, owners, ranges
from tripmill.detours.referee import Measured, Referee
from tripmill.detours.waypoints import find_waypoints
from tripmill.geodesy import distances_m
from tripmill.kernels import Flags, Floats, Ints
from tripmill.roads.shapes import positions_at
from tripmill.settings.detours import DetourSettings
from tripmill.tracks import Tracks

ROUND_TRIP = 3.0  # a round trip goes this many times farther from its start than it ends
WINDING, WINDING_PLUS_M = 1.5, 100.0  # two fixes vouch for a route this much longer than the line between them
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
    def best(self) -> Measured:
        origins, goals = self.spots.take(self.first), self.spots.take(self.last)
        return self.referee.best(self.period, origins, goals, self.driven.cost, self.threads)

    def between(self, first: Ints, last: Ints, walk: Ints) -> "_Walks":
        """Parts of some walks."""
        return _Walks(first, last, self.period[walk], self.spots, self.steps, self.referee, self.threads)

    def by_way_of(self, called_at: Flags, walk: Ints) -> Floats:
        """How many times some walks cost the best route through those of their waypoints that are `called_at`."""
        bounds, rows = ranges(self.first[walk], self.last[walk])
        begins = called_at[rows]
        begins[bounds[:-1]] = True
        own, first = owners(bounds)[begins], rows[begins]
        last = np.where(np.diff(own, append=-1), self.last[walk][own], np.roll(first, -1))
        parts = self.between(first, last, walk[own])
        return self.driven.cost[walk] / np.bincount(own, np.minimum(parts.best.cost, parts.driven.cost), len(walk))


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
    chosen = find_waypoints(layers, period, matched, referee, threads)
    kept = np.flatnonzero(chosen >= 0)
    bounds, waypoints = np.searchsorted(kept, layers.bounds), layers.options[chosen[kept]]
    followed = np.flatnonzero(np.diff(bounds) > 1)
    spots = Spots(waypoints["edge"], waypoints["offset_m"])
    ahead = np.minimum(np.arange(len(waypoints)) + 1, bounds[1:][owners(bounds)] - 1)
    steps = referee.driven(period[owners(bounds)], spots, spots.take(ahead), threads)
    walks = _Walks(bounds[followed], bounds[followed + 1] - 1, period[followed], spots, steps, referee, threads)

    shortest_m = referee.shortest_m(spots.take(walks.first), spots.take(walks.last), walks.driven.metres, threads)
    compared = Comparison(walks.driven, walks.best, shortest_m)
    score = np.minimum(compared.score, matched_score[followed])
    accused = (score > settings.gamma) & (walks.driven.metres - shortest_m > settings.min_excess_m)
    lat, lon = positions_at(referee.roads.shapes, *spots)
    vouched_m = np.minimum(steps.metres, WINDING * distances_m(lat, lon, lat[ahead], lon[ahead]) + WINDING_PLUS_M)
    far, is_round = _farthest(walks, lat, lon)
    errand = _explained(walks, accused, layers.fixes["halt_s"][kept] >= settings.min_halt_s, settings.gamma)
    reasons = {
        "direct": ~accused,
        "round_trip": is_round,
        "errand": errand,
        "weak_match": _sums(vouched_m, walks) < settings.gamma * shortest_m,
    }
    reason = np.select(list(reasons.values()), list(reasons), "detour")
    via = _explained(walks, reason == "detour", np.isin(np.arange(len(lat)), far), EXPLAINED)
    score[~np.isin(reason, ["direct", "detour"])] = np.nan
    verdicts = describe(compared, score, reason, referee.roads, np.where(via, [lat[far], lon[far]], np.nan))
    return verdicts.set_axis(followed).reindex(range(len(period))).fillna({"reason": "weak_match"})


def _explained(walks: _Walks, asked: Flags, called_at: Flags, ratio: float) -> Flags:
    """Whether calling at some waypoints brings a walk within a ratio of the best, for those `asked` about."""
    walk, explained = np.flatnonzero(asked & (_sums(1.0 * called_at, walks) > 0)), np.zeros(len(asked), bool)
    explained[walk] = walks.by_way_of(called_at, walk) <= ratio
    return explained


def _farthest(walks: _Walks, lat: Floats, lon: Floats) -> tuple[Ints, Flags]:
    """The waypoint that lies farthest out of each walk's way, and whether the walk came back near its start."""
    bounds, rows = ranges(walks.first, walks.last + 1)
    walk = owners(bounds)
    out_m, back_m = (
        distances_m(lat[end[walk]], lon[end[walk]], lat[rows], lon[rows]) for end in (walks.first, walks.last)
    )
    far = np.lexsort([out_m + back_m, walk])[bounds[1:] - 1]
    return rows[far], out_m[far] > ROUND_TRIP * out_m[bounds[1:] - 1]


def _sums(per_step: Floats, walks: _Walks) -> Floats:
    bounds, rows = ranges(walks.first, walks.last)
    return np.bincount(owners(bounds), per_step[rows], len(walks.first))
