"""Rides set beside those of other vehicles, with a map, with a wrong one and with none."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import shapely

from tests.detours.rides import DIRECT, DRAWING, FAR_ROUND, ROUND, TOWN, WAYS, honest_rides, metres_along, ride
from tests.streets import DrawnTown
from tripmill import TripmillError, learn_peers, score_detours

HONEST = honest_rides(12)


def judged(*rides, roads=None, others=HONEST):
    return score_detours(pd.concat([*others, *rides]), roads).set_index("subject")


def test_a_long_way_round_is_found_with_no_map():
    found = judged(ride(ROUND, "cheat"))
    case = found.loc["cheat"]
    assert found.is_detour.sum() == 1
    assert (case.reason, case.basis, case.peers, case.peers_as_far) == ("detour", "peers", 12, 0)
    assert (case.peer_distance_m, case.reference_m, case.driven_m) == pytest.approx((5600, 5600, 8800), rel=0.03)
    for line, length_m in ((case.driven_geometry, case.driven_m), (case.reference_geometry, case.reference_m)):
        assert metres_along(shapely.get_coordinates(shapely.from_wkb(line))) == pytest.approx(length_m, abs=1)
    assert (case.parts_lat, case.parts_lon) == pytest.approx(TOWN.position(*TOWN.marks["B"]), abs=2e-3)
    assert "12 rides" in case.explanation and "east of the pick-up" in case.explanation


def test_peers_and_a_sound_map_agree():
    case = judged(ride(ROUND, "cheat"), roads=TOWN.roads).loc["cheat"]
    assert (case.reason, case.basis) == ("detour", "both")
    assert (case.reference_m, case.driven_m) == pytest.approx((5600, 8800), abs=30)


@pytest.mark.parametrize("missing", [["BC"], ["CD"], ["EF", "GH"]], ids=["the direct road", "the end", "the way round"])
def test_peers_judge_a_ride_that_the_map_gets_wrong(missing):
    wrong = DrawnTown(DRAWING, *(way for way in WAYS if way not in missing), cell_m=400)
    found = judged(ride(ROUND, "cheat"), roads=wrong.roads)
    assert found.index[found.is_detour].tolist() == ["cheat"]
    assert found.excess_m["cheat"] == pytest.approx(3200, rel=0.1)


def test_a_longer_way_is_honest_if_it_is_quicker():
    found = judged(ride(ROUND, "quick", speed_mps=22), ride(FAR_ROUND, "no quicker", speed_mps=18))
    assert found.index[found.is_detour].tolist() == ["no quicker"]


def test_a_ride_is_timed_against_its_own_hour():
    by_night = [ride(DIRECT, f"night{n}", speed_mps=12, hour=14, seed=n) for n in range(100)]
    by_day = [ride("21", f"day{n}", speed_mps=4, seed=n) for n in range(100)]
    both_ways = [ride("21", f"back{n}", speed_mps=12, hour=14, seed=n) for n in range(100)]
    found = judged(ride(ROUND, "by day", speed_mps=12), others=by_night + by_day + both_ways)
    assert found.reason["by day"] == "direct" and found.peer_time_s["by day"] > 2 * 5600 / 12


def test_a_vehicle_is_not_its_own_peer_and_no_one_vehicle_is_the_measure():
    habit = [ride(ROUND, "cheat", hour=hour) for hour in range(9)]
    assert judged(*habit).is_detour["cheat"].all()
    shuttle = [ride(DIRECT, "shuttle", hour=hour) for hour in range(12)]
    assert judged(ride(ROUND, "other"), others=shuttle).reason["other"] == "few_peers"


def test_peers_run_the_same_way_between_the_same_places():
    found = judged(ride(ROUND[::-1], "back"), ride("1BEF", "elsewhere"))
    assert found.peers[["back", "elsewhere"]].tolist() == [0, 0]
    assert found.detour_score[["back", "elsewhere"]].isna().all()


def test_a_round_trip_needs_neither_peers_nor_a_map():
    tour = judged(ride("1BEFCB1", "tour"), others=[]).loc["tour"]
    assert (tour.reason, tour.pattern) == ("multi_stop", "round_trip")


def test_a_ride_with_no_one_place_to_make_for_wanders():
    corners = [(400, -400), (1000, 700), (2000, -1500), (3000, 700), (4000, -1500), (5000, 700), (6000, -400)]
    points = np.vstack([np.linspace(a, b, 12, endpoint=False) for a, b in pairwise(corners)] + [corners[-1]])
    assert judged(TOWN.fixes_at(points, 20, "lost")).pattern["lost"] == "wanders"


def test_cases_are_ranked_by_how_well_they_stand_up_and_not_by_ratio_alone():
    doubtful = ride(FAR_ROUND, "doubtful", speed_mps=4)
    doubtful.loc[[40, 80], "lat"] -= 0.003
    found = judged(ride(ROUND, "plain"), doubtful, others=honest_rides(20))
    cases = found[found.is_detour].sort_values("detour_score", ascending=False)
    assert cases.index.tolist() == ["plain", "doubtful"] and cases.excess_m.is_monotonic_increasing
    assert cases.detour_score.min() > found.detour_score[~found.is_detour].max()


def test_a_fleet_that_never_halts_where_it_turns_back_is_not_excused_for_turning():
    spur = "1BEBC2"
    assert judged(ride(spur, "turned")).pattern["turned"] == "doubles_back"
    elsewhere = [ride("2CHCB1", f"other{n}", seed=n) for n in range(50)]
    assert judged(ride(spur, "turned"), *elsewhere).reason["turned"] == "detour"


def test_peers_learned_earlier_judge_a_later_night_across_the_180th_meridian():
    town = DrawnTown(DRAWING, *WAYS, cell_m=400, at=(-17, 179.98))
    peers = learn_peers(pd.concat(honest_rides(10, town=town)))
    [case] = score_detours(ride(ROUND, "cheat", town=town, hour=24), peers=peers).itertuples()
    assert case.is_detour and case.peers_version == peers.version
    assert case.excess_m == pytest.approx(3200, rel=0.1)


def test_wrong_peers_are_refused():
    with pytest.raises(TripmillError, match="`peers` must be the result of"):
        score_detours(HONEST[0], peers=HONEST[0])
