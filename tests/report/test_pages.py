"""What the pages and the Prefect summary say, and what they leave out."""

import re
import shutil
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pytest
from markupsafe import Markup
from prefect.artifacts import Artifact

from tests.report.conftest import MARKUP
from tripmill.errors import UsageError
from tripmill.report import show, summarise, write_report
from tripmill.report.speeds import speeds
from tripmill.tasks.failures import RunFailed
from tripmill.warehouse import Writer, reading
from tripmill.warehouse.publishing import Draft, locked


def text_of(file):
    """What a reader sees."""
    main = file.read_text("utf-8").partition("<main>")[2].partition("</main>")[0]
    return Markup(main.replace("</td>", " ")).striptags()


def test_the_report_answers_its_questions_in_order(people):
    text = text_of(people.report)
    parts = ["1 file could not be used", "trusted?", "secret-and-broken.csv", "changed?", "find?", "Mode shares"]
    assert re.search(".*".join(map(re.escape, parts)), text)
    assert f"Accepted {len(people.table('fixes')):,}" in text
    assert "Against the diaries" in text and "Detours" not in text


def test_the_summary_for_prefect_names_nothing(people):
    with reading(people.project) as database:
        summary = summarise(database, 1)
    drawing = b64decode(summary.charts.partition(",")[2]).decode()
    assert "1 file could not be used" in summary.markdown and "files_accepted" in summary.markdown
    assert f"{len(people.table('fixes')):,}" in "".join(ElementTree.fromstring(drawing).itertext())
    assert not any(private in summary.markdown + drawing for private in ("secret", "onerror", "179."))
    assert Artifact.get("tripmill-quality").type == "markdown" and Artifact.get("tripmill-charts").type == "image"


def test_later_runs_tell_what_changed_and_a_failed_one_shows_no_result(project):
    project.configure("ships")
    assert "There are no fixes" in text_of(project.run_flow().report)

    rows = "".join(f"ship,2024-05-06T10:{minute:02}:00Z,54,{8 + minute / 1000}\n" for minute in [*range(40), 0])
    project.put("gps/night.csv", f"subject,time,lat,lon\n{rows}")
    text = text_of(project.run_flow("report.days=0").report)
    assert "Report: days 8 0" in text and "Fixes 40 0" in text and "Over the last 2 runs" in text
    assert "Another record says the same. 1 2.4%" in text and "One day" not in text

    with pytest.raises(RunFailed) as failure:
        project.run_flow("pois.names=missing<b>.csv")
    text = text_of(failure.value.report)
    assert "The run failed" in text and "missing<b>.csv" in text and "Accepted 40" in text
    assert "What did we find?" not in text


def test_the_records_of_a_quarantined_file_are_counted(checking_project):
    rows = "".join(f"ann,2024-05-06T10:{minute:02}:00Z,{48 if minute < 9 else 999},11\n" for minute in range(57))
    checking_project.put("gps/bad.csv", f"subject,time,lat,lon\n{rows}")
    assert "Its file is in quarantine. 57" in text_of(checking_project.run_flow().report)


def test_size_does_not_follow_the_number_of_fixes(people, project):
    shutil.copy(people.project.warehouse, project.project.warehouse)
    sizes = []
    with locked(project.project, 0), Draft(project.project).connection as connection:
        for copies in (10, 3):
            connection.execute(
                "CREATE OR REPLACE TEMP TABLE more AS SELECT fixes.* REPLACE (time + to_microseconds(1 + copy) AS time)"
                f" FROM fixes, range({copies}) AS copies(copy)"
            )
            connection.execute(f"UPDATE history.coverage SET fixes = fixes * {copies + 1}")
            Writer(connection, 1).append("fixes", "more")
            sizes.append(write_report(Writer(connection, 1), project.folder / "page.html", "town", 1).stat().st_size)
    assert sizes[1] < 1.03 * sizes[0]


def test_a_page_of_one_day_has_a_plain_name_and_nobody_else(people):
    day = people.table("coverage").iloc[0]
    file = show(people.folder, subject=day.subject, day=f"{day.day:%F}")
    assert file.parent == people.project.reports and file.stem.replace("-", "").isalnum()
    assert text_of(file).count(MARKUP) == 1 and day.subject in text_of(file)
    others = people.table("trips").query("subject != @day.subject").trip_id
    assert not any(trip_id in file.read_text("utf-8") for trip_id in others)


def test_any_trip_has_a_page_and_only_a_case_is_called_a_detour(people, taxis):
    judged = taxis.table("anomalies").dropna(subset="detour_score").sort_values("detour_score")
    honest, worst = (text_of(show(taxis.folder, trip=judged.trip_id.iloc[end])) for end in (0, -1))
    assert "No detour" in honest and "A possible detour" in worst and judged.map_version.iloc[-1] in worst
    assert "Main mode" in text_of(show(people.folder, trip=people.table("legs").trip_id.iloc[0]))


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ({}, "give --subject with --day"),
        ({"subject": "t001"}, "give --subject with --day"),
        ({"subject": "t001", "day": "2024-05-06", "trip": "x"}, "or else --trip"),
        ({"subject": "t001", "day": "6 May"}, "a date such as"),
        ({"subject": "t001", "day": "2024-06-01"}, "the nearest day with any is 2024-05-06"),
        ({"subject": "' OR 1=1 --", "day": "2024-05-06"}, "there is no subject"),
        ({"trip": "x"}, "there is no trip x"),
    ],
)
def test_show_says_what_is_wrong(taxis, asked, told):
    with pytest.raises(UsageError, match=told):
        show(taxis.folder, **asked)


def test_a_two_way_road_gives_its_own_direction_first_and_then_the_other(taxis):
    with reading(taxis.project) as database:
        [layer] = speeds(database).scene.layers
    ends = np.split(layer.shapes.points, np.cumsum(layer.shapes.sizes)[:-1])
    northward = [note.detail for note, line in zip(layer.notes, ends, strict=True) if line[-1, 1] - line[0, 1] > 0.001]
    assert all(detail.startswith("Going north") for detail in northward)
    assert any("Going south" in detail for detail in northward)
