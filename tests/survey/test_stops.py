import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.survey.journeys import HOUR, MINUTE, Track, at, erratic, lasting_s, towards
from tripmill import Settings, detect_stops, detect_trips
from tripmill.trips import detect_timeline

PUBLISHED = Settings(preset="published")


def test_a_silence_that_ends_far_away_is_a_gap_after_the_stop():
    fixes = Track().stay(30 * MINUTE).silence(2 * HOUR, east=5000).fixes
    stops = detect_stops(fixes)
    trips, gaps = detect_timeline(fixes)
    assert (lasting_s(stops), stops.observed_s.tolist(), stops.status.tolist()) == ([1800], [1800], ["partial"])
    assert lasting_s(gaps) == [2 * HOUR]
    assert trips.empty


def test_a_short_first_stop_is_kept_and_marked():
    stops = detect_stops(Track().stay(8 * MINUTE).walk(1500).fixes)
    assert stops.status.tolist() == ["start_unseen"]


def test_a_silence_behind_a_door_is_one_stop_of_which_little_is_observed():
    fixes = Track().walk(600).silence(3 * HOUR, north=120).walk(north=600).fixes
    stops = detect_stops(fixes)
    assert lasting_s(stops) == [approx(3 * HOUR, abs=150)]
    assert stops.observed_s.item() < 100
    assert detect_stops(fixes, PUBLISHED).empty


def test_the_walk_out_of_a_silence_is_no_part_of_the_stop():
    stops = detect_stops(Track().walk(600).silence(HOUR, east=720).walk(600).fixes)
    assert lasting_s(stops) == [approx(HOUR - 600, abs=20)]


@pytest.mark.parametrize(
    "track",
    [
        Track().walk(400).silence(20 * MINUTE, east=8000).walk(400),
        Track().ride(3000).silence(8 * MINUTE, east=900).ride(3000),
    ],
    ids=["metro", "slow tunnel"],
)
def test_travel_through_a_silence_is_part_of_one_trip(track):
    trips, gaps = detect_timeline(track.fixes)
    assert (len(detect_stops(track.fixes)), len(trips), len(gaps)) == (0, 1, 0)
    assert trips.distance_m.item() == approx(track.points[-1][0], rel=0.02)


def test_no_stop_spans_years():
    assert detect_stops(Track().silence(4 * 365 * 24 * HOUR).stay(45).fixes).empty


def test_the_first_and_last_stops_are_kept_and_marked():
    fixes = Track().stay(HOUR).ride(5000).stay(HOUR).ride(-5000).stay(20 * MINUTE).fixes
    stops = detect_stops(fixes)
    assert stops.status.tolist() == ["start_unseen", "complete", "unfinished"]
    assert (stops.started_at.iloc[0], stops.finished_at.iloc[-1]) == (fixes.time.min(), fixes.time.max())


@pytest.mark.parametrize("drift_s", [10, 100, 200, 400])
def test_indoor_drift_makes_no_trips(drift_s):
    track = Track().stay(60)
    for turn in range(8):
        away = towards(turn, 150)
        track.go(5, *away).stay(drift_s if turn else 10).go(5, *-away).stay(HOUR)
    fixes = track.go(20, east=150).fixes
    assert lasting_s(detect_stops(fixes)) == [track.times[-1]]
    assert detect_trips(fixes).empty


def test_a_stray_fix_does_not_part_a_stop_but_a_quick_errand_does():
    stray = Track().stay(HOUR).go(5, east=3000).go(5, east=-3000).stay(HOUR)
    errand = Track().stay(HOUR).ride(3000).ride(-3000).stay(HOUR)
    assert (len(detect_stops(stray.fixes)), len(detect_stops(errand.fixes))) == (1, 2)


def stop_and_go():
    track = Track().ride(4000)
    for _ in range(8):
        track.stay(170).ride(60, speed_mps=3)
    return track.ride(4000, speed_mps=8)


@pytest.mark.parametrize("track", [stop_and_go(), Track().ride(4000).go(15 * MINUTE, east=300).ride(4000)])
def test_a_jam_is_no_stop(track):
    assert detect_stops(track.fixes).empty
    assert len(detect_stops(track.fixes, Settings(stops={"max_jam_s": 0})))


@pytest.mark.parametrize("speed_mps", [1.3, 7, 20])
def test_six_minutes_of_standing_still_are_a_stop_at_any_speed(speed_mps):
    fixes = Track().go(900, 900 * speed_mps).stay(6 * MINUTE).go(900, 900 * speed_mps).fixes
    assert lasting_s(detect_stops(fixes)) == [approx(6 * MINUTE, abs=90)]


@pytest.mark.parametrize("indoors", [Track.stay, Track.silence])
def test_shops_along_one_street_are_no_jam(indoors):
    track = Track().walk(1000)
    for _ in range(4):
        indoors(track, 12 * MINUTE).walk(300)
    assert len(detect_stops(track.walk(1000).fixes)) == 4


def test_a_wait_for_the_bus_is_a_transfer_inside_one_trip_and_a_shop_is_not():
    track = (
        Track().stay(HOUR).walk(500).stay(8 * MINUTE).ride(north=5000).walk(400).stay(8 * MINUTE).walk(400).stay(HOUR)
    )
    stops = detect_stops(track.fixes)
    assert stops.is_transfer.tolist() == [False, True, False, False]
    assert detect_trips(track.fixes).destination_stop_id.tolist() == stops.stop_id[2:].tolist()


def test_a_wait_on_a_platform_with_no_signal_is_found_when_the_train_is_seen_to_leave():
    stops = detect_stops(Track().walk(600).silence(9 * MINUTE, east=1500).ride(6000, speed_mps=15).fixes)
    assert lasting_s(stops) == [approx(440, abs=20)]
    assert stops.is_transfer.all()


def test_coarse_fixes_make_a_stop_only_if_they_last():
    def stops(held_s):
        fixes = Track(step_s=30).ride(5000).go(30, 4000).stay(held_s).go(30, 4000).ride(5000).fixes
        return detect_stops(fixes.assign(accuracy_m=np.where(fixes.lon.between(16.49, 16.55), 2000, 10)))

    assert stops(10 * MINUTE).empty
    assert lasting_s(stops(2 * HOUR)) == [2 * HOUR]


@pytest.mark.parametrize("settings", [None, PUBLISHED])
@pytest.mark.parametrize(
    "fixes", [Track().fixes[:0], Track().fixes, Track(noise_m=0).stay(5).fixes, Track().ride(20_000).fixes]
)
def test_tracks_with_no_stop_give_valid_tables(fixes, settings):
    stops = detect_stops(fixes, settings)
    usual = erratic(0).fixes
    assert stops.empty
    assert stops.dtypes.equals(detect_stops(usual).dtypes)
    assert detect_trips(fixes, stops, settings).dtypes.equals(detect_trips(usual).dtypes)


@pytest.mark.parametrize("minutes", [10, 1000])
def test_a_day_parked_is_one_stop_whatever_the_least_duration(minutes):
    settings = Settings(stops={"min_duration_s": minutes * MINUTE})
    assert lasting_s(detect_stops(Track(step_s=1).stay(24 * HOUR).fixes, settings)) == [24 * HOUR]


def test_a_hundred_thousand_calls_at_one_depot_are_as_many_stops():
    north_deg = np.tile([0, 0, 0, 0.1], 100_000)
    time = at(0) + pd.to_timedelta(np.arange(len(north_deg)) * 600, unit="s")
    fixes = pd.DataFrame({"subject": "van", "time": time, "lat": 48 + north_deg, "lon": 16.0})
    assert len(detect_stops(fixes, Settings(profile="fleet"))) == 100_000


@pytest.mark.parametrize("preset", ["default", "published"])
def test_a_ship_on_the_180th_meridian_makes_one_stop(preset):
    fixes = Track(step_s=30, lat=-17, lon=180).stay(6 * HOUR).fixes
    stops = detect_stops(fixes, Settings(profile="ships", preset=preset))
    assert fixes.lon.min() < -179 < 179 < fixes.lon.max()
    assert (abs(stops.lon.item()), stops.radius_m.item()) == (approx(180, abs=1e-4), approx(12, abs=8))


def test_a_ship_swinging_at_anchor_with_sparse_reports_makes_one_stop():
    track = Track(step_s=360).ride(20_000, speed_mps=6)
    for step in np.diff(towards(np.linspace(0, 12, 120), 300)).T:
        track.go(360, *step)
    assert lasting_s(detect_stops(track.fixes, Settings(profile="ships"))) == [approx(12 * HOUR, abs=900)]


def test_as_published_only_stops_over_ten_minutes_count():
    fixes = Track().ride(3000).stay(9 * MINUTE).ride(3000).stay(11 * MINUTE).ride(3000).fixes
    assert lasting_s(detect_stops(fixes, PUBLISHED)) == [approx(11 * MINUTE, abs=15)]


@pytest.mark.parametrize("settings", [None, PUBLISHED])
def test_order_threads_and_other_subjects_change_nothing(settings):
    tracks = [erratic(seed, name).fixes for seed, name in enumerate(["007", "10", "9"])]
    shuffled = pd.concat(tracks).sample(frac=1, random_state=0)
    before = shuffled.copy()
    for detect in (detect_stops, detect_trips):
        alone = pd.concat([detect(fixes, settings=settings, threads=1) for fixes in tracks], ignore_index=True)
        pd.testing.assert_frame_equal(detect(shuffled, settings=settings, threads=3), alone, check_exact=True)
    pd.testing.assert_frame_equal(shuffled, before)


@pytest.mark.parametrize("seed", range(8))
def test_a_stop_does_not_depend_on_where_the_history_begins(seed):
    fixes = erratic(seed, acts=120).fixes
    whole = detect_stops(fixes)
    part = detect_stops(fixes[fixes.time >= whole.started_at[8] - pd.Timedelta(hours=1)])
    later = (stops[stops.started_at >= whole.started_at[9]].reset_index(drop=True) for stops in (whole, part))
    pd.testing.assert_frame_equal(*later, check_exact=True)
