"""Taxis that work a shift. Most rides are direct, a few are detours, and some only look like one."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.clock import instants
from tripmill.kernels import Floats, Ints
from tripmill.simulator.motion import HOUR_S, Body, degrees, scatter, truth, wander
from tripmill.simulator.town import Town
from tripmill.simulator.traffic import Driver, Navigator, Traffic

ODDITIES = {"jam": 0.05, "glitch": 0.05, "round_trip": 0.02, "errand": 0.02}
CHEAT_EVERY, CHEATS_DETOUR, OTHERS_DETOUR = 6, 0.25, 0.01
DETOUR_RATIO = (1.4, 2.2)  # of the best route's usual time
SHORTEST_RIDE_M = 1500.0
HOT_SPOTS, HOT_SHARE = 5, 0.45
HABITS = 4  # drivers differ in which streets they believe to be quick


class Taxis(NamedTuple):
    """`fixes` has `subject, time, lat, lon, occupied`. The other frames are the truth.

    `rides` has `subject, started_at, finished_at, kind, distance_m, nodes` (the OSM ids driven through), and
    `origin_` and `destination_` `lat, lon`. A `kind` is `direct`, `detour`, `jam` (slow on a sound route), `glitch`
    (stray fixes), `round_trip` or `errand` (out of the way, with a halt at the farthest point).
    `hot_spots` has `lat, lon`.
    """

    fixes: pd.DataFrame
    rides: pd.DataFrame
    hot_spots: pd.DataFrame


def simulate_taxis(
    town: Town,
    *,
    seed: int = 0,
    taxis: int = 24,
    hours: float = 6,
    days: int = 1,
    interval_s: float = 30,
    noise_m: float = 6,
    start: str = "2024-05-06",
) -> Taxis:
    """Each taxi works `hours` (18 at most) a day from about six in the morning. One driver in six often cheats."""
    rng, streets = np.random.default_rng([seed, 2]), town.streets
    traffic = Traffic.of(town, town.midnight_s(start))
    navigators = [Navigator(town, traffic.usual_s() * rng.lognormal(0, 0.15, len(streets.tail))) for _ in range(HABITS)]
    kerbs = (town.points[streets.tail] + town.points[streets.head]) / 2
    hot_spots = rng.choice(np.argsort(np.abs(kerbs))[: len(kerbs) // 2], HOT_SPOTS, replace=False)
    driver, fixes, rides = Driver(traffic, rng), [], []
    for day, number in np.ndindex(days, taxis):
        start_s = town.midnight_s(start, day) + round(rng.uniform(5.75, 6) * HOUR_S)
        edge = int(rng.integers(len(kerbs)))
        shift = _Shift(f"t{number + 1:03}", driver, navigators[number % HABITS], Body(start_s, kerbs[edge]), edge)
        while shift.body.now_s < start_s + hours * HOUR_S:
            shift.serve(hot_spots, OTHERS_DETOUR if number % CHEAT_EVERY else CHEATS_DETOUR)
        shift.body.wait(4 * interval_s)
        fixes.append(shift.observe(np.arange(start_s, shift.body.now_s, interval_s), noise_m))
        rides += shift.rides
    return Taxis(
        pd.concat(fixes).sort_values(["subject", "time"], ignore_index=True),
        truth(rides, town.lat, town.lon).sort_values(["subject", "started_at"], ignore_index=True),
        pd.DataFrame(degrees(kerbs[hot_spots], town.lat, town.lon)),
    )


@dataclass
class _Shift:
    """One taxi's day. Between drives it stands at the kerb of `edge`."""

    subject: str
    driver: Driver
    navigator: Navigator
    body: Body
    edge: int
    rides: list[dict[str, object]] = field(default_factory=list)

    def serve(self, hot_spots: Ints, detour_share: float) -> None:
        """Find a fare and carry it."""
        rng = self.driver.rng
        at_rank = rng.random() < HOT_SHARE
        pick_up = int(rng.choice(hot_spots)) if at_rank else self._somewhere(300)
        if pick_up != self.edge:
            self._drive(self._way(self.edge, pick_up), pick_up)
        self.body.wait(rng.uniform(120, 600) if at_rank else rng.uniform(40, 90))
        shares = {"detour": detour_share, **ODDITIES}
        self._ride(str(rng.choice([*shares, "direct"], p=[*shares.values(), 1 - sum(shares.values())])))
        self.body.wait(rng.uniform(30, 60))

    def observe(self, time_s: Floats, noise_m: float) -> pd.DataFrame:
        """What the taxi reports. A glitch throws one or two fixes some hundreds of metres."""
        rng, town = self.driver.rng, self.driver.traffic.town
        points = (
            self.body.at(time_s) + wander(rng, time_s, noise_m, memory_s=60) + scatter(rng, len(time_s), noise_m / 3)
        )
        occupied = np.zeros(len(time_s), bool)
        for ride in self.rides:
            first, past = np.searchsorted(time_s, np.array([ride["started_at"], ride["finished_at"]]))
            occupied[first:past] = True
            if ride["kind"] == "glitch" and past > first:
                for stray in rng.integers(first, past, rng.integers(1, 3)):
                    points[stray] += rng.uniform(150, 600) * np.exp(2j * np.pi * rng.random())
        columns = {"subject": self.subject, "time": instants(time_s), **degrees(points, town.lat, town.lon)}
        return pd.DataFrame(columns | {"occupied": pd.array(occupied, "boolean")})

    def _ride(self, kind: str) -> None:
        body, rng, origin = self.body, self.driver.rng, self.edge
        ride = {"subject": self.subject, "started_at": body.now_s, "origin_point": body.here}
        goal = self._somewhere(SHORTEST_RIDE_M)
        via = self._out_of_the_way(goal) if kind in ("detour", "errand") else None
        body.wait(rng.uniform(5, 20))
        if kind == "round_trip":
            calls = [(self._way(origin, goal), goal), (self._way(goal, origin), origin)]
        elif via is None:
            kind = "direct" if kind in ("detour", "errand") else kind
            calls = [(self._way(origin, goal), goal)]
        elif kind == "errand":
            calls = [(self._way(origin, via), via), (self._way(via, goal), goal)]
        else:
            calls = [(self._way(origin, via) + self._way(via, goal), goal)]
        metres = self._drive(*calls[0], jammed=kind == "jam")
        if calls[1:]:
            body.wait(rng.uniform(150, 420))
            metres += self._drive(*calls[1])
        body.wait(rng.uniform(10, 30))
        nodes = self.driver.traffic.town.junctions.osmid.to_numpy()[[node for way, _ in calls for node in way]].tolist()
        ride |= {"finished_at": body.now_s, "destination_point": body.here}
        self.rides.append(ride | {"kind": kind, "distance_m": metres, "nodes": nodes})

    def _drive(self, way: list[int], goal: int, *, jammed: bool = False) -> float:
        driver, streets = self.driver, self.driver.traffic.town.streets
        edges = driver.edges([streets.tail[self.edge], *way, streets.head[goal]])
        speed_mps = driver.traffic.speeds_mps(edges, self.body.now_s) * driver.rng.lognormal(0, 0.1, len(edges))
        if jammed:
            speed_mps[len(edges) // 4 : -len(edges) // 4] *= driver.rng.uniform(0.12, 0.3)
        tail, head = driver.points[[streets.tail[goal], streets.head[goal]]]
        self.edge = goal
        return driver.go(self.body, way, tail + (head - tail) * driver.rng.uniform(0.45, 0.55), speed_mps)

    def _way(self, edge: int, goal: int) -> list[int]:
        streets = self.driver.traffic.town.streets
        return self.navigator.way(streets.head[edge], streets.tail[goal])

    def _somewhere(self, least_m: float) -> int:
        """An edge at least so far away. Nearer ones are likelier."""
        away_m = np.abs(self.driver.points[self.driver.traffic.town.streets.tail] - self.body.here)
        odds = np.cumsum((away_m > least_m) * np.exp(-away_m / least_m))
        return int(np.searchsorted(odds, odds[-1] * self.driver.rng.random()))

    def _out_of_the_way(self, goal: int) -> int | None:
        """An edge by way of which the ride takes much longer, and passes no junction twice."""
        streets, cost = self.driver.traffic.town.streets, self.navigator.cost
        start, end = streets.head[self.edge], streets.tail[goal]
        by_way_of = cost[start, streets.tail] + cost[streets.tail, streets.head] + cost[streets.head, end]
        low, high = (ratio * cost[start, end] for ratio in DETOUR_RATIO)
        for via in self.driver.rng.permutation(np.flatnonzero((by_way_of > low) & (by_way_of < high))).tolist():
            way = [streets.tail[self.edge], *self._way(self.edge, via), *self._way(via, goal), streets.head[goal]]
            if len(set(way)) == len(way):
                return int(via)
        return None
