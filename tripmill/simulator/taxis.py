"""Taxis that work a shift. Most rides are direct, a few are detours, and some only look like one."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints
from tripmill.simulator.frames import Row, fixes_frame, truth_frame
from tripmill.simulator.motion import HOUR_S, Body
from tripmill.simulator.noise import scatter, wander
from tripmill.simulator.plane import degrees, directions
from tripmill.simulator.town import Town
from tripmill.simulator.traffic import Driver, Navigator, Traffic

_ODD_RIDE_SHARES = {"jam": 0.05, "glitch": 0.05, "round_trip": 0.02, "errand": 0.02}
_CHEAT_EVERY = 6  # one driver in so many is a cheat
_CHEATS_DETOUR_SHARE = 0.25
_OTHERS_DETOUR_SHARE = 0.01
_DETOUR_RATIO = (1.4, 2.2)  # of the best route's usual time
_SHORTEST_RIDE_M = 1500.0
_SHORTEST_SEARCH_M = 300.0  # for a fare in the street
_HOT_SPOTS = 5
_HOT_SPOT_SHARE = 0.45  # of pick-ups
_HABITS = 4  # drivers differ in which streets they believe to be quick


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
    rng = np.random.default_rng([seed, 2])
    traffic = Traffic.of(town, town.midnight_s(start))
    driver = Driver(traffic, rng)
    usual_s = traffic.usual_s()
    navigators = [Navigator(town, usual_s * rng.lognormal(0, 0.15, len(usual_s))) for _ in range(_HABITS)]
    kerbs = town.kerbs
    central_edges = np.argsort(np.abs(kerbs), kind="stable")[: len(kerbs) // 2]
    hot_spots = rng.choice(central_edges, _HOT_SPOTS, replace=False)

    fixes = []
    rides = []
    for day, number in np.ndindex(days, taxis):
        start_s = town.midnight_s(start, day) + round(rng.uniform(5.75, 6) * HOUR_S)
        edge = int(rng.integers(len(kerbs)))
        taxi = Body(start_s, kerbs[edge])
        shift = _TaxiShift(f"t{number + 1:03}", driver, navigators[number % _HABITS], taxi, edge)
        detour_share = _CHEATS_DETOUR_SHARE if number % _CHEAT_EVERY == 0 else _OTHERS_DETOUR_SHARE
        while taxi.now_s < start_s + hours * HOUR_S:
            shift.serve_fare(hot_spots, detour_share)
        taxi.wait(4 * interval_s)  # so that it is seen vacant after its last fare
        fixes.append(shift.observe(np.arange(start_s, taxi.now_s, interval_s), noise_m))
        rides += shift.rides
    return Taxis(
        fixes=pd.concat(fixes).sort_values(["subject", "time"], ignore_index=True),
        rides=truth_frame(rides, town.lat, town.lon).sort_values(["subject", "started_at"], ignore_index=True),
        hot_spots=pd.DataFrame(degrees(kerbs[hot_spots], town.lat, town.lon)),
    )


class _TaxiDrive(NamedTuple):
    """A route, and the edge beyond its last junction on which the taxi pulls up."""

    route: list[int]
    goal: int


@dataclass
class _TaxiShift:
    """One taxi's day. Between drives it stands at the kerb of `edge`."""

    subject: str
    driver: Driver
    navigator: Navigator
    body: Body
    edge: int
    rides: list[Row] = field(default_factory=list)

    @property
    def town(self) -> Town:
        return self.driver.town

    @property
    def rng(self) -> np.random.Generator:
        return self.driver.rng

    def serve_fare(self, hot_spots: Ints, detour_share: float) -> None:
        """Find a fare and carry it."""
        at_hot_spot = self.rng.random() < _HOT_SPOT_SHARE
        pick_up = int(self.rng.choice(hot_spots)) if at_hot_spot else self._random_edge(_SHORTEST_SEARCH_M)
        if pick_up != self.edge:
            self._drive(self._best_drive(self.edge, pick_up))
        self.body.wait(self.rng.uniform(120, 600) if at_hot_spot else self.rng.uniform(40, 90))

        shares = {"detour": detour_share, **_ODD_RIDE_SHARES}
        shares["direct"] = 1 - sum(shares.values())
        self._ride(kind=str(self.rng.choice(list(shares), p=list(shares.values()))))
        self.body.wait(self.rng.uniform(30, 60))

    def observe(self, time_s: Floats, noise_m: float) -> pd.DataFrame:
        """What the taxi reports at these times. A glitch throws one or two fixes some hundreds of metres."""
        rng = self.rng
        points = self.body.at(time_s) + wander(rng, time_s, noise_m, memory_s=60)
        points += scatter(rng, len(time_s), noise_m / 3)
        occupied = np.zeros(len(time_s), bool)
        for ride in self.rides:
            first, past = np.searchsorted(time_s, [ride["started_at"], ride["finished_at"]])
            occupied[first:past] = True
            if ride["kind"] == "glitch" and past > first:
                for stray in rng.integers(first, past, size=rng.integers(1, 3)):
                    points[stray] += rng.uniform(150, 600) * directions(2 * np.pi * rng.random())
        fixes = fixes_frame(self.subject, time_s, points, self.town.lat, self.town.lon)
        return fixes.assign(occupied=pd.array(occupied, "boolean"))

    def _ride(self, kind: str) -> None:
        """Carry a fare from here to a random goal, and record the ride."""
        body = self.body
        ride = {"subject": self.subject, "started_at": body.now_s, "origin_point": body.here}
        kind, drives = self._plan(kind, goal=self._random_edge(_SHORTEST_RIDE_M))
        body.wait(self.rng.uniform(5, 20))
        distance_m = self._drive(drives[0], jammed=kind == "jam")
        for onward in drives[1:]:
            body.wait(self.rng.uniform(150, 420))
            distance_m += self._drive(onward)
        body.wait(self.rng.uniform(10, 30))

        junctions = [junction for drive in drives for junction in drive.route]
        nodes = self.town.junctions.osmid.to_numpy()[junctions].tolist()
        ride |= {"finished_at": body.now_s, "destination_point": body.here}
        self.rides.append(ride | {"kind": kind, "distance_m": distance_m, "nodes": nodes})

    def _plan(self, kind: str, goal: int) -> tuple[str, list[_TaxiDrive]]:
        """The kind of a ride and its drives. A detour or errand is `direct` instead if no long way round exists."""
        direct = self._best_drive(self.edge, goal)
        if kind == "round_trip":
            return kind, [direct, self._best_drive(goal, self.edge)]
        if kind not in ("detour", "errand"):
            return kind, [direct]
        via = self._edge_out_of_the_way(goal)
        if via is None:
            return "direct", [direct]
        outward = self._best_drive(self.edge, via)
        onward = self._best_drive(via, goal)
        if kind == "errand":
            return kind, [outward, onward]
        return kind, [_TaxiDrive(outward.route + onward.route, goal)]

    def _drive(self, drive: _TaxiDrive, *, jammed: bool = False) -> float:
        """Make a drive, and return its metres. A jam slows the middle half of it."""
        speed_mps = self.driver.car_speeds_mps(self.edge, drive.route, drive.goal, self.body.now_s)
        if jammed:
            edges = len(speed_mps)
            speed_mps[edges // 4 : -edges // 4] *= self.rng.uniform(0.12, 0.3)
        tail = self.town.points[self.town.streets.tail[drive.goal]]
        head = self.town.points[self.town.streets.head[drive.goal]]
        kerb = tail + (head - tail) * self.rng.uniform(0.45, 0.55)
        self.edge = drive.goal
        return self.driver.go(self.body, drive.route, kerb, speed_mps)

    def _best_drive(self, edge: int, goal: int) -> _TaxiDrive:
        streets = self.town.streets
        return _TaxiDrive(self.navigator.route(streets.head[edge], streets.tail[goal]), goal)

    def _random_edge(self, least_m: float) -> int:
        """An edge that is at least so far away. Nearer ones are likelier."""
        away_m = np.abs(self.town.points[self.town.streets.tail] - self.body.here)
        odds_so_far = np.cumsum((away_m > least_m) * np.exp(-away_m / least_m))
        return int(np.searchsorted(odds_so_far, odds_so_far[-1] * self.rng.random()))

    def _edge_out_of_the_way(self, goal: int) -> int | None:
        """An edge by way of which the ride takes much longer, and passes no junction twice."""
        streets = self.town.streets
        cost = self.navigator.cost
        start = streets.head[self.edge]
        end = streets.tail[goal]
        cost_via = cost[start, streets.tail] + cost[streets.tail, streets.head] + cost[streets.head, end]
        least, most = (ratio * cost[start, end] for ratio in _DETOUR_RATIO)
        candidates = np.flatnonzero((cost_via > least) & (cost_via < most))
        for via in self.rng.permutation(candidates).tolist():
            route = self._best_drive(self.edge, via).route + self._best_drive(via, goal).route
            junctions = [streets.tail[self.edge], *route, streets.head[goal]]
            if len(set(junctions)) == len(junctions):
                return int(via)
        return None
