"""Berths, anchorages and offshore places."""

import numpy as np
import pandas as pd

from tests.ships.strait import EAST, ROADS, WEST, Ship, places
from tripmill.settings.ships import ShipSettings
from tripmill.ships.kinds import own_kinds

STOPS = {
    "at a quay": (20, 2, 1, None, "berth"),
    "on a quay that the coastline draws too far out": (-170, 2, 1, None, "berth"),
    "warping along a quay": (20, 60, 1, None, "berth"),
    "at a quay, with the status left on": (20, 2, 1, "at_anchor", "berth"),
    "at a long jetty": (800, 2, 9, None, "berth"),
    "at a longer one, by its own word": (2500, 8, 1, "moored", "berth"),
    "switched off on its way in": (600, np.nan, 9, None, "berth"),
    "swinging in a cove": (220, 50, 5, None, "anchorage"),
    "swinging in the roads, with the status left on": (950, 40, 1, "moored", "anchorage"),
    "an hour in the roads at slack water": (800, 3, 1, None, "anchorage"),
    "at a river's quay": (-50_000, 2, 5, None, "berth"),
    "swinging on a lake": (-50_000, 80, 5, None, "anchorage"),
    "held by a river's current, by its own word": (-50_000, 4, 5, "at_anchor", "anchorage"),
    "far out": (60_000, 80, 5, None, "offshore"),
    "far out, by its own word": (60_000, 80, 5, "at_anchor", "anchorage"),
}


def test_a_stops_own_evidence_decides_its_kind():
    stops = pd.DataFrame(STOPS.values(), STOPS.keys(), ["shore_m", "swing_m", "hours", "nav_status", "kind"])
    assert own_kinds(stops.assign(duration_s=stops.hours * 3600), ShipSettings()).to_dict() == stops.kind.to_dict()


def test_the_usual_status_and_the_berths_of_other_ships_settle_a_doubt():
    off_a_jetty = Ship("", WEST + 2000).lie(2).fixes()
    mostly_moored = np.where(off_a_jetty.index < 10, "under_way", "moored")
    river_quay = WEST - 30_000
    expected = [
        (off_a_jetty, "anchorage"),
        (off_a_jetty.assign(nav_status="under_way"), "anchorage"),
        (off_a_jetty.assign(nav_status=mostly_moored), "berth"),
        (Ship("", river_quay).lie(5).fixes(), "berth"),
        (Ship("", river_quay + 100).anchor(5).fixes(), "berth"),
        (Ship("", river_quay + 2000).anchor(5).fixes(), "anchorage"),
    ]
    found = places(*(fixes.assign(subject=f"s{number}") for number, (fixes, _) in enumerate(expected)))
    assert list(found.stop_kinds.kind) == [kind for _, kind in expected]


def test_a_wind_farm_is_no_anchorage_and_a_day_there_is_a_voyage():
    boat = Ship("crew", WEST).lie(10)
    for _ in range(3):
        boat.sail(WEST + 15_000).anchor(3).sail(WEST + 15_800).lie(3).sail(WEST).lie(15)
    found = places(boat.sail(WEST + 15_000).anchor(3))
    assert sorted(found.pois.kind) == ["offshore", "port"]
    assert set(found.stop_kinds.kind) == {"berth", "offshore"}
    assert list(found.calls.wait_s) == [0] * 4
    assert found.pois.port_id.isna().all()


def test_a_rig_a_fishing_boat_and_a_yacht_in_a_far_bay_make_no_call():
    rig = Ship("rig", WEST + 20_000).lie(30)
    fishing = Ship("fishing", WEST + 10_000 + 10_000j).anchor(3).fixes(ship_type="fishing")
    found = places(Ship("other", WEST).lie(9), fishing, rig, Ship("yacht", EAST - 1000).anchor(9))
    assert list(found.pois.sort_values("lon").kind) == ["port", "offshore", "offshore", "anchorage"]
    assert found.pois.port_id.isna().all()
    assert list(found.calls.subject) == ["other"]


def test_roads_that_nobody_left_belong_to_the_great_port_and_not_to_a_nearer_marina():
    fleet = [Ship(f"s{n}", WEST - 8000j).lie(9) for n in range(10)]
    found = places(*fleet, Ship("yacht", WEST + 3000j).lie(9), Ship("waiting", ROADS).anchor(9))
    assert found.pois.port_id.dropna().item() == found.pois.poi_id[0]
    assert found.calls.set_index("subject").loc["waiting", ["status", "berth_s"]].tolist() == ["partial", 0]
