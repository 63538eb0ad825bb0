"""A finding stands as long as its cause, names it, and decides the verdict."""

import shutil

import numpy as np
import pandas as pd
from markupsafe import Markup

from tests.quality.tracks import START, track


def night(number, subject="ann"):
    return track(600, subject=subject, start=START + pd.Timedelta(days=number), seed=number)


def text_of(report):
    return Markup(report.read_text("utf-8").partition("<main>")[2]).striptags()


def test_warnings_stand_through_a_good_night_and_new_ones_come_first(project):
    project.put("gps/twins.csv", pd.concat([night(0), night(0, "twin")]))
    assert project.run_flow().headline == "Usable, with 1 warning"
    project.put("gps/good.csv", night(1))
    assert project.run_flow().headline == "Usable, with 1 warning (none new)"

    project.put("gps/zeros.csv", pd.concat([night(2), night(3)[:3].assign(lat=0, lon=0)]))
    ended = project.run_flow()
    assert ended.headline == "Usable, with 2 warnings (1 new)"
    parts = ["New in this run", "Positions are 0, 0", "gps/zeros.csv (line 602)", "Still standing", "twin (6 May 2024)"]
    places = [text_of(ended.report).index(part) for part in parts]
    assert places == sorted(places)

    project.put("gps/zeros.csv", pd.concat([night(2), night(3)]))
    project.put("gps/twins.csv", pd.concat([night(0), night(0, "twin").assign(lon=11.1)]))
    assert project.run_flow().headline == "The data passed every check"


def test_unreadable_files_leave_nothing_behind_once_removed(project):
    for number in range(2):
        project.put(f"gps/{number}.csv", night(number))
        project.run()
    project.put("gps/empty.csv", "")
    project.put("gps/mostly-bad.csv", night(2)[:10].assign(lat=[999] * 9 + [48]))
    project.run()
    assert set(project.findings("files_accepted").file) == {"gps/empty.csv", "gps/mostly-bad.csv"}
    project.remove("gps/empty.csv")
    project.remove("gps/mostly-bad.csv")
    assert project.run_flow().headline == "The data passed every check"


def test_a_feed_that_stops_or_vanishes_warns_unless_nothing_is_expected(project):
    for number in range(4):
        project.put("gps/latest.csv", night(number))
        project.run()
    assert project.findings() == set()
    project.run()
    assert project.findings() == {"feed_alive"}
    shutil.rmtree(project.folder / "gps")
    project.run()
    assert project.findings("inputs_found").file.tolist() == ["gps"]
    project.run("quality.expect_deliveries=false")
    assert project.findings() == set()
    project.put("gps/latest.csv", night(4))
    project.run()
    assert project.findings() == set()


def test_damaged_cut_and_swapped_files_are_each_named(project):
    for number in range(2):
        project.put(f"gps/good-{number}.csv", night(number))
    spoilt = night(0, "bob").astype({"lat": object})
    spoilt.loc[np.arange(600) % 20 < 9, "lat"] = "#VALUE!"
    project.put("gps/values.csv", spoilt)
    project.put("gps/cut.csv", night(1, "cy").assign(lon=11.1).to_csv(index=False)[:-25])
    project.put("gps/swapped.csv", night(0, "di").rename(columns={"lat": "lon", "lon": "lat"}))
    project.run()
    unusable = project.findings("readable_records").set_index("file")
    assert unusable.line.to_dict() == {"gps/cut.csv": 601, "gps/values.csv": 2}
    assert "270 of its 600 records" in unusable.advice["gps/values.csv"]
    assert project.findings("axes").file.tolist() == ["gps/swapped.csv"]

    project.put("gps/cut.csv", night(1, "cy").assign(lon=11.1))
    project.put("gps/values.csv", night(0, "bob").assign(lon=11.2))
    project.put("gps/swapped.csv", night(0, "di").assign(lon=11.3))
    project.run()
    assert project.findings() == set()
