"""A wrong argument to the functions that clean fixes and find stops and trips is refused in plain words."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests.survey.journeys import HOUR, Track
from tripmill import Settings, TripmillError, clean_fixes, detect_stops, detect_trips

FIXES = Track(step_s=60).stay(HOUR).ride(5000).stay(HOUR).fixes
TEXT_TIMES = FIXES.time.astype("str")
EVERY_FUNCTION = pytest.mark.parametrize("function", [clean_fixes, detect_stops, detect_trips])


@EVERY_FUNCTION
@pytest.mark.parametrize(
    ("fixes", "message"),
    [
        ("gps.csv", "must be a pandas frame .* but it is a str"),
        (None, "must be a pandas frame"),
        (FIXES.drop(columns="time"), "no column time"),
        (FIXES.assign(lat="48,2"), "lat must hold numbers"),
        (FIXES.assign(lon=FIXES.time), "lon must hold numbers"),
        (FIXES.assign(accuracy_m="good"), "accuracy_m must hold numbers"),
        (FIXES.assign(time="noon"), "time must hold times .* but holds noon"),
        (FIXES.assign(time=1_714_975_200), "time must hold times"),
        (FIXES.assign(time=TEXT_TIMES.mask(FIXES.index > 0, TEXT_TIMES.str[:19])), "no zone"),
        (pd.concat([FIXES, FIXES.lat], axis=1), "more than one column lat"),
    ],
)
def test_wrong_fixes(function, fixes, message):
    with pytest.raises(TripmillError, match=message):
        function(fixes)


@EVERY_FUNCTION
@pytest.mark.parametrize("settings", ["fleet", {"profile": "fleet"}, Settings])
def test_wrong_settings(function, settings):
    with pytest.raises(TripmillError, match="`settings` must be"):
        function(FIXES, settings=settings)


@pytest.mark.parametrize("function", [detect_stops, detect_trips])
@pytest.mark.parametrize("threads", [0, -1, 1.5, "2"])
def test_wrong_threads(function, threads):
    with pytest.raises(TripmillError, match="`threads` must be"):
        function(FIXES, threads=threads)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda stops: Settings(), "`stops` must be a pandas frame"),
        (lambda stops: FIXES, "no column started_at, finished_at"),
        (lambda stops: stops.assign(started_at=stops.started_at.dt.tz_localize(None)), "no zone"),
        (lambda stops: stops.assign(finished_at=pd.NaT), "lack a time"),
        (lambda stops: stops.assign(is_transfer="no"), "is_transfer must hold True and False"),
    ],
)
def test_wrong_stops(spoil, message):
    with pytest.raises(TripmillError, match=message):
        detect_trips(FIXES, spoil(detect_stops(FIXES)))


def test_a_meter_in_words_is_refused():
    with pytest.raises(TripmillError, match="occupied must hold True and False"):
        detect_trips(FIXES.assign(occupied="yes"))


@pytest.mark.parametrize(
    "times",
    [
        TEXT_TIMES,
        FIXES.time.dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        FIXES.time.dt.tz_convert("America/Denver").astype(object),
        FIXES.time.astype("timestamp[ms, tz=UTC][pyarrow]"),
    ],
)
def test_times_with_a_zone_may_come_in_any_form(times):
    assert_frame_equal(detect_stops(FIXES.assign(time=times)), detect_stops(FIXES))
    first_missing = clean_fixes(FIXES.assign(time=times.mask(FIXES.index == 0)))
    assert first_missing.rejects.reason.tolist() == ["bad_time"]
