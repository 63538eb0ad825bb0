import numpy as np
import pandas as pd
import pytest
from numpy.linalg import norm
from pandas.testing import assert_frame_equal

from tests.quality.tracks import START, messy, moved, track
from tripmill import Settings, clean_fixes
from tripmill.cleaning import REACH_S, REASONS
from tripmill.cleaning.jumps import jumps_m
from tripmill.errors import InputError
from tripmill.geodesy import distance_m, offset_m
from tripmill.tracks import ordered


def reasons(records, **settings):
    return clean_fixes(records, Settings(**settings)).rejects.reason.to_dict()


def test_each_impossible_record_has_its_reason():
    records = track().assign(problem=None)
    records.loc[[1, 3], "lat"] = [91, np.nan]
    records.loc[2, "lon"] = -181
    records.loc[4, ["lat", "lon"]] = 0
    records.loc[5, "time"] = pd.NaT
    records.loc[6, "time"] = pd.Timestamp("9999-01-01", tz="UTC")
    records.loc[7, "subject"] = None
    records.loc[8, "problem"] = "no_fix"
    words = 3 * ["bad_position"] + ["null_island", "bad_time", "bad_time", "no_subject", "no_fix"]
    assert reasons(records) == dict(enumerate(words, 1))


@pytest.mark.parametrize("seed", range(3))
def test_order_makes_no_difference_and_every_record_is_counted(seed):
    records = pd.concat([messy(seed), messy(seed + 10, subject="007")], ignore_index=True)
    before = records.copy()
    cleaned = clean_fixes(records)
    assert_frame_equal(records, before)
    assert len(cleaned.fixes) + len(cleaned.rejects) == len(records)
    assert cleaned.coverage.fixes.sum() == len(cleaned.fixes)
    assert {"repeat", "conflict", "spike", "accuracy"} == set(cleaned.rejects.reason) <= set(REASONS)
    assert (cleaned.fixes.groupby("subject").time.diff().dropna() > pd.Timedelta(0)).all()
    for other in (records[::-1], records.sample(frac=1, random_state=seed)):
        assert_frame_equal(clean_fixes(other).fixes, cleaned.fixes)
        assert_frame_equal(clean_fixes(other).coverage, cleaned.coverage)


@pytest.mark.parametrize("seed", range(4))
def test_a_verdict_depends_on_nothing_beyond_the_reach(seed):
    records = messy(seed)
    reach = pd.Timedelta(seconds=REACH_S)
    whole = clean_fixes(pd.concat([records, messy(seed + 1, subject="bob")])).fixes.query("subject == 'ann'")
    for moment in whole.time[::25]:
        part = clean_fixes(records[records.time.between(moment - reach, moment + 2 * reach)]).fixes
        inner = [fixes[fixes.time.between(moment, moment + reach)].reset_index(drop=True) for fixes in (whole, part)]
        assert_frame_equal(*inner)


@pytest.mark.parametrize("north_m", [-400, 400])
def test_of_two_positions_at_one_time_the_one_on_the_track_is_kept(north_m):
    records = track()
    extra = pd.concat([moved(records, [20], north_m=north_m).loc[[20]], records.loc[[30]]])
    cleaned = clean_fixes(pd.concat([extra, records], ignore_index=True))
    assert_frame_equal(cleaned.fixes, clean_fixes(records).fixes)
    assert sorted(cleaned.rejects.reason) == ["conflict", "repeat"]


@pytest.mark.parametrize(("step_s", "speed_mps"), [(1, 1.4), (10, 0), (30, 12), (60, 1.4), (60, 12), (1, 240)])
@pytest.mark.parametrize("rows", [[0], [59], [1], [58], [30], [30, 31, 32], [0, 1, 2], [57, 58, 59], [30, 32]])
def test_spikes_go_and_their_neighbours_stay(rows, step_s, speed_mps):
    records = track(step_s=step_s, speed_mps=speed_mps)
    for east_m in (3000, [3000, -3000, 3000] if len(rows) == 3 else -3000):
        assert reasons(moved(records, rows, east_m=east_m)) == dict.fromkeys(rows, "spike")


def test_a_spike_in_sparse_or_very_short_tracks():
    hourly = moved(track(9, step_s=3600, speed_mps=5), [4], east_m=900_000)
    assert reasons(hourly, profile="ships") == {4: "spike"}
    assert reasons(moved(track(3), [1], east_m=3000)) == {1: "spike"}


def test_a_stale_position_after_a_silence_is_a_spike():
    entering = track()
    leaving = track(start=START + pd.Timedelta(minutes=30), lat=48.1)
    leaving.loc[0, ["lat", "lon"]] = entering.loc[59, ["lat", "lon"]]
    assert reasons(pd.concat([entering, leaving], ignore_index=True)) == {60: "spike"}


@pytest.mark.parametrize("step_s", [1, 60, 1200])
def test_a_flight_is_no_spike(step_s):
    records = track(200, step_s=step_s, speed_mps=0)
    heading = np.linspace(0, 2, 20)
    north_m, east_m = (np.pad(np.cumsum(240 * step_s * part(heading)), (0, 90), "edge") for part in (np.cos, np.sin))
    assert reasons(moved(records, records.index[90:], north_m=north_m, east_m=east_m)) == {}


def test_a_receiver_that_catches_up_loses_nothing():
    assert reasons(moved(track(), range(30, 60), north_m=5000)) == {}


def test_the_180th_meridian_is_no_jump():
    assert reasons(track(speed_mps=0).assign(lon=np.tile([179.99999, -179.99999], 30))) == {}


@pytest.mark.parametrize("seed", range(3))
def test_jumps_are_as_the_rule_states(seed):
    rng = np.random.default_rng(seed)
    records = track(300).assign(time=START + pd.to_timedelta(np.cumsum(rng.choice([2, 30, 400, 4000], 300)), unit="s"))
    elapsed_s = records.time.diff().dt.total_seconds().fillna(0)
    records = moved(records, records.index, north_m=np.cumsum(elapsed_s * rng.choice([0, 50, -50, 90, -90], 300)))
    tracks = ordered(records).tracks
    _, time_s, lat, lon = tracks
    ends = {i: (lat[i - 1], lon[i - 1], lat[i], lon[i]) for i in range(1, 300)}
    step_s = {i: time_s[i] - time_s[i - 1] for i in ends}
    velocity = {i: np.array(offset_m(*ends[i])) / step_s[i] for i in ends}

    def is_jump(i):
        speed = distance_m(*ends[i]) / step_s[i]
        brief = [j for j in (i - 1, i + 1) if step_s.get(j, np.inf) <= 300]
        steady = step_s[i] > 300 or any(norm(velocity[i] - velocity[j]) < norm(velocity[i]) / 2 for j in brief)
        return distance_m(*ends[i]) > 150 and step_s[i] <= 3700 and speed > 35 and (speed > 70 or not steady)

    assert np.flatnonzero(jumps_m(tracks, 35.0, 70.0)).tolist() == [i for i in ends if is_jump(i)] != []


def test_values_that_mean_unknown_reject_nothing():
    assert reasons(track().assign(hdop=99.99, satellites=0, accuracy_m=0)) == {}


def test_poor_reception_among_good():
    records = track().assign(hdop=1.0, satellites=8, accuracy_m=10)
    records.loc[[10, 15], "hdop"] = [5.1, 99.99]
    records.loc[40, "accuracy_m"] = 500
    records.loc[[20, 30, 35], "satellites"] = [2, 0, 3]
    assert reasons(records) == {10: "hdop", 20: "satellites", 30: "satellites", 40: "accuracy"}
    spiked = moved(records, [50], east_m=3000)
    assert reasons(spiked, preset="published") == {10: "hdop", 20: "satellites", 30: "satellites"}


def test_poor_accuracy_costs_an_indoor_stay_its_fixes_but_not_the_subway():
    accuracy_m = np.repeat([10, 600, 10], 20)
    assert reasons(track(step_s=30, speed_mps=12).assign(accuracy_m=accuracy_m)) == {}
    indoors = track(step_s=30, speed_mps=0).assign(accuracy_m=accuracy_m)
    assert reasons(indoors) == dict.fromkeys(range(20, 40), "accuracy")


@pytest.mark.parametrize("fixes", [0, 1, 2])
def test_next_to_nothing(fixes):
    cleaned = clean_fixes(track(fixes).assign(hdop=1.0, satellites=0, accuracy_m=500.0))
    assert (len(cleaned.fixes), len(cleaned.rejects), len(cleaned.coverage)) == (fixes, 0, min(fixes, 1))


def test_a_subject_with_no_fixes_leaves_the_others_alone():
    records = pd.concat([track(subject=name) for name in "abc"], ignore_index=True)
    cleaned = clean_fixes(records.assign(hdop=np.repeat([9, 1, 9], 60)))
    assert_frame_equal(cleaned.coverage, clean_fixes(track(subject="b")).coverage)


def test_a_frame_that_cannot_be_cleaned_is_refused():
    with pytest.raises(InputError, match="no column lon"):
        clean_fixes(track().drop(columns="lon"))
    with pytest.raises(InputError, match="no zone"):
        clean_fixes(track().assign(time=lambda records: records.time.dt.tz_localize(None)))
