"""A run works on the file that was published before, whenever that is safe, and gets what a copy would give."""

import os
import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.projects import Sandbox
from tripmill.warehouse import TABLES, Writer, reading, standby
from tripmill.warehouse.publishing import Draft, locked, next_run_id
from tripmill.warehouse.rewriting import copy_without_subject, prune

NOON = pd.Timestamp("2024-05-06 12:00", tz="UTC")


@pytest.fixture(autouse=True, scope="module")
def any_size():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(standby, "SMALLEST_BYTES", 0)
        patch.setattr(standby, "MOST_GROWTH_SHARE", 1)
        yield


def night(sandbox, minutes, *, publishes=True, **more_columns):
    """A run that leaves one subject a fix at each of these minutes. It says whether it worked on the standby."""
    project = sandbox.project
    waiting = [os.open(file, os.O_PATH) for file in project.standby.glob("*")]  # keeps its inode from being used anew
    with locked(project, 0), Draft(project) as draft:
        has_standby = any(os.path.samestat(os.fstat(file), draft.path.stat()) for file in waiting)
        writer = Writer(draft.connection, next_run_id(project, draft))
        time = NOON + pd.to_timedelta(sorted(minutes), "min")
        fixes = pd.DataFrame({"subject": "a", "time": time, "lat": 1.0, "lon": 2.0, "day": NOON.date()})
        writer.replace("fixes", fixes.assign(**more_columns))
        run = {"started_at": NOON, "finished_at": NOON, "status": "published", "settings": "{}", "code": ""}
        writer.append("runs", pd.DataFrame([run]))
        if publishes:
            draft.publish()
    for file in waiting:
        os.close(file)
    return has_standby


def minutes_in(database):
    return set((database.read("fixes").time - NOON) // pd.Timedelta("1min"))


@settings(max_examples=2)
@given(st.lists(st.sets(st.integers(0, 9), min_size=1), min_size=4, max_size=5))
def test_every_run_reads_back_as_it_was_published(tmp_path_factory, nights):
    sandbox = Sandbox(tmp_path_factory.mktemp("standby"))
    assert [night(sandbox, minutes) for minutes in nights] == [False, False] + [True] * (len(nights) - 2)
    with reading(sandbox.project) as database:
        for run, minutes in enumerate(nights, 1):
            stored = database.connection.sql(f"SELECT minute(time) FROM ({TABLES['fixes'].select(run)})").fetchall()
            assert sorted(minute for (minute,) in stored) == sorted(minutes)


@pytest.fixture
def sandbox(project):
    night(project, {1})
    night(project, {1, 2})
    return project


@pytest.mark.slow
def test_rows_keep_their_order_over_many_row_groups(sandbox):
    night(sandbox, range(130_000))
    assert night(sandbox, range(1000, 129_000))
    assert night(sandbox, [0])
    with reading(sandbox.project, run=4) as database:
        assert minutes_in(database) == set(range(1000, 129_000))


def test_no_standby_is_kept_behind_a_night_that_is_quicker_to_copy(sandbox, monkeypatch):
    monkeypatch.setattr(standby, "MOST_GROWTH_SHARE", 0.01)
    assert night(sandbox, range(100_000), accuracy_m=np.random.default_rng(0).random(100_000))
    assert not sandbox.project.standby.exists()


def test_a_column_that_is_first_filled_late_reaches_the_standby_and_outlasts_pruning(sandbox):
    assert night(sandbox, {1, 2, 3}, driver=[None, None, "ann"])
    assert night(sandbox, {1, 2, 3, 4}, driver=[None, None, "ann", "bob"])
    assert sandbox.table("fixes", run=2).driver.isna().all()
    prune(sandbox.project, 1)
    assert sandbox.table("fixes").driver.fillna("").tolist() == ["", "", "ann", "bob"]


def test_a_reader_of_an_old_file_keeps_what_it_opened(sandbox):
    with reading(sandbox.project) as database:
        assert [night(sandbox, {3}), night(sandbox, {4}), night(sandbox, {5})] == [True, False, True]
        assert minutes_in(database) == {1, 2}


def test_a_backup_made_of_links_is_left_as_it_was(sandbox, tmp_path):
    os.link(sandbox.project.warehouse, tmp_path / "backup")
    saved = (tmp_path / "backup").read_bytes()
    assert [night(sandbox, {3}), night(sandbox, {4})] == [True, False]
    assert (tmp_path / "backup").read_bytes() == saved


def test_a_restored_or_edited_warehouse_is_copied(sandbox, tmp_path):
    shutil.copy2(sandbox.project.warehouse, tmp_path / "backup")
    night(sandbox, {3})
    night(sandbox, {4})
    shutil.copy2(tmp_path / "backup", sandbox.project.warehouse)
    assert not night(sandbox, {5})
    assert sandbox.table("runs").run_id.tolist() == [1, 2, 5]

    with duckdb.connect(sandbox.project.warehouse) as connection:
        connection.execute("DELETE FROM history.fixes WHERE minute(time) = 1")
    for minutes in ({6}, {7}, {8}):
        night(sandbox, minutes)
    with reading(sandbox.project, run=6) as database:
        assert minutes_in(database) == {6}


def test_a_run_that_does_not_publish_leaves_nothing_in_the_next(sandbox):
    assert night(sandbox, {7}, publishes=False)
    assert not night(sandbox, {1, 2})
    with reading(sandbox.project) as database:
        assert database.connection.sql("SELECT count(*) FROM history.fixes").fetchall() == [(2,)]


def test_pruning_and_forgetting_leave_no_older_file(sandbox):
    project = sandbox.project
    prune(project, 1)
    assert list(project.folder.rglob("*.duckdb")) == [project.warehouse]
    night(sandbox, {3})
    assert len(list(project.folder.rglob("*.duckdb"))) == 2
    with locked(project, 0), Draft(project, empty=True) as draft:
        copy_without_subject(project, draft, "a")
        draft.publish()
    assert list(project.folder.rglob("*.duckdb")) == [project.warehouse]
