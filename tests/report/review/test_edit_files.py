"""An edit adds one line to the analyst's own file, however that was typed, and loses nothing."""

import csv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tripmill.errors import UsageError
from tripmill.review.edits import corrections_file, started_corrections_file, verdicts_file

EDIT = {
    "subject": "007",
    "started_at": "2024-05-06T08:00:05+02:00",
    "action": "set_purpose",
    "value": 'Café "Ost"; 1,5',
}
TYPED = {
    "plain": "subject,started_at,action\n008,2024-05-07,exclude_day\n",
    "no last newline": "subject,started_at,finished_at,action,value\n008,2024-05-07,,exclude_day,",
    "from Excel": "\ufeffAction;Subject;Started at;Remark\r\nexclude_day;008;2024-05-07;ill\r\n;;;\r\n",
    "with a title": "Corrections, wave 2\n\nsubject\tstarted_at\taction\n008\t2024-05-07\texclude_day\n",
    "with a bad line": "subject,started_at,action\n008,2024-05-07,exclude_day\n009,someday,exclude_day\n",
}


@pytest.mark.parametrize("typed", TYPED.values(), ids=TYPED)
def test_a_line_is_added_in_the_files_own_way_and_can_be_taken_out(project, typed):
    project.configure("people", "[survey]\ncorrections = 'mine.csv'")
    (project.folder / "mine.csv").write_bytes(typed.encode())
    file = corrections_file(project.project)
    file.append(EDIT, "Zoë")
    theirs, ours = file.rows().to_dict("records")
    assert (theirs["subject"], theirs["action"]) == ("008", "exclude_day")
    assert (ours["subject"], ours["value"], ours["edited_by"]) == ("007", EDIT["value"], "Zoë")

    file.remove(ours["key"])
    assert file.rows().subject.tolist() == ["008"]
    kept = file.path.read_bytes().decode().splitlines()
    assert all(now.startswith(before) for now, before in zip(kept, typed.splitlines(), strict=True))
    with pytest.raises(UsageError, match="no longer in"):
        file.remove(ours["key"])


def test_the_first_edit_names_a_file_in_the_settings_and_keeps_their_comments(project):
    project.configure("people", "[survey]  # ours\nmin_trip_m = 50")
    started_corrections_file(project.project).append(EDIT, "me")
    assert project.project.settings().survey.corrections == "corrections.csv"
    assert "# ours" in project.project.settings_file.read_text() and project.project.settings().survey.min_trip_m == 50


def test_a_file_that_the_settings_do_not_use_is_not_taken_over(project):
    project.put("corrections.csv", TYPED["plain"])
    with pytest.raises(UsageError, match="do not use"):
        started_corrections_file(project.project)
    assert (project.folder / "corrections.csv").read_text() == TYPED["plain"]


def test_an_edit_that_a_run_would_set_aside_is_refused(project):
    file = started_corrections_file(project.project)
    before = file.path.read_bytes()
    with pytest.raises(UsageError, match="must be a mode"):
        file.append(EDIT | {"action": "set_mode", "value": ""}, "me")
    assert file.path.read_bytes() == before


def test_a_workbook_is_not_written_to(project):
    project.configure("fleet", "[detours]\nverdicts = 'verdicts.xlsx'")
    with pytest.raises(UsageError, match="save it as CSV"):
        verdicts_file(project.project).append({"trip_id": "t1", "verdict": "honest"}, "me")


def test_a_note_is_no_formula_to_a_spreadsheet(project):
    file = verdicts_file(project.project)
    file.append({"trip_id": "t1", "verdict": "honest", "note": "=1+1\nt2,detour"}, "@me")
    cells = [cell for row in csv.reader(file.path.read_text().splitlines()) for cell in row]
    assert not any(cell.startswith(("=", "@")) for cell in cells)
    assert file.rows()[["note", "edited_by"]].to_numpy().tolist() == [["=1+1 t2,detour", "@me"]]


def test_reviewers_who_write_at_once_lose_nothing(project):
    def judge(number):
        verdicts_file(project.project).append({"trip_id": f"t{number}", "verdict": "honest"}, "me")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(judge, range(8)))
    assert len(verdicts_file(project.project).rows()) == 8


def test_a_kill_during_an_edit_leaves_the_file_whole(project, monkeypatch):
    file = verdicts_file(project.project)
    file.append({"trip_id": "t1", "verdict": "honest"}, "me")
    before = file.path.read_bytes()

    def die(*_):
        assert file.path.read_bytes() == before
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", die)
    with pytest.raises(KeyboardInterrupt):
        file.append({"trip_id": "t2", "verdict": "honest"}, "me")
    assert file.path.read_bytes() == before
