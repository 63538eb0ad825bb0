"""What trips are judged by: a map under some road costs, with its routers."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tripmill.detours.costs import RoadCosts
from tripmill.detours.paths import Spots, owners, picked, totals
from tripmill.detours.routing import Router, best_routes, new_router
from tripmill.kernels import Flags, Floats, Ints
from tripmill.roads import Roads
from tripmill.roads.shapes import Stretches

U_TURN_S = 45.0
UNLAWFUL = 10.0  # a driver may have gone where the map forbids it, if every lawful way costs this many times more
CUSTOM = 5  # passages that show a forbidden edge to be in use
RARE = 0.05  # of the usual passages; a road with fewer may be closed, or newer than the tracks,
UNPROVEN = 1.5  # so the best route takes it only if the way round costs this many times more


class Measured(NamedTuple):
    """Routes in periods of the week, with their metres, usual seconds and costs: inf where there is no route."""

    paths: Stretches
    period: Ints
    metres: Floats
    time_s: Floats
    cost: Floats

    def take(self, rows: Ints) -> "Measured":
        return Measured(
            picked(self.paths, rows), self.period[rows], self.metres[rows], self.time_s[rows], self.cost[rows]
        )

    def plus(self, other: "Measured") -> "Measured":
        """These routes, followed by the others."""
        bounds = np.concatenate([self.paths.bounds, self.paths.bounds[-1] + other.paths.bounds[1:]])
        mine, theirs = [*self.paths[1:], *self[1:]], [*other.paths[1:], *other[1:]]
        edge, from_m, to_m, *measures = (np.concatenate(pair) for pair in zip(mine, theirs, strict=True))
        return Measured(Stretches(bounds, edge, from_m, to_m), *measures)


@dataclass(frozen=True)
class Referee:
    """Finds and measures routes. If `lenient`, the best route shuns roads that are hardly used."""

    roads: Roads
    costs: RoadCosts
    lenient: bool

    @classmethod
    def of(cls, roads: Roads, costs: RoadCosts, *, lenient: bool) -> "Referee":
        """The map keeps its latest referee, whose landmarks take some searches of the whole of it."""
        kept: Referee | None = roads.derived.get(__name__)
        if kept is None or (kept.costs.version, kept.lenient) != (costs.version, lenient):
            kept = roads.derived[__name__] = cls(roads, costs, lenient)
        return kept

    def measure(self, paths: Stretches, period: Ints) -> Measured:
        """Measure each path in its period."""
        pace = self._time_s[period[owners(paths.bounds)], paths.edge] / self.roads.length_m[paths.edge].clip(min=1e-9)
        metres, time_s = totals(paths), totals(paths, pace)
        found = np.isfinite(metres)
        cost = np.full(len(metres), np.inf)
        cost[found] = self.costs.cost(metres[found], time_s[found])
        return Measured(paths, period, metres, time_s, cost)

    def best(self, period: Ints, origins: Spots, goals: Spots, rival: Floats, threads: int | None) -> Measured:
        """The cheapest lawful routes. One that costs far more than its `rival` is not sought."""
        return self.measure(best_routes(self._lawful, period, origins, goals, 2 * rival + U_TURN_S, threads), period)

    def driven(self, period: Ints, origins: Spots, goals: Spots, threads: int | None) -> Measured:
        """The cheapest routes that a driver could have taken between spots that are known to be joined."""
        paths = best_routes(self.driver, period, origins, goals, np.full(len(period), np.inf), threads)
        return self.measure(paths, period)

    def shortest_m(self, origins: Spots, goals: Spots, driven_m: Floats, threads: int | None) -> Floats:
        """The length of the shortest lawful routes, or `driven_m` where that is less."""
        paths = best_routes(self._by_distance, np.zeros(len(driven_m), np.int64), origins, goals, driven_m, threads)
        return np.minimum(totals(paths), driven_m)

    @cached_property
    def driver(self) -> Router:
        """Nothing is closed to a driver, since the map may be wrong. Where many have gone against it, it is."""
        closed = self._closed & ((self._samples < CUSTOM) | self._rare)
        cost = self.costs.cost(self.roads.length_m.astype(np.float32), self._time_s)
        cost *= np.where(closed, UNLAWFUL, 1)
        turn_cost = (self.roads.turns.u_turns() | self.roads.turns.banned) * (1 - self.costs.alpha) * U_TURN_S
        return new_router(self.roads, cost, turn_cost, self._hub)

    @cached_property
    def _lawful(self) -> Router:
        cost = np.where(self.roads.wrong_way, np.inf, self.driver.edge_cost)
        cost *= np.where(self._rare & self.lenient, UNPROVEN, 1)
        return self.driver._replace(edge_cost=cost, turn_cost=self._unless_banned(self.driver.turn_cost))

    @cached_property
    def _by_distance(self) -> Router:
        metres, turn_cost = self.roads.length_m[None], self._unless_banned(np.zeros(len(self.roads.turns.onto)))
        router = new_router(self.roads, metres * np.where(self._closed, UNLAWFUL, 1), turn_cost, self._hub)
        return router._replace(edge_cost=np.where(self.roads.wrong_way, np.inf, router.edge_cost))

    def _unless_banned(self, turn_cost: np.ndarray) -> np.ndarray:
        return np.where(self.roads.turns.banned, np.inf, turn_cost).astype(np.float32)

    @cached_property
    def _time_s(self) -> np.ndarray:
        return self.costs.times_s(self.roads)

    @cached_property
    def _closed(self) -> Flags:
        return self.roads.wrong_way | self.roads.restricted

    @cached_property
    def _samples(self) -> np.ndarray:
        edge = self.roads.rows_of(self.costs.edge_id)
        return np.bincount(edge[edge >= 0], self.costs.samples.sum(axis=0)[edge >= 0], len(self.roads.edge_id))

    @cached_property
    def _rare(self) -> Flags:
        return np.asarray(self._samples + 1 < RARE * self._samples.sum() / max(len(self.costs.edge_id), 1))

    @property
    def _hub(self) -> int:
        return int(self._samples.argmax())
