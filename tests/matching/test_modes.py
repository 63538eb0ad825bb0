"""One map, matched by each mode's own rules."""

import numpy as np
import pandas as pd
import pytest

from tests.streets import DrawnTown
from tripmill import Settings, TripmillError, learn_costs, match

BLOCK = """
A-1---B---------C---2-D
      |         |
      |         |
      E---------F
"""
DIRECT = ["AB", "BC", "CD"]
ROUND = ["AB", "BE", "EF", "FC", "CD"]


def town_with(short_way, **options):
    return DrawnTown(BLOCK, "AB", "CD", "BE", "EF", "FC", BC=short_way, **options)


@pytest.mark.parametrize(
    ("short_way", "takes_it"),
    [
        ({"highway": "steps"}, "walk"),
        ({"highway": "cycleway"}, "walk bike"),
        ({"highway": "motorway"}, "car taxi bus"),
        ({"motor_vehicle": "no", "taxi": "yes"}, "walk bike taxi"),
        ({"oneway": "-1", "oneway:bus": "no"}, "walk bus"),
    ],
)
def test_between_two_fixes_each_mode_takes_a_way_that_it_may(short_way, takes_it):
    town = town_with(short_way)
    for mode in ("walk", "bike", "car", "taxi", "bus"):
        traversals = match(town.fixes("12", 300), town.roads, mode=mode).traversals
        assert town.names(traversals.edge_id) == (DIRECT if mode in takes_it else ROUND), mode
        assert set(traversals["mode"]) == {mode}


def test_a_bollard_turns_a_car_away_but_not_a_bicycle():
    town = DrawnTown(
        BLOCK.replace("B----", "B---X"), "AB", "CD", "BE", "EF", "FC", "BXC", nodes={"X": {"barrier": "bollard"}}
    )
    by_car, by_bike = (match(town.fixes("12", 100), town.roads, mode=mode).traversals for mode in ("car", "bike"))
    assert town.names(by_car.edge_id) == ROUND
    assert town.names(by_bike.edge_id) == ["AB", "BX", "XC", "CD"]


def test_a_restriction_by_way_of_another_road_steers_the_path_between_fixes():
    town = town_with({}, restrictions=[("AB", ["BC"], "CD", "no_straight_on")])
    assert town.names(match(town.fixes("12", 60), town.roads).traversals.edge_id) == ROUND
    assert town.names(match(town.drive("12", 2), town.roads).traversals.edge_id) == DIRECT


def test_the_wrong_way_is_that_of_the_mode_and_a_closed_road_may_still_be_driven():
    town = town_with({"oneway": "-1", "cycleway": "opposite", "taxi": "no"})
    fixes = town.drive("12", 2, speed_mps=4)
    wrong_way_m = [match(fixes, town.roads, mode=mode).routes.wrong_way_m.item() for mode in ("walk", "bike", "taxi")]
    assert wrong_way_m == pytest.approx([0, 0, 200], abs=1)


def test_a_route_tells_its_metres_on_cycleways_footways_and_main_roads():
    kinds = {
        "AB": {"highway": "footway"},
        "BE": {"highway": "path", "bicycle": "designated"},
        "EF": {"highway": "cycleway"},
        "FC": {"highway": "residential", "cycleway": "lane"},
        "CD": {"highway": "secondary"},
    }
    town = DrawnTown(BLOCK, **kinds)
    route = match(town.drive("1BEFC2", 5, speed_mps=4), town.roads, mode="bike").routes.iloc[0]
    assert [route.length_m, route.footway_m, route.cycleway_m, route.main_road_m] == pytest.approx(
        [480, 80, 260, 80], abs=1
    )


def test_legs_are_matched_in_their_own_modes_and_keep_their_order():
    town = town_with({"highway": "steps"})
    fixes = town.fixes("12121", 300)
    legs = pd.DataFrame(
        {"subject": "car", "trip_id": "t", "leg_id": list("abcd"), "mode": ["walk", "car", "walk", "car"]}
    )
    legs = legs.assign(started_at=fixes.time[:-1].array, finished_at=fixes.time[1:].array)
    matched = match(fixes, town.roads, legs, Settings(match={"vehicle": "taxi"}))
    assert matched.routes[["piece", "leg_id", "mode"]].to_numpy().tolist() == [
        [0, "a", "walk"],
        [1, "b", "taxi"],
        [2, "c", "walk"],
        [3, "d", "taxi"],
    ]
    assert matched.routes.length_m.tolist() == pytest.approx([360, 480, 360, 480], abs=1)
    assert matched.traversals.entered_at.is_monotonic_increasing
    assert set(match(fixes, town.roads, legs, mode="bike").routes["mode"]) == {"bike"}


@pytest.mark.parametrize(
    ("settings", "mode"),
    [({}, "car"), ({"profile": "fleet"}, "taxi"), ({"profile": "fleet", "modes": {"fixed": "bus"}}, "bus")],
)
def test_whole_trips_take_the_mode_of_the_settings(settings, mode):
    town = town_with({})
    assert match(town.fixes("12"), town.roads, settings=Settings(**settings)).routes["mode"].tolist() == [mode]


def test_a_mode_with_no_road_on_the_map_is_off_it_and_an_unknown_mode_is_refused():
    park = DrawnTown(BLOCK, ABCD={"highway": "footway"})
    assert set(match(park.fixes("12"), park.roads, mode="car").matched_fixes.status) == {"off_map"}
    with pytest.raises(TripmillError, match="walk, bike, car, taxi, bus"):
        match(park.fixes("12"), park.roads, mode="foot")


def test_walks_do_not_slow_the_cars():
    town = town_with({})
    drives = pd.concat([town.drive("12", 5, subject=f"car{n}") for n in range(20)])
    walks = pd.concat([town.drive("12", 5, speed_mps=1.2, subject=f"walker{n}") for n in range(20)])
    fixes = pd.concat([drives, walks])
    legs = fixes.groupby("subject", as_index=False).agg(started_at=("time", "min"), finished_at=("time", "max"))
    legs = legs.assign(trip_id=legs.subject, mode=np.where(legs.subject.str.startswith("car"), "car", "walk"))
    together = learn_costs(match(fixes, town.roads, legs), town.roads).frame(town.roads)
    alone = learn_costs(match(drives, town.roads), town.roads).frame(town.roads)
    pd.testing.assert_frame_equal(together[together["mode"] == "car"], alone)
    walked = together[(together["mode"] == "walk") & (together.samples > 0)]
    assert walked.speed_mps.tolist() == pytest.approx([1.2], abs=0.05)
