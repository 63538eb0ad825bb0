"""The end of a run: publishing its copy of the warehouse, and only then saying so in a report and in Prefect."""

import json
import shutil
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from tripmill.errors import TripmillError
from tripmill.forgetting import Forgotten
from tripmill.project import Project
from tripmill.report import write_report
from tripmill.tasks.artifacts import RunArtifacts
from tripmill.tasks.perform import StageEntry, enter_stage
from tripmill.tasks.run import Run
from tripmill.tasks.stage import Result
from tripmill.warehouse import TABLES, Writer
from tripmill.warehouse.publishing import Draft


@dataclass(frozen=True)
class Ended:
    """A run that reached its end: its verdict, and the number of files that stand in quarantine."""

    run_id: int
    report: Path
    headline: str
    quarantined: int


@dataclass(frozen=True)
class Announcement:
    """A run's report and artifacts. The `page` waits in the scratch folder until `make` moves it to `report`."""

    page: Path
    report: Path
    artifacts: RunArtifacts

    def make(self, run: Run) -> None:
        """Move the page to `reports/`, and post the artifacts."""
        try:
            shutil.move(self.page, self.report)
        except OSError as error:
            raise TripmillError(f"run {run.run_id} is recorded, but its report could not be saved ({error})") from None
        self.artifacts.post()


def publish(run: Run, draft: Draft, position: int, *, with_results: bool) -> tuple[Ended, Announcement]:
    """Put the run's copy in the warehouse's place. Without results, only the run's record goes there."""
    started = time.perf_counter()
    warehouse = Writer(draft.connection, run.run_id)
    announcement = prepare_announcement(run, warehouse, "published" if with_results else "checked")
    headline = announcement.artifacts.summary.headline
    ended = Ended(run.run_id, announcement.report, headline, quarantined=draft.count("quarantine"))
    draft.connection.execute("CHECKPOINT")  # the last of the writing, which the stage's seconds should show
    seconds = time.perf_counter() - started
    enter_stage(warehouse, StageEntry(position, "publish", "computed", seconds), Result())
    if with_results:
        draft.publish()
    else:
        publish_record(run, draft)
    return ended, announcement


def prepare_announcement(run: Run, warehouse: Writer, status: str, error: str | None = None) -> Announcement:
    """Enter the run in `runs`, and write its page."""
    enter_run(run, warehouse, status, error)
    report = _clear_way_for_report(run.project, run.run_id)
    page = write_report(warehouse, run.project.scratch / report.name, run.project.folder.name, run.run_id)
    return Announcement(page, report, RunArtifacts.of(run.project, warehouse, run.run_id))


def enter_run(run: Run, warehouse: Writer, status: str, error: str | None = None) -> None:
    """Write the run's row of `runs`."""
    row = {
        "started_at": run.started_at,
        "finished_at": datetime.now(UTC),
        "status": status,
        "settings": _settings_json(run, warehouse),
        "code": version("tripmill"),
        "error": error,
    }
    warehouse.execute("warehouse/unrecord_run", run=run.run_id)
    warehouse.append("runs", pd.DataFrame([row]))


def publish_record(run: Run, draft: Draft) -> None:
    """Publish the run's rows of the logs on a fresh copy, leaving out all else that it did."""
    logs = [table.name for table in TABLES.values() if table.is_log]
    rows = {name: draft.connection.sql(f"FROM {name} WHERE run_id = {run.run_id:d}").to_arrow_table() for name in logs}
    draft.close()
    with Draft(run.project) as fresh:
        for name in logs:
            Writer(fresh.connection, run.run_id).append(name, rows[name])
        fresh.publish()


def _clear_way_for_report(project: Project, run_id: int) -> Path:
    """Where the run's report will be. If nothing can be written there, the run fails before it publishes."""
    report = project.reports / f"run-{run_id}.html"
    project.reports.mkdir(exist_ok=True)
    report.touch()
    report.unlink()
    return report


def _settings_json(run: Run, warehouse: Writer) -> str:
    """The run's settings. An input path that is named after a forgotten subject is masked."""
    forgotten = Forgotten.of(warehouse.read("forgotten").digest)
    values = run.settings.model_dump(mode="json")
    for role in ("gps", "diary"):
        values["input"][role] = [forgotten.masked(path) for path in values["input"][role]]
    return json.dumps(values)
