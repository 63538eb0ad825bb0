"""Turning a function of `Work` into a Prefect task that runs only when something it depends on has changed."""

import hashlib
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import pandas as pd
from prefect import Task, task
from prefect.cache_policies import NO_CACHE

from tripmill.errors import TripmillError
from tripmill.project import flattened
from tripmill.tasks.run import STAGES, Done, Outcome, Run, StageName, code_version, digest
from tripmill.tasks.work import Work
from tripmill.warehouse import TABLES
from tripmill.warehouse.connection import connect
from tripmill.warehouse.publishing import draft_path

log = logging.getLogger("tripmill")
_PATHS = ("input.gps", "input.diary")  # a new path brings new files, and changes nothing about the old ones
_declared: list["Stage"] = []


class StageFailed(TripmillError):
    """Keeps its cause out of Prefect's logs, since that may name a file, a subject or a place."""

    def __init__(self, stage: str, cause: BaseException | None = None) -> None:
        super().__init__(f"the {stage} stage failed; the run's report says why")
        self.stage, self.cause = stage, cause


@contextmanager
def shielded(stage: str) -> Iterator[None]:
    """Turn any error into a `StageFailed`."""
    try:
        yield
    except Exception as cause:
        raise StageFailed(stage, cause) from None


@dataclass(frozen=True, kw_only=True)
class Stage:
    """What a stage depends on. Used as a decorator, it makes the task.

    reads: tables. A change in them runs the stage, which may attend to just that change.
    writes: tables, its main one first.
    settings: groups of settings, or single ones such as `survey.corrections`.
    files: settings that name a file whose content matters.
    folders: folders of the project whose JSON files matter.
    rebuild_on: tables, such as the road map, and `models` of earlier stages, under which every row is stale.
    trains: whether it keeps a model, and so runs on `--retrain`.
    always: whether it must look for itself at what is new.
    """

    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    rebuild_on: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    trains: bool = False
    always: bool = False

    def __call__(self, body: Callable[[Work], None]) -> Task[..., Done]:
        name = cast(StageName, body.__name__)
        _declared.append(self)

        @task(name=name, description=body.__doc__, cache_policy=NO_CACHE, persist_result=False)
        def staged(run: Run, *after: Done) -> Done:
            with shielded(name), connect(draft_path(run.project)) as connection:
                work = Work(connection, run.run_id, run, name, self.reads, self.writes, self._lineage(run))
                return self._perform(body, work)

        return staged

    def _perform(self, body: Callable[[Work], None], work: Work) -> Done:
        started = time.perf_counter()
        last, key = work.record("warehouse/last_stage", stage=work.stage), self._key(work)
        work.rebuild = key != last.get("key") or work.run.forces(work.stage) or work.changed(*self.rebuild_on)
        if work.rebuild or self.always or (self.trains and work.run.retrain) or work.changed(*self.reads):
            work.rebuild |= last.get("outcome") == "skipped"
            _hide_later_columns(work)
            body(work)
            updated = work.rows or not self.writes or work.changed(*self.writes)
            outcome: Outcome = "computed" if work.rebuild else "updated" if updated else "reused"
        else:
            outcome = "reused"
            _repeat(last, work)
        done = Done(work.stage, "skipped" if work.skipped else outcome, work.rows, time.perf_counter() - started)
        record(work, done, key)
        return done

    def _key(self, work: Work) -> str:
        values = flattened(work.settings.model_dump(mode="json"))
        files = [_file_digest(work, setting, values[setting]) for setting in self.files if values[setting]]
        kept = (file for folder in self.folders for file in sorted((work.project.folder / folder).glob("*.json")))
        files += [digest(file.name, file.read_bytes()) for file in kept]
        models = [work.record("warehouse/model", name=name).get("version") for name in self.models]
        return digest(code_version(), _values(work.run, set(self.settings)), files, models)

    def _lineage(self, run: Run) -> str:
        """A digest of the settings of this stage and of every stage that feeds it."""
        feeding = [self]
        for stage in feeding:  # it grows as we go
            inputs = {*stage.reads, *stage.rebuild_on}
            feeding += [other for other in _declared if other not in feeding and inputs & set(other.writes)]
        return digest(code_version(), _values(run, {name for stage in feeding for name in stage.settings}))


def record(work: Work, done: Done, key: str) -> None:
    """Write down, and say, what a stage did."""
    note = "; ".join(work.notes) or None
    row = {"position": STAGES.index(done.stage), "stage": done.stage, "outcome": done.outcome, "note": note, "key": key}
    work.append("stages", pd.DataFrame([row]))
    figures = work.figures | {"seconds": done.seconds, "rows": float(done.rows)}
    work.append("metrics", pd.DataFrame({"stage": done.stage, "name": list(figures), "value": list(figures.values())}))
    rows = f"{done.rows:,} rows" if done.rows else ""
    log.info(f"{done.stage:<12}{done.outcome:<9}{done.seconds:6.1f} s {rows:>16}  {note or ''}".rstrip())


def _values(run: Run, names: set[str]) -> dict[str, Any]:
    values = flattened(run.settings.model_dump(mode="json"))
    return {name: value for name, value in values.items() if {name, name.split(".")[0]} & names and name not in _PATHS}


def _file_digest(work: Work, setting: str, path: str) -> str:
    if not work.project.path(path).is_file():
        raise TripmillError(f"{setting} names {path}, but there is no such file")
    with work.project.path(path).open("rb") as file:
        return hashlib.file_digest(file, "blake2b").hexdigest()


def _hide_later_columns(work: Work) -> None:
    """No stage reads a later stage's table, so it sees each table without the columns that others add."""
    for table in TABLES.values():
        if table.extensions:
            work.connection.execute(f"CREATE TEMP VIEW {table.name} AS {table.select(public=False)}")


def _repeat(last: dict[str, Any], work: Work) -> None:
    """What was said of a stage's output still holds while that is reused."""
    work.skipped = last["outcome"] == "skipped"
    work.notes = [last["note"]] if last["note"] else []
    work.metrics(dict(work.execute("warehouse/figures", run=last["run_id"], stage=work.stage).fetchall()))
