"""A receiver that repeats one position while it reports moving has not seen where its subject was."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests.quality.tracks import START, track
from tripmill import clean_fixes
from tripmill.cleaning import REACH_S, judge_records


def stuck(speeds_mps, step_s=60):
    """Fixes at exactly one position that report these speeds, and then a few sound ones."""
    records = track(len(speeds_mps) + 5, step_s=step_s, speed_mps=0).assign(speed_mps=[*speeds_mps, 0, 0, 0, 0, 0])
    records.loc[: len(speeds_mps) - 1, ["lat", "lon"]] = [48.0, 11.0]
    return records


def frozen_rows(records):
    return np.flatnonzero(judge_records(records).fixes.is_frozen.notna()).tolist()


@pytest.mark.parametrize(("fixes", "step_s"), [(601, 1), (11, 60), (900, 60), (3, 3600)])
def test_every_repeat_is_frozen_but_not_the_first_fix(fixes, step_s):
    assert frozen_rows(stuck([5] * fixes, step_s)) == list(range(1, fixes))


@pytest.mark.parametrize(
    "records",
    [
        stuck([0] * 300),
        stuck([np.nan] * 300),
        stuck([52.6] * 300),
        stuck([0, 0, 0, 6] * 75),
        stuck([5] * 10),
        stuck([5] * 2, step_s=3600),
        track(300, step_s=60, speed_mps=5).assign(speed_mps=5),
    ],
    ids=["parked", "no speed", "AIS has no speed", "stray speeds", "nine minutes", "one repeat", "driving"],
)
def test_a_sound_receiver_is_not_frozen(records):
    assert frozen_rows(records) == []


def test_the_library_rejects_frozen_fixes_and_marks_the_next():
    ends_frozen = pd.concat([track(start=START - pd.Timedelta(hours=1)), stuck([5] * 20)[:20]]).assign(subject="abe")
    records = pd.concat([ends_frozen, stuck([5] * 20)], ignore_index=True)
    fixes, rejects, _ = clean_fixes(records)
    assert rejects.reason.tolist() == ["frozen"] * 38
    assert fixes.time[fixes.follows_freeze].tolist() == [START + pd.Timedelta(minutes=20)]


def test_red_lights_do_not_hide_a_freeze():
    assert frozen_rows(stuck([8, 11, 9, 0, np.nan, 7] * 20)) == list(range(1, 120))


def test_standing_before_a_freeze_at_the_same_position_still_counts():
    assert frozen_rows(stuck([0] * 100 + [5] * 100)) == list(range(100, 200))


@pytest.mark.parametrize(("step_s", "observed_s"), [(60, 300), (600, 0)])
def test_frozen_time_is_not_observed_and_the_day_stays_healthy(step_s, observed_s):
    (day,) = clean_fixes(stuck([5] * 21, step_s)).coverage.itertuples()
    assert (day.health, day.frozen_s, day.observed_s) == ("ok", 20 * step_s, observed_s)


@pytest.mark.parametrize("seed", range(4))
def test_a_mark_depends_on_nothing_beyond_the_reach(seed):
    rng = np.random.default_rng(seed)
    step_s = rng.choice([30, 400, 3600, 5000], 300, p=[0.4, 0.2, 0.37, 0.03])
    position = np.cumsum(rng.random(300) < 0.05)
    records = track(300).assign(
        time=START + pd.to_timedelta(np.cumsum(step_s), unit="s"),
        lat=48 + position / 1000,
        lon=11.0,
        speed_mps=rng.choice([0, 5], 300),
    )
    whole = judge_records(records).fixes
    assert 30 < whole.is_frozen.count() < 270
    reach = pd.Timedelta(seconds=REACH_S)
    for moment in whole.time[::10]:
        part = judge_records(records[records.time.between(moment - reach, moment + reach)]).fixes
        assert_frame_equal(*(fixes[fixes.time == moment].reset_index(drop=True) for fixes in (whole, part)))
