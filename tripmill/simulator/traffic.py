"""Finding the way through the town, and driving it through congestion and signals."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from tripmill.kernels import Floats, Ints
from tripmill.simulator.motion import DAY_S, HOUR_S, Body, Points
from tripmill.simulator.town import Town

RUSH_HOURS = (8.0, 17.5)
RED_SHARE, RED_S = 0.45, 50.0
STOP_LINE_M = 12.0


class Navigator:
    """The best ways between junctions for someone who gives each edge of the town a cost."""

    def __init__(self, town: Town, cost: Floats, *, on_foot: bool = False) -> None:
        size = len(town.points)
        graph = csr_array((cost, (town.streets.tail, town.streets.head)), shape=(size, size))
        self.cost, self._before = dijkstra(graph, directed=not on_foot, return_predecessors=True)

    def way(self, start: int, end: int) -> list[int]:
        """The junctions from `start` to `end`, both included."""
        way, before = [end], self._before[start]
        while way[-1] != start:
            way.append(int(before[way[-1]]))
        return way[::-1]


@dataclass(frozen=True)
class Traffic:
    """What the map does not say: the share of its limit at which each edge flows, and what the rush takes off."""

    town: Town
    midnight_s: float
    flow: Floats
    rush_loss: Floats

    @classmethod
    def of(cls, town: Town, midnight_s: float) -> "Traffic":
        """A town has the same traffic whoever drives in it. Main roads and the centre suffer most."""
        rng, streets = np.random.default_rng(1), town.streets
        way = town.edges.osmid.factorize()[0]
        flow = 0.8 * rng.lognormal(0, 0.15, way.max() + 1)[way] * rng.lognormal(0, 0.1, len(way))
        central = np.exp(-((np.abs(town.points[streets.head]) / 2000) ** 2))
        return cls(town, midnight_s, flow.clip(max=1.1), 0.1 + 0.15 * streets.is_main + 0.3 * central)

    def usual_s(self) -> Floats:
        """The time that each edge takes outside the rush, with the mean wait at its signal."""
        streets = self.town.streets
        signalled = self.town.junctions.signalled.to_numpy()[streets.head]
        return np.asarray(streets.length_m / (streets.speed_mps * self.flow) + signalled * RED_SHARE * RED_S / 2)

    def speeds_mps(self, edges: Ints, time_s: float) -> Floats:
        """How fast the edges flow at a time."""
        hour = (time_s - self.midnight_s) % DAY_S / HOUR_S
        rush = sum(np.exp(-((hour - peak) ** 2)) for peak in RUSH_HOURS)
        return np.asarray(self.town.streets.speed_mps[edges] * self.flow[edges] * (1 - rush * self.rush_loss[edges]))


class Driver:
    """Takes a body along streets, halting at red lights."""

    def __init__(self, traffic: Traffic, rng: np.random.Generator) -> None:
        town = traffic.town
        self.traffic, self.rng, self.points = traffic, rng, town.points
        self._signalled = town.junctions.signalled.to_numpy()
        self._keys = town.streets.tail * len(town.points) + town.streets.head

    def edges(self, way: list[int]) -> Ints:
        """The edges between the junctions of a way that may be driven."""
        return np.asarray(np.searchsorted(self._keys, np.array(way[:-1]) * len(self.points) + way[1:]))

    def go(self, body: Body, way: list[int], end: complex, speed_mps: Floats, *, dwell_s: Floats | float = 0) -> float:
        """Go through the junctions of `way` to `end`, with one speed for each junction and the end. Returns metres."""
        junctions = self.points[way]
        approach = np.diff(junctions, prepend=body.here)
        lines = junctions - approach * STOP_LINE_M / np.abs(approach).clip(min=2 * STOP_LINE_M)
        path: Points = np.concatenate([[body.here], np.column_stack([lines, junctions]).ravel(), [end]])
        red = self._signalled[way] & (self.rng.random(len(way)) < RED_SHARE)
        halt_s = np.zeros(len(path))
        halt_s[1:-1:2] = red * self.rng.uniform(0, RED_S, len(way)) + dwell_s
        body.travel(path, np.repeat(speed_mps, 2)[:-1], halt_s, accel_mps2=1.2)
        return float(np.abs(np.diff(path)).sum())
