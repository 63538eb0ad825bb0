"""What is a stop, what is a transfer, and what a setting may not do."""

from itertools import pairwise

import pandas as pd
import pytest
from pytest import approx

from tests.survey.journeys import HOUR, MINUTE, Track, erratic, lasting_s
from tests.transit.maps import line, stops, transit
from tripmill import Settings, clean_fixes, detect_stops, detect_trips
from tripmill.simulator import make_town, simulate_people
from tripmill.trips import detect_timeline


@pytest.mark.parametrize("source", ["town", "erratic"])
def test_a_longer_least_duration_never_adds_a_stop_or_a_trip(source):
    if source == "town":
        fixes = simulate_people(make_town(), people=4, days=3, interval_s=15).fixes
    else:
        fixes = pd.concat([erratic(seed, f"s{seed}").fixes for seed in range(30)])
    results = []
    for least_s in (300, 600, 900, 1800, 3600):
        settings = Settings(stops={"min_duration_s": least_s})
        found = detect_stops(fixes, settings)
        results.append((set(found.stop_id), detect_trips(fixes, found, settings).subject.value_counts()))
    for (stop_ids, trips), (later_ids, later_trips) in pairwise(results):
        assert later_ids <= stop_ids
        assert (later_trips.sub(trips, fill_value=0) <= 0).all()
    assert len(results[-1][0]) < len(results[0][0])


@pytest.mark.parametrize(
    "halt",
    [
        lambda track: track.silence(20 * MINUTE, east=110),
        lambda track: track.stay(7 * MINUTE).go(6 * MINUTE, east=95).stay(7 * MINUTE),
        lambda track: track.stay(20 * MINUTE),
    ],
    ids=["indoors", "browsing", "standing"],
)
def test_only_a_vehicle_is_in_a_jam(halt):
    track = halt(Track().stay(HOUR).go(4 * MINUTE, east=180).go(3 * MINUTE, east=180)).go(5 * MINUTE, east=300)
    assert lasting_s(detect_stops(track.stay(HOUR).fixes))[1:-1] == [approx(20 * MINUTE, abs=150)]


@pytest.mark.parametrize("speed_mps", [4.5, 8, 14], ids=["bicycle", "town car", "car"])
@pytest.mark.parametrize(
    "errand",
    [
        lambda track: track.stay(9 * MINUTE),
        lambda track: track.silence(9 * MINUTE),
        lambda track: track.walk(north=160).stay(9 * MINUTE).walk(north=-160),
    ],
    ids=["seen", "silent", "parked nearby"],
)
@pytest.mark.parametrize("has_lines", [False, True])
def test_an_errand_on_the_way_is_an_activity_even_at_a_bus_stop(speed_mps, errand, has_lines):
    track = errand(Track().stay(HOUR).ride(4000, speed_mps=speed_mps)).ride(4000, speed_mps=speed_mps).stay(HOUR)
    known = transit(line("bus", "1", (0, 0), (8000, 0)), stops("bus", (4000, 0))) if has_lines else None
    assert detect_stops(track.fixes, transit=known).is_transfer.tolist() == [False] * 3


@pytest.mark.parametrize(("stop_east_m", "is_transfer"), [(500, True), (1300, False), (30_000, True)])
def test_one_transfers_where_something_stops_unless_the_map_is_blank_there(stop_east_m, is_transfer):
    fixes = Track().stay(HOUR).walk(500).stay(8 * MINUTE).ride(north=5000).stay(HOUR).fixes
    assert detect_stops(fixes, transit=transit(stops("bus", (stop_east_m, 0)))).is_transfer[1] == is_transfer


@pytest.mark.parametrize("second", ["bus", "metro"])
def test_a_change_of_lines_needs_no_walk(second):
    fixes = Track().stay(HOUR).ride(4000).stay(8 * MINUTE).ride(north=4000).stay(HOUR).fixes
    lines = (line("bus", "1", (0, 0), (4000, 0)), line(second, "2", (4000, 0), (4000, 4000)), stops("bus", (4000, 0)))
    assert detect_stops(fixes, transit=transit(*lines)).is_transfer.tolist() == [False, True, False]


@pytest.mark.parametrize(("profile", "step_s"), [("people", 5), ("fleet", 5), ("fleet", 60), ("fleet", 180)])
@pytest.mark.parametrize("wakes_m", [800, 1800])
def test_a_tracker_that_wakes_down_the_road_was_parked_where_it_fell_silent(profile, step_s, wakes_m):
    fixes = Track(step_s=step_s).ride(9000).silence(10 * HOUR, east=wakes_m).ride(9000).fixes
    found = detect_stops(fixes, Settings(profile=profile))
    assert lasting_s(found) == [approx(10 * HOUR - wakes_m / 12, abs=30)]
    assert found.lon.item() == approx(fixes.lon[fixes.time == found.started_at.item()].item())


@pytest.mark.parametrize(("hours", "away_m", "count"), [(40, 20, 1), (90, 150, 1), (40, 900, 0), (200, 20, 0)])
def test_a_silence_of_days_is_a_stop_if_it_ends_at_the_same_door(hours, away_m, count):
    found = detect_stops(Track().walk(900).silence(hours * HOUR, north=away_m).walk(north=900).fixes)
    assert lasting_s(found) == [approx(hours * HOUR, abs=200)] * count
    assert (found.observed_s < 100).all()


@pytest.mark.parametrize("away_m", [40, 100, 170, 240])
@pytest.mark.parametrize("silent_s", [200, 310, 330, 400, 490, 600])
def test_a_silence_over_a_short_way_is_part_of_the_stop_or_the_walk(away_m, silent_s):
    on_the_way = Track().stay(HOUR).walk(600).silence(silent_s, east=away_m).walk(600).stay(HOUR)
    at_the_door = Track().stay(HOUR).walk(600).silence(silent_s, east=away_m).stay(HOUR)
    trips, gaps = detect_timeline(pd.concat([on_the_way.fixes, at_the_door.fixes.assign(subject="bob")]))
    assert gaps.empty and set(trips.status) == {"complete"}


@pytest.mark.parametrize(("away_m", "lone_fixes", "step_s"), [(8000, 1, 300), (8000, 2, 600), (1500, 1, 300)])
def test_lone_fixes_far_from_home_make_no_trips(away_m, lone_fixes, step_s):
    track = Track(step_s=step_s, noise_m=10).stay(HOUR)
    for _ in range(4):
        track.silence(step_s, east=away_m)
        for _ in range(lone_fixes - 1):
            track.silence(step_s)
        track.silence(step_s, east=-away_m).stay(1.5 * HOUR)
    fixes = clean_fixes(track.fixes).fixes
    assert lasting_s(detect_stops(fixes)) == [track.times[-1]]
    assert detect_trips(fixes).empty


def test_a_drive_there_and_back_with_sparse_fixes_is_kept():
    fixes = Track(step_s=300).stay(HOUR).ride(8000).stay(600).ride(-8000).stay(HOUR).fixes
    assert clean_fixes(fixes).rejects.empty


@pytest.mark.parametrize(("strays", "step_s", "off_deg"), [(6, 30, 11.7), (25, 30, 11.7), (90, 1, 1), (8, 60, 0.3)])
def test_a_run_of_fixes_from_far_away_adds_no_distance(strays, step_s, off_deg):
    fixes = Track(step_s=step_s).stay(HOUR).ride(60_000, speed_mps=20).stay(HOUR).fixes
    first = (HOUR + 900) // step_s
    fixes.loc[first : first + strays - 1, "lat"] += off_deg
    cleaned = clean_fixes(fixes)
    assert len(cleaned.rejects) == strays
    assert detect_trips(cleaned.fixes).distance_m.tolist() == [approx(60_000, rel=0.02)]


def test_a_jump_there_and_back_is_drift_but_a_walk_next_door_is_not():
    drift = Track(step_s=60).stay(HOUR).silence(200, east=180).stay(8 * MINUTE).silence(200, east=-180).stay(HOUR)
    errand = Track().stay(HOUR).walk(180).stay(8 * MINUTE).walk(-180).stay(HOUR)
    assert (len(detect_stops(drift.fixes)), len(detect_stops(errand.fixes))) == (1, 3)


def test_fixes_that_admit_their_error_do_not_break_a_wait():
    track = Track(step_s=60).walk(900)
    for _ in range(4):
        track.stay(60).silence(60, north=110).silence(60, north=-110)
    fixes = track.walk(900).fixes
    accuracy_m = fixes.lat.gt(48.2005).map({True: 150.0, False: 10.0})
    assert (len(detect_stops(fixes)), len(detect_stops(fixes.assign(accuracy_m=accuracy_m)))) == (0, 1)


def test_the_minutes_that_a_receiver_takes_to_start_are_no_stop():
    assert detect_stops(Track().silence(7 * MINUTE, east=50).ride(5000).fixes).empty
