"""Legs with the evidence of transit lines, and their confidence."""

import numpy as np
import pandas as pd
import pytest

from tests.modes.journeys import BUS, CAR, METRO, SILENT, STAY, TRAIN, TURN, WALK, journey
from tests.transit.maps import line, stops, transit
from tripmill import infer_modes
from tripmill.transit import Transit

AHEAD = [(300, 1.3)]  # a walk of 390 m that keeps the journey on a straight line to the east
BUS_STOPS = [(390 + 430 * number, 0) for number in range(12)]
DRIVE = [(25, 8), (70, 17), (25, 8), (70, 0), (25, 8), (150, 19), (25, 8), (200, 16)]


def described(fixes, known):
    legs = infer_modes(fixes, transit=known).fillna("")
    return [" ".join(words).strip() for words in legs[["mode", "submode", "line"]].to_numpy()]


def served(mode, name="7"):
    return line(mode, name, (0, 0), (9000, 0)) + stops(mode, *BUS_STOPS)


@pytest.mark.parametrize("every_s", [5, 30])
@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([served("tram")], "rail tram 7"),
        ([served("bus")], "bus  7"),
        ([served("rail")], "rail  7"),
        ([served("bus"), served("bus", "8")], "bus"),
        ([served("tram"), line("tram", None, (0, 3), (9000, 3))], "rail tram 7"),
        ([served("bus"), line("tram", "2", (2000, -900), (2000, 900))], "bus  7"),
        ([line("tram", "2", (0, 90_000), (9000, 90_000))], "bus"),
    ],
    ids=["tram", "bus", "any rails", "two routes", "route and bare track", "crossing a tram", "another town"],
)
def test_what_moves_like_a_bus_is_named_by_its_line(parts, expected, every_s):
    assert described(journey(AHEAD, BUS, AHEAD, every_s=every_s), transit(*parts)) == ["walk", expected, "walk"]


def test_a_car_on_a_bus_route_is_a_car():
    assert described(journey(STAY, DRIVE, STAY), transit(served("bus"))) == ["car"]


def test_a_line_that_the_map_lacks_says_little():
    buses = transit(line("bus", "1", (0, 600), (50_000, 600)), stops("bus", (0, 600)))
    assert described(journey(AHEAD, TRAIN, AHEAD), buses) == ["walk", "rail", "walk"]
    assert described(journey(AHEAD, METRO, AHEAD), buses) == ["walk", "rail", "walk"]


def test_vanishing_at_one_station_and_appearing_at_the_next_is_a_ride():
    fixes = journey(AHEAD, [(600, 1.9, SILENT)], AHEAD)
    metro = transit(line("metro", "U1", (390, 0), (900, 500), (1530, 0)), stops("metro", (390, 0), (1530, 0)))
    assert (described(fixes, None), described(fixes, metro)) == (["walk"], ["walk", "rail metro U1", "walk"])


def test_a_pause_at_a_station_parts_a_bus_from_a_train():
    fixes = journey(AHEAD, BUS, [(150, 0)], TRAIN, AHEAD)
    rails = line("train", "S1", (5070, 0), (50_000, 0)) + stops("train", (5070, 0))
    buses = line("bus", "7", (0, 0), (5100, 0)) + stops("bus", *BUS_STOPS)
    assert len(described(fixes, None)) == 3
    assert described(fixes, transit(rails, buses)) == ["walk", "bus  7", "walk", "rail train S1", "walk"]


@pytest.mark.parametrize("speed_mps", [4, 7, 12])
def test_a_crossing_on_a_ferry_route_is_a_ferry(speed_mps):
    fixes = journey(AHEAD, [(6000 // speed_mps, speed_mps)], AHEAD)
    assert described(fixes, transit(line("ferry", "F", (390, 0), (6390, 0))))[1] == "other ferry F"


def test_a_motorway_tells_a_car_from_a_train():
    fixes = journey([(1800, 33)])
    way = ((0, 0), (60_000, 0))
    edges = transit(line("motorway", "A1", *way)).lines.assign(road_class="motorway", wrong_way=False)
    assert described(fixes, Transit.of_shapes([]).with_motorways(edges)) == ["car"]
    assert described(fixes, transit(line("train", None, *way))) == ["rail train"]


@pytest.mark.parametrize("every_s", [1, 10, 30])
def test_a_long_winding_motorway_from_door_to_door_is_a_car_with_no_map(every_s):
    def drive(seed):
        rng = np.random.default_rng(seed)
        town = [(50, 9), (60, 11, TURN), (20, 0), (70, 12, TURN), (40, 8, TURN)]
        fixes = journey(STAY, town, [(2600, rng.uniform(27, 35))], town, STAY, every_s=every_s, seed=seed)
        bends = np.sin((fixes.lat - 48.2) * rng.uniform(60, 150) + (fixes.lon - 16.4) * 60) * 0.003
        return fixes.assign(subject=str(seed), lon=fixes.lon + bends, lat=fixes.lat + bends)

    assert list(infer_modes(pd.concat(map(drive, range(10))))["mode"]) == ["car"] * 10


def test_confidence_falls_with_no_map_and_with_sparse_fixes():
    def confidence(known, every_s):
        legs = infer_modes(journey(AHEAD, AHEAD, BUS, AHEAD, AHEAD, every_s=every_s), transit=known)
        return legs.confidence[legs.distance_m.idxmax()], legs.confidence[0]

    with_map, no_map, sparse = confidence(transit(served("bus")), 5), confidence(None, 5), confidence(None, 300)
    assert with_map[0] > 0.8 > no_map[0] > sparse[0]
    assert no_map[1] > 0.8 > sparse[1]


def test_lines_change_nothing_by_their_order_or_by_other_trips():
    parts = [served("bus"), served("tram", "1"), line("bus", "8", (0, 0), (2500, 0))]
    ann = journey(AHEAD, BUS, AHEAD)
    alone = infer_modes(ann, transit=transit(*parts))
    others = journey(WALK, CAR, WALK, BUS, subject="abe")
    together = infer_modes(pd.concat([others, ann]), transit=transit(*parts[::-1]))
    assert together[together.subject == "ann"].reset_index(drop=True).equals(alone)
