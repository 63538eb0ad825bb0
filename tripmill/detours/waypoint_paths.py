"""For the review: the paths through the chosen waypoints, and the best routes by way of some of those waypoints."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tripmill.detours.candidates import ReviewLattice
from tripmill.detours.route_scorer import MeasuredPaths, RouteScorer
from tripmill.kernels import Flags, Floats, Ints
from tripmill.ragged import bounds_of, group_of_items
from tripmill.roads.edges import NONE
from tripmill.roads.paths import EdgePositions
from tripmill.tracks import ranges


@dataclass(frozen=True)
class WaypointPaths:
    """Path `k` follows the track `track[k]`, through the waypoints `first[k]` to `last[k]`."""

    track: Ints
    first: Ints
    last: Ints
    layer: Ints
    """The layer of the lattice that each waypoint was chosen in."""
    positions: EdgePositions
    """Where each waypoint is."""
    steps: MeasuredPaths
    """The route from each waypoint to the next. That of a track's last waypoint has no length."""
    scorer: RouteScorer
    threads: int | None

    @classmethod
    def through(
        cls, lattice: ReviewLattice, chosen: Ints, period: Ints, scorer: RouteScorer, threads: int | None
    ) -> "WaypointPaths":
        """A path for each track that has at least two waypoints. `period` has a row for each track."""
        layer = np.flatnonzero(chosen != NONE)
        positions = lattice.positions(chosen[layer])
        bounds = np.searchsorted(layer, lattice.bounds)
        track_of_waypoint = group_of_items(bounds)
        last_of_own_track = bounds[track_of_waypoint + 1] - 1
        next_waypoint = np.minimum(np.arange(len(layer)) + 1, last_of_own_track)
        steps = scorer.possible_routes(period[track_of_waypoint], positions, positions.take(next_waypoint), threads)
        track = np.flatnonzero(np.diff(bounds) > 1)
        return cls(track, bounds[track], bounds[track + 1] - 1, layer, positions, steps, scorer, threads)

    @cached_property
    def driven(self) -> MeasuredPaths:
        """The paths themselves."""
        return self.scorer.measure(self.steps.paths.joined(self.first, self.last), self.steps.period[self.first])

    @cached_property
    def best(self) -> MeasuredPaths:
        """The best route between the ends of each path."""
        origins = self.positions.take(self.first)
        goals = self.positions.take(self.last)
        return self.scorer.best_routes(self.driven.period, origins, goals, self.driven.cost, self.threads)

    @cached_property
    def shortest_m(self) -> Floats:
        """The length of the shortest route between the ends of each path."""
        origins = self.positions.take(self.first)
        goals = self.positions.take(self.last)
        return self.scorer.shortest_m(origins, goals, self.driven.length_m, self.threads)

    def sum_over_steps(self, per_waypoint: np.ndarray) -> np.ndarray:
        """The sum of a figure over each path's waypoints. The last one is left out, because no step begins there."""
        path_of_step = group_of_items(bounds_of(self.last - self.first))
        return np.bincount(path_of_step, per_waypoint[ranges(self.first, self.last)], len(self.first))

    def is_explained_by(self, is_via: Flags, ratio: float, *, among: Flags) -> Flags:
        """Whether each path costs less than `ratio` times the best route by way of its waypoints that are `is_via`.

        The answer is False for a path that is not `among` those asked about, or that has no such waypoint.
        """
        path = np.flatnonzero(among & (self.sum_over_steps(is_via) > 0))

        # Cut those paths into parts, each of which starts at the path's first waypoint or at a via point.
        waypoint = ranges(self.first[path], self.last[path])
        path_of_waypoint = np.repeat(path, self.last[path] - self.first[path])
        starts_part = is_via[waypoint] | (waypoint == self.first[path_of_waypoint])
        part_first = waypoint[starts_part]
        part_path = path_of_waypoint[starts_part]

        # A part ends where the next one starts, or else at the end of its path.
        next_part_first = np.roll(part_first, -1)
        next_part_path = np.append(part_path[1:], NONE)
        is_last_part = next_part_path != part_path
        part_last = np.where(is_last_part, self.last[part_path], next_part_first)
        parts = replace(self, track=self.track[part_path], first=part_first, last=part_last)

        least_part_cost = np.minimum(parts.best.cost, parts.driven.cost)
        cost_by_via_points = np.bincount(part_path, least_part_cost, len(self.first))  # 0 for a path that was not cut
        return np.asarray(self.driven.cost < ratio * cost_by_via_points)
