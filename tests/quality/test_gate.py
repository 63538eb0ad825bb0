"""Quarantine, corrections and nights, through the real flow."""

import numpy as np
import pandas as pd
from pandas.testing import assert_frame_equal

from tests.projects import Sandbox
from tests.quality.tracks import START, messy, moved, track
from tripmill import clean_fixes

DAY = pd.Timedelta(days=1)


def mostly_invalid(records):
    return records.assign(lat=np.where(np.arange(len(records)) % 5 < 3, 999, records.lat))


def test_a_bad_file_stays_in_quarantine_until_it_or_the_settings_change(project):
    project.put("gps/good.csv", track(2000))
    project.put("gps/bad.csv", mostly_invalid(track(subject="bob")))
    project.put("gps/swapped.csv", track(subject="cy", lat=116, lon=40))
    project.put("gps/naive.csv", "subject,time,lat,lon\ndi,2024-05-06 08:00:00,48,11\n")
    assert project.run().quarantined == 3
    reasons = project.table("quarantine").set_index("file").reason
    assert "36 of its 60" in reasons["gps/bad.csv"]
    assert "swapped" in reasons["gps/swapped.csv"]
    assert "input.timezone" in reasons["gps/naive.csv"]
    assert project.table("rejects").reason.value_counts().to_dict() == {"quarantined": 120}

    project.put("gps/swapped.csv", track(subject="cy", lat=40, lon=116))
    (project.folder / "gps/naive.csv").unlink()
    assert project.run().quarantined == 1
    assert project.table("subjects").subject.tolist() == ["ann", "cy"]

    assert project.run("quality.max_invalid_share=0.7").quarantined == 0
    assert project.table("rejects").reason.value_counts().to_dict() == {"bad_position": 36}
    assert len(project.table("fixes")) == 2000 + 60 + 24


def test_a_file_delivered_again_replaces_only_what_it_covers(project):
    monday, tuesday, wednesday = (track(start=START + n * DAY) for n in range(3))
    project.put("gps/latest.csv", monday.to_csv(index=False) + "ann,never,48,11\n")
    project.run()
    project.put("gps/latest.csv", pd.concat([tuesday, tuesday.assign(subject="bob")]))
    project.run()
    both_nights = project.table("fixes")
    assert len(both_nights) == 180
    assert project.table("rejects").empty

    project.put("gps/latest.csv", mostly_invalid(tuesday))
    assert project.run().quarantined == 1
    assert_frame_equal(project.table("fixes"), both_nights)

    corrected, stale = moved(tuesday, [5], east_m=20).drop(index=9), track(1, start=START - 30 * DAY)
    project.put("gps/latest.csv", pd.concat([stale, corrected, wednesday]))
    assert project.run().quarantined == 0
    fixes = project.table("fixes")
    assert np.allclose(fixes.query("subject == 'ann'").lon, pd.concat([stale, monday, corrected, wednesday]).lon, 0)
    assert (fixes.subject == "bob").sum() == 60


def test_nights_in_any_order_equal_one_load(project, tmp_path):
    shared = [track(300, step_s=120, subject="cy", lon=lon, speed_mps=2) for lon in (11, 11.2)]
    records = pd.concat([messy(1), messy(2, subject="bob"), *shared]).sort_values("time", kind="stable")
    nights = np.arange(len(records)) * 4 // len(records)
    whole = Sandbox(tmp_path / "whole").only("clean")
    project.only("clean")
    for night in (1, 3, 0, 2):
        for sandbox in (project, whole):
            sandbox.put(f"gps/{night}.csv", records[nights == night])
        project.run("run.batch_fixes=300")
    whole.run()
    for table in ("fixes", "rejects", "coverage", "subjects"):
        assert_frame_equal(project.table(table), whole.table(table))
    assert whole.table("subjects").health.tolist() == ["ok", "ok", "shared_id"]


def test_a_batch_for_each_day_gives_the_fixes_of_one(project):
    records = pd.concat([messy(seed, subject=f"s{seed}") for seed in range(9)]).sort_values("time")
    project.put("gps/all.csv", records)
    project.run("run.batch_fixes=1")
    whole = clean_fixes(records)
    assert project.table("fixes").lon.tolist() == whole.fixes.lon.tolist()
    assert project.table("coverage").fingerprint.tolist() == whole.coverage.fingerprint.tolist()
