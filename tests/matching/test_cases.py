"""Drives that other matchers get wrong. A character of a map is 20 m unless it says otherwise."""

import numpy as np
import pandas as pd
import pytest
import shapely

from tests.streets import DrawnTown
from tripmill import Settings, match

ONE_WAY = {"oneway": "yes"}
BLOCK = """
A-1-------B----2--3-C--4----G
          |         |
          |         |
          7         5
          |         |
          E----6----F
"""
SIDE_STREET = """
A1---2----B-4---5---C
          |
          3
          |
          |
          6
          |
          |
          |
          D
"""


def driven(town, fixes, **settings):
    return town.names(match(fixes, town.roads, settings=Settings(**settings)).traversals.edge_id)


def statuses(matched):
    return matched.matched_fixes.status.value_counts().loc[lambda counts: counts > 0].to_dict()


@pytest.mark.parametrize("every_s", [1, 10])
@pytest.mark.parametrize("seed", range(4))
def test_wobbling_at_a_light_is_no_lap_of_the_block(seed, every_s):
    town = DrawnTown(BLOCK, ABCG=ONE_WAY, CFEB=ONE_WAY)
    waiting = town.marks["3"] + np.random.default_rng(seed).normal(0, 5, (30, 2))
    fixes = town.fixes_at(np.array([town.marks["2"], *waiting, town.marks["C"]]), every_s)
    matched = match(fixes, town.roads)
    assert town.names(matched.traversals.edge_id) == ["BC"]
    assert matched.routes.length_m.item() == pytest.approx(100, abs=1)


def test_a_wait_is_spent_on_the_edge_where_it_happened():
    town = DrawnTown(BLOCK, "AB", "BC", "CG")
    traversals = match(town.fixes("12" + "3" * 12 + "4"), town.roads).traversals
    seconds = dict(zip(town.names(traversals.edge_id), (traversals.left_at - traversals.entered_at), strict=True))
    assert seconds["BC"] > pd.Timedelta(seconds=120)


def test_a_fix_nearer_a_side_street_stays_on_the_main_road():
    town = DrawnTown(SIDE_STREET, "ABC", "BD", cell_m=10)
    assert driven(town, town.fixes("12345", every_s=4)) == ["AB", "BC"]


@pytest.mark.parametrize("every_s", [1, 5, 10])
def test_into_a_street_and_back_gives_both_directions(every_s):
    town = DrawnTown(SIDE_STREET, "ABC", "BD")
    traversals = match(town.drive("1B6B5", every_s, speed_mps=9), town.roads).traversals
    assert town.names(traversals.edge_id) == ["AB", "BD", "DB", "BC"]
    assert traversals.length_m[1:3].tolist() == pytest.approx([100, 100], abs=35)
    assert traversals.partial.all()


@pytest.mark.parametrize("every_s", [1, 10])
def test_two_laps_of_a_block_are_twice_its_perimeter(every_s):
    town = DrawnTown(BLOCK, "ABCG", "CFEB")
    matched = match(town.drive("2CFEBCFEB2", every_s, noise_m=3), town.roads)
    assert town.names(matched.traversals.edge_id) == ["BC", "CB", "BC", "CB", "BC"]
    assert matched.routes.length_m.item() == pytest.approx(2 * 600, abs=10)


@pytest.mark.parametrize("stray", [0, 10, 20])
@pytest.mark.parametrize(("south_m", "status"), [(2000, "outlier"), (-2000, "off_map")])
def test_one_stray_among_twenty_good_fixes_is_explained(stray, south_m, status):
    town = DrawnTown("A----B\n|    |\nC----D", "ABDCA", cell_m=2000 // 2)
    points = np.column_stack([1000 + 100 * np.arange(21), np.zeros(21)])
    points[stray, 1] = -south_m
    matched = match(town.fixes_at(points), town.roads)
    assert statuses(matched) == {"matched": 20, status: 1}
    assert matched.matched_fixes.status[stray] == status
    assert len(matched.routes) == 1


def test_a_ferry_breaks_the_route_in_two():
    town = DrawnTown("A1---B~~~~~~~~~~C---2D", "AB", "CD", cell_m=100)
    matched = match(town.drive("12", 10), town.roads)
    assert town.names(matched.traversals.edge_id) == ["AB", "CD"]
    assert matched.routes.piece.tolist() == [0, 1]
    assert statuses(matched)["off_map"] >= 6


def test_a_long_silence_breaks_the_route():
    town = DrawnTown("A1-2---3-4B", "AB", cell_m=100)
    fixes = town.fixes("1234", 20)
    fixes.loc[2:, "time"] += pd.Timedelta(hours=1)
    assert match(fixes, town.roads).routes.length_m.tolist() == pytest.approx([200, 200], abs=1)


def test_130_kmh_sampled_each_minute_is_one_route():
    town = DrawnTown(
        "A1--B--C--D--E--F--2G", **{way: {"highway": "primary"} for way in ("AB", "BC", "CDE", "EFG")}, cell_m=1000
    )
    matched = match(town.drive("12", 60, speed_mps=130 / 3.6, noise_m=10), town.roads)
    assert matched.routes.length_m.item() == pytest.approx(18_000, abs=50)
    assert matched.routes.confidence.item() > 0.85


@pytest.mark.parametrize("every_s", [1, 10])
def test_driving_against_a_one_way_street_is_marked_and_not_rerouted(every_s):
    town = DrawnTown(BLOCK, "AB", "CG", "BEFC", CB=ONE_WAY)
    matched = match(town.drive("14", every_s, noise_m=2), town.roads)
    assert town.names(matched.traversals.edge_id) == ["AB", "BC", "CG"]
    assert matched.traversals.wrong_way.tolist() == [False, True, False]
    assert matched.routes[["length_m", "wrong_way_m"]].iloc[0].tolist() == pytest.approx([420, 200], abs=10)


@pytest.mark.parametrize("every_s", [1, 5, 10])
def test_a_wrong_way_drive_may_pass_through_edges_that_have_no_fix(every_s):
    drawing = """
    A1---B--C--D--E--F---2G
         |           |
         |           |
         |           |
         |           |
         H-----------I
    """
    town = DrawnTown(drawing, "AB", "FG", "BHIF", **dict.fromkeys(("FE", "ED", "DC", "CB"), ONE_WAY))
    assert driven(town, town.drive("12", every_s)) == ["AB", "BC", "CD", "DE", "EF", "FG"]


def test_where_no_fix_shows_it_nobody_is_taken_to_drive_the_wrong_way():
    town = DrawnTown(BLOCK, "AB", "CG", "BE", "EF", "FC", CB=ONE_WAY)
    assert driven(town, town.fixes("14", 60)) == ["AB", "BE", "EF", "FC", "CG"]


def test_a_turn_restriction_is_kept_where_the_fixes_allow():
    drawing = """
    A-1-----------B--C
                  |  |
                  D--E
                  |
                  |
                  |
                  2
                  F
    """
    ways = ("AB", "BC", "BD", "CED", "DF")
    free, ruled = (
        DrawnTown(drawing, *ways, cell_m=15, restrictions=rules) for rules in ([], [("AB", "B", "BD", "no_right_turn")])
    )
    assert driven(free, free.fixes("12", 30)) == ["AB", "BD", "DF"]
    assert driven(ruled, ruled.fixes("12", 30)) == ["AB", "BC", "CD", "DF"]
    assert driven(ruled, ruled.drive("1B2", speed_mps=5)) == ["AB", "BD", "DF"]


def test_between_distant_fixes_the_main_road_beats_a_slightly_shorter_lane():
    drawing = """
           C--------------------D
    A-1--B------------------------E--2-F
    """
    town = DrawnTown(drawing, "AB", "EF", BE={"highway": "service"}, BCDE={"highway": "primary", "ref": "1"})
    traversals = match(town.fixes("12", 60), town.roads).traversals
    assert town.roads.edges.set_index("edge_id").road_class[traversals.edge_id].tolist()[1] == "primary"


def test_a_poor_reported_accuracy_lets_a_fix_stray():
    town = DrawnTown(SIDE_STREET, "ABC", "BD")
    fixes = town.fixes("12645", every_s=30)
    assert driven(town, fixes) == ["AB", "BD", "DB", "BC"]
    assert driven(town, fixes.assign(accuracy_m=[5, 5, 150, 5, 5])) == ["AB", "BC"]


@pytest.mark.parametrize("every_s", [1, 30])
def test_a_motorway_that_crosses_the_map_is_matched_from_border_to_border(every_s):
    town = DrawnTown("1      A-----B-----C      2", AB={"highway": "motorway"}, BC={"highway": "motorway"}, cell_m=200)
    matched = match(town.drive("12", every_s, speed_mps=30), town.roads)
    assert town.names(matched.traversals.edge_id) == ["AB", "BC"]
    assert matched.routes.length_m.item() == pytest.approx(2400, abs=1)
    seconds = (matched.routes.finished_at - matched.routes.started_at).dt.total_seconds().item()
    assert seconds == pytest.approx(80, abs=12)


@pytest.mark.parametrize("marks", ["13", "123"])
def test_two_kilometres_in_24_seconds_has_low_confidence(marks):
    town = DrawnTown("A1----2----3B", "AB", cell_m=200)
    hasty, calm = (match(town.fixes(marks, total_s / (len(marks) - 1)), town.roads).routes for total_s in (24, 200))
    assert hasty.confidence.item() < 0.2
    assert calm.confidence.item() > 0.9


def test_two_fixes_over_three_edges_share_out_their_time():
    town = DrawnTown(BLOCK, "AB", "BC", "CG")
    traversals = match(town.fixes("14", 30), town.roads).traversals
    assert traversals.length_m.tolist() == pytest.approx([160, 200, 60], abs=0.1)
    seconds = (traversals.left_at - traversals.entered_at).dt.total_seconds()
    assert seconds.tolist() == pytest.approx(np.array([160, 200, 60]) / 420 * 30, abs=0.01)
    assert seconds.sum() == pytest.approx(30)
    assert traversals.partial.tolist() == [True, False, True]
    assert traversals.way_id.tolist() == [1, 2, 3]


@pytest.mark.parametrize("at", [(60.0, 25.0), (-78.0, -60.0), (-17.0, 179.9975)])
def test_the_same_streets_give_the_same_metres_anywhere_on_earth(at):
    towns = [DrawnTown(BLOCK, "ABCG", "CFEB", at=place) for place in ((0.0, 0.0), at)]
    here, there = (match(town.drive("1BEFC4", 5, noise_m=5), town.roads) for town in towns)
    assert towns[1].names(there.traversals.edge_id) == towns[0].names(here.traversals.edge_id) == ["AB", "BC", "CG"]
    assert there.traversals.length_m.tolist() == pytest.approx(here.traversals.length_m.tolist(), abs=0.1)


def test_a_route_is_drawn_through_every_bend_in_the_order_driven():
    town = DrawnTown(BLOCK, "ABCG", "CFEB")
    line = shapely.from_wkb(match(town.fixes("17654"), town.roads).routes.geometry[0])
    expected = [town.position(*town.marks[mark])[::-1] for mark in "1BEFC4"]
    assert shapely.get_coordinates(line) == pytest.approx(np.array(expected), abs=1e-6)


def test_the_paper_extends_both_ends_to_their_junctions_and_keeps_to_one_way_rules():
    town = DrawnTown(BLOCK, "AB", "CG", "BE", "EF", "FC", CB=ONE_WAY)
    traversals = match(town.fixes("14", 60), town.roads, settings=Settings(preset="published")).traversals
    assert town.names(traversals.edge_id) == ["AB", "BE", "EF", "FC", "CG"]
    assert traversals.length_m.tolist() == pytest.approx([200, 100, 200, 100, 160], abs=0.1)
    assert traversals.partial.tolist() == [True, False, False, False, True]


def test_a_route_keeps_its_corners_and_leaves_out_the_junctions_that_it_runs_straight_through():
    marks = {
        "A": (0, 0),
        "B": (200, 0.2),
        "C": (400, 0),
        "D": (400, 300),
        "E": (200, -90),
        "1": (20, 0),
        "2": (400, 280),
    }
    town = DrawnTown(marks, "AB", "BC", "CD", "BE")
    [line] = shapely.from_wkb(match(town.drive("1BC2"), town.roads).routes.geometry.map(bytes))
    assert len(line.coords) == 3
    assert line.coords[1][::-1] == pytest.approx(town.position(400, 0), abs=1e-6)
