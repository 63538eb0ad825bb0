"""One person who goes from building to building, and the true record of their stops, trips and legs."""

from dataclasses import dataclass, field

import numpy as np

from tripmill.kernels import Floats
from tripmill.simulator.buildings import Building, TownGuide
from tripmill.simulator.frames import Row
from tripmill.simulator.motion import Body
from tripmill.simulator.traffic import Driver

WALKING_DISTANCE_M = 800.0  # everyone walks a shorter trip
_OWN_SPEED_MPS = {"walk": 1.35, "bike": 4.3}
_TRANSFER_S = (40, 420)
_BUS_SPEED_SHARE = 0.85  # of the traffic's speed
_BUS_TOP_MPS = 12
_BUS_HALT_SHARE = 0.6  # of the stops that it passes
_BUS_HALT_S = (12, 35)
_TRAIN_MPS = 22.0
_TRAIN_HALT_S = 35.0


@dataclass
class Traveller:
    """A person who prefers one `mode`, and leaves a share of trips, `forgotten`, out of their diary."""

    subject: str
    mode: str
    forgotten: float
    body: Body
    guide: TownGuide
    driver: Driver
    stops: list[Row] = field(default_factory=list)
    trips: list[Row] = field(default_factory=list)
    legs: list[Row] = field(default_factory=list)

    @property
    def rng(self) -> np.random.Generator:
        return self.driver.rng

    def stop_at(self, building: Building, seconds: float) -> None:
        """Spend some time in the building where the person is."""
        self._wait(building.point, building.kind, seconds)

    def make_trip(self, origin: Building, goal: Building) -> None:
        """Go from one building to another."""
        started_s = self.body.now_s
        first_leg = len(self.legs)
        if abs(goal.point - origin.point) < WALKING_DISTANCE_M:
            self._go_door_to_door("walk", origin, goal)
        elif self.mode in _OWN_SPEED_MPS:
            self._go_door_to_door(self.mode, origin, goal)
        elif self.mode == "car":
            self._drive(origin, goal)
        else:
            self._take_transit(origin, goal)

        about_trip = {"purpose": goal.kind, "reported": bool(self.rng.random() >= self.forgotten)}
        self.trips.append(self._row(started_s, **about_trip))
        for leg in self.legs[first_leg:]:
            leg |= about_trip

    def _wait(self, point: complex, purpose: str, seconds: float) -> None:
        started_s = self.body.now_s
        self.body.wait(seconds)
        self.stops.append(self._row(started_s, point=point, purpose=purpose, is_transfer=purpose == "transfer"))

    def _go_door_to_door(self, mode: str, origin: Building, goal: Building) -> None:
        start = self.guide.corner(origin, goal.point)
        end = self.guide.corner(goal, origin.point)
        self._walk_or_cycle(mode, start, end, goal.point)

    def _walk_or_cycle(self, mode: str, start: int, end: int, point: complex) -> None:
        """Go through the junctions from `start` to `end`, and on to a point."""
        route = self.guide.on_foot.route(start, end)
        usual_mps = _OWN_SPEED_MPS[mode] * self.rng.lognormal(0, 0.1)
        self._make_leg(mode, route, point, usual_mps * self.rng.lognormal(0, 0.08, len(route) + 1))

    def _drive(self, origin: Building, goal: Building) -> None:
        streets = self.guide.town.streets
        route = self.guide.by_car.route(streets.head[origin.edge], streets.tail[goal.edge])
        speed_mps = self.driver.car_speeds_mps(origin.edge, route, goal.edge, self.body.now_s)
        self._make_leg("car", route, goal.point, speed_mps)

    def _take_transit(self, origin: Building, goal: Building) -> None:
        """Walk, wait, ride and walk. Someone who prefers the train takes the bus if a station is too far."""
        guide = self.guide
        near_stations = guide.to_station_m[[origin.edge, goal.edge]].max() < WALKING_DISTANCE_M
        by_rail = self.mode == "rail" and near_stations
        served = guide.town.stations if by_rail else guide.bus_stops
        board = guide.nearest(served, origin.point)
        alight = guide.nearest(served, goal.point)
        if board == alight:
            self._go_door_to_door("walk", origin, goal)
            return

        platform = guide.town.points[board]
        self._walk_or_cycle("walk", guide.corner(origin, platform), board, platform)
        self._wait(platform, "transfer", self.rng.uniform(*_TRANSFER_S))
        if by_rail:
            self._ride_train(board, alight)
        else:
            self._ride_bus(board, alight)
        self._walk_or_cycle("walk", alight, guide.corner(goal, guide.town.points[alight]), goal.point)

    def _ride_bus(self, board: int, alight: int) -> None:
        route = self.guide.by_bus.route(board, alight)
        traffic_mps = self.driver.traffic.speeds_mps(self.driver.edges(route), self.body.now_s)
        speed_mps = (_BUS_SPEED_SHARE * traffic_mps).clip(max=_BUS_TOP_MPS)
        passed = route[1:-1]
        halt_s = self.rng.uniform(*_BUS_HALT_S, len(passed))
        halts = self.rng.random(len(passed)) < _BUS_HALT_SHARE
        self._make_leg("bus", passed, self.guide.town.points[alight], speed_mps, halt_s * halts)

    def _ride_train(self, board: int, alight: int) -> None:
        town = self.guide.town
        started_s = self.body.now_s
        stations = town.stations[(town.stations >= min(board, alight)) & (town.stations <= max(board, alight))]
        path = town.points[stations if board < alight else stations[::-1]]
        halt_s = np.zeros(len(path))
        halt_s[1:-1] = _TRAIN_HALT_S
        self.body.travel(path, np.full(len(path) - 1, _TRAIN_MPS), halt_s, accel_mps2=0.9)
        self.legs.append(self._row(started_s, mode="rail", distance_m=np.abs(np.diff(path)).sum()))

    def _make_leg(
        self, mode: str, route: list[int], end: complex, speed_mps: Floats, dwell_s: Floats | float = 0
    ) -> None:
        started_s = self.body.now_s
        distance_m = self.driver.go(self.body, route, end, speed_mps, dwell_s)
        self.legs.append(self._row(started_s, mode=mode, distance_m=distance_m))

    def _row(self, started_s: float, **more: object) -> Row:
        """The record of something that began at `started_s` and has just ended."""
        return {"subject": self.subject, "started_at": started_s, "finished_at": self.body.now_s, **more}
