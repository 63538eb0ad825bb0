"""The flows: the whole pipeline, a rerun from a form, and a quality report alone."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from prefect import flow

from tripmill.project import Project
from tripmill.tasks.publish import Ended, opened, publish
from tripmill.tasks.run import STAGES, StageName
from tripmill.tasks.workers import cluster

TASKS = [getattr(import_module(f"tripmill.tasks.{n}"), n) for n in STAGES[:-1] if find_spec(f"tripmill.tasks.{n}")]


@flow(name="tripmill", persist_result=False)
def pipeline(
    project: str, changes: tuple[str, ...] = (), start: StageName | None = None, retrain: bool = False
) -> Ended:
    """Bring a project's warehouse up to date with its files and settings."""
    settings = Project.at(project).settings(changes)
    with opened(Project.at(project), settings, start, retrain) as run, cluster(settings.run):
        done: list[Any] = []
        for stage in TASKS:
            done.append(stage(run, *done[-1:]))
        return publish(run, *done[-1:])
