"""Driven routes beside the best and the shortest routes between the same ends, and the score that follows."""

from typing import NamedTuple

import numpy as np

from tripmill.detours.route_scorer import MeasuredPaths
from tripmill.kernels import Floats, Ints
from tripmill.settings.detours import DetourSettings

LEAST_BEST_COST = 1.0  # a ride that ends where it began has a best route of no cost, which cannot be divided by
# By judgement. Learned times are rough, and simulated honest drivers go up to 1.55 times as far for no gain that shows.
_LONG_HAUL_SHARE = 0.5


class RouteComparison(NamedTuple):
    """A row for each trip. `shortest_m` is NaN where the shortest route was not sought."""

    driven: MeasuredPaths
    best: MeasuredPaths
    shortest_m: Floats

    def score(self, settings: DetourSettings) -> Floats:
        """How many times worse than the best route each driven one is, and at least 1.

        A ride must be both costlier than the best route and longer than the shortest, so those two always score 1.
        A cost makes little of distance, which the meter charges for. So a route that is no quicker than the best
        counts as costlier by at least a share of its extra length.
        """
        cost_ratio = self.driven.cost / self.best.cost.clip(min=LEAST_BEST_COST)
        extra_length = length_ratio(self.driven.length_m, self.best.length_m, settings) - 1
        is_no_quicker = self.driven.time_s >= self.best.time_s
        by_cost = np.maximum(cost_ratio, 1 + _LONG_HAUL_SHARE * extra_length * is_no_quicker)
        return np.asarray(np.fmin(by_cost, length_ratio(self.driven.length_m, self.shortest_m, settings)))

    def take(self, rows: Ints) -> "RouteComparison":
        """Some of the trips."""
        return RouteComparison(self.driven.take(rows), self.best.take(rows), self.shortest_m[rows])

    def with_rows(self, rows: Ints, other: "RouteComparison") -> "RouteComparison":
        """The same trips, with those in `rows` replaced by the trips of `other`."""
        both = RouteComparison(
            driven=self.driven.followed_by(other.driven),
            best=self.best.followed_by(other.best),
            shortest_m=np.concatenate([self.shortest_m, other.shortest_m]),
        )
        chosen = np.arange(len(self.shortest_m))
        chosen[rows] = len(chosen) + np.arange(len(rows))
        return both.take(chosen)

    def with_lower_score(self, other: "RouteComparison", settings: DetourSettings) -> "RouteComparison":
        """For each trip, whichever of the two comparisons scores lower. A tie goes to this one."""
        lower = np.flatnonzero(other.score(settings) < self.score(settings))
        return self.with_rows(lower, other.take(lower))


def length_ratio(driven_m: Floats, reference_m: Floats, settings: DetourSettings) -> Floats:
    """How many times as long as its reference each driven route is, and at least 1.

    The excess of a short ride is measured against `short_ride_m`, so that one lap of a block does not make a case.
    """
    excess_m = np.maximum(driven_m - reference_m, 0)
    return 1 + excess_m / np.maximum(reference_m, settings.short_ride_m)
