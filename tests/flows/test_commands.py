"""The commands, as a user types them."""

import errno
import subprocess
import sys

import duckdb
import pandas as pd
import pytest

from tests.projects import assert_same_results
from tripmill.flows.cli import main
from tripmill.warehouse.publishing import Draft


@pytest.fixture
def tripmill(capsys):
    def typed(*words):
        status = main([str(word) for word in words])
        printed = capsys.readouterr()
        assert "Traceback" not in printed.err
        return status, printed.out + printed.err

    return typed


def test_help_and_import_load_nothing_heavy():
    code = "import sys, tripmill.flows.cli as c; c.parser(); print({'numpy', 'pydantic', 'prefect'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_init_shows_the_rows_and_does_not_overwrite(tripmill, tmp_path):
    (tmp_path / "my 'log'.csv").write_text("007,2024-05-06 08:00:00,48.2,16.4\n")
    words = ["init", tmp_path / "p", "--profile", "ships", "--gps", tmp_path / "my 'log'.csv"]
    status, printed = tripmill(*words, "--columns", "subject,time,lat,lon", "--timezone", "Europe/Vienna")
    assert status == 0
    assert "007" in printed
    assert "06:00" in printed
    assert tripmill(*words)[0] == 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["run", "{}/elsewhere"], "tripmill init"),
        (["run", "{}", "--from", "stop"], "--from takes"),
        (["run", "{}", "--set", "stops.radius=1"], "stops.radius_m"),
        (["diff", "{}", "1", "9"], "no run 9"),
        (["export", "{}", "stops", "{}/stops.csv", "--run", "9"], "no run 9"),
        (["forget", "{}", "nobody", "--yes"], "no subject"),
        (["prune", "{}", "--keep", "0"], "at least 1"),
    ],
)
def test_wrong_usage_is_a_sentence_and_status_2(tripmill, loaded, words, cause):
    folder = loaded("fleet").folder
    status, printed = tripmill(*(word.format(folder) for word in words))
    assert status == 2
    assert cause in printed


def test_rerun_diff_export_and_prune(tripmill, loaded, tmp_path):
    project = loaded("fleet")
    assert tripmill("run", project.folder, "--set", "stops.min_duration_s=3000")[0] == 0
    assert tripmill("runs", project.folder)[1].count("published") == 2
    changes = tripmill("diff", project.folder, 1, 2)[1]
    assert "stops.min_duration_s" in changes
    assert "\nstops " in changes
    assert "\nfixes " not in changes

    tripmill("export", project.folder, "stops", tmp_path / "then.parquet", "--run", 1)
    assert (
        len(pd.read_parquet(tmp_path / "then.parquet")) == len(project.table("stops", 1)) > len(project.table("stops"))
    )

    before = project.results()
    assert tripmill("prune", project.folder, "--keep", 1)[0] == 0
    assert_same_results(project.results(), before)
    assert [page.name for page in project.project.reports.iterdir()] == ["run-2.html"]
    with duckdb.connect(project.project.warehouse, read_only=True) as warehouse:
        assert warehouse.sql("FROM history.stops WHERE retired_run IS NOT NULL").fetchall() == []
    assert tripmill("run", project.folder, "--set", "stops.min_duration_s=3000")[0] == 0
    assert project.outcomes()["stops"] == "reused"


def test_a_failed_run_publishes_only_its_record(tripmill, loaded, inputs, monkeypatch):
    def broken(*_, **__):
        raise ZeroDivisionError

    project, fixes = loaded("fleet"), inputs["fleet"]["gps"]
    project.put("gps/next.csv", fixes.assign(time=fixes.time + pd.Timedelta(days=7)))
    monkeypatch.setattr("tripmill.tasks.trips.detect_corrected_timeline", broken)
    status, printed = tripmill("run", project.folder)
    assert status == 1
    assert "ZeroDivisionError" in printed
    assert list(project.table("runs").status) == ["published", "failed"]
    assert (project.project.reports / "run-2.html").exists()
    assert_same_results(project.results(), project.results(run=1))


def test_a_run_whose_report_cannot_be_written_is_recorded_as_failed(tripmill, loaded):
    project = loaded("fleet")
    (project.project.reports / "run-2.html").mkdir()
    status, printed = tripmill("run", project.folder)
    assert status == 1
    assert "run-2.html" in printed
    assert list(project.table("runs").status) == ["published", "failed"]


def test_forget_erases_a_subject_from_the_bytes_and_keeps_them_out(tripmill, prepare, inputs, monkeypatch):
    project, fixes, diary = prepare("people"), *inputs["people"].values()
    gone, name = fixes.subject.iloc[0], "Zyxwv-Qutsr"
    project.put(f"gps/{name}.csv", fixes[fixes.subject == gone].drop(columns="subject"))
    project.put("gps/others.csv", fixes[fixes.subject != gone])
    project.put("diary/all.csv", diary.replace({gone: name}))
    project.put("corrections.csv", f"subject,started_at,action\n{name},{fixes.time.iloc[0]},exclude_day\n")
    paths = f"[input]\ngps = ['gps', 'gps/{name}.csv']\ndiary = ['diary']\n"
    project.put("tripmill.toml", f"{paths}[survey]\ncorrections = 'corrections.csv'\n")
    project.run_flow()
    project.only("stops", "corrections")

    def holders():
        ours = [project.project.warehouse, *project.project.reports.iterdir()]
        return [file.name for file in ours if name.encode() in file.read_bytes()]

    monkeypatch.setattr("builtins.input", lambda _: "no")
    assert tripmill("forget", project.folder, name)[0] == 1
    assert "warehouse.duckdb" in holders()

    (project.folder / "gps/others.csv").unlink()  # moved out of the inbox, and so only in the warehouse
    status, printed = tripmill("forget", project.folder, name, "--yes")
    assert status == 0
    assert all(file in printed for file in (f"gps/{name}.csv", "diary/all.csv", "corrections.csv"))
    assert holders() == []
    project.run()
    assert holders() == []
    assert list(project.table("runs").run_id) == [2, 3]
    assert set(project.table("stops").subject) == set(fixes.subject) - {gone}


@pytest.mark.parametrize("mishap", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_nothing_says_published_when_publishing_fails_and_the_number_is_not_used_again(loaded, monkeypatch, mishap):
    def broken(_):
        raise mishap

    project = loaded("fleet")
    posted = []
    with monkeypatch.context() as patch:
        patch.setattr(Draft, "_replace_published", broken)
        patch.setattr("tripmill.tasks.artifacts.create_markdown_artifact", lambda text, **_: posted.append(text))
        assert project.command("run") != 0
    pages = [page.read_text("utf-8") for page in project.project.reports.glob("run-2*")]
    assert not any("results are published" in text for text in [*pages, *posted])
    assert len(posted) == len(pages) == isinstance(mishap, OSError)
    project.run()
    assert list(project.table("runs").run_id) == [1, 3]
