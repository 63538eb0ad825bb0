"""The flows: the whole pipeline, a rerun from a form, a quality report alone, and a rebuild without someone."""

import logging
import shutil
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal

from prefect import flow
from prefect.logging.handlers import APILogHandler
from prefect.states import Completed, State
from pydantic import SecretStr

from tripmill.flows.form import Form, changes_in
from tripmill.project import Project
from tripmill.tasks.publish import Ended, opened, publish
from tripmill.tasks.run import STAGES, Run, StageName

TASKS = {n: getattr(import_module(f"tripmill.tasks.{n}"), n) for n in STAGES[:-1] if find_spec(f"tripmill.tasks.{n}")}

logging.getLogger("tripmill").addHandler(APILogHandler())
logging.getLogger("tripmill").setLevel(logging.INFO)


def every_stage(run: Run, last: str = "audit") -> Ended:
    done: list[Any] = []
    for name, stage in TASKS.items():
        if STAGES.index(name) <= STAGES.index(last):
            done.append(stage(run, *done[-1:]))
    return publish(run, *done[-1:], data=last == "audit")


@flow(name="tripmill", persist_result=False)
def pipeline(
    project: str, changes: tuple[str, ...] = (), start: StageName | None = None, retrain: bool = False
) -> State[Ended]:
    """Bring a project's warehouse up to date with its files and settings."""
    with opened(Project.at(project), changes, start, retrain=retrain) as run:
        return _final_state(every_stage(run))


@flow(name="tripmill-rerun", persist_result=False)
def rerun(
    project: str,
    start: Literal["auto", StageName] = "auto",
    retrain: bool = False,
    settings: Form = Form(),  # type: ignore[valid-type]  # noqa: B008
) -> State[Ended]:
    """Run again with other settings, or from some stage on.

    Args:
        project: The project's folder.
        start: Recompute this stage and all after it, even if nothing has changed. `auto` recomputes what has.
        retrain: Refit every model.
        settings: For this run only. A field left blank keeps the project's value.
    """
    with opened(Project.at(project), changes_in(settings), None if start == "auto" else start, retrain=retrain) as run:
        return _final_state(every_stage(run))


@flow(name="tripmill-quality-report", persist_result=False)
def quality_report(project: str) -> State[Ended]:
    """Check the new files and write a report, leaving every table of results as it is."""
    with opened(Project.at(project)) as run:
        return _final_state(every_stage(run, "clean"))


@flow(name="tripmill-forget", persist_result=False)
def forget(project: str, subject: SecretStr) -> Ended:
    """Rebuild the warehouse without a subject, and delete every page written before."""
    with opened(Project.at(project), forgetting=subject.get_secret_value()) as run:
        ended = every_stage(run)
        for page in set(run.project.reports.iterdir()) - {ended.report}:
            shutil.rmtree(page) if page.is_dir() else page.unlink()
        return ended


def _final_state(ended: Ended) -> State[Ended]:
    """A night with a file in quarantine has a state of its own, so that an automation can tell of it."""
    if ended.quarantined:
        return Completed(name="Quarantined", message=f"{ended.quarantined} files are in quarantine", data=ended)
    return Completed(data=ended)
