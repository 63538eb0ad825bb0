from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

from tests.survey.journeys import Track, at
from tripmill import detect_stops, infer_modes
from tripmill.errors import InputError
from tripmill.readers import read_corrections, read_weights
from tripmill.settings.input import InputSettings
from tripmill.stops import detect_corrected_stops
from tripmill.survey.corrections import idle_corrections

HEADER = "subject,started_at,finished_at,action,value,lat,lon\n"


def corrections(tmp_path, *lines):
    (tmp_path / "corrections.csv").write_text(HEADER + "\n".join(lines))
    return read_corrections(tmp_path / "corrections.csv", InputSettings(timezone="Europe/Vienna"))


def two_days(name="007"):
    track = Track(name, step_s=60)
    for number, hour in enumerate([8, 12, 17, 32, 41]):
        track.until(hour).go(1200, east=12_000 * (-1) ** number)
    return track.until(47.9).fixes


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("007,2024-05-06 08:00,,delete", "line 3: its action must be one of"),
        ("007,2024-05-06 08:00,,add_stop", "needs a later finished_at"),
        ("007,2024-05-06 08:00,2024-05-06 07:00,remove_stop", "finishes before"),
        ("007,2024-05-06 08:00,,set_mode,broom", "must be a mode"),
        ("007,2024-05-06 08:00,,set_purpose", "must be the purpose"),
        ("007,2024-05-06 10:30,2024-05-06 12:00,add_stop", "line 3: it overlaps"),
        ("007,2024-05-06 12:00,2024-05-06 13:00,add_stop,,48.2", "lat and lon"),
        ("007,2024-05-06,2024-05-08,exclude_day", "a line of its own"),
        (",2024-05-06 08:00,,remove_stop", "no subject"),
        ("007,2024-05-06 10:30,2024-05-06 12:00,add_trip,bus", "line 3: it overlaps"),
        ("007,2024-05-06 12:00,2024-05-06 13:00,add_trip", "must be a mode"),
        ("007,2024-05-06 12:00,,add_trip,bus", "needs a later finished_at"),
        ("007,2024-05-06 12:00,2024-05-06 13:00,split_leg", "at one instant"),
        ("007,noon,,remove_stop", "line 3"),
    ],
)
def test_a_line_that_cannot_be_applied_is_refused_by_number(tmp_path, line, complaint):
    with pytest.raises(InputError, match=complaint):
        corrections(tmp_path, "007,2024-05-06 10:00,2024-05-06 11:00,add_stop", line)


@pytest.mark.parametrize("lines", ["a,-1", "a,heavy", "a,1\na,2"])
def test_weights_are_one_number_for_each_person(tmp_path, lines):
    (tmp_path / "weights.csv").write_text(f"subject,weight\n{lines}")
    with pytest.raises(InputError, match="weight"):
        read_weights(tmp_path / "weights.csv")


def test_a_file_with_only_its_header_changes_nothing(tmp_path):
    fixes = two_days()
    pd.testing.assert_frame_equal(detect_corrected_stops(fixes, corrections(tmp_path)).stops, detect_stops(fixes))


def test_an_added_stop_takes_only_its_own_time_from_an_inferred_one(tmp_path):
    added = corrections(tmp_path, "007,2024-05-06 10:00,2024-05-06 11:00,add_stop,,48.3,16.5")
    stops, overruled = detect_corrected_stops(two_days(), added)
    assert stops.finished_at[1:4].tolist() == [at(10), at(11), at(12)]
    assert stops[stops.is_added].lat.item() == 48.3
    assert overruled.finished_at.tolist() == [at(12)]


def test_corrections_that_meet_nothing_come_back_with_their_own_columns(tmp_path):
    lines = [
        "007,2024-05-09 09:00,,set_purpose,work",
        "007,2024-05-06 09:00,,set_purpose,work",
        "070,2024-05-06 09:00,,remove_stop",
        "007,2024-05-06 09:00,,remove_stop",
        "007,2024-05-06 08:10,,set_purpose,shop",
    ]
    rows = corrections(tmp_path, *lines).assign(line=[2, 3, 4, 5, 6])
    stops = detect_stops(two_days())
    idle = idle_corrections(rows, {"remove_stop": stops, "set_purpose": stops})
    pd.testing.assert_frame_equal(idle, rows[rows.line.isin([2, 4, 6])])


def test_a_correction_that_touches_a_leg_or_a_day_but_changes_neither_is_idle(tmp_path):
    lines = [
        "007,2024-05-06 07:00,2024-05-06 08:05,set_mode,bus",
        "007,2024-05-06 12:05,,set_mode,bus",
        "007,2024-05-06,,exclude_day",
        "007,2024-05-07,,exclude_day",
    ]
    rows = corrections(tmp_path, *lines)
    auckland_day = {"day": pd.Timestamp("2024-05-07"), "started_at": at(14), "finished_at": at(38)}
    targets = {"set_mode": infer_modes(two_days()), "exclude_day": pd.DataFrame({"subject": ["007"], **auckland_day})}
    pd.testing.assert_frame_equal(idle_corrections(rows, targets), rows.iloc[[0, 2]])


def test_corrections_reach_every_total_and_the_inferred_values_stay(project):
    project.only("survey").put("gps/fixes.csv", pd.concat([two_days(), two_days("bob")]))
    project.put("weights.csv", "subject,weight\n007,3\nbob,1")
    lines = [
        "007,2024-05-06 08:08,2024-05-06 08:12,add stop,school run",
        "007,2024-05-06 14:00,,remove_stop",
        "007,2024-05-06 09:00,,set_purpose,=work",
        "007,2024-05-07,,exclude_day",
        "007,2024-05-06 08:02,,set_mode,ferry",
        "bob,2024-05-06T22:30:00Z,,exclude_day",
        "bobby,2024-05-06 09:00,,remove_stop",
    ]
    project.put("corrections.csv", HEADER + "\n".join(lines))
    project.configure(
        "people", 'timezone = "Europe/Vienna"\n[survey]\ncorrections = "corrections.csv"\nweights = "weights.csv"'
    )
    project.run()

    days, metrics = project.table("days"), project.metrics()
    assert days.status.tolist() == ["travelled", "excluded"] * 2
    assert set(days.inferred_status) == {"travelled"}
    stated = project.table("stops").query("purpose_source in ('analyst', 'diary')")
    assert stated.sort_values("started_at").purpose.tolist() == ["school run", "=work"]
    assert project.table("overruled_stops").finished_at.tolist() == [at(17)]
    assert metrics["survey.trips_per_day"] == approx(3)
    assert metrics["survey.share_other"] == approx(1 / 4)
    assert metrics["survey.idle_corrections"] == 1

    project.put("corrections.csv", HEADER + "\n".join(lines[:1]))
    project.run()
    assert project.table("overruled_stops").empty
    assert project.metrics()["survey.trips_per_day"] == approx((3 * 3 + 2.5) / 4)


def test_the_manuals_example_is_read(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/survey.md").read_text("utf-8")
    (tmp_path / "corrections.csv").write_text(manual.split("```csv\n")[1].split("```")[0])
    rows = read_corrections(tmp_path / "corrections.csv")
    assert (rows.action.nunique(), rows.started_at[1], rows.day.count()) == (7, at(14), 1)
