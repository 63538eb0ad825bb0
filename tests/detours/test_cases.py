"""Rides on a drawn map, each with the verdict that a fair reviewer would give."""

import re

import numpy as np
import pandas as pd
import pytest
import shapely

from tests.detours.rides import metres_along
from tests.streets import DrawnTown
from tripmill import Settings, score_detours

DRAWING = """
A1-B-------C-2D--E
   |       |
   |   x   |
   |       |
   |       |
   F---3---G
"""
TOWN = DrawnTown(DRAWING, "AB", "BC", "CD", "DE", "BF", "FG", "GC", cell_m=200)
DIRECT = "12"
ROUND_THE_BLOCK = "1BFGC2"


def judge(fixes, town=TOWN, **settings):
    [verdict] = score_detours(fixes, town.roads, settings=Settings(**settings)).itertuples()
    return verdict


def halting(first, then, seconds):
    """A ride that stands still between two drives."""
    out = TOWN.drive(first, 30)
    back = TOWN.drive(then, 30)
    parked = out.iloc[[-1] * (seconds // 30)]
    return pd.concat([out, parked, back], ignore_index=True).assign(time=lambda rows: every(30, rows))


def every(seconds, rows):
    return rows.time[0] + pd.to_timedelta(seconds * np.arange(len(rows)), unit="s")


def test_a_direct_ride_scores_one():
    verdict = judge(TOWN.drive(DIRECT, 30, noise_m=8))
    assert (verdict.reason, verdict.detour_score, verdict.excess_m) == ("direct", 1, 0)


@pytest.mark.parametrize("every_s", [1, 10, 45])
def test_a_case_explains_itself(every_s):
    case = judge(TOWN.drive(ROUND_THE_BLOCK, every_s, noise_m=3))
    assert case.is_detour
    assert (case.reference_m, case.excess_m, case.excess_over_shortest_m) == pytest.approx((2400, 2000, 2000), abs=30)
    assert (case.parts_lat, case.parts_lon) == pytest.approx(TOWN.position(*TOWN.marks["B"]), abs=1e-5)
    assert (case.rejoins_lat, case.rejoins_lon) == pytest.approx(TOWN.position(*TOWN.marks["C"]), abs=1e-5)
    bottom = shapely.Point(TOWN.position(*TOWN.marks["3"])[::-1])
    driven, reference = shapely.from_wkb([case.driven_geometry, case.reference_geometry])
    assert driven.distance(bottom) < 1e-5 < reference.distance(bottom)
    assert case.via_lat < case.parts_lat and "did the passenger ask" in case.explanation
    assert case.excess_s > 0 and case.map_version == TOWN.roads.version


def test_a_jam_on_the_best_route_is_a_delay_though_the_paper_accuses_it():
    jammed = halting("1B", "B2", 14_400).assign(time=lambda rows: every(30, rows))
    assert judge(jammed).reason == "delay"
    usual = pd.concat([TOWN.drive(DIRECT, 30, subject=f"car{n}") for n in range(30)])
    both = score_detours(pd.concat([jammed, usual]), TOWN.roads, settings=Settings(preset="published"))
    assert both.subject[both.is_detour].tolist() == ["car"]


@pytest.mark.parametrize("stray", [0, 3, -1])
def test_a_stray_fix_on_another_road_is_no_detour(stray):
    fixes = TOWN.drive(DIRECT, 40, speed_mps=7).assign(time=lambda rows: every(200, rows))
    fixes.loc[fixes.index[stray], ["lat", "lon"]] = TOWN.position(*TOWN.marks["F" if stray < 0 else "G"])
    assert not judge(fixes).is_detour


def test_a_halt_at_the_farthest_point_is_an_errand_and_one_on_the_way_is_not():
    errand = judge(halting("1BF3", "3GC2", 240))
    assert (errand.reason, errand.pattern) == ("multi_stop", "errand") and "stood still" in errand.explanation
    assert judge(halting("1B", "BFGC2", 240)).reason == "detour"


def test_a_round_trip_is_named_and_not_scored():
    verdict = judge(TOWN.drive("1BFGCB1", 30))
    assert (verdict.reason, verdict.pattern) == ("multi_stop", "round_trip") and np.isnan(verdict.detour_score)


@pytest.mark.parametrize("every_s", [1, 30])
def test_a_ride_that_doubles_back_without_a_halt_had_several_stops(every_s):
    verdict = judge(TOWN.drive("1BFBC2", every_s, noise_m=3))
    assert (verdict.reason, verdict.pattern, verdict.is_detour) == ("multi_stop", "doubles_back", False)
    assert verdict.excess_fare > 0 and verdict.driven_geometry


def test_a_long_haul_by_a_fast_road_is_a_case_unless_it_is_quicker():
    drawing = "A1B-----------C2D\n\n\n\n\n\n  F-----------G"
    fast = {way: {"highway": "motorway", "oneway": "no"} for way in ("BF", "FG", "GC")}
    town = DrawnTown(drawing, "AB", "CD", cell_m=700, BC={"highway": "primary"}, **fast)
    direct = [town.drive("12", 30, speed_mps=10, subject=f"car{n}") for n in range(5)]

    def hauled_at(speed_mps):
        hauls = [town.drive("1BFGC2", 30, speed_mps=speed_mps, subject=f"haul{n}") for n in range(3)]
        fixes = pd.concat(direct + hauls)
        found = score_detours(fixes, town.roads, settings=Settings(costs={"prior_samples": 0}))
        return found.iloc[-1]

    assert (hauled_at(18).reason, hauled_at(18).basis) == ("detour", "roads")
    assert hauled_at(28).reason == "direct"


def test_a_case_reaches_its_ends_and_its_figures_are_the_lengths_of_its_lines():
    fixes = TOWN.drive(ROUND_THE_BLOCK, 30)
    fixes.loc[0, "lat"] += 0.0005
    case = judge(fixes)
    for line, length_m in ((case.driven_geometry, case.driven_m), (case.reference_geometry, case.reference_m)):
        points = shapely.get_coordinates(shapely.from_wkb(line))
        assert points[[0, -1]] == pytest.approx(fixes[["lon", "lat"]].to_numpy()[[0, -1]], abs=1e-4)
        assert metres_along(points) == pytest.approx(length_m, abs=2)
    assert re.search(r"by way of (BF|FG|GC)\?", case.explanation)


def test_the_excess_is_priced_by_the_tariff_and_a_ride_that_is_no_dearer_is_no_case():
    fixes = TOWN.drive(ROUND_THE_BLOCK, 30)
    case = judge(
        fixes, tariff={"currency": "EUR", "flag_fall": 4, "included_m": 3000, "per_km": 2.5, "per_minute": 0.6}
    )
    assert case.excess_fare == pytest.approx(2.5 * 1.4 + 0.6 * case.excess_s / 60, abs=0.05)
    assert f"{case.excess_fare:.2f} EUR" in case.explanation
    assert judge(fixes, tariff={"flag_fall": 20, "included_m": 5000}).reason == "direct"


def test_the_longer_fast_road_and_the_shorter_slow_one_are_both_honest():
    fast = {way: {"highway": "motorway", "oneway": "no"} for way in ("BF", "FG", "GC")}
    town = DrawnTown(DRAWING, "AB", "CD", cell_m=200, BC={"highway": "living_street"}, **fast)
    rides = town.drive(ROUND_THE_BLOCK, 20, speed_mps=20), town.drive(DIRECT, 20, speed_mps=3)
    assert [judge(ride, town).reason for ride in rides] == ["direct", "direct"]


def test_a_one_way_street_excuses_the_way_round_and_driving_against_it_is_no_detour():
    town = DrawnTown(DRAWING, "AB", "CD", "BF", "FG", "GC", cell_m=200, CB={"oneway": "yes"})
    assert not any(judge(town.drive(ride, 10), town).is_detour for ride in (ROUND_THE_BLOCK, DIRECT))


def test_a_ride_that_ends_off_the_map_or_whose_best_route_may_leave_it_is_not_judged():
    assert judge(TOWN.drive("1BFGCx", 30)).reason == "off_map"
    clipped = DrawnTown(DRAWING, "AB", "CD", "BF", "FG", "GC", cell_m=200)
    assert judge(clipped.drive(ROUND_THE_BLOCK, 30), clipped).reason == "off_map"


def test_a_ride_with_a_long_silence_is_a_weak_match():
    fixes = TOWN.drive(ROUND_THE_BLOCK, 30)
    fixes.loc[8:, "time"] += pd.Timedelta(minutes=20)
    assert judge(fixes).reason == "weak_match"


def test_only_paid_rides_are_judged():
    fixes = TOWN.drive(ROUND_THE_BLOCK, 30)
    assert judge(fixes.assign(occupied=False)).reason == "vacant"
    fixes = fixes.drop(columns="trip").assign(occupied=True)
    assert judge(fixes).reason == "cut"
    fixes.loc[[0, len(fixes) - 1], "occupied"] = False
    assert judge(fixes, profile="fleet").is_detour


def test_a_way_that_other_vehicles_usually_drive_is_no_case_whatever_the_map_says():
    rides = [TOWN.drive(DIRECT if n < 5 else ROUND_THE_BLOCK, 30, subject=f"car{n:02}") for n in range(25)]
    assert set(score_detours(pd.concat(rides), TOWN.roads).reason) == {"direct"}


@pytest.mark.parametrize("preset", ["default", "published"])
@pytest.mark.parametrize("fixes", [0, 1, 2])
def test_next_to_no_fixes_give_a_valid_table(fixes, preset):
    whole = score_detours(TOWN.drive(ROUND_THE_BLOCK, 30), TOWN.roads)
    found = score_detours(TOWN.drive(DIRECT, 30)[:fixes], TOWN.roads, settings=Settings(preset=preset))
    assert len(found) == min(fixes, 1) and not found.is_detour.any()
    assert found.dtypes.equals(whole.dtypes)
