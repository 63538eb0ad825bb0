"""The town as its people know it: its buildings, its bus stops, and the best routes for each mode."""

from typing import NamedTuple

import numpy as np

from tripmill.kernels import Floats, Ints
from tripmill.simulator.plane import turned_right
from tripmill.simulator.traffic import Navigator, Traffic

_SETBACK_M = 35.0  # from the kerb to the middle of a building
_SIDE_STREET_COST = 100  # a bus would sooner drive this many metres of main road than one of a side street
_BEST_FITTING = 40  # a building is drawn from among so many


class Building(NamedTuple):
    """A `home`, `work` or `shop`, which stands at `point` beside an edge."""

    kind: str
    edge: int
    point: complex


class TownGuide:
    """Where things are in a town, and how to get there. One building stands on the right of each edge."""

    def __init__(self, traffic: Traffic) -> None:
        town = traffic.town
        streets = town.streets
        self.town = town
        self.on_foot = Navigator(town, streets.length_m, on_foot=True)
        self.by_car = Navigator(town, traffic.usual_s())
        self.by_bus = Navigator(town, streets.length_m * np.where(streets.is_main, 1, _SIDE_STREET_COST))
        self.bus_stops = np.unique(streets.tail[streets.is_main])

        along_edge = town.points[streets.head] - town.points[streets.tail]
        self.buildings = town.kerbs + turned_right(_SETBACK_M * along_edge) / streets.length_m
        self.to_station_m = np.abs(self.buildings[:, None] - town.points[town.stations]).min(axis=1)

    def choose_building(self, rng: np.random.Generator, kind: str, misfit_m: Floats) -> Building:
        """A random building among those with the least misfit."""
        edge = int(rng.choice(np.argsort(misfit_m, kind="stable")[:_BEST_FITTING]))
        return Building(kind, edge, self.buildings[edge])

    def nearest(self, junctions: Ints, point: complex) -> int:
        """The one of some junctions that is nearest to a point."""
        return int(junctions[np.abs(self.town.points[junctions] - point).argmin()])

    def corner(self, building: Building, towards: complex) -> int:
        """The junction at the end of a building's block by which one walks towards a point."""
        streets = self.town.streets
        return self.nearest(np.array([streets.tail[building.edge], streets.head[building.edge]]), towards)
