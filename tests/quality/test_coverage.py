import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests.quality.tracks import START, moved, track
from tripmill import Settings, clean_fixes
from tripmill.cleaning import REASONS, judge_records


def health(records, profile="fleet"):
    return clean_fixes(records, Settings(profile=profile)).coverage.health.tolist()


def test_observed_time_leaves_out_silences():
    records = pd.concat([track(61, start=START + pd.Timedelta(hours=hours)) for hours in (0, 1, 4)])
    (day,) = clean_fixes(records).coverage.itertuples()
    assert (day.fixes, day.observed_s, day.silences, day.longest_silence_s, day.interval_s) == (183, 1800, 2, 10200, 10)


def test_days_are_local():
    starts = [pd.Timestamp(f"2024-05-06 {time}", tz="America/Los_Angeles") for time in ("16:55", "17:05", "23:55")]
    records = pd.concat([track(start=start.tz_convert("UTC"), lat=37.4, lon=-122.1) for start in starts])
    days = clean_fixes(records).coverage
    assert dict(zip(days.day.dt.day, days.fixes, strict=True)) == {6: 150, 7: 30}


def test_a_day_that_comes_back_across_a_zone_is_one_row():
    spain, portugal = {"lat": 38.88, "lon": -6.9}, {"lat": 38.88, "lon": -7.2}
    visits = {"21:55": spain, "22:30": portugal}
    records = pd.concat([track(start=pd.Timestamp(f"2024-05-06 {time}Z"), **place) for time, place in visits.items()])
    assert clean_fixes(records).coverage.fixes.tolist() == [90, 30]


@pytest.mark.parametrize(
    ("profile", "speed_mps", "expected"),
    [
        ("fleet", np.nan, "frozen"),
        ("people", 0, "ok"),
        ("people", 8, "frozen"),
        ("ships", np.nan, "ok"),
        ("ships", 52.6, "ok"),
        ("ships", 8, "frozen"),
    ],
)
def test_a_day_at_exactly_one_position(profile, speed_mps, expected):
    assert health(track(300, step_s=60).assign(lat=48.0, lon=11.0, speed_mps=speed_mps), profile) == [expected]


def test_a_parked_vehicle_with_a_live_receiver_is_healthy():
    assert health(track(300, step_s=60, speed_mps=0)) == ["ok"]


def test_only_the_frozen_day_is_named():
    stuck = track(300, step_s=60, start=START + pd.Timedelta(days=1)).assign(lat=48.0, lon=11.0)
    assert health(pd.concat([track(), stuck])) == ["ok", "frozen"]


@pytest.mark.parametrize(("step_s", "lag_s"), [(30, 0), (30, 11), (300, 11)])
def test_two_vehicles_under_one_id_are_not_hidden_by_cleaning(step_s, lag_s):
    other = track(6000 // step_s, step_s=step_s, speed_mps=4, lon=11.3, start=START + pd.Timedelta(seconds=lag_s))
    assert health(pd.concat([track(200, step_s=30, speed_mps=8), other])) == ["shared_id"]


def test_many_spikes_are_not_a_second_vehicle():
    rows = np.arange(5, 600, 10)
    angle = np.random.default_rng(0).uniform(0, 2 * np.pi, len(rows))
    assert health(moved(track(600), rows, north_m=3000 * np.cos(angle), east_m=3000 * np.sin(angle))) == ["ok"]


def test_the_library_rejects_the_days_that_the_pipeline_hands_to_no_later_stage():
    next_day = START + pd.Timedelta(days=1)
    stuck = track(300, step_s=60, start=next_day).assign(lat=48.0, lon=11.0)
    two_vehicles = [
        track(200, step_s=30, subject="bob", lon=lon, start=START + pd.Timedelta(seconds=lon)) for lon in (11, 12)
    ]
    records = pd.concat([track(), stuck, *two_vehicles, track(subject="bob", start=next_day)], ignore_index=True)
    stored = judge_records(records, Settings(profile="fleet"))
    fixes, rejects, coverage = clean_fixes(records, Settings(profile="fleet"))

    assert coverage.health.tolist() == ["ok", "frozen", "shared_id", "ok"]
    assert_frame_equal(coverage, stored.coverage)
    assert_frame_equal(fixes, stored.fixes.merge(coverage.loc[coverage.health == "ok", ["subject", "day"]]))
    assert rejects.index[rejects.reason == "frozen"].tolist() == list(range(60, 360))
    assert (rejects.reason == "shared_id").sum() == coverage.fixes[2]
    assert len(fixes) + len(rejects) == len(records)
    assert set(rejects.reason) <= set(REASONS)


def test_a_faulty_day_takes_no_fixes_from_a_day_that_lies_within_it():
    stuck = track(200, step_s=60, start=pd.Timestamp("2024-05-06 19:35Z")).assign(lat=38.88, lon=-7.2)
    in_spain = track(5, step_s=60, speed_mps=0, start=pd.Timestamp("2024-05-06 22:20:30Z"), lat=38.88, lon=-6.9)
    records = pd.concat([stuck.drop(range(160, 175)), in_spain])
    fixes, _, coverage = clean_fixes(records, Settings(profile="fleet", clean={"reject_spikes": False}))
    assert coverage.health.tolist() == ["frozen", "ok"]
    assert fixes.time.tolist() == in_spain.time.tolist()
