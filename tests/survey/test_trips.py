import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.projects import assert_same_results
from tests.survey.journeys import HOUR, Track, erratic, lasting_s
from tripmill import Settings, detect_stops, detect_trips, infer_modes
from tripmill.trips import detect_timeline

FLEET = Settings(profile="fleet")


@pytest.mark.parametrize("preset", ["default", "published"])
def test_stops_legs_and_gaps_tile_each_timeline(preset):
    settings = Settings(preset=preset, modes={"fixed": "car"})
    fixes = pd.concat([erratic(seed, f"s{seed}").fixes for seed in range(20)])
    fixes["accuracy_m"] = np.where(np.arange(len(fixes)) // 200 % 5, 10, 900)
    stops = detect_stops(fixes, settings)
    trips, gaps = detect_timeline(fixes, stops, settings)
    parts = [stops, gaps, infer_modes(fixes, stops, trips, settings)]
    assert min(map(len, parts)) > 20
    for subject, rows in pd.concat(parts).sort_values("started_at").groupby("subject"):
        times = fixes.time[fixes.subject == subject]
        assert [*rows.started_at, times.max()] == [times.min(), *rows.finished_at]


def test_speed_comes_from_observed_time_only():
    fixes = Track().ride(150_000, speed_mps=75).silence(45 * HOUR, east=900_000).fixes
    trips, gaps = detect_timeline(fixes)
    assert trips.distance_m.item() / lasting_s(trips)[0] == approx(75, rel=0.01)
    assert trips.is_long_distance.item()
    assert lasting_s(gaps) == [45 * HOUR]


def test_a_trip_runs_from_stop_to_stop_and_says_which_end_is_missing():
    track = Track().ride(2000).stay(HOUR).ride(north=3000).stay(HOUR).ride(2000).silence(9 * HOUR, 9000).ride(2000)
    stops = detect_stops(track.fixes)
    trips = detect_trips(track.fixes)
    assert trips.status.tolist() == ["start_unseen", "complete", "unfinished", "partial"]
    assert trips.loc[1, ["origin_stop_id", "destination_stop_id"]].tolist() == stops.stop_id.tolist()
    assert trips.loc[1, ["origin_lat", "destination_lat"]].tolist() == stops.lat.tolist()


def test_jitter_adds_no_distance():
    trips = detect_trips(Track(step_s=1, noise_m=3).walk(2000).fixes)
    assert trips.distance_m.item() == approx(2000, rel=0.05)


def test_each_run_of_one_label_is_a_trip_whatever_it_contains():
    fixes = Track().ride(3000).stay(HOUR).silence(5 * HOUR, 9000).ride(3000).fixes
    fixes["trip"] = ["a"] * 10 + ["007"] * (len(fixes) - 20) + ["a"] * 10
    trips, gaps = detect_timeline(fixes)
    assert (trips.trip.tolist(), set(trips.status), trips.trip_id.nunique()) == (["a", "007", "a"], {"given"}, 3)
    assert gaps.empty


@pytest.mark.parametrize(("east_m", "trips"), [(0, 2), (9000, 2), (8_000_000, 1)], ids=["parked", "gap", "flight"])
def test_a_label_that_comes_back_after_a_night_begins_a_new_trip_unless_the_night_was_travel(east_m, trips):
    fixes = Track(lat=1).ride(3000).silence(10 * HOUR, east_m).ride(3000).fixes
    assert detect_trips(fixes.assign(trip=1)).trip.tolist() == ["1"] * trips


@pytest.mark.parametrize(
    ("second_hour", "trips_each"), [(46, 2), (23, 1), (25, 1)], ids=["next day", "an hour later", "past midnight"]
)
def test_a_second_night_in_which_vehicles_use_their_label_again_publishes(project, second_hour, trips_each):
    project.only("trips").configure("fleet")
    for hour in (22, second_hour):
        rides = [Track(name, hour, step_s=30, seed=seed).ride(6000).fixes for seed, name in enumerate("ab")]
        project.put(f"gps/{hour}.csv", pd.concat(rides).assign(trip=1))
        project.run()
    assert project.table("trips").subject.value_counts().to_dict() == {"a": trips_each, "b": trips_each}
    project.run(start="clean")
    assert_same_results(project.results(), project.results(run=2))


def metered(*runs):
    """A taxi that drives at 10 m/s, with a fix every 30 s, through runs of (state, fixes)."""
    states = [state for state, count in runs for _ in range(count)]
    fixes = Track(step_s=30).go(30 * (len(states) - 1), 300 * (len(states) - 1)).fixes
    return fixes.assign(occupied=pd.array(states, "boolean"))


def test_each_occupied_run_has_a_status_and_no_vacancy_is_bridged():
    vacant = (False, 1)
    fixes = metered(
        (True, 9), vacant, (True, 9), vacant, (True, 9), vacant, (True, 1), vacant, (True, 300), vacant, (True, 9)
    )
    trips = detect_trips(fixes, settings=FLEET)
    assert trips.status.tolist() == ["cut", "paid", "paid", "too_short", "meter_stuck", "cut"]
    assert trips.occupied.all()


def test_a_fare_is_cut_by_a_gap_or_an_unknown_state():
    fixes = metered((False, 3), (True, 20), (False, 3), (True, 9), (None, 1), (False, 3))
    fixes.loc[12:, "time"] += pd.Timedelta(hours=30)
    assert detect_trips(fixes, settings=FLEET).status.tolist() == ["cut", "cut", "cut"]


@pytest.mark.parametrize(("away_m", "pace", "status"), [(1500, 0.5, "paid"), (20_000, 1, "paid"), (20_000, 0.5, "cut")])
def test_a_fare_after_a_vacant_taxis_silence_is_paid_unless_it_is_well_under_way(away_m, pace, status):
    fixes = metered((False, 5), (True, 20), (False, 3))
    fixes["time"] = fixes.time[0] + (fixes.time - fixes.time[0]) * pace
    fixes.loc[5:, "time"] += pd.Timedelta(hours=2)
    fixes.loc[5:, "lat"] += away_m / 111_000
    assert detect_trips(fixes, settings=FLEET).status.tolist() == [status]


def test_each_subject_is_cut_by_what_its_own_fixes_say():
    plain = Track("van").stay(HOUR).ride(5000).stay(HOUR).fixes
    mixed = pd.concat([metered((False, 5), (True, 9), (False, 5)), plain]).assign(trip=None)
    trips = detect_trips(mixed, settings=FLEET)
    assert trips.status.tolist() == ["paid", "complete"]
    assert trips.occupied.tolist() == [True, pd.NA]


@pytest.mark.parametrize("step_s", [5, 60, 120, 300])
def test_distance_does_not_shrink_with_sparse_fixes(step_s):
    rng = np.random.default_rng(0)
    blocks_m = rng.uniform(500, 5000, 60)
    track = Track()
    for number, block_m in enumerate(blocks_m):
        track.ride(*np.roll([block_m, 0], number), speed_mps=8)
    assert detect_trips(track.fixes[:: step_s // 5]).distance_m.sum() == approx(blocks_m.sum(), rel=0.06)
