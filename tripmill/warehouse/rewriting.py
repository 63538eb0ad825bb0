"""Dropping old runs, or one subject. DuckDB leaves deleted rows in its file, so both fill a fresh one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from tripmill.errors import UsageError
from tripmill.forgetting import Forgotten, digest_of
from tripmill.project import Project
from tripmill.warehouse.connection import Database, attach, reading
from tripmill.warehouse.publishing import Draft, locked, next_run_id, refuse_foreign_tables
from tripmill.warehouse.schema import TABLES
from tripmill.warehouse.sparse import add_columns_of


def prune(project: Project, keep: int) -> list[int]:
    """Drop every run before the last `keep` published ones, and give their numbers."""
    if keep < 1:
        raise UsageError("--keep must be at least 1")
    with locked(project, project.settings().run.wait_s):
        with reading(project) as database:
            dropped = [run for (run,) in database.execute("warehouse/prunable", keep=keep).fetchall()]
        if not dropped:
            return []
        with Draft(project, empty=True) as draft:
            with _published_as_old(project, draft):
                _copy_runs(draft, oldest=max(dropped) + 1)
            draft.publish()
        for run in dropped:
            for page in (*project.reports.glob(f"run-{run}.*"), *project.reports.glob(f"run-{run}-*")):
                page.unlink()
    return dropped


def copy_without_subject(project: Project, draft: Draft, subject: str) -> int:
    """Fill an empty draft with everyone else's records, for a run to rebuild from. Gives that run's number."""
    forgotten = Forgotten.of([digest_of(subject)])
    with _published_as_old(project, draft) as published:
        run_id = next_run_id(project, published)
        files = published.read("files")
        names = pd.concat([files.file, files.relative_path]).dropna().drop_duplicates().astype("str")
        masked = pd.DataFrame({"given": names, "masked": names.map(forgotten.masked)})
        draft.execute("warehouse/forget", subject=subject, run=run_id, names=masked)
    return run_id


def _copy_runs(draft: Draft, oldest: int) -> None:
    """Copy the rows that the runs from `oldest` on need."""
    draft.execute("warehouse/needless_copies", oldest=oldest)
    for table in TABLES.values():
        is_needed = "run_id >= $oldest" if table.is_log else "(retired_run IS NULL OR retired_run > $oldest)"
        if table.name == "retained_fixes":
            is_needed += " AND (delivery_id, line) NOT IN (SELECT (delivery_id, line) FROM needless_copies)"
        copy = f"INSERT INTO history.{table.name} BY NAME FROM old.history.{table.name} WHERE {is_needed}"
        draft.connection.execute(copy, {"oldest": oldest})
    draft.connection.execute("INSERT INTO history.added_columns FROM old.history.added_columns")


@contextmanager
def _published_as_old(project: Project, draft: Draft) -> Iterator[Database]:
    """The published warehouse in the present format, which the draft can read as `old` meanwhile."""
    with reading(project) as published:
        refuse_foreign_tables(published)
        attach(draft.connection, Path(published.record("warehouse/path")["path"]), "old")
        add_columns_of(draft.connection, "old")
        yield published
        draft.connection.execute("DETACH old")
