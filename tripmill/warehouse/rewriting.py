"""Dropping old runs, or one subject. DuckDB leaves deleted rows in its file, so both fill a fresh one."""

from contextlib import closing

from tripmill.errors import UsageError
from tripmill.project import Project
from tripmill.warehouse.connection import attach, reading
from tripmill.warehouse.publishing import Draft, locked, refuse_foreign_tables
from tripmill.warehouse.schema import TABLES


def prune(project: Project, keep: int) -> list[int]:
    """Drop every run before the last `keep` published ones, and give their numbers."""
    if keep < 1:
        raise UsageError("--keep must be at least 1")
    with locked(project, project.settings().run.wait_s):
        with reading(project) as database:
            dropped = [run for (run,) in database.execute("warehouse/prunable", keep=keep).fetchall()]
        if not dropped:
            return []
        oldest = max(dropped) + 1
        draft = _fresh(project)
        with closing(draft.connection):
            for table in TABLES.values():
                needed = "run_id >= $oldest" if table.is_log else "retired_run IS NULL OR retired_run > $oldest"
                copy = f"INSERT INTO history.{table.name} BY NAME FROM old.history.{table.name} WHERE {needed}"
                draft.connection.execute(copy, {"oldest": oldest})
            draft.publish()
        for run in dropped:
            for page in (*project.reports.glob(f"run-{run}.*"), *project.reports.glob(f"run-{run}-*")):
                page.unlink()
    return dropped


def without_subject(project: Project, subject: str) -> Draft:
    """A fresh warehouse with everyone else's raw records, for the next run to rebuild from."""
    draft = _fresh(project)
    draft.execute("warehouse/forget", subject=subject)
    return draft


def _fresh(project: Project) -> Draft:
    """An empty warehouse that can read the published one as `old`."""
    with reading(project) as database:
        refuse_foreign_tables(database)
    draft = Draft(project, empty=True)
    attach(draft.connection, project.warehouse, "old")
    return draft
