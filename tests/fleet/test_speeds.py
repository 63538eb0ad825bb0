"""The speeds of named roads."""

import pandas as pd
import pytest

import tripmill
from tests.streets import DrawnTown

DRAWING = """
A1--B---C--2D
    |   |
    |   |
    E---F
"""
HIGH_STREET = {"name": "High Street"}
TOWN = DrawnTown(DRAWING, cell_m=100, AB=HIGH_STREET, BC=HIGH_STREET, CD=HIGH_STREET, BEFC={"name": "Loop"})


def speeds_of(rides, town=TOWN):
    fixes = pd.concat(town.drive(marks, 5, speed_mps=mps, subject=f"cab{n}") for n, (marks, mps) in enumerate(rides))
    return tripmill.measure_speeds(tripmill.match(fixes, town.roads), town.roads)


def test_each_direction_has_the_percentiles_of_all_its_passages_however_slow():
    speeds = speeds_of([("12", mps) for mps in (0.5, 4, 6, 8, 10, 12, 14)] + [("21", 20)]).set_index("direction")
    assert set(speeds.name) == {"High Street"} and set(speeds.hour_of_week) == {11}  # 09:00 UTC on a Monday, in Bavaria
    assert speeds.passages.to_dict() == speeds.vehicles.to_dict() == {"east": 7, "west": 1}
    assert speeds.loc["east", ["p15_mps", "p50_mps", "p85_mps"]].tolist() == pytest.approx([3.65, 8, 12.2], rel=0.05)


def test_a_road_that_is_left_and_joined_again_is_passed_twice():
    speeds = speeds_of([("1BEFC2", 10)]).set_index("name")
    assert speeds.passages["High Street"] == 2


def test_a_winding_road_has_two_directions_and_a_ring_has_four():
    drawing = "A-1-B\n\n     C-2-D\n\nE-3-F\n\n\n\nH---G"
    town = DrawnTown(drawing, cell_m=100, ABCD={"name": "Winding"})
    assert speeds_of([("1BC2", 10), ("2CB1", 10)], town).direction.tolist() == ["east", "west"]
    ways = {way: {"name": "Ring"} for way in ("EF", "FG", "GH", "HE")}
    ring = DrawnTown(drawing, "FC", "GD", "EA", "HB", cell_m=100, **ways)
    assert set(speeds_of([("3FGHE3", 10)], ring).query("name == 'Ring'").direction) == {
        "north",
        "east",
        "south",
        "west",
    }
