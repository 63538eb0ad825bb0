"""A map under some road costs: it measures routes, and finds the best and the shortest ones.

A lawful route has no wrong-way edge and no banned turn. It may use a restricted edge, which is open only to some
vehicles, but at a high cost.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.detours.costs import RoadCosts
from tripmill.detours.routing import LandmarkRouter, cheapest_paths, new_landmark_router
from tripmill.kernels import Flags, Floats, Ints
from tripmill.ragged import group_of_items
from tripmill.roads import Roads
from tripmill.roads.paths import EdgePaths, EdgePositions

# These values are judgements. `benchmarks/detours.py` measures the accuracy that they give.
_U_TURN_S = 45.0  # the cost of a U-turn, and of a banned turn where those are not closed
_OFF_LIMITS_FACTOR = 10.0  # multiplies the cost of a wrong-way or restricted edge
_OFTEN_DRIVEN_SAMPLES = 5  # this many traversals show that such an edge is really open
_RARE_SHARE = 0.05  # of the mean traversals of a driven edge; an edge with fewer may be closed, or new
_RARE_FACTOR = 1.5  # multiplies the cost of such an edge in the search for the best route
_SEARCH_FACTOR = 2.0  # the search for a best route gives up at this many times the cost of a known route


class MeasuredPaths(NamedTuple):
    """Paths with their periods, lengths, usual times and costs. The figures are infinite for a path not found."""

    paths: EdgePaths
    period: Ints
    length_m: Floats
    time_s: Floats
    cost: Floats

    def take(self, rows: Ints) -> "MeasuredPaths":
        """Some of the paths."""
        return MeasuredPaths(
            paths=self.paths.take(rows),
            period=self.period[rows],
            length_m=self.length_m[rows],
            time_s=self.time_s[rows],
            cost=self.cost[rows],
        )

    def followed_by(self, others: "MeasuredPaths") -> "MeasuredPaths":
        """These paths, and then the others."""
        return MeasuredPaths(
            paths=self.paths.followed_by(others.paths),
            period=np.concatenate([self.period, others.period]),
            length_m=np.concatenate([self.length_m, others.length_m]),
            time_s=np.concatenate([self.time_s, others.time_s]),
            cost=np.concatenate([self.cost, others.cost]),
        )


@dataclass(frozen=True)
class RouteScorer:
    """Finds and measures routes. With `avoids_rare_roads`, a best route keeps off roads that are hardly ever driven."""

    roads: Roads
    costs: RoadCosts
    avoids_rare_roads: bool

    @classmethod
    def cached(cls, roads: Roads, costs: RoadCosts, *, avoids_rare_roads: bool) -> "RouteScorer":
        """The map keeps its latest scorer, because placing the landmarks takes many searches of the whole map."""
        scorer: RouteScorer | None = roads.derived.get(__name__)
        if scorer is None or scorer.costs.version != costs.version or scorer.avoids_rare_roads != avoids_rare_roads:
            scorer = cls(roads, costs, avoids_rare_roads)
            roads.derived[__name__] = scorer
        return scorer

    def measure(self, paths: EdgePaths, period: Ints) -> MeasuredPaths:
        """Measure each path in its period."""
        traversal_period = period[group_of_items(paths.bounds)]
        edge_length_m = self.roads.length_m[paths.edge].clip(min=1e-9)
        seconds_per_metre = self._time_s[traversal_period, paths.edge] / edge_length_m
        length_m = paths.totals()
        time_s = paths.totals(seconds_per_metre)
        is_found = np.isfinite(length_m)
        cost = np.full(len(length_m), np.inf)
        cost[is_found] = self.costs.cost(length_m[is_found], time_s[is_found])
        return MeasuredPaths(paths, period, length_m, time_s, cost)

    def best_routes(
        self, period: Ints, origins: EdgePositions, goals: EdgePositions, known_cost: Floats, threads: int | None
    ) -> MeasuredPaths:
        """The cheapest lawful routes. One that would cost far more than a route of `known_cost` is not found."""
        limit = _SEARCH_FACTOR * known_cost + _U_TURN_S
        return self.measure(cheapest_paths(self._lawful_router, period, origins, goals, limit, threads), period)

    def possible_routes(
        self, period: Ints, origins: EdgePositions, goals: EdgePositions, threads: int | None
    ) -> MeasuredPaths:
        """The cheapest routes that a driver could have taken, lawful or not. The positions must be connected."""
        no_limit = np.full(len(period), np.inf)
        return self.measure(cheapest_paths(self.lenient_router, period, origins, goals, no_limit, threads), period)

    def shortest_m(self, origins: EdgePositions, goals: EdgePositions, driven_m: Floats, threads: int | None) -> Floats:
        """The length of each shortest lawful route, or `driven_m` where that is less."""
        only_period = np.zeros(len(driven_m), np.int64)
        paths = cheapest_paths(self._distance_router, only_period, origins, goals, driven_m, threads)
        return np.minimum(paths.totals(), driven_m)

    @cached_property
    def lenient_router(self) -> LandmarkRouter:
        """The router for what a driver may have done. Nothing is closed in it, because the map may be wrong.

        A wrong-way or restricted edge costs more, unless so many have driven it that it must be open to all.
        """
        is_often_driven = (self._samples >= _OFTEN_DRIVEN_SAMPLES) & ~self._is_rare
        edge_cost = self.costs.cost(self.roads.length_m.astype(np.float32), self._time_s)
        edge_cost *= np.where(self._is_off_limits & ~is_often_driven, _OFF_LIMITS_FACTOR, 1)
        is_awkward_turn = self.roads.turns.u_turns() | self.roads.turns.banned
        turn_cost = np.where(is_awkward_turn, (1 - self.costs.alpha) * _U_TURN_S, 0.0)
        return new_landmark_router(self.roads, edge_cost, turn_cost, self._busiest_edge)

    @cached_property
    def _lawful_router(self) -> LandmarkRouter:
        router = self._without_unlawful_moves(self.lenient_router)
        if self.avoids_rare_roads:
            router.edge_cost[:, self._is_rare] *= _RARE_FACTOR
        return router

    @cached_property
    def _distance_router(self) -> LandmarkRouter:
        weighted_m = self.roads.length_m * np.where(self._is_off_limits, _OFF_LIMITS_FACTOR, 1)
        free_turns = np.zeros(len(self.roads.turns.onto))
        router = new_landmark_router(self.roads, weighted_m[np.newaxis], free_turns, self._busiest_edge)
        return self._without_unlawful_moves(router)

    def _without_unlawful_moves(self, router: LandmarkRouter) -> LandmarkRouter:
        """A copy of a router in which wrong-way edges and banned turns are closed."""
        return router._replace(
            edge_cost=np.where(self.roads.wrong_way, np.inf, router.edge_cost),
            turn_cost=np.where(self.roads.turns.banned, np.inf, router.turn_cost),
        )

    @cached_property
    def _time_s(self) -> NDArray[np.float32]:
        return self.costs.times_s(self.roads)

    @cached_property
    def _is_off_limits(self) -> Flags:
        """Whether the map says that an ordinary car may not drive each edge."""
        return self.roads.wrong_way | self.roads.restricted

    @cached_property
    def _samples(self) -> np.ndarray:
        """How many traversals of each edge of the map the costs were learned from."""
        edge = self.roads.rows_of(self.costs.edge_id)
        is_on_map = edge >= 0
        samples = self.costs.samples.sum(axis=0)
        return np.bincount(edge[is_on_map], samples[is_on_map], len(self.roads.edge_id))

    @cached_property
    def _is_rare(self) -> Flags:
        """Whether each edge is hardly ever driven. The added 1 keeps any edge from being rare while data is scarce."""
        driven_edge_count = max(len(self.costs.edge_id), 1)
        rare_below = _RARE_SHARE * self._samples.sum() / driven_edge_count
        return np.asarray(self._samples + 1 < rare_below)

    @property
    def _busiest_edge(self) -> int:
        return int(self._samples.argmax())
