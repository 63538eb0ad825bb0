"""Calls and voyages, on ships that are sailed by hand."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.ships.strait import EAST, HOUR, NORTH, ROADS, START, WEST, Ship, hours, metres_from, places, position
from tripmill import TripmillError
from tripmill.attributes import ship_types, subject_attributes

MIDDLE = 30_000 + 0j


def test_no_voyage_crosses_the_months_between_five_separate_days():
    ship = Ship("a", WEST)
    for here, there in [(WEST, EAST), (EAST, WEST), (EAST, WEST), (WEST, EAST), (WEST, EAST)]:
        ship.vanish(24 * 70, here).lie(10).sail(there).lie(10)
    found = places(ship)
    assert list(found.voyages.status) == ["complete"] * 5
    assert found.voyages.duration_s.max() < 2.5 * HOUR
    assert list(found.voyages.distance_m) == [approx(60_000, rel=0.01)] * 5
    assert found.flows.trips.sum() == 5
    assert set(found.calls.status) == {"start_unseen", "unfinished"}


def test_a_voyage_ends_where_the_track_breaks_off():
    silences = {
        "a missing day": (24, MIDDLE + 300),
        "a stop that is all silence": (9, MIDDLE + 300),
        "a silence that could be travel": (7, MIDDLE + 2 * NORTH),
        "a gap": (4, MIDDLE + 3000),
    }
    ships = [Ship(name, WEST).lie(3).sail(MIDDLE).vanish(*how).sail(EAST).lie(3) for name, how in silences.items()]
    found = places(*ships)
    for name, (silent_h, _) in silences.items():
        left, arrived = found.voyages[found.voyages.subject == name].itertuples()
        assert (left.status, arrived.status) == ("unfinished", "start_unseen"), name
        assert pd.isna(left.destination_poi_id) and pd.isna(arrived.origin_poi_id)
        assert (arrived.started_at - left.finished_at).total_seconds() == approx(silent_h * HOUR, abs=300)
        assert left.distance_m == approx(30_000, abs=1200)
    assert found.flows.empty


def test_a_short_silence_at_sea_and_a_long_one_at_a_berth_break_nothing():
    ship = Ship("a", EAST).lie(2).sail(40_000).vanish(0.7, 20_000).sail(WEST).lie(1).vanish(12, WEST).lie(1)
    found = places(ship.sail(EAST).lie(2))
    assert list(found.voyages.status) == ["complete"] * 2
    assert found.calls.status[1] == "complete"
    assert found.calls.berth_s[1] == approx(14 * HOUR, abs=300)
    assert found.silences.empty


def test_an_outage_of_the_feed_breaks_a_call_too():
    """The ferry may have sailed and come back. That the other ship was lost at sea shows that it did not switch off."""
    ferry = Ship("ferry", MIDDLE).sail(WEST).lie(1).vanish(15, WEST).lie(1).sail(MIDDLE)
    other = Ship("other", EAST).lie(1).sail(MIDDLE).vanish(15.5, MIDDLE + NORTH).sail(EAST + NORTH)
    calls = places(ferry, other).calls.query("subject == 'ferry'")
    assert list(calls.status) == ["unfinished", "start_unseen"]
    assert hours(calls.berth_s) == [approx(1, abs=0.1)] * 2


@pytest.mark.parametrize(("interval_s", "minutes"), [(10, 4), (600, 20), (1800, 20)])
def test_a_ferry_calls_at_both_ends(interval_s, minutes):
    found = places(Ship("ferry", WEST).lie(6).ply(11, minutes).sail(WEST).lie(6).fixes(interval_s))
    assert len(found.pois) == 2
    assert len(found.calls) == 13
    assert (found.voyages.origin_poi_id != found.voyages.destination_poi_id).all()
    assert list(found.voyages.status) == ["complete"] * 12
    assert found.voyages.distance_m.median() == approx(60_000, rel=0.1)
    assert found.calls.berth_s[1:-1].median() == approx(60 * minutes, abs=max(interval_s, 120))


def test_a_turnaround_between_two_fixes_is_a_call_only_where_a_port_is_known():
    ferry = Ship("ferry", WEST).lie(3.05).sail(EAST).lie(0.2).sail(WEST).lie(3).fixes(1800)
    assert metres_from(ferry, EAST).min() > 1500
    assert len(places(ferry).calls) == 2
    calls = places(ferry, Ship("other", EAST).lie(8)).calls.query("subject == 'ferry'")
    assert list(calls.stops) == [1, 0, 1]
    assert calls.poi_id.nunique() == 2


def test_a_pier_with_one_ferry_is_a_port_among_many_ships():
    """So high a strictness asks for as much evidence as a nation's AIS does."""
    found = places(Ship("ferry", WEST).lie(6).ply(16, 15), settings={"pois": {"strictness": 3}})
    assert list(found.pois.kind) == ["port", "port"]
    assert len(found.calls) == 17


def test_ships_that_pass_slow_down_or_turn_off_a_port_make_no_call():
    passing = Ship("passing", WEST + 200 - 9000j).sail(WEST + 200 + 9000j)
    slowing = Ship("slowing", WEST + 200 - 20_000j).sail(WEST + 200 - 2000j).sail(WEST + 200 + 2000j, mps=2)
    turning = Ship("turning", MIDDLE).sail(WEST + 3000, MIDDLE)
    ships = (Ship("moored", WEST).lie(8), passing, slowing.sail(WEST + 200 + 20_000j), turning)
    found = places(
        *(ship.fixes(step_s).assign(subject=f"{ship.subject} {step_s}") for ship in ships for step_s in (30, 600))
    )
    assert set(found.calls.subject) == set(found.visits.subject) == {"moored 30", "moored 600"}


def test_calls_at_the_edges_of_the_data_are_marked_and_left_out_of_durations():
    found = places(
        Ship("both", EAST + NORTH).sail(WEST).lie(4).sail(MIDDLE),
        Ship("first", WEST).lie(30).sail(MIDDLE),
        Ship("last", MIDDLE).sail(WEST).lie(30),
        Ship("neither", WEST).lie(40),
        Ship("warping", WEST + 400j).sail(WEST, mps=1).lie(30).sail(MIDDLE),
    )
    assert list(found.calls.status) == ["complete", "start_unseen", "unfinished", "partial", "start_unseen"]
    assert hours(found.pois.typical_stay_s) == hours(found.port_times.median_berth_s) == [4]
    assert found.port_times[["calls", "timed_calls"]].to_numpy().tolist() == [[5, 1]]


@pytest.fixture(scope="module")
def roadstead():
    """Eight ships wait long in the roads, and lie briefly at the quay."""
    ships = [
        Ship(f"s{n}", EAST, hour=n).lie(2).sail(ROADS + 300j * n).anchor(30).sail(WEST + 50j * n).lie(3).sail(MIDDLE)
        for n in range(8)
    ]
    return places(*ships, names=pd.DataFrame([{"name": "Westport", **position(WEST)}]))


def test_a_port_with_a_busy_roadstead_lies_at_its_berths_and_owns_the_anchorage(roadstead):
    pois = roadstead.pois.dropna(subset="name").set_index("name")
    assert pois.kind.to_dict() == {"Westport": "port", "Westport anchorage": "anchorage"}
    assert metres_from(pois, WEST)["Westport"] < 300
    assert pois.port_id["Westport anchorage"] == pois.poi_id["Westport"]
    assert list(roadstead.stop_kinds.kind) == ["berth", "anchorage", "berth"] * 8


def test_a_call_holds_the_wait_and_the_berth(roadstead):
    calls = roadstead.calls.query("port_name == 'Westport'")
    assert (hours(calls.wait_s), hours(calls.berth_s)) == ([approx(30, abs=0.1)] * 8, [approx(3, abs=0.1)] * 8)
    assert set(calls.status) == {"complete"}
    assert roadstead.flows[["destination_name", "trips"]].to_numpy().tolist() == [["Westport", 8]]


def test_each_day_of_a_port_counts_its_arrivals_and_the_ships_that_lay_there(roadstead):
    days = roadstead.port_days.query("port_name == 'Westport'")
    assert list(days.day.dt.day) == [6, 7]
    counts = days[["arrivals", "ships_at_anchor", "ships_at_berth", "departures"]]
    assert counts.to_numpy().tolist() == [[8, 8, 0, 0], [0, 8, 8, 8]]
    assert days.median_wait_s.iloc[0] == approx(30 * HOUR, abs=400)
    assert days.heard_s.iloc[0] == 24 * HOUR > days.heard_s.iloc[1]


def test_a_shift_of_berth_stays_one_call_and_a_stop_at_sea_ends_no_voyage():
    ship = Ship("a", WEST).lie(9).sail(WEST + 1000j, mps=1).lie(9).sail(ROADS).anchor(2)
    found = places(ship.sail(MIDDLE + NORTH / 2).anchor(2).sail(EAST + NORTH).lie(9))
    assert list(found.calls.stops) == [3, 1]
    assert (found.calls.wait_s[0], hours(found.calls.anchor_s)[0], hours(found.calls.berth_s)[0]) == (0, 2, 18)
    assert found.voyages[["trips", "status"]].to_numpy().tolist() == [[2, "complete"]]


def test_a_wait_belongs_to_the_port_at_which_the_ship_then_berths():
    neighbour = WEST + 15_000j
    found = places(Ship("a", MIDDLE).sail(ROADS).anchor(5).sail(neighbour).lie(4), Ship("b", WEST).lie(9))
    call = found.calls.iloc[0]
    assert len(found.calls) == 2
    assert call.wait_s == approx(5 * HOUR, abs=400)
    assert metres_from(found.pois.set_index("poi_id"), neighbour)[call.poi_id] < 100
    assert found.pois.port_id.dropna().item() == call.poi_id


def test_whatever_ships_do_their_calls_and_voyages_follow_each_other_and_cross_no_long_silence():
    rng = np.random.default_rng(0)
    spots = [WEST, WEST + 900j, WEST + 5000j, ROADS, ROADS + 300, MIDDLE, EAST, EAST - 700, WEST - 20_000]
    fixes = []
    for number in range(30):
        ship = Ship(f"s{number}", rng.choice(spots), hour=rng.uniform(0, 30))
        for _ in range(rng.integers(1, 25)):
            ship.sail(rng.choice(spots) + 20 * rng.normal(), mps=rng.uniform(1, 12))
            ship.lie(rng.choice([0.01, 0.1, 0.4, 3]), swing_m=rng.choice([0, 100]))
            if rng.random() < 0.2:
                ship.vanish(rng.choice([0.6, 3, 8, 30]), rng.choice([ship.body.here, *spots]))
        fixes.append(ship.fixes(rng.choice([23.7, 60, 600, 2000, 4000]), noise_m=rng.choice([0, 2, 20])))
    found = places(*fixes)
    calls, voyages = found.calls, found.voyages
    assert calls.status.nunique() == 4 and voyages.status.nunique() == 3
    assert calls.call_id.is_unique and voyages.voyage_id.is_unique and found.pois.poi_id.is_unique
    assert (calls.anchor_s + calls.berth_s <= calls.duration_s + 1e-3).all()
    both = pd.concat([calls, voyages]).sort_values(["subject", "started_at", "finished_at"])
    assert (both.started_at <= both.finished_at).all()
    assert not (both.started_at < both.groupby("subject").finished_at.shift()).any()
    pairs = voyages.merge(found.silences, on="subject")
    assert len(pairs) > 0
    assert not ((pairs.started_at_x < pairs.finished_at_y) & (pairs.started_at_y < pairs.finished_at_x)).any()


def test_types_split_calls_and_flows_and_the_register_wins():
    fixes = [Ship(name, WEST).lie(3).sail(EAST).lie(3).fixes(ship_type="cargo") for name in "abc"]
    fixes[2]["ship_type"] = None
    register = pd.DataFrame({"subject": ["b"], "Vessel Type": "tanker", "flag": "DK"})
    found = places(*fixes, subjects=register)
    for table in (found.flows, found.voyages):
        assert list(table.ship_type.fillna("")) == ["cargo", "tanker", ""]
    assert found.port_times.calls.sum() == len(found.port_times) == 6
    attributes = subject_attributes(register[["subject"]], register)
    assert ship_types(attributes, "flag").to_dict() == {"b": "DK"}
    with pytest.raises(TripmillError, match="no such attribute; they have Vessel Type, flag"):
        ship_types(attributes, "owner")


def test_a_voyage_on_an_excluded_day_leaves_the_flows():
    excluding = pd.DataFrame({"subject": ["a"], "started_at": START + pd.Timedelta("30h"), "action": "exclude_day"})
    found = places(Ship("a", WEST).lie(3).sail(EAST).lie(24).sail(WEST).lie(3), corrections=excluding)
    assert (len(found.voyages), found.flows.trips.sum()) == (2, 1)


def test_a_long_silence_at_sea_has_its_ends_and_is_no_outage_while_others_are_heard():
    dark = Ship("dark", WEST).lie(2).sail(MIDDLE).vanish(10, MIDDLE + NORTH).sail(EAST + NORTH).lie(2)
    silence = places(dark, Ship("b", WEST).lie(20)).silences.iloc[0]
    assert (silence.duration_s, silence.outage_s) == (approx(10 * HOUR, abs=240), 0)
    assert (silence.origin_lon, silence.destination_lat) == approx(
        (position(MIDDLE)["lon"], position(NORTH)["lat"]), abs=0.01
    )
    assert silence.distance_m == approx(abs(NORTH), rel=0.02)
