"""People who commute, shop and keep imperfect diaries, each with a phone that sleeps and drifts indoors."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tripmill.clock import instants
from tripmill.kernels import Floats, Ints
from tripmill.simulator.motion import HOUR_S, Body, Points, degrees, scatter, truth, wander
from tripmill.simulator.town import Town
from tripmill.simulator.traffic import Driver, Navigator, Traffic

COMMUTE_M = {"car": 3500, "bus": 3000, "bike": 2200, "rail": 4200, "walk": 1000}
WORKPLACES, SHOPS = 3, 6
WALKING_DISTANCE_M = 800.0
SETBACK_M = 35.0  # from the kerb to the middle of a building
RESTING_INTERVAL_S = 60.0
SILENT_SHARE = 0.4  # of stays, in which the phone loses the sky


class People(NamedTuple):
    """`fixes` (`subject, time, lat, lon, accuracy_m`) and `diary` are the inputs. The other frames are the truth.

    `diary`, `stops`, `trips` and `legs` have `subject, started_at, finished_at`. Beside those, `diary` has the reported
    legs' `mode, purpose`; `stops` has `lat, lon, purpose, is_transfer`; `trips` has `purpose, reported`; and `legs`
    has `mode, purpose, distance_m, reported`. `anchors` has `subject, kind` (home or work), `lat, lon`, and `places`
    has the shared workplaces and shops as `kind, lat, lon`.
    """

    fixes: pd.DataFrame
    diary: pd.DataFrame
    stops: pd.DataFrame
    trips: pd.DataFrame
    legs: pd.DataFrame
    anchors: pd.DataFrame
    places: pd.DataFrame


class _Place(NamedTuple):
    kind: str
    edge: int
    point: complex


class _Network:
    """The town's buildings, and its ways for each mode."""

    def __init__(self, town: Town, traffic: Traffic, rng: np.random.Generator) -> None:
        streets = town.streets
        self.town, self.driver = town, Driver(traffic, rng)
        self.on_foot = Navigator(town, streets.length_m, on_foot=True)
        self.by_car = Navigator(town, traffic.usual_s())
        self.by_bus = Navigator(town, streets.length_m * np.where(streets.is_main, 1, 100))
        self.bus_stops = np.unique(streets.tail[streets.is_main])
        tail, head = town.points[streets.tail], town.points[streets.head]
        self.buildings = (tail + head) / 2 - 1j * SETBACK_M * (head - tail) / streets.length_m
        self.to_station_m = np.abs(self.buildings[:, None] - town.points[town.stations]).min(axis=1)

    def place(self, kind: str, misfit_m: Floats) -> _Place:
        """One of the buildings that fit best."""
        edge = int(self.driver.rng.choice(np.argsort(misfit_m)[:40]))
        return _Place(kind, edge, self.buildings[edge])

    def nearest(self, junctions: Ints, point: complex) -> int:
        return int(junctions[np.abs(self.town.points[junctions] - point).argmin()])

    def corner(self, place: _Place, towards: complex) -> int:
        """The end of the place's block by which one walks towards a point."""
        streets = self.town.streets
        return self.nearest(np.array([streets.tail[place.edge], streets.head[place.edge]]), towards)


def simulate_people(
    town: Town,
    *,
    seed: int = 0,
    people: int = 10,
    days: int = 4,
    interval_s: float = 5,
    noise_m: float = 4,
    forgotten: float = 0.12,
    start: str = "2024-05-06",
) -> People:
    """People commute by car, bus, bike, rail and on foot, by turns. A share of trips is `forgotten` in the diaries."""
    rng = np.random.default_rng([seed, 1])
    network = _Network(town, Traffic.of(town, town.midnight_s(start)), rng)
    workplaces = [network.place("work", network.to_station_m) for _ in range(WORKPLACES)]
    shops = [
        network.place("shop", rng.random(len(network.buildings)) * np.abs(network.buildings)) for _ in range(SHOPS)
    ]
    lives = []
    for number in range(people):
        mode, work = list(COMMUTE_M)[number % len(COMMUTE_M)], workplaces[number % WORKPLACES]
        misfit_m = np.abs(np.abs(network.buildings - work.point) - COMMUTE_M[mode])
        home = network.place("home", misfit_m + (mode == "rail") * 3 * network.to_station_m)
        life = _Life(
            f"p{number + 1:02}", network, mode, home, work, Body(town.midnight_s(start), home.point), forgotten
        )
        for day in range(days):
            life.spend_day(town.midnight_s(start, day), shops, works=(pd.Timestamp(start).day_of_week + day) % 7 < 5)
        life.stay(home, town.midnight_s(start, days) - life.body.now_s)
        lives.append(life)

    def frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
        return truth(rows, town.lat, town.lon)

    stops, trips, legs = (frame([row for life in lives for row in life.log[name]]) for name in ("stop", "trip", "leg"))
    anchors = [{"subject": x.subject, "kind": p.kind, "point": p.point} for x in lives for p in (x.home, x.work)]
    places = [{"kind": place.kind, "point": place.point} for place in workplaces + shops]
    fixes = pd.concat([life.observe(interval_s, noise_m) for life in lives], ignore_index=True)
    return People(fixes, _diary(legs), stops, trips, legs, frame(anchors), frame(places))


def _diary(legs: pd.DataFrame) -> pd.DataFrame:
    """The legs that were remembered, to the nearest minute."""
    diary = legs.loc[legs.reported, ["subject", "started_at", "finished_at", "mode", "purpose"]]
    diary = diary.assign(started_at=diary.started_at.dt.round("min"), finished_at=diary.finished_at.dt.round("min"))
    return diary[diary.finished_at > diary.started_at].reset_index(drop=True)


@dataclass
class _Life:
    subject: str
    network: _Network
    mode: str
    home: _Place
    work: _Place
    body: Body
    forgotten: float
    log: dict[str, list[dict[str, Any]]] = field(default_factory=lambda: {"stop": [], "trip": [], "leg": []})

    def spend_day(self, midnight_s: float, shops: list[_Place], *, works: bool) -> None:
        """From home and back: to work on a weekday, perhaps out for lunch, and perhaps by way of a shop."""
        rng, body, here = self.network.driver.rng, self.body, self.home

        def leave(hour: float, goal: _Place) -> None:
            self.stay(here, max(600, midnight_s + rng.normal(hour, 0.4) * HOUR_S - body.now_s))
            self.journey(here, goal)

        def shop_and_go(shop: _Place, goal: _Place) -> None:
            self.stay(shop, 300 + rng.exponential(900))
            self.journey(shop, goal)

        if works:
            leave(7.8, self.work)
            here, lunch = self.work, min(shops, key=lambda shop: abs(shop.point - self.work.point))
            if 250 < abs(lunch.point - here.point) < WALKING_DISTANCE_M and rng.random() < 0.5:
                leave(12.3, lunch)
                shop_and_go(lunch, self.work)
        elsewhere = [shop for shop in shops if min(abs(shop.point - p.point) for p in (self.home, self.work)) > 250]
        if elsewhere and (not works or rng.random() < 0.5):
            shop = elsewhere[rng.integers(len(elsewhere))]
            leave(17 if works else 11, shop)
            shop_and_go(shop, self.home)
        elif works:
            leave(17, self.home)

    def stay(self, place: _Place, seconds: float) -> None:
        started_s, transfer = self.body.now_s, place.kind == "transfer"
        self.body.wait(seconds)
        self._note("stop", started_s, point=place.point, purpose=place.kind, is_transfer=transfer)

    def journey(self, origin: _Place, goal: _Place) -> None:
        started_s, first_leg = self.body.now_s, len(self.log["leg"])
        if abs(goal.point - origin.point) < WALKING_DISTANCE_M:
            self._roam("walk", origin, goal)
        elif self.mode in ("walk", "bike"):
            self._roam(self.mode, origin, goal)
        elif self.mode == "car":
            self._drive(origin, goal)
        else:
            self._take_transit(origin, goal)
        about = {"purpose": goal.kind, "reported": bool(self.network.driver.rng.random() >= self.forgotten)}
        self._note("trip", started_s, **about)
        for leg in self.log["leg"][first_leg:]:
            leg |= about

    def observe(self, interval_s: float, noise_m: float) -> pd.DataFrame:
        """What the phone logs: often on the move, each minute at rest, and in some buildings not at all."""
        rng, town = self.network.driver.rng, self.network.town
        stays = [stop for stop in self.log["stop"] if not stop["is_transfer"]]
        enters_s, leaves_s = (np.array([stay[end] for stay in stays]) for end in ("started_at", "finished_at"))
        time_s = np.arange(enters_s[0], leaves_s[-1], interval_s)
        stay = np.searchsorted(enters_s, time_s, side="right") - 1
        inside_s = np.minimum(time_s - enters_s[stay], leaves_s[stay] - time_s)
        silent = rng.random(len(stays)) < SILENT_SHARE
        logged = (inside_s < 30) | (~silent[stay] & (time_s % RESTING_INTERVAL_S < interval_s))
        time_s, indoors = time_s[logged], inside_s[logged] > 30
        error: Points = wander(rng, time_s, noise_m, memory_s=40) + scatter(rng, len(time_s), noise_m / 4)
        error += indoors * wander(rng, time_s, 3.5 * noise_m, memory_s=180)
        accuracy_m = (noise_m * np.where(indoors, 6, 2) * rng.lognormal(0, 0.3, len(time_s))).round(1)
        position = degrees(self.body.at(time_s) + error, town.lat, town.lon)
        return pd.DataFrame({"subject": self.subject, "time": instants(time_s), **position, "accuracy_m": accuracy_m})

    def _roam(self, mode: str, origin: _Place, goal: _Place) -> None:
        start, end = self.network.corner(origin, goal.point), self.network.corner(goal, origin.point)
        self._go_unpowered(mode, start, end, goal.point)

    def _go_unpowered(self, mode: str, start: int, end: int, point: complex) -> None:
        rng, way = self.network.driver.rng, self.network.on_foot.way(start, end)
        pace_mps = (1.35 if mode == "walk" else 4.3) * rng.lognormal(0, 0.1)
        self._leg(mode, way, point, pace_mps * rng.lognormal(0, 0.08, len(way) + 1))

    def _drive(self, origin: _Place, goal: _Place) -> None:
        driver, streets = self.network.driver, self.network.town.streets
        way = self.network.by_car.way(streets.head[origin.edge], streets.tail[goal.edge])
        edges = driver.edges([streets.tail[origin.edge], *way, streets.head[goal.edge]])
        speed_mps = driver.traffic.speeds_mps(edges, self.body.now_s) * driver.rng.lognormal(0, 0.1, len(edges))
        self._leg("car", way, goal.point, speed_mps)

    def _take_transit(self, origin: _Place, goal: _Place) -> None:
        """Walk, wait, ride and walk. The train serves only places near its stations."""
        network, points, rng = self.network, self.network.town.points, self.network.driver.rng
        by_rail = self.mode == "rail" and network.to_station_m[[origin.edge, goal.edge]].max() < WALKING_DISTANCE_M
        halts = network.town.stations if by_rail else network.bus_stops
        board, alight = network.nearest(halts, origin.point), network.nearest(halts, goal.point)
        if board == alight:
            return self._roam("walk", origin, goal)
        self._go_unpowered("walk", network.corner(origin, points[board]), board, points[board])
        self.stay(_Place("transfer", -1, points[board]), rng.uniform(40, 420))
        if by_rail:
            self._ride_train(board, alight)
        else:
            self._ride_bus(board, alight)
        return self._go_unpowered("walk", alight, network.corner(goal, points[alight]), goal.point)

    def _ride_bus(self, board: int, alight: int) -> None:
        driver, way = self.network.driver, self.network.by_bus.way(board, alight)
        speed_mps = (0.85 * driver.traffic.speeds_mps(driver.edges(way), self.body.now_s)).clip(max=12)
        dwell_s = driver.rng.uniform(12, 35, len(way) - 2) * (driver.rng.random(len(way) - 2) < 0.6)
        self._leg("bus", way[1:-1], driver.points[alight], speed_mps, dwell_s)

    def _ride_train(self, board: int, alight: int) -> None:
        town, started_s = self.network.town, self.body.now_s
        calls = town.stations[(town.stations >= min(board, alight)) & (town.stations <= max(board, alight))]
        path = town.points[calls if board < alight else calls[::-1]]
        self.body.travel(path, np.full(len(path) - 1, 22.0), np.pad(np.full(len(path) - 2, 35.0), 1), accel_mps2=0.9)
        self._note("leg", started_s, mode="rail", distance_m=np.abs(np.diff(path)).sum())

    def _leg(self, mode: str, way: list[int], end: complex, speed_mps: Floats, dwell_s: Floats | float = 0) -> None:
        started_s = self.body.now_s
        distance_m = self.network.driver.go(self.body, way, end, speed_mps, dwell_s=dwell_s)
        self._note("leg", started_s, mode=mode, distance_m=distance_m)

    def _note(self, table: str, started_s: float, **more: object) -> None:
        self.log[table].append(
            {"subject": self.subject, "started_at": started_s, "finished_at": self.body.now_s, **more}
        )
