"""Suites and warnings, through the real flow."""

import json

import pandas as pd
import pytest

from tests.quality.tracks import START, track
from tripmill.cleaning import judge_records
from tripmill.readers.datums import to_gcj02
from tripmill.simulator import make_town, simulate_people, simulate_taxis
from tripmill.tasks.failures import RunFailed


def failed_checks(project):
    """The advice of each check that failed in the last run."""
    checks = project.table("checks").query("run_id == run_id.max() and not passed")
    return dict(zip(checks.name, checks.advice, strict=True))


def put_suite(project, table, *rules):
    (project.folder / "expectations").mkdir(exist_ok=True)
    project.put(f"expectations/{table}.json", json.dumps({"name": table, "expectations": rules}))


def test_diaries_are_cleaned_and_their_faults_named(project):
    people = simulate_people(make_town(), people=3, days=2, interval_s=30)
    diary = people.diary.copy()
    early, copied, _ = diary.subject.unique()
    diary.loc[diary.subject == early, ["started_at", "finished_at"]] += pd.Timedelta(hours=8)
    last = diary[-1:]
    backwards = last.assign(started_at=last.finished_at, finished_at=last.started_at)
    project.put("diary/diary.csv", pd.concat([diary, last, backwards, last.assign(mode="hoverboard")]))
    twin = people.fixes[people.fixes.subject == copied].assign(subject="twin")
    project.put("gps/gps.csv", pd.concat([people.fixes, twin]))
    project.run()
    failed = failed_checks(project)
    assert "1 of 3 diaries run 8 hours ahead of" in failed["diary_clock"]
    assert '"hoverboard"' in failed["known_modes"]
    assert {"no_overlap", "no_copied_tracks", "forward_in_time"} < set(failed)
    assert sorted(project.table("rejects").query("role == 'diary'").reason) == ["ends_before_start", "repeat"]
    assert len(project.table("diary")) == len(diary) + 1
    assert not any(subject in str(failed) for subject in (early, copied, "twin"))
    assert project.findings("diary_clock").subject.tolist() == [early]
    assert set(project.findings("no_copied_tracks").dropna(subset="day").subject) == {copied, "twin"}
    assert project.findings("forward_in_time")[["file", "line"]].values.tolist() == [
        ["diary/diary.csv", len(diary) + 3]
    ]


def test_a_small_sparse_night_warns_until_it_is_filled_in(project):
    for day in range(4):
        project.put(f"gps/{day}.csv", track(600, start=START + pd.Timedelta(days=day)))
        if day % 2:
            project.run()
    assert project.findings() == set()
    friday = START + pd.Timedelta(days=4)
    project.put("gps/friday.csv", track(2, step_s=30_000, speed_mps=0, start=friday))
    assert project.run().quarantined == 0
    thin = {"days_observed", "short_silences", "sampling_rate"}
    assert project.findings() == set(failed_checks(project)) == {"usual_volume", *thin}
    assert project.findings("days_observed").day.tolist() == [pd.Timestamp(friday.date())]

    project.put("gps/saturday.csv", track(600, start=friday + pd.Timedelta(days=1)))
    project.run()
    assert project.findings() == thin
    project.put("gps/friday.csv", track(3001, speed_mps=0, start=friday))
    project.run()
    assert project.findings() == set()


def test_positions_that_miss_the_map_get_their_likely_cause(project):
    town = make_town(lat=36.0, lon=80.0, zone="Asia/Urumqi", blocks=8)
    town.save_osm(project.folder / "roads.osm")
    project.configure("fleet", '[roads]\npath = "roads.osm"')
    fixes = simulate_taxis(town, taxis=4, hours=1).fixes
    lat, lon = to_gcj02(fixes.lat.to_numpy(), fixes.lon.to_numpy())
    project.put("gps/shifted.csv", fixes.assign(lat=lat, lon=lon))
    project.put("gps/swapped.csv", fixes.assign(subject=fixes.subject + "x", lat=fixes.lon, lon=fixes.lat))
    assert project.run().quarantined == 1
    (refused,) = project.table("quarantine").itertuples()
    assert refused.file == "gps/swapped.csv"
    assert "look swapped" in refused.reason
    assert 'input.crs = "GCJ-02"' in failed_checks(project)["datum"]

    project.put("gps/swapped.csv", pd.concat([track(600, subject=name) for name in "abc"]))
    assert project.run("input.crs=GCJ-02").quarantined == 0
    assert "on_the_map" in failed_checks(project)
    assert "datum" not in failed_checks(project)


def test_a_project_extends_and_overrides_the_suites(project):
    for name, lat in (("north", 48), ("south", 20)):
        project.put(f"gps/{name}.csv", track(subject=name, lat=lat))
    project.run()
    assert "days_observed" in failed_checks(project)

    in_the_north = {"type": "expect_column_values_to_be_between", "kwargs": {"column": "lat", "min_value": 40}}
    put_suite(project, "raw_fixes", in_the_north)
    put_suite(project, "coverage", {"meta": {"name": "days_observed", "disabled": True}})
    project.run()
    assert project.table("quarantine").file.tolist() == ["gps/south.csv"]
    assert set(failed_checks(project)) == {"files_accepted", "project_rule_1"}

    published = project.table("fixes")
    put_suite(project, "raw_fixes")
    put_suite(project, "fixes", in_the_north)
    with pytest.raises(RunFailed) as failure:
        project.run()
    assert "`fixes` breaks the rule" in failure.value.explain
    assert project.table("fixes").equals(published)
    assert project.table("checks").query("run_id == 3 and not passed").failed.tolist() == [60]


def test_a_record_that_goes_astray_stops_the_run(project, monkeypatch):
    def losing_a_fix(raw, settings):
        cleaned = judge_records(raw, settings)
        return cleaned._replace(fixes=cleaned.fixes[1:])

    monkeypatch.setattr("tripmill.tasks.clean.judge_records", losing_a_fix)
    project.put("gps/all.csv", track())
    with pytest.raises(RunFailed) as failure:
        project.run()
    assert "Every record is in" in failure.value.explain
