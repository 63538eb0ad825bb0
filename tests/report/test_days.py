"""A day's page shows the whole day, and marks what the analyst has changed."""

import numpy as np
import pandas as pd
import pytest

from tests.projects import Sandbox
from tests.report.test_pages import text_of
from tripmill.report import show, write_report
from tripmill.warehouse import reading

BEIJING, SEATTLE, ERRAND = (40.07, 116.59), (47.45, 237.69), (47.46, 237.69)


def track(subject, start, *hours_and_places):
    hours, places = zip(*hours_and_places, strict=True)
    minutes = np.arange(hours[-1] * 60)
    lat, lon = (np.interp(minutes / 60, hours, axis) for axis in np.transpose(places))
    time = pd.Timestamp(start, tz="UTC") + pd.to_timedelta(minutes, "min")
    return pd.DataFrame({"subject": subject, "time": time, "lat": lat, "lon": (lon + 180) % 360 - 180})


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    project = Sandbox(tmp_path_factory.mktemp("days") / "survey")
    project.configure("people", "timezone = 'Asia/Shanghai'\n[survey]\ncorrections = 'corrections.csv'")
    flight = (0, BEIJING), (2, BEIJING), (13, SEATTLE), (16, SEATTLE), (16.25, ERRAND), (20, ERRAND)
    outing = (0, SEATTLE), (2, SEATTLE), (2.25, ERRAND), (3, ERRAND), (3.25, SEATTLE), (5, SEATTLE)
    project.put("gps/flier.csv", track("flier", "2009-02-22 04:00", *flight))
    project.put("gps/walker.csv", track("walker", "2009-06-01 16:00", *outing))
    project.put("diary/all.csv", "subject,started_at,finished_at,mode\nwriter,2009-02-22 08:00,2009-02-22 08:30,bus")
    lines = [
        "subject,started_at,finished_at,action",
        "walker,2009-06-01T18:30Z,,remove_stop",
        "walker,2009-06-01T18:05Z,2009-06-01T18:08Z,add_stop",
        "walker,2009-06-01,,exclude_day",
    ]
    project.put("corrections.csv", "\n".join(lines))
    project.run()
    return project


def test_a_day_goes_on_after_a_flight_in_the_new_zone(survey):
    text = text_of(show(survey.folder, subject="flier", day="2009-02-22"))
    assert "Air, 14:0" in text and "Walk, 12:0" in text and "(UTC-0800)" in text


def test_a_day_with_only_a_diary_shows_the_diary(survey):
    text = text_of(show(survey.folder, subject="writer", day="2009-02-22"))
    assert "Diary: Bus, 08:00 to 08:30" in text and "no fix on this day" in text


def test_corrections_and_days_that_do_not_count_are_marked(survey):
    text = text_of(show(survey.folder, subject="walker", day="2009-06-01"))
    assert "has excluded this day" in text and "Added stop, 11:05 to 11:08" in text and "Removed stop, 11:1" in text


def test_the_coverage_names_those_whom_the_newest_file_lacks(survey):
    survey.put("gps/late.csv", track("walker", "2009-06-02 16:00", (0, SEATTLE), (1, SEATTLE)))
    run_id = survey.run().run_id
    with reading(survey.project) as database:
        text = text_of(write_report(database, survey.folder / "report.html", "survey", run_id))
    assert "1 other subject has no fix in this period" in text and "flier 22" in text
