"""Tunnels, parallel roads, and ground that the map lacks."""

import numpy as np
import pytest

from tests.streets import DrawnTown
from tripmill import match

MOTORWAY = {"highway": "motorway"}


def metres_by_road(town, fixes):
    traversals = match(fixes, town.roads).traversals
    return traversals.merge(town.roads.edges[["edge_id", "name"]]).groupby("name").length_m.sum()


@pytest.mark.parametrize("every_s", [1, 5, 15])
@pytest.mark.parametrize(("lane", "tunnel"), [("service", "yes"), ("secondary", "yes"), ("residential", None)])
def test_poor_fixes_after_a_tunnel_do_not_move_the_drive_to_a_lane_above_it(every_s, lane, tunnel):
    places = {
        "A": (-1500, 0),
        "B": (0, 0),
        "C": (2900, 0),
        "D": (3400, 0),
        "E": (5000, 0),
        "F": (100, 80),
        "G": (3300, 80),
    }
    main = {"highway": "primary"}
    town = DrawnTown(places, AB=main, BC=main | {"tunnel": tunnel}, CD=main, DE=main, BFGD={"highway": lane})
    east = np.arange(-1400, 4900, 18.0 * every_s)
    north = np.random.default_rng(0).normal(0, 3, len(east))
    north[np.flatnonzero(east > 2900)[:2]] = 85, 60
    fixes = town.fixes_at(np.column_stack([east, north]), every_s)[(east < 0) | (east > 2900)]
    metres = metres_by_road(town, fixes)
    assert "BFGD" not in metres
    assert metres["BC"] == pytest.approx(2900, abs=1)


def beside_a_collector(collector, apart_m):
    places = {"A": (-4000, 0), "B": (0, 0), "C": (5000, 0), "D": (9000, 0), "E": (200, -apart_m), "F": (4800, -apart_m)}
    return DrawnTown(places, AB=MOTORWAY, BC=MOTORWAY, CD=MOTORWAY, BEFC={"highway": collector, "oneway": "yes"})


def along(town, every_s, beside_m, noise_m, seed):
    rng = np.random.default_rng(seed)
    east = np.arange(-3900 + rng.uniform(0, 1500), 8900, 28.0 * every_s)
    north = -beside_m * ((east > 200) & (east < 4800)) + rng.normal(0, noise_m, len(east))
    return town.fixes_at(np.column_stack([east, north]), every_s, subject=f"car{seed}")


@pytest.mark.parametrize("collector", ["motorway_link", "motorway", "trunk"])
def test_with_a_fix_a_minute_a_motorway_is_not_left_for_its_collector_road(collector):
    town = beside_a_collector(collector, 15)
    on_collector = ["BEFC" in metres_by_road(town, along(town, 60, 3, 10, seed)) for seed in range(20)]
    assert sum(on_collector) <= 1


@pytest.mark.parametrize("collector", ["motorway_link", "motorway"])
@pytest.mark.parametrize(("every_s", "apart_m"), [(1, 15), (10, 20), (60, 40)])
def test_a_collector_road_is_taken_where_the_fixes_say_so(collector, every_s, apart_m):
    town = beside_a_collector(collector, apart_m)
    assert "BEFC" in metres_by_road(town, along(town, every_s, apart_m, 4, seed=0))


CAR_PARK = """
A1--------B-2-------C
          |         |
          |         |
          |         |
          |         |
          |         |
          |         |
          E-------3-F---------4G
"""


@pytest.mark.parametrize("every_s", [1, 3, 5])
@pytest.mark.parametrize("cell_m", [15, 25])
def test_a_drive_across_a_car_park_that_the_map_lacks_is_a_break(every_s, cell_m):
    town = DrawnTown(CAR_PARK, "AB", "BC", "BE", "CF", "EF", "FG", cell_m=cell_m)
    matched = match(town.drive("1234", every_s, speed_mps=5, noise_m=3), town.roads)
    assert {"AB", "BC", "FG"} <= set(town.names(matched.traversals.edge_id)) <= {"AB", "BC", "EF", "FG"}
    assert matched.routes.piece.tolist() == [0, 1]
    assert "off_map" in set(matched.matched_fixes.status)


@pytest.mark.parametrize("every_s", [1, 5])
def test_fixes_that_drift_beside_a_street_do_not_break_its_route(every_s):
    town = DrawnTown(CAR_PARK, "AB", "BC", "BE", "CF", "EF", "FG", cell_m=50)
    east = np.arange(50, 950, 8.0 * every_s)
    north = 45 * np.sin(np.pi * ((east - 200) / 500).clip(0, 1))
    assert len(match(town.fixes_at(np.column_stack([east, north]), every_s), town.roads).routes) == 1


def test_a_bend_that_is_drawn_too_deep_does_not_break_a_route():
    places = {"A": (0, 0), "B": (500, 0), "C": (500, 45), "D": (620, 45), "E": (620, 0), "F": (1100, 0)}
    town = DrawnTown(places, "ABCDEF")
    assert len(match(town.drive("AF", 1, noise_m=1), town.roads).routes) == 1
