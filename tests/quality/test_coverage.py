import numpy as np
import pandas as pd
import pytest

from tests.quality.tracks import START, moved, track
from tripmill import Settings, clean_fixes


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
