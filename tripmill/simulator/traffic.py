"""Finding the way through the town, and moving along it through congestion and signals.

A route is a list of junctions.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from tripmill.clock import DAY_S
from tripmill.kernels import Floats, Ints
from tripmill.simulator.motion import HOUR_S, Body
from tripmill.simulator.town import Town

_RUSH_HOURS = (8.0, 17.5)
_CENTRE_RADIUS_M = 2000  # congestion fades over this distance from the centre
_RED_SHARE = 0.45  # of arrivals at a signal
_LONGEST_RED_S = 50.0
_STOP_LINE_M = 12.0  # before the junction


class Navigator:
    """The best routes for someone who gives each edge of the town a cost. `cost[a, b]` is that of the best route."""

    def __init__(self, town: Town, edge_cost: Floats, *, on_foot: bool = False) -> None:
        junctions = len(town.points)
        graph = csr_array((edge_cost, (town.streets.tail, town.streets.head)), shape=(junctions, junctions))
        self.cost, self._predecessors = dijkstra(graph, directed=not on_foot, return_predecessors=True)

    def route(self, start: int, end: int) -> list[int]:
        """The junctions from `start` to `end`, both included."""
        backwards = [end]
        while backwards[-1] != start:
            backwards.append(int(self._predecessors[start, backwards[-1]]))
        return backwards[::-1]


@dataclass(frozen=True)
class Traffic:
    """How fast each edge of a town really is, which its map does not say."""

    town: Town
    midnight_s: float
    flow: Floats
    """The share of its speed limit at which each edge flows outside the rush hours."""
    rush_loss: Floats
    """The share of that speed which each edge loses at the height of the rush."""

    @classmethod
    def of(cls, town: Town, midnight_s: float) -> "Traffic":
        """A town's traffic, which is the same whoever drives in it. Main roads and the centre suffer most."""
        rng = np.random.default_rng(1)
        way_of_edge, ways = town.edges.osmid.factorize()
        way_factor = rng.lognormal(0, 0.15, len(ways))
        edge_factor = rng.lognormal(0, 0.1, len(way_of_edge))
        flow = 0.8 * way_factor[way_of_edge] * edge_factor

        from_centre_m = np.abs(town.points[town.streets.head])
        centrality = np.exp(-((from_centre_m / _CENTRE_RADIUS_M) ** 2))
        rush_loss = 0.1 + 0.15 * town.streets.is_main + 0.3 * centrality
        return cls(town, midnight_s, flow.clip(max=1.1), rush_loss)

    def usual_s(self) -> Floats:
        """The time that each edge takes outside the rush hours, with the mean wait at its signal."""
        streets = self.town.streets
        driving_s = streets.length_m / (streets.speed_mps * self.flow)
        has_signal = self.town.junctions.signalled.to_numpy()[streets.head]
        return np.asarray(driving_s + has_signal * _RED_SHARE * _LONGEST_RED_S / 2)

    def speeds_mps(self, edges: Ints, time_s: float) -> Floats:
        """How fast some edges flow at a time."""
        hour = (time_s - self.midnight_s) % DAY_S / HOUR_S
        rush = sum(np.exp(-((hour - peak) ** 2)) for peak in _RUSH_HOURS)
        usual_mps = self.town.streets.speed_mps[edges] * self.flow[edges]
        return np.asarray(usual_mps * (1 - rush * self.rush_loss[edges]))


class Driver:
    """Takes bodies along streets, halting them at red lights."""

    def __init__(self, traffic: Traffic, rng: np.random.Generator) -> None:
        self.traffic = traffic
        self.town = traffic.town
        self.rng = rng
        self._has_signal = self.town.junctions.signalled.to_numpy()
        self._edge_keys = self._keys(self.town.streets.tail, self.town.streets.head)

    def edges(self, route: list[int]) -> Ints:
        """The edges along a route that may be driven."""
        junctions = np.array(route)
        return np.asarray(np.searchsorted(self._edge_keys, self._keys(junctions[:-1], junctions[1:])))

    def car_speeds_mps(self, from_edge: int, route: list[int], to_edge: int, time_s: float) -> Floats:
        """The speed of one car on the edge that it starts from, on those of its route, and on the one it ends on."""
        streets = self.town.streets
        edges = self.edges([streets.tail[from_edge], *route, streets.head[to_edge]])
        return self.traffic.speeds_mps(edges, time_s) * self.rng.lognormal(0, 0.1, len(edges))

    def go(self, body: Body, route: list[int], end: complex, speed_mps: Floats, dwell_s: Floats | float = 0) -> float:
        """Take a body through the junctions of a route to the point `end`, and return the metres covered.

        `speed_mps` has the speed towards each junction, and then towards the end. `dwell_s` is a further halt before
        each junction, such as at a bus stop.
        """
        junctions = self.town.points[route]
        approach = np.diff(junctions, prepend=body.here)
        stop_lines = junctions - approach * _STOP_LINE_M / np.abs(approach).clip(min=2 * _STOP_LINE_M)
        path = np.concatenate([[body.here], np.column_stack([stop_lines, junctions]).ravel(), [end]])

        is_red = self._has_signal[route] & (self.rng.random(len(route)) < _RED_SHARE)
        at_stop_lines = slice(1, -1, 2)
        halt_s = np.zeros(len(path))
        halt_s[at_stop_lines] = is_red * self.rng.uniform(0, _LONGEST_RED_S, len(route)) + dwell_s
        segment_mps = np.repeat(speed_mps, 2)[:-1]  # the stop line cuts each approach in two
        body.travel(path, segment_mps, halt_s, accel_mps2=1.2)
        return float(np.abs(np.diff(path)).sum())

    def _keys(self, tail: Ints, head: Ints) -> Ints:
        """A number for each pair of junctions, which rises in the order of the town's edges."""
        return tail * len(self.town.points) + head
