"""Which records count after files are overwritten, corrected, moved, refused and withdrawn."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests.projects import Sandbox
from tests.quality.tracks import START, moved, track
from tripmill.flows.graph import CHECKING_STAGES

DAY = pd.Timedelta(days=1)
MIDNIGHT = START.normalize()


@pytest.fixture(autouse=True)
def _only_up_to_cleaning(checking_project):
    checking_project.only("clean")


def day(number, subject="ann"):
    """A whole day with a fix each two minutes."""
    return track(720, step_s=120, speed_mps=0.2, subject=subject, start=MIDNIGHT + number * DAY, seed=number % 99)


def in_local_time(records):
    return records.assign(time=records.time.dt.tz_convert("Europe/Berlin").dt.tz_localize(None))


def with_bad_lines(records, every=20):
    return records.assign(lat=records.lat.astype(object).mask(np.arange(len(records)) % every == 1, "#VALUE!"))


def deliver(project, *versions, name="gps/latest.csv"):
    for records in versions:
        project.put(name, records)
        project.run()


def assert_fixes(project, *expected):
    columns = ["subject", "time", "lon"]
    expected = pd.concat(expected).sort_values(["subject", "time"], ignore_index=True)[columns]
    assert_frame_equal(project.table("fixes")[columns], expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("late", [slice(300, 308), [15, 705], slice(1, None, 2)], ids=["a block", "two", "every other"])
def test_late_fixes_in_an_overwritten_file_erase_nothing(project, late):
    monday = day(0)
    late_fixes = monday.iloc[late]
    deliver(project, monday.drop(late_fixes.index), day(1), pd.concat([day(2), late_fixes]))
    assert_fixes(project, monday, day(1), day(2))


def test_fixes_that_come_again_erase_none_between_them(project):
    monday = track(600)
    deliver(project, monday, pd.concat([monday[::20], day(1)]))
    assert_fixes(project, monday, day(1))
    assert project.table("rejects").empty


def test_a_grown_or_sliding_file_counts_each_record_once_and_pruning_drops_only_copies(project):
    days = [day(number) for number in range(4)]
    deliver(project, days[0], pd.concat(days[:2]), pd.concat(days[1:3]), pd.concat(days[1:]))
    assert len(project.table("raw_fixes")) == 4 * 720
    assert len(project.table("retained_fixes")) == 4 * 720
    assert project.command("prune", "--keep", 1) == 0
    assert len(project.table("retained_fixes")) == 2 * 720
    assert project.command("withdraw", "gps/latest.csv", "--revision", 4, "--yes") == 0
    assert_fixes(project, *days[:3])


def test_a_correction_moves_and_deletes_records_but_damage_replaces_none(project):
    corrected = moved(day(0), [5], east_m=20).drop(index=9)
    deliver(project, with_bad_lines(day(0)), corrected)
    assert_fixes(project, corrected)
    assert project.table("rejects").empty
    deliver(project, with_bad_lines(corrected, every=3))
    assert_fixes(project, corrected)


@pytest.mark.parametrize("strictness", ["setting", "rule"])
def test_one_strict_run_loses_no_archived_file(project, strictness):
    deliver(project, with_bad_lines(day(0)))
    before = project.table("fixes")
    project.remove("gps/latest.csv")
    if strictness == "setting":
        assert project.run("quality.max_invalid_share=0.01").quarantined == 1
    else:
        rule = {"type": "expect_column_values_to_be_between", "kwargs": {"column": "lat", "min_value": 60}}
        project.put("expectations/raw_fixes.json", json.dumps({"expectations": [rule]}))
        assert project.run().quarantined == 1
        project.remove("expectations/raw_fixes.json")
    assert project.table("fixes").empty
    assert "tripmill withdraw" in project.findings("files_accepted").advice.item()
    project.command("prune", "--keep", 1)
    assert project.run().quarantined == 0
    assert_frame_equal(project.table("fixes"), before)


def test_one_lenient_run_loses_nothing_to_a_bad_version(project):
    deliver(project, day(0))
    project.put("gps/latest.csv", with_bad_lines(moved(day(0), slice(None), east_m=30), every=2))
    project.configure("people", "[quality]\nmax_invalid_share = 0.2")
    assert project.run("quality.max_invalid_share=0.9").quarantined == 0
    assert project.run().quarantined == 1
    assert_fixes(project, day(0))


def test_a_version_that_was_refused_and_overwritten_counts_once_the_rules_allow_it(project):
    project.configure("people", "[quality]\nmax_invalid_share = 0.01")
    deliver(project, with_bad_lines(day(0)), day(1))
    assert project.table("quarantine").empty and project.table("rejects").empty
    project.configure("people")
    project.run()
    assert project.table("fixes").day.nunique() == 3  # local days


@pytest.mark.parametrize("zone", ["", "Asia/Tokyo"])
def test_one_run_under_another_time_zone_loses_and_shifts_nothing(project, zone):
    project.configure("people", 'timezone = "Europe/Berlin"')
    deliver(project, in_local_time(day(0)), in_local_time(day(1)))
    project.run(f"input.timezone={zone}")
    project.configure("people", 'timezone = "Europe/Berlin"\nmodes = { "3" = "bus" }')
    deliver(project, in_local_time(day(2)))
    assert_fixes(project, day(0), day(1), day(2))


def test_mending_the_time_zone_of_a_growing_file_doubles_nothing(project):
    project.stages = CHECKING_STAGES
    project.configure("people", 'timezone = "UTC"')
    deliver(project, in_local_time(day(0)), in_local_time(pd.concat([day(0), day(1)])))
    project.configure("people", 'timezone = "Europe/Berlin"')
    project.run()
    assert_fixes(project, day(0), day(1))
    assert project.findings() == set()


def test_archived_files_that_were_read_in_another_time_zone_are_named(project):
    project.stages = CHECKING_STAGES
    project.configure("people", 'timezone = "UTC"')
    project.put("gps/local.csv", in_local_time(day(0)))
    project.put("gps/zoned.csv", day(3))
    project.run()
    shutil.move(project.folder / "gps/local.csv", project.folder / "local.csv")
    project.remove("gps/zoned.csv")
    project.configure("people", 'timezone = "Europe/Berlin"')
    project.run()
    assert project.findings("read_alike").file.tolist() == ["gps/local.csv"]

    shutil.move(project.folder / "local.csv", project.folder / "gps/local.csv")
    project.run()
    assert "read_alike" not in project.findings()
    assert_fixes(project, day(0), day(3))


def test_a_track_that_comes_again_under_the_right_id_moves_to_it(project):
    twin = day(0, "twin")
    other = moved(day(0, "cy"), slice(None), east_m=500)
    deliver(project, pd.concat([day(0, "wrong"), other]), day(0))
    assert_fixes(project, day(0), other)
    deliver(project, pd.concat([day(0), twin]), day(0))  # both ids had it, so neither has taken it from the other
    assert_fixes(project, day(0), twin, other)


def test_renaming_a_file_that_gives_its_name_to_the_subject_moves_the_track(project):
    deliver(project, day(0).drop(columns="subject"), name="gps/wrong.csv")
    (project.folder / "gps/wrong.csv").rename(project.folder / "gps/ann.csv")
    project.run()
    assert_fixes(project, day(0))


def test_a_withdrawn_file_stays_out_until_it_changes_and_earlier_runs_keep_it(project, monkeypatch):
    project.put("gps/good.csv", day(0))
    deliver(project, day(1, "wrong"), day(2, "wrong"))
    monkeypatch.setattr("builtins.input", lambda _: "no")
    assert project.command("withdraw", "gps/latest.csv") == 1
    assert project.command("withdraw", "gps/other.csv", "--yes") == 2
    assert project.command("withdraw", project.folder / "gps/latest.csv", "--yes") == 0
    project.run(start="ingest")
    assert_fixes(project, day(0))
    assert set(project.table("fixes", run=2).subject) == {"ann", "wrong"}
    deliver(project, day(1))
    assert_fixes(project, day(0), day(1))


def legs(*starts, subject="ann"):
    started_at = pd.Series([MIDNIGHT + pd.Timedelta(hours=hours) for hours in starts])
    finished_at = started_at + pd.Timedelta(minutes=20)
    return pd.DataFrame({"subject": subject, "start": started_at, "end": finished_at, "mode": "bus"})


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([8, 12, 17], [8, 12.1], [8, 12.1]),
        ([8, 32, 56], [32, 56], [32, 56]),
        ([8, 9], [16, 17], [16, 17]),
        ([8, 17], [32, 41], [8, 17, 32, 41]),
        ([8, 32], [33, 56], [8, 32, 33, 56]),
        ([19, 21], [32, 41], [19, 21, 32, 41]),
        ([8, 32, 56], [32, 56, 80], [8, 32, 56, 80]),
    ],
    ids=[
        "moved and deleted",
        "first day deleted",
        "time zone mended",
        "next day",
        "later days",
        "next morning",
        "sliding",
    ],
)
def test_a_diary_is_replaced_as_written_unless_it_has_moved_on(project, first, second, expected):
    deliver(project, legs(*first), legs(*second), name="diary/diary.csv")
    assert project.table("diary").started_at.tolist() == legs(*expected).start.tolist()


@pytest.mark.parametrize("is_relative", [True, False])
def test_a_project_and_its_data_can_move_together(tmp_path, is_relative):
    def point_at_data(project):
        path = "../data" if is_relative else project.folder.parent / "data"
        project.put("tripmill.toml", f"[input]\ngps = ['{path}']\n")

    project = Sandbox(tmp_path / "here/project").only("clean")
    point_at_data(project)
    project.put("../data/a.csv", day(0))
    project.put("../data/b.csv", day(2))
    project.run()
    moved_project = Sandbox(tmp_path / "there/project").only("clean")
    shutil.copytree(tmp_path / "here", tmp_path / "there", dirs_exist_ok=True)
    shutil.rmtree(tmp_path / "here")
    point_at_data(moved_project)
    corrected = day(2).drop(index=9)
    moved_project.put("../data/b.csv", corrected)
    moved_project.run()
    assert_fixes(moved_project, day(0), corrected)
    assert len(moved_project.table("raw_fixes")) == 2 * 720 - 1


def test_rotated_files_are_not_loaded_twice(project):
    names = ["latest.csv", "1.csv", "2.csv"]
    for night in range(3):
        for age in reversed(range(night)):
            (project.folder / "gps" / names[age]).rename(project.folder / "gps" / names[age + 1])
        deliver(project, day(night))
    assert len(project.table("raw_fixes")) == 3 * 720
    assert len(project.table("files")) == 3


def test_forget_leaves_no_earlier_reading_position_or_refusal_of_the_subject(project):
    far_bob = day(3, "bob").assign(lat=52.5)
    project.put("gps/export.csv", day(0).drop(columns="subject"))
    project.put("gps/both.csv", pd.concat([day(3)[:100], far_bob]))
    project.put("gps/refused.csv", pd.concat([day(7)[:100], day(7, "bob").assign(lat=999)]))
    project.run()
    (project.folder / "gps/export.csv").rename(project.folder / "gps/bob.csv")
    project.run()
    assert project.command("forget", "bob", "--yes") == 0
    assert_fixes(project, day(3)[:100], day(7)[:100])
    assert project.table("retained_fixes").empty and project.table("quarantine").empty
    assert not (project.table("admissions").lat > 52).any()


def test_forgetting_someone_changes_no_one_elses_records(project):
    strays = pd.concat([day(-2)[:1], day(2)[-1:]])
    project.put("gps/others.csv", pd.concat([day(-1), day(1), day(5, "bob")]))
    deliver(project, day(-1)[:5], pd.concat([day(0), strays]), day(0), day(9, "typo"), day(9, "bob"))
    before = project.table("fixes").query("subject != 'bob'").reset_index(drop=True)
    assert project.command("forget", "bob", "--yes") == 0
    assert_frame_equal(project.table("fixes"), before)
    assert "typo" not in set(project.table("retained_fixes").subject)


def test_forget_reaches_unreadable_and_quarantined_files(project, capsys):
    name = "Zyxwv-Qutsr"
    project.put("gps/ann.csv", day(0))
    project.put(f"gps/upload_{name.lower()} (2).csv", "no,columns\nof,use\n")
    project.put("gps/refused.csv", pd.concat([day(1, name), day(1)]).assign(lat=999))
    project.put(f"gps/{name} and cy.csv", pd.concat([day(2, name), day(2, "cy")]))
    project.put("gps/cut.csv", f"subject,when\n{name},")
    project.run_flow()
    assert project.command("forget", name, "--yes") == 0
    printed = capsys.readouterr().out
    assert all(file in printed for file in ("upload_", "gps/refused.csv", "and cy.csv", "gps/cut.csv"))
    project.run_flow()
    for file in (project.project.warehouse, *project.project.reports.iterdir()):
        assert name.lower().encode() not in file.read_bytes().lower()
    assert set(project.table("subjects").subject) == {"ann", "cy"}
    assert len(project.table("raw_fixes")) == 3 * 720
    assert len(project.table("quarantine")) == 3
