"""The flows: the nightly run, a rerun from a form, a quality report alone, and runs that take records out."""

import shutil
from collections.abc import Sequence
from typing import Any, Literal
from uuid import UUID

from prefect import State, flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.orchestration import get_client
from prefect.runtime import flow_run
from prefect.states import Completed, Failed
from pydantic import SecretStr

from tripmill.errors import TripmillError
from tripmill.flows.form import changes_in
from tripmill.flows.graph import CHECKING_STAGES, GRAPH
from tripmill.flows.logs import send_logs_to_prefect
from tripmill.project import Project
from tripmill.report.words import counted
from tripmill.review.addresses import report_address
from tripmill.tasks.failures import failing_as
from tripmill.tasks.opening import opened
from tripmill.tasks.perform import perform
from tripmill.tasks.publish import Ended, publish
from tripmill.tasks.run import Request, Run, Withdrawal
from tripmill.tasks.stage import Stage
from tripmill.warehouse import Writer
from tripmill.warehouse.publishing import Draft

send_logs_to_prefect()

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
    return _final_state(project, Request(changes, start, retrain))


@flow(name="tripmill-rerun", persist_result=False)
def rerun(
    project: str,
    start: Start = "auto",
    retrain: bool = False,
    settings: dict[str, Any] = {},  # noqa: B006
    other_settings: list[str] = [],  # noqa: B006
) -> State[Ended]:
    """Run again with other settings, or from some stage on.

    Args:
        project: The project's folder.
        start: Recompute this stage and all after it, even if nothing has changed. `auto` recomputes what has.
        retrain: Refit every model.
        settings: For this run only. To keep a value, put it in tripmill.toml.
        other_settings: Any other setting, for this run only, written as in `clean.max_accuracy_m=50`.
    """
    first_stage = None if start == "auto" else start
    changes = (*changes_in(settings, Project.at(project).settings()), *other_settings)
    request = Request(changes=changes, start=first_stage, retrain=retrain)
    return _final_state(project, request)


@flow(name="tripmill-quality-report", persist_result=False)
def quality_report(project: str) -> State[Ended]:
    """Check the new files and write a report, leaving every table of results as it is."""
    return _final_state(project, Request(), stages=CHECKING_STAGES, with_results=False)


@flow(name="tripmill-withdraw", persist_result=False)
def withdraw(project: str, file: SecretStr, revision: int | None = None) -> State[Ended]:
    """Take a file's records out, and refit the models that may have learned from them."""
    request = Request(retrain=True, withdrawal=Withdrawal(file.get_secret_value(), revision))
    return _final_state(project, request)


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
        _name_flow_run(run)
        done: dict[str, Done] = {}
        for stage in stages:
            parents = [done[parent.name] for parent in GRAPH.parents(stage) if parent.name in done]
            done[stage.name] = _run_stage(stage, run, draft, parents)
        awaited = {parent.name for stage in stages for parent in GRAPH.parents(stage)}
        last_stages = [sign for name, sign in done.items() if name not in awaited]
        return _publish(run, draft, last_stages, with_results=with_results)


def _name_flow_run(run: Run) -> None:
    with get_client(sync_client=True) as client:
        client.update_flow_run(UUID(flow_run.id), name=f"{run.project.folder.name} run {run.run_id}")


def _run_stage(stage: Stage, run: Run, draft: Draft, parents: list[Done]) -> Done:
    @task(name=stage.name, description=stage.body.__doc__, cache_policy=NO_CACHE, persist_result=False)
    def stage_task(after: list[Done]) -> Done:
        with failing_as(stage.name):
            perform(stage, GRAPH, run, Writer(draft.connection, run.run_id))
            draft.free_memory()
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


def _final_state(project: str, request: Request, **options: Any) -> State[Ended]:
    """Run the stages. A night with a file in quarantine has a state of its own, for automations to tell of."""
    try:
        ended = run_stages(project, request, **options)
    except TripmillError as error:
        return Failed(message=str(error), data=error)
    report = report_address(Project.at(project), ended.run_id)
    if not ended.quarantined:
        return Completed(message=f"{ended.headline}. Report: {report}", data=ended)
    message = f"{counted(ended.quarantined, 'file')} in quarantine. Report: {report}"
    get_run_logger().warning(message)
    return Completed(name="Quarantined", message=message, data=ended)
