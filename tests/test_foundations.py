"""Distances, clocks, ids, tracks and settings: what every stage stands on."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from tripmill import Settings
from tripmill.clock import local_days, local_seconds, seconds
from tripmill.errors import InputError, UsageError
from tripmill.geodesy import EARTH_RADIUS_M, distance_m, wrapped
from tripmill.ids import content_ids
from tripmill.kernels import shares
from tripmill.tracks import fixes_between, ordered, read_only_tracks

STEPS = st.sampled_from([1e-4, 1e-2, 0.45, 3.0, 170.0])
UNIT = st.floats(-1, 1)


@given(st.floats(-89, 89), st.floats(-180, 180), STEPS, UNIT, UNIT)
def test_distance_agrees_with_pyproj_anywhere_on_earth(lat, lon, step, north, east):
    there = min(max(lat + north * step, -89.0), 89.0), wrapped(lon + east * step)
    expected = Geod(a=EARTH_RADIUS_M, f=0).inv(lon, lat, there[1], there[0])[2]
    assert distance_m(lat, lon, *there) == pytest.approx(expected, rel=1e-4, abs=1e-3)


def test_either_side_of_midnight_utc_is_one_day_in_california():
    time_s = seconds(pd.Series(pd.to_datetime(["2024-07-01 23:55Z", "2024-07-02 00:05Z"])))
    assert list(local_days(time_s, np.full(2, 37.4), np.full(2, -122.1)).astype(str)) == ["2024-07-01"] * 2


def test_local_time_follows_a_clock_change():
    time_s = seconds(pd.Series(pd.to_datetime(["2024-03-31 00:59Z", "2024-03-31 01:00Z"])))
    assert list(local_seconds(time_s, np.full(2, 48.85), np.full(2, 2.35)) - time_s) == [3600, 7200]


def test_an_id_depends_on_its_own_subject_and_time_alone():
    many = content_ids("s", pd.Series(["a", "b", "b"]), np.array([1.0, 1.0, 2.0]))
    assert many.is_unique
    assert content_ids("s", pd.Series(["b"]), np.array([2.0]))[0] == many[2]


@given(st.lists(st.integers(0, 50), max_size=30), st.integers(1, 4))
def test_shares_cover_every_track_once(sizes, threads):
    ranges = shares(np.cumsum([0, *sizes]), threads)
    assert [k for first, past in ranges for k in range(first, past)] == list(range(len(sizes)))


@given(st.sets(st.integers(0, 60), min_size=1), st.lists(st.tuples(st.integers(-5, 65), st.integers(-5, 65))))
def test_the_fixes_between_two_times_are_those_that_a_count_finds(moments, spans):
    time_s = np.array(sorted(moments), float)
    tracks = read_only_tracks(np.array([0, len(time_s)]), time_s, time_s, time_s)
    start_s, end_s = np.array(spans, float).reshape(-1, 2).T.copy()
    first, past = fixes_between(tracks, np.zeros(len(spans), np.int64), start_s, end_s)
    assert list(zip(first, past, strict=True)) == [((time_s < a).sum(), (time_s <= b).sum()) for a, b in spans]


def frame():
    times = pd.date_range("2024-01-01", periods=3, freq="min", tz="UTC").repeat(2)
    return pd.DataFrame({"subject": ["7", "007"] * 3, "time": times, "lat": np.arange(6.0), "lon": 0.0})


def test_shuffled_fixes_give_the_same_tracks():
    found = ordered(frame().sample(frac=1, random_state=0))
    assert list(found.subjects) == ["007", "7"]
    assert list(found.tracks.lat) == [1, 3, 5, 0, 2, 4]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda fixes: fixes.drop(columns="lat"), "no column lat"),
        (lambda fixes: fixes.assign(time=fixes.time.dt.tz_localize(None)), "no zone"),
        (lambda fixes: fixes.assign(lat=fixes.lat * 40), "impossible position"),
        (lambda fixes: fixes.assign(time=fixes.time.shift()), "no time"),
    ],
)
def test_a_faulty_frame_is_refused_with_its_cause(spoil, message):
    with pytest.raises(InputError, match=message):
        ordered(spoil(frame()))


def test_a_given_value_wins_over_the_preset_which_wins_over_the_profile():
    published = Settings(preset="published").stops.radius_m
    assert Settings(profile="ships").stops.radius_m != published
    assert Settings(profile="ships", preset="published").stops.radius_m == published
    assert Settings(preset="published", stops={"radius_m": 77}).stops.radius_m == 77


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("stops.radius=3", "did you mean stops.radius_m"),
        ("stops.radius_m=wide", "setting stops.radius_m"),
        ("stops.radius_m=-1", "setting stops.radius_m"),
        ("profile.name=x", "no setting profile.name"),
        ("preset", "KEY=VALUE"),
        ("run.cron_timezone=Mars", "not a time zone"),
    ],
)
def test_a_wrong_setting_is_named(project, change, message):
    with pytest.raises(UsageError, match=message):
        project.project.settings([change])
