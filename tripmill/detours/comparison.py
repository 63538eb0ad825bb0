"""Driven routes beside the best and the shortest routes between the same ends, and the score that follows."""

from typing import NamedTuple

import numpy as np

from tripmill.detours.route_scorer import MeasuredPaths
from tripmill.kernels import Floats, Ints
from tripmill.settings.detours import DetourSettings

LEAST_BEST_COST = 1.0  # a ride that ends where it began has a best route of no cost, which cannot be divided by


class RouteComparison(NamedTuple):
    """A row for each trip. `shortest_m` is NaN where the shortest route was not sought."""

    driven: MeasuredPaths
    best: MeasuredPaths
    shortest_m: Floats

    def score(self, settings: DetourSettings) -> Floats:
        """The lesser of the ratios of cost and of length, and at least 1. The shortest route always scores 1."""
        cost_ratio = self.driven.cost / self.best.cost.clip(min=LEAST_BEST_COST)
        by_length = length_ratio(self.driven.length_m, self.shortest_m, settings)
        return np.asarray(np.fmin(cost_ratio.clip(min=1), by_length))

    def take(self, rows: Ints) -> "RouteComparison":
        """Some of the trips."""
        return RouteComparison(self.driven.take(rows), self.best.take(rows), self.shortest_m[rows])

    def with_lower_score(self, other: "RouteComparison", settings: DetourSettings) -> "RouteComparison":
        """For each trip, whichever of the two comparisons scores lower. A tie goes to this one."""
        both = RouteComparison(
            driven=self.driven.followed_by(other.driven),
            best=self.best.followed_by(other.best),
            shortest_m=np.concatenate([self.shortest_m, other.shortest_m]),
        )
        own_rows = np.arange(len(self.shortest_m))
        other_rows = own_rows + len(own_rows)
        other_is_lower = other.score(settings) < self.score(settings)
        return both.take(np.where(other_is_lower, other_rows, own_rows))


def length_ratio(driven_m: Floats, shortest_m: Floats, settings: DetourSettings) -> Floats:
    """How many times as long as the shortest route each driven one is, and at least 1.

    The excess of a short ride is measured against `short_ride_m`, so that one lap of a block does not make a case.
    """
    excess_m = np.maximum(driven_m - shortest_m, 0)
    return 1 + excess_m / np.maximum(shortest_m, settings.short_ride_m)
