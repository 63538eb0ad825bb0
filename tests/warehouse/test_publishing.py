"""Readers never block a run or see half of one, and nobody's work is lost."""

import shutil
import subprocess
import sys
from collections import namedtuple

import duckdb
import pandas as pd
import pytest

from tripmill.errors import TripmillError
from tripmill.warehouse import Writer
from tripmill.warehouse.publishing import Draft, locked


def publish(project, digest):
    with locked(project.project, 0):
        draft = Draft(project.project)
        Writer(draft.connection, 1).append("forgotten", pd.DataFrame({"digest": [digest]}))
        draft.publish()


def python(code, *arguments):
    """Another process that has done something, and waits for a line of input before it goes on."""
    process = subprocess.Popen(
        [sys.executable, "-c", f"import sys; {code}", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    process.stdout.readline()
    return process


def test_an_analyst_may_keep_the_file_open_throughout(project):
    publish(project, "first")
    code = "import duckdb; c = duckdb.connect(sys.argv[1], read_only=True); print(flush=True); input(); "
    with python(code + "print(c.sql('FROM forgotten').fetchall())", project.project.warehouse) as analyst:
        publish(project, "second")
        assert analyst.communicate("\n")[0].strip() == "[('first',)]"
    assert list(project.table("forgotten").digest) == ["first", "second"]


def test_a_second_writer_is_told_who_holds_the_lock(project):
    with locked(project.project, 0), pytest.raises(TripmillError, match=r"locked by process \d+"):
        publish(project, "second")


def test_a_dead_holders_lock_does_not_linger(project):
    code = "import filelock; lock = filelock.FileLock(sys.argv[1]); lock.acquire(); print(flush=True); input()"
    with python(code, project.folder / ".lock") as holder:
        with pytest.raises(TripmillError, match="locked"):
            publish(project, "early")
        holder.kill()
    publish(project, "late")
    assert list(project.table("forgotten").digest) == ["late"]


def test_an_analysts_own_table_is_refused_rather_than_lost(project):
    publish(project, "first")
    with duckdb.connect(project.project.warehouse) as analyst:
        analyst.execute("CREATE TABLE my_notes AS SELECT 1")
    with pytest.raises(TripmillError, match="my_notes"):
        publish(project, "second")


def test_someones_write_ahead_log_is_refused(project):
    publish(project, "first")
    with duckdb.connect(project.project.warehouse) as analyst:
        analyst.execute("CREATE TABLE my_notes AS SELECT 1")
        with pytest.raises(TripmillError, match="unsaved changes"):
            publish(project, "second")


def test_a_write_during_the_run_is_not_overwritten(project):
    publish(project, "first")
    with locked(project.project, 0):
        draft = Draft(project.project)
        with duckdb.connect(project.project.warehouse) as analyst:
            analyst.execute("CREATE TABLE my_notes AS SELECT 1")
        with pytest.raises(TripmillError, match="written to during the run"):
            draft.publish()


def test_a_damaged_warehouse_is_named_and_left_alone(project):
    project.project.warehouse.write_text("not a database")
    with pytest.raises(TripmillError, match="damaged"):
        publish(project, "first")
    assert project.project.warehouse.read_text() == "not a database"


def test_too_little_space_for_the_copy_is_refused_at_once(project, monkeypatch):
    publish(project, "first")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1_000_000))
    with pytest.raises(TripmillError, match="1 MB free"):
        publish(project, "second")
    assert list(project.table("forgotten").digest) == ["first"]


def test_the_file_keeps_its_permissions_and_stays_readable_by_old_clients(project):
    publish(project, "first")
    project.project.warehouse.chmod(0o640)
    publish(project, "second")
    assert project.project.warehouse.stat().st_mode & 0o777 == 0o640
    with duckdb.connect(project.project.warehouse, read_only=True) as reader:
        (tags,) = reader.sql("SELECT tags FROM duckdb_databases() WHERE NOT internal").fetchall()[0]
    assert tags["storage_version"].startswith(("v1.0", "v0.10"))
