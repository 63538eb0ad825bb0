"""The two ends of a run: taking a private copy of the warehouse, and publishing it with a report."""

import json
import logging
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import duckdb
import pandas as pd
from prefect import task
from prefect.cache_policies import NO_CACHE

from tripmill.errors import TripmillError
from tripmill.kernels import cores
from tripmill.project import Project
from tripmill.report import write_report
from tripmill.tasks.artifacts import post_artifacts
from tripmill.tasks.run import Done, Run, StageName, code_version
from tripmill.tasks.stage import StageFailed, record, shielded
from tripmill.tasks.work import Work
from tripmill.tasks.workers import cluster
from tripmill.warehouse import TABLES, Writer
from tripmill.warehouse.publishing import Draft, locked
from tripmill.warehouse.rewriting import without_subject

log = logging.getLogger("tripmill")
_drafts: dict[Project, Draft] = {}  # each run in progress keeps its copy open here, so that handles stay small


@dataclass(frozen=True)
class Ended:
    """A run that reached its end, and the number of files that stand in quarantine."""

    run_id: int
    report: Path
    quarantined: int


class RunFailed(TripmillError):
    """A run that published only its own record. `explain` is for the user's eyes, not for logs."""

    def __init__(self, stage: str, explain: str = "", report: Path | None = None) -> None:
        super().__init__(f"the run failed at the {stage} stage; `tripmill runs` and the run's report say why")
        self.explain, self.report = explain, report


@contextmanager
def opened(
    project: Project,
    changes: Iterable[str] = (),
    start: StageName | None = None,
    *,
    retrain: bool = False,
    forgetting: str | None = None,
) -> Iterator[Run]:
    """Begin a run, on a warehouse without the subject that it is `forgetting`, if any.

    Should a stage fail, the warehouse gains the run's record and nothing else.
    """
    settings = project.settings(changes)
    with locked(project, settings.run.wait_s):
        draft = _drafts[project] = Draft(project) if forgetting is None else without_subject(project, forgetting)
        try:
            limits = {"memory": f"{settings.run.memory_gb}GB", "threads": cores(settings.run.threads)}
            run_id = draft.record("warehouse/begin_run", **limits)["run_id"]
            run = Run(project, run_id, datetime.now(UTC), settings, start, retrain)
            with cluster(settings.run):
                yield run
        except StageFailed as failure:
            raise _failed(run, failure) from None
        finally:
            _drafts.pop(project).connection.close()


@task(cache_policy=NO_CACHE, persist_result=False)
def publish(run: Run, *after: Done, data: bool = True) -> Ended:
    """Write the report, and put the run's copy in the warehouse's place. Without `data`, only its record goes there."""
    with shielded("publish"):
        started, draft = time.perf_counter(), _drafts[run.project]
        report = _report(run, "published" if data else "checked")
        ended = Ended(run.run_id, report, draft.count("quarantine"))
        draft.connection.execute("CHECKPOINT")  # the last of the writing, which the stage's seconds should show
        work = Work(draft.connection, run.run_id, run, "publish", reads=(), writes=(), lineage="")
        record(work, Done("publish", "computed", 0, time.perf_counter() - started), key="")
        if data:
            draft.publish()
        else:
            _publish_record(run)
        return ended


def _report(run: Run, status: str, error: str | None = None) -> Path:
    """Enter the run in `runs`, and tell of it in a page and in Prefect."""
    writer = Writer(_drafts[run.project].connection, run.run_id)
    row = {"started_at": run.started_at, "finished_at": datetime.now(UTC), "status": status, "error": error}
    writer.execute("warehouse/unrecord_run", run=run.run_id)
    writer.append("runs", pd.DataFrame([row | {"settings": _settings_json(run, writer), "code": code_version()}]))
    post_artifacts(writer, run)
    return write_report(writer, run.project, run.run_id)


def _settings_json(run: Run, writer: Writer) -> str:
    """The run's settings, less any input path that is named after a forgotten subject."""
    values, forgotten = run.settings.model_dump(mode="json"), set(writer.read("forgotten").digest)

    def names_nobody(path: str) -> bool:
        names = {name for part in Path(path).parts for name in (part, Path(part).stem, part.split(".")[0])}
        return forgotten.isdisjoint(sha256(name.encode()).hexdigest() for name in names)

    for role in ("gps", "diary"):
        values["input"][role] = list(filter(names_nobody, values["input"][role]))
    return json.dumps(values)


def _publish_record(run: Run) -> None:
    """Publish the run's rows of the logs on a fresh copy, leaving out all else that it did."""
    with closing(_drafts[run.project].connection) as connection:
        mine = "FROM {} WHERE run_id = ?"
        logs = [table.name for table in TABLES.values() if table.is_log]
        rows = {name: connection.sql(mine.format(name), params=[run.run_id]).to_arrow_table() for name in logs}
    draft = _drafts[run.project] = Draft(run.project)
    for name in logs:
        Writer(draft.connection, run.run_id).append(name, rows[name])
    draft.publish()


def _failed(run: Run, failure: StageFailed) -> RunFailed:
    """Record a failure as far as the disk allows."""
    cause = failure.cause
    plain = isinstance(cause, TripmillError | OSError | duckdb.OperationalError | duckdb.FatalException)
    trace = run.project.reports / f"run-{run.run_id}-traceback.txt"
    explain = str(cause) if plain else f"a fault in tripmill ({cause!r}); {trace.name} in reports/ has the details"
    report = None
    with _if_possible("explained in reports/"):
        if not plain:
            trace.parent.mkdir(exist_ok=True)
            trace.write_text("".join(traceback.format_exception(cause)), "utf-8")
        report = _report(run, "failed", f"{failure.stage}: {explain}")
    with _if_possible("recorded in the warehouse"):
        _publish_record(run)
    return RunFailed(failure.stage, explain, report)


@contextmanager
def _if_possible(done: str) -> Iterator[None]:
    """A second fault must not hide the first."""
    try:
        yield
    except Exception as error:
        log.warning("the failure could not be %s (%s)", done, type(error).__name__)
