"""A map under some road costs: it measures routes, and finds the best and the shortest ones.

A lawful route keeps to the rules for the mode of the costs. It may use an edge or a gate that is open only for some
purposes, but at a high cost.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.detours.costs import RoadCosts
from tripmill.kernels import Flags, Floats, Ints
from tripmill.matching.graph import passable_grid
from tripmill.ragged import group_of_items
from tripmill.roads import Roads
from tripmill.roads.graph import Graph, LandmarkTicks, build_graph, with_edge_costs
from tripmill.roads.grid import SegmentGrid
from tripmill.roads.landmarks import place_landmarks
from tripmill.roads.network import ModeRules
from tripmill.roads.paths import EdgePaths, EdgePositions
from tripmill.roads.routing import cheapest_paths

# These values are judgements. `benchmarks/detours.py` measures the accuracy that they give.
_GATE_M = 500.0  # the cost of a gate that is open only for some purposes, in weighted metres
_U_TURN_S = 45.0  # the cost of a U-turn, and of a banned turn where those are not closed
_OFF_LIMITS_FACTOR = 10.0  # multiplies the cost of a wrong-way, limited or forbidden edge
_OFTEN_DRIVEN_SAMPLES = 5  # this many traversals show that such an edge is really open
_RARE_SHARE = 0.05  # of the mean traversals of a driven edge; an edge with fewer may be closed, or new
_RARE_FACTOR = 1.5  # multiplies the cost of such an edge in the search for the best route
_SEARCH_FACTOR = 2.0  # the search for a route gives up at this many times the cost of a known route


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
            paths=EdgePaths.concatenated([self.paths, others.paths]),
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
        limit_m = (_SEARCH_FACTOR * known_cost + _U_TURN_S) / self.usual_cost_per_m[period]
        found = [EdgePaths.none()]
        for one_period in np.unique(period).tolist():
            rows = np.flatnonzero(period == one_period)
            graph = self._lawful_graph(one_period)
            ends = (origins.take(rows), goals.take(rows))
            found.append(cheapest_paths(graph, self.roads.length_m, *ends, limit_m[rows], threads))
        place_among_found = period.argsort(kind="stable").argsort()
        return self.measure(EdgePaths.concatenated(found).take(place_among_found), period)

    def shortest_m(self, origins: EdgePositions, goals: EdgePositions, driven_m: Floats, threads: int | None) -> Floats:
        """The length of each shortest lawful route, or `driven_m` where that is less."""
        if not len(driven_m):
            return driven_m
        limit_m = _SEARCH_FACTOR * driven_m
        paths = cheapest_paths(self._distance_graph, self.roads.length_m, origins, goals, limit_m, threads)
        return np.minimum(paths.totals(), driven_m)

    def lenient_graph(self, period: int) -> Graph:
        """The graph of what a driver may have done. Nothing is closed in it, because the map may be wrong."""
        return with_edge_costs(self._lenient_turns, self.roads, self._lenient_m[period])

    @cached_property
    def rules(self) -> ModeRules:
        """The map's rules for the mode of the costs."""
        return self.roads.rules(self.costs.mode)

    @cached_property
    def grid(self) -> SegmentGrid:
        """An index of the streets that this mode can pass."""
        return passable_grid(self.roads, self.rules.is_passable)

    @cached_property
    def usual_mps(self) -> Floats:
        """The mean speed in each period, over the edges as often as they are driven."""
        passages = self._samples if self._samples.any() else self.rules.is_passable.astype(np.float64)
        return np.asarray((passages * self.roads.length_m).sum() / (passages * self._time_s).sum(axis=1))

    @cached_property
    def usual_cost_per_m(self) -> Floats:
        """The cost of a metre at that speed, which is what the graphs count as one weighted metre."""
        return self.costs.cost(np.ones(1), 1 / self.usual_mps)

    def _lawful_graph(self, period: int) -> Graph:
        return with_edge_costs(
            self._lawful_turns, self.roads, (self._lenient_m[period] + self._closure) * self._avoidance
        )

    @cached_property
    def _closure(self) -> NDArray[np.float32]:
        return np.where(self._is_closed, np.inf, 0).astype(np.float32)

    @cached_property
    def _avoidance(self) -> NDArray[np.float32]:
        return np.where(self._is_rare & self.avoids_rare_roads, _RARE_FACTOR, 1).astype(np.float32)

    @cached_property
    def _lenient_m(self) -> NDArray[np.float32]:
        """Each edge's cost in each period. One that is off limits costs more, unless it is often driven."""
        is_often_driven = (self._samples >= _OFTEN_DRIVEN_SAMPLES) & ~self._is_rare
        weighted_m = self.costs.cost(self.roads.length_m.astype(np.float32), self._time_s)
        weighted_m /= self.usual_cost_per_m[:, np.newaxis]
        weighted_m *= np.where(self._is_off_limits & ~is_often_driven, _OFF_LIMITS_FACTOR, 1)
        weighted_m[:, ~self.rules.is_passable] = np.inf
        return weighted_m

    @cached_property
    def _lenient_turns(self) -> Graph:
        return self._steered_graph(self._lenient_m[0], self._turn_m, self._landmark_ticks)

    @cached_property
    def _lawful_turns(self) -> Graph:
        if not self.rules.is_banned.any():
            return self._lenient_turns
        turn_m = np.where(self.rules.is_banned, np.inf, self._turn_m)
        return self._steered_graph(self._lenient_m[0], turn_m, self._landmark_ticks)

    @property
    def _turn_m(self) -> Floats:
        u_turn_m = (1 - self.costs.alpha) * _U_TURN_S / self.usual_cost_per_m.mean()
        return np.asarray(
            u_turn_m * (self.roads.turns.u_turns() | self.rules.is_banned) + _GATE_M * self.rules.is_gated
        )

    @cached_property
    def _landmark_ticks(self) -> LandmarkTicks:
        """One set of landmarks serves all periods, and both graphs, as each edge takes its least cost."""
        return place_landmarks(self.roads, self._lenient_m.min(axis=0), self._busiest_edge)

    @cached_property
    def _distance_graph(self) -> Graph:
        weighted_m = self.roads.length_m * np.where(self._is_off_limits, _OFF_LIMITS_FACTOR, 1)
        ticks = place_landmarks(self.roads, np.where(self.rules.is_passable, weighted_m, np.inf), self._busiest_edge)
        turn_m = np.where(self.rules.is_banned, np.inf, _GATE_M * self.rules.is_gated)
        return self._steered_graph(np.where(self._is_closed, np.inf, weighted_m), turn_m, ticks)

    def _steered_graph(self, edge_m: np.ndarray, turn_m: Floats, ticks: LandmarkTicks) -> Graph:
        return build_graph(self.roads, self.rules.is_passable, edge_m, turn_m)._replace(landmark_ticks=ticks)

    @cached_property
    def _time_s(self) -> NDArray[np.float32]:
        return self.costs.times_s(self.roads)

    @cached_property
    def _is_closed(self) -> Flags:
        return self.rules.is_wrong_way | self.rules.is_forbidden

    @cached_property
    def _is_off_limits(self) -> Flags:
        return self._is_closed | self.rules.is_limited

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
        return int((self._samples + self.rules.is_passable).argmax())
