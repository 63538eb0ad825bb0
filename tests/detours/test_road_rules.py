"""A taxi is judged by the rules that bind a taxi."""

import geopandas
import osmnx
import pytest

from tests.streets import DrawnTown
from tripmill import Settings, read_roads, score_detours

DRAWING = """
A1-B---X---C-2D
   |       |
   |       |
   |       |
   |       |
   F-------G
"""
STRAIGHT_ON = ("AB", "B", "BX")


def town_with(**options):
    return DrawnTown(DRAWING, "AB", "BX", "XC", "CD", "BFGC", cell_m=200, **options)


def reason_for_going_round(town, roads=None, **match):
    settings = Settings(profile="fleet", match=match)
    return score_detours(town.drive("1BFGC2", 10), roads or town.roads, settings=settings).reason.item()


@pytest.mark.parametrize(
    ("rules", "as_taxi", "as_car"),
    [
        ({}, "detour", "detour"),
        ({"BX": {"taxi": "no"}}, "direct", "detour"),
        ({"BX": {"motor_vehicle": "no", "taxi": "designated"}}, "detour", "direct"),
        ({"BX": {"oneway": "-1", "oneway:psv": "no"}}, "detour", "direct"),
        ({"BX": {"access": "no", "bus": "yes"}}, "direct", "direct"),
        ({"nodes": {"X": {"barrier": "bollard", "taxi": "yes"}}}, "detour", "direct"),
        ({"restrictions": [(*STRAIGHT_ON, {"restriction": "no_entry", "except": "taxi"})]}, "detour", "direct"),
        ({"restrictions": [(*STRAIGHT_ON, {"restriction": "no_entry", "except": "psv"})]}, "detour", "direct"),
        ({"restrictions": [(*STRAIGHT_ON, {"restriction:taxi": "no_entry"})]}, "direct", "detour"),
        ({"restrictions": [("AB", ["BX"], "XC", "no_straight_on")]}, "direct", "direct"),
    ],
)
def test_going_round_a_street_is_a_detour_only_for_those_who_may_use_it(rules, as_taxi, as_car):
    town = town_with(**rules)
    assert (reason_for_going_round(town), reason_for_going_round(town, vehicle="car")) == (as_taxi, as_car)


def test_a_one_way_rule_inside_other_tags_excuses_the_way_round(tmp_path):
    town = town_with(BX={"oneway": "-1"})
    layer = geopandas.read_file(town.write(tmp_path / "town.osm"), layer="lines")
    assert reason_for_going_round(town, read_roads(layer)) == "direct"


def test_a_street_that_osmnx_merged_with_steps_is_no_short_cut(tmp_path):
    town = town_with(XC={"highway": "steps"})
    assert reason_for_going_round(town, read_roads(osmnx.graph_from_xml(town.write(tmp_path / "town.osm")))) == "direct"
