"""The flows: the nightly run, a rerun from a form, a quality report alone, and runs that take records out."""

import logging
import shutil
from collections.abc import Sequence
from typing import Literal

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE
from prefect.logging.handlers import APILogHandler
from prefect.states import Completed
from pydantic import SecretStr

from tripmill.flows.form import Form, changes_in
from tripmill.flows.graph import CHECKING_STAGES, GRAPH
from tripmill.project import Project
from tripmill.tasks.failures import failing_as
from tripmill.tasks.opening import opened
from tripmill.tasks.perform import perform
from tripmill.tasks.publish import Ended, publish
from tripmill.tasks.run import Request, Run, Withdrawal
from tripmill.tasks.stage import Stage
from tripmill.warehouse import Writer
from tripmill.warehouse.publishing import Draft

logging.getLogger("tripmill").addHandler(APILogHandler())
logging.getLogger("tripmill").setLevel(logging.INFO)

Start = Literal["auto", *GRAPH.names]  # type: ignore[valid-type]


class Done:
    """The sign that a task has finished, which is all that it hands to the next.

    Prefect draws an edge wherever one task's result, or a field of it, is another's argument. With no fields, the
    only edges are those of the graph.
    """


@flow(name="tripmill", persist_result=False)
def pipeline(
    project: str, changes: tuple[str, ...] = (), start: str | None = None, retrain: bool = False
) -> State[Ended]:
    """Bring a project's warehouse up to date with its files and settings."""
    return _final_state(run_stages(project, Request(changes, start, retrain)))


@flow(name="tripmill-rerun", persist_result=False)
def rerun(
    project: str,
    start: Start = "auto",
    retrain: bool = False,
    settings: Form = {},  # noqa: B006
) -> State[Ended]:
    """Run again with other settings, or from some stage on.

    Args:
        project: The project's folder.
        start: Recompute this stage and all after it, even if nothing has changed. `auto` recomputes what has.
        retrain: Refit every model.
        settings: For this run only. A field left blank keeps the project's value.
    """
    first_stage = None if start == "auto" else start
    request = Request(changes=changes_in(settings), start=first_stage, retrain=retrain)
    return _final_state(run_stages(project, request))


@flow(name="tripmill-quality-report", persist_result=False)
def quality_report(project: str) -> State[Ended]:
    """Check the new files and write a report, leaving every table of results as it is."""
    return _final_state(run_stages(project, Request(), stages=CHECKING_STAGES, with_results=False))


@flow(name="tripmill-withdraw", persist_result=False)
def withdraw(project: str, file: SecretStr, revision: int | None = None) -> State[Ended]:
    """Take a file's records out, and refit the models that may have learned from them."""
    request = Request(retrain=True, withdrawal=Withdrawal(file.get_secret_value(), revision))
    return _final_state(run_stages(project, request))


@flow(name="tripmill-forget", persist_result=False)
def forget(project: str, subject: SecretStr) -> Ended:
    """Rebuild the warehouse without a subject, and delete every page written before."""
    return run_stages(project, Request(forgetting=subject.get_secret_value()))


def run_stages(
    project: str, request: Request, *, stages: Sequence[Stage] = GRAPH.stages, with_results: bool = True
) -> Ended:
    """Run the stages, each as a task that is handed the tasks that it waits for. Then publish."""
    if request.start:
        GRAPH.position(request.start)  # an unknown stage is refused before anything begins
    with opened(Project.at(project), request) as (run, draft):
        done: dict[str, Done] = {}
        for stage in stages:
            parents = [done[parent.name] for parent in GRAPH.parents(stage) if parent.name in done]
            done[stage.name] = _run_stage(stage, run, draft, parents)
        return _publish(run, draft, list(done.values()), with_results=with_results)


def _run_stage(stage: Stage, run: Run, draft: Draft, parents: list[Done]) -> Done:
    @task(name=stage.name, description=stage.body.__doc__, cache_policy=NO_CACHE, persist_result=False)
    def stage_task(after: list[Done]) -> Done:
        with failing_as(stage.name):
            perform(stage, GRAPH, run, Writer(draft.connection, run.run_id))
        return Done()

    return stage_task(parents)


def _publish(run: Run, draft: Draft, stages: list[Done], *, with_results: bool) -> Ended:
    @task(name="publish", cache_policy=NO_CACHE, persist_result=False)
    def publish_task(after: list[Done]) -> Ended:
        """Put the run's copy in the warehouse's place, and write the report."""
        with failing_as("publish"):
            ended, announcement = publish(run, draft, GRAPH.position("publish"), with_results=with_results)
        if run.request.forgetting is not None:
            _delete_pages(run.project)
        announcement.make(run)
        return ended

    return publish_task(stages)


def _delete_pages(project: Project) -> None:
    for page in project.reports.iterdir():
        if page.is_dir():
            shutil.rmtree(page)
        else:
            page.unlink()


def _final_state(ended: Ended) -> State[Ended]:
    """A night with a file in quarantine has a state of its own, so that an automation can tell of it."""
    if ended.quarantined:
        return Completed(name="Quarantined", message=f"Files in quarantine: {ended.quarantined}", data=ended)
    return Completed(data=ended)
