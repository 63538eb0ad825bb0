"""The time that a receiver was frozen is untracked, and the rest of its day counts."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

from tests.projects import Sandbox, assert_same_results
from tests.survey.journeys import HOUR, MINUTE, Track, at, lasting_s
from tripmill import Settings, clean_fixes, detect_stops, infer_modes
from tripmill.cleaning import judge_records
from tripmill.trips import detect_timeline


def frozen(track, since, until):
    """The track's fixes, from a receiver that is stuck between two hours and reports 5 m/s meanwhile."""
    fixes = track.fixes.assign(speed_mps=0.0).round({"lat": 7, "lon": 7})
    stuck = fixes.index[fixes.time.between(at(since), at(until))]
    fixes.loc[stuck, ["lat", "lon", "speed_mps"]] = [fixes.lat[stuck[0]], fixes.lon[stuck[0]], 5.0]
    return fixes


def timeline(records, settings=None):
    fixes = clean_fixes(records, settings).fixes
    return detect_stops(fixes, settings), *detect_timeline(fixes, settings=settings)


@pytest.mark.parametrize("preset", ["default", "published"])
@pytest.mark.parametrize("profile", ["people", "fleet", "ships"])
def test_a_freeze_is_a_gap_even_if_it_ends_where_it_began(profile, preset):
    others = [Track(name, step_s=60).until(23).fixes for name in ("abe", "bob")]
    records = pd.concat([*others, frozen(Track(step_s=60).until(23), 4, 20)])
    stops, trips, gaps = timeline(records, Settings(profile=profile, preset=preset))
    assert stops.subject.tolist() == ["abe", "ann", "ann", "bob"]
    assert lasting_s(stops) == [23 * HOUR, 4 * HOUR, 3 * HOUR - MINUTE, 23 * HOUR]
    assert (gaps.subject.tolist(), lasting_s(gaps)) == (["ann"], [16 * HOUR + MINUTE])
    assert trips.empty


def test_two_stops_are_not_merged_across_a_short_freeze():
    stops, _, gaps = timeline(frozen(Track(step_s=30).until(4), 2, 2.2))
    assert (len(stops), lasting_s(gaps)) == (2, [750])


def test_a_freeze_in_a_tunnel_is_part_of_the_trip():
    stops, trips, gaps = timeline(frozen(Track(step_s=30).ride(43_200), 0.4, 0.6))
    assert (len(stops), len(gaps)) == (0, 0)
    assert (trips.distance_m.item(), trips.observed_s.item()) == (approx(43_200, rel=0.01), HOUR - 750)


def test_a_function_that_finds_its_own_stops_and_trips_finds_the_same():
    track = Track(step_s=30).until(1).ride(6000).until(9).walk(400).stay(HOUR).ride(6000).stay(HOUR)
    fixes = judge_records(frozen(track, 2, 9.2)).fixes
    stops = detect_stops(fixes)
    trips, _ = detect_timeline(fixes, stops)
    assert len(trips) == 2
    assert_frame_equal(infer_modes(fixes), infer_modes(fixes, stops, trips))


def test_a_freeze_at_either_end_of_the_data_is_no_stop():
    records = pd.concat([frozen(Track("abe", step_s=60).until(9), 1, 9), frozen(Track(step_s=60).until(9), 0, 8)])
    stops, trips, _ = timeline(records)
    assert lasting_s(stops) == [HOUR, HOUR - MINUTE]
    assert trips.empty


def test_a_day_frozen_for_sixteen_hours_is_not_valid_in_nights_or_at_once(project, tmp_path):
    track = Track(step_s=60).until(26).ride(6000).until(27).ride(-6000).until(71.9)
    records = frozen(track, 30, 46)
    for night, (since, until) in enumerate([(0, 30.1), (40, 72), (30.1, 40)]):
        project.put(f"gps/{night}.csv", records[records.time.between(at(since), at(until), "left")])
        project.only("survey").run(retrain=night == 2)
    at_once = Sandbox(tmp_path / "at once").only("survey")
    at_once.put("gps/all.csv", records)
    at_once.run()
    assert_same_results(project.results(), at_once.results())

    days = project.table("days").sort_values("day")
    assert days.status.tolist() == ["stayed_home", "incomplete", "stayed_home"]
    assert days.untracked_s.iloc[1] == approx(16 * HOUR, abs=2 * MINUTE)
    assert days.trips.tolist() == [0, 2, 0]
    assert set(project.table("coverage").health) == {"ok"}
    columns = ["started_at", "finished_at"]
    for name, from_library in zip(["stops", "trips", "gaps"], timeline(records), strict=True):
        stored = project.table(name).sort_values("started_at", ignore_index=True)
        assert_frame_equal(stored[columns], from_library[columns])
