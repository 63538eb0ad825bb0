"""Who may use a way, pass a barrier or make a turn."""

import numpy as np
import pytest

from tests.streets import DrawnTown
from tripmill.roads.access import MODE_BITS, TRAVEL_MODES, barrier_access, restriction_rule, way_access
from tripmill.roads.graph import build_graph
from tripmill.roads.paths import EdgePositions
from tripmill.roads.routing import cheapest_paths

CROSS = """
     D
     |
A----B----C
     |
     E
"""
ALL = "walk bike car taxi bus"


def tags_of(text):
    return dict(pair.split("=") for pair in text.split())


def named(modes):
    return " ".join(mode for mode in TRAVEL_MODES if modes & MODE_BITS[mode])


@pytest.mark.parametrize(
    ("tags", "open_to", "limited_for"),
    [
        ("", ALL, ""),
        ("taxi=no", "walk bike car bus", ""),
        ("psv=no bus=yes", "walk bike car bus", ""),
        ("motor_vehicle=no taxi=designated", "walk bike taxi", ""),
        ("motorcar=no", "walk bike bus", ""),
        ("vehicle=no bicycle=yes", "walk bike", ""),
        ("access=no psv=yes foot=yes", "walk taxi bus", ""),
        ("access=taxi", "taxi", ""),
        ("access=private", "", ALL),
        ("access=emergency", "", ALL),
        ("access=official;delivery", "", ALL),
        ("motor_vehicle=destination psv=yes", "walk bike taxi bus", "car"),
        ("motor_vehicle:conditional=no@(07:00-19:00) bus=yes", "walk bike bus", "car taxi"),
        ("foot=no bicycle=dismount", "car taxi bus", "bike"),
        ("highway=motorway access=yes", "car taxi bus", ""),
        ("highway=motorway bicycle=yes", "bike car taxi bus", ""),
        ("highway=trunk motorroad=yes", "car taxi bus", ""),
        ("highway=busway access=no", "bus", ""),
        ("highway=busway psv=yes", "taxi bus", ""),
        ("highway=track", "walk bike", "car taxi bus"),
        ("highway=footway access=permissive", "walk", "bike"),
        ("highway=footway bicycle=yes", "walk bike", ""),
        ("highway=cycleway", "bike", "walk"),
        ("highway=pedestrian taxi=yes", "walk taxi", "bike"),
        ("highway=steps vehicle=yes", "walk bike", ""),
    ],
)
def test_the_narrowest_tag_decides_who_may_use_a_way(tags, open_to, limited_for):
    access = way_access({"highway": "residential"} | tags_of(tags))
    assert named(access.passable & ~access.forbidden & ~access.limited) == open_to
    assert named(access.limited) == limited_for


@pytest.mark.parametrize(
    ("tags", "forward", "backward"),
    [
        ("oneway=yes", ALL, "walk"),
        ("oneway=-1 oneway:bicycle=no", "walk bike", ALL),
        ("oneway=yes cycleway:left=opposite_lane", ALL, "walk bike"),
        ("oneway=yes oneway:psv=no oneway:taxi=yes", ALL, "walk bus"),
        ("oneway=yes busway=opposite_lane", ALL, "walk bus"),
        ("motor_vehicle:backward=no psv:backward=yes", ALL, "walk bike taxi bus"),
        ("oneway:foot=yes", ALL, "bike car taxi bus"),
    ],
)
def test_each_mode_has_its_own_one_way_rule(tags, forward, backward):
    access = way_access({"highway": "residential"} | tags_of(tags))
    assert (named(access.forward), named(access.backward)) == (forward, backward)


@pytest.mark.parametrize(
    ("tags", "stops", "limits"),
    [
        ("barrier=bollard", "car taxi bus", ""),
        ("barrier=bollard access=yes psv=yes", "car", ""),
        ("barrier=bus_trap", "car taxi", ""),
        ("barrier=stile", "bike car taxi bus", ""),
        ("barrier=toll_booth", "", ""),
        ("barrier=gate access=private foot=yes", "", "bike car taxi bus"),
        ("barrier=gate access=no", ALL, ""),
    ],
)
def test_a_barrier_stops_by_its_kind_and_its_tags(tags, stops, limits):
    assert tuple(map(named, barrier_access(tags_of(tags)))) == (stops, limits)


@pytest.mark.parametrize(
    ("tags", "binds"),
    [
        ("restriction=no_left_turn", "bike car taxi bus"),
        ("restriction=no_left_turn except=taxi", "bike car bus"),
        ("restriction=no_left_turn except=bicycle;psv", "car"),
        ("restriction=no_left_turn except=bicycle;motorcar", "bus"),
        ("restriction=no_left_turn except=vehicle", ""),
        ("restriction:vehicle=no_left_turn", "bike car taxi bus"),
        ("restriction:taxi=no_left_turn", "taxi"),
        ("restriction=no_left_turn restriction:bus=none", "bike car taxi"),
        ("type=restriction:bus restriction=no_left_turn", "bus"),
        ("restriction:hgv=no_left_turn", ""),
    ],
)
def test_a_restriction_binds_the_modes_that_it_covers(tags, binds):
    assert " ".join(mode for mode in TRAVEL_MODES if restriction_rule(tags_of(tags), mode)) == binds


@pytest.mark.parametrize(
    ("restriction", "turns"),
    [
        (("AB", "B", "BD", "no_left_turn"), ["ABD"]),
        (("AB", "B", "BC", "only_straight_on"), ["ABA", "ABD", "ABE"]),
        (("AB", "B", "AB", "no_u_turn"), ["ABA"]),
        (("AB", "B", "BE", "no_right_turn_on_red"), []),
        (("AB", "B", "DC", "only_left_turn"), []),
        (("AB", ["DC"], "BE", "no_left_turn"), []),
    ],
)
def test_restrictions_ban_turns(restriction, turns):
    assert DrawnTown(CROSS, "AB", "BC", "BD", "BE", "DC", restrictions=[restriction]).banned_turns("car") == turns


LADDER = """
A----B----C
     |    |
G----D    |
     |    |
H----E----F
"""


def lawful_route(town, origin, goal):
    """The nodes of the shortest route from one edge to another, with no banned turn and no U-turn."""
    roads = town.roads
    rules = roads.rules("car")
    turn_cost = np.where(rules.is_banned | roads.turns.u_turns(), np.inf, 0)
    graph = build_graph(roads, rules.is_passable, roads.length_m, turn_cost)
    ends = (EdgePositions(np.array([town.names(roads.edge_id).index(name)]), np.zeros(1)) for name in (origin, goal))
    paths = cheapest_paths(graph, roads.length_m, *ends, np.array([np.inf]), 1)
    return "".join(name[0] for name in town.names(roads.edge_id[paths.edge])) + goal[1]


@pytest.mark.parametrize("via", [["BDE"], ["BD", "DE"]])
def test_a_restriction_by_way_of_other_roads_binds_only_those_who_come_the_whole_way(via):
    ways = ("AB", "BC", "CF", "FE", "EH", "GD", *via)
    town = DrawnTown(LADDER, *ways, restrictions=[("AB", via, "EH", "no_u_turn")])
    assert lawful_route(town, "AB", "EH") == "ABCFEH"
    assert lawful_route(town, "AB", "EF") == "ABDEF"
    assert lawful_route(town, "AB", "DG") == "ABDG"
    assert lawful_route(town, "CB", "EH") == "CBDEH"


def test_restrictions_by_way_of_other_roads_may_overlap_or_leave_only_one_way():
    ways = ("AB", "BC", "CF", "FE", "EH", "GD", "BD", "DE")
    overlapping = [("AB", ["BD"], "GD", "no_u_turn"), ("BD", ["DE"], "EH", "no_right_turn")]
    assert lawful_route(DrawnTown(LADDER, *ways, restrictions=overlapping), "AB", "EH") == "ABCFEH"
    only = DrawnTown(LADDER, *ways, restrictions=[("AB", ["BD", "DE"], "FE", "only_left_turn")])
    assert lawful_route(only, "AB", "DG") == "ABDEFCBDG"
