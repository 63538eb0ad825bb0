"""A project's deployments on the server of `tripmill serve`, and their runs."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from prefect import Flow
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas import filters
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.server.schemas.schedules import CronSchedule
from prefect.states import Crashed
from prefect.types.entrypoint import EntrypointType

from tripmill.errors import UsageError
from tripmill.flows.form import form_schema
from tripmill.flows.pipeline import pipeline, quality_report, rerun
from tripmill.project import Project
from tripmill.warehouse import reading

_FLOWS: dict[str, Flow[..., Any]] = {"nightly": pipeline, "rerun": rerun, "quality-report": quality_report}
_BEGUN = [StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]


@dataclass(frozen=True)
class Deployments:
    """The three deployments of one project. Their names end in its label, since projects share Prefect's database."""

    project: Project

    def resume(self, runner: Runner) -> bool:
        """Hand the deployments to a runner, and make up for the time without one. True if that has asked for a run."""
        was_first_served = self._first_served()
        self._close_abandoned_runs()
        for definition in self._definitions():
            runner.add_deployment(definition)
        self.renew_form()
        has_missed_a_night = was_first_served is not None and self._is_run_overdue(was_first_served)
        if has_missed_a_night:
            self.start_run()
        return has_missed_a_night

    def renew_form(self) -> None:
        """Put the project's present settings in the form of `rerun`."""
        schema = form_schema(rerun.parameters.model_dump_for_openapi(), self.project.settings())
        with get_client(sync_client=True) as client:
            [stored] = client.read_deployments(deployment_filter=self._named("rerun"))
            client.create_deployment(
                stored.flow_id,
                stored.name,
                description=stored.description,
                entrypoint=stored.entrypoint,
                parameters=stored.parameters,
                parameter_openapi_schema=schema,
                paused=False,
            )

    def start_run(self) -> UUID:
        """Ask for a run now, unless one is waiting to begin, and give the id of that run."""
        with get_client(sync_client=True) as client:
            [nightly] = client.read_deployments(deployment_filter=self._named("nightly"))
            waiting = [run for run in self._runs(client, [StateType.SCHEDULED]) if run.deployment_id == nightly.id]
            return waiting[0].id if waiting else client.create_flow_run_from_deployment(nightly.id).id

    def unfinished_run(self) -> UUID | None:
        """The id of a run that is under way or waiting to begin, if there is one."""
        with get_client(sync_client=True) as client:
            runs = self._runs(client, [*_BEGUN, StateType.SCHEDULED])
        return runs[0].id if runs else None

    def _definitions(self) -> list[Any]:
        schedule = self.project.settings().run
        try:
            nightly = Cron(schedule.cron, timezone=schedule.cron_timezone)
        except ValueError as error:
            raise UsageError(f"setting run.cron: {error}") from None
        return [
            flow.to_deployment(
                self._name(kind),
                parameters={"project": str(self.project.folder)},
                schedule=nightly if flow is pipeline else None,
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
            for kind, flow in _FLOWS.items()
        ]

    def _first_served(self) -> datetime | None:
        with get_client(sync_client=True) as client:
            stored = client.read_deployments(deployment_filter=self._named("nightly"))
        return stored[0].created if stored else None

    def _is_run_overdue(self, first_served: datetime) -> bool:
        """Whether the schedule has come round since it was first served, and since the last run that finished."""
        since_s = first_served.timestamp()
        if self.project.warehouse.exists():
            with reading(self.project) as database:
                since_s = max(since_s, database.record("warehouse/last_night")["started_s"] or 0)
        settings = self.project.settings().run
        schedule = CronSchedule(cron=settings.cron, timezone=settings.cron_timezone)
        [due] = asyncio.run(schedule.get_dates(n=1, start=datetime.fromtimestamp(since_s, UTC)))
        return due < datetime.now(UTC)

    def _close_abandoned_runs(self) -> None:
        """Mark the runs that an earlier `serve` left unfinished as crashed, and drop the nights that it let pass."""
        with get_client(sync_client=True) as client:
            for run in self._runs(client, _BEGUN):
                client.set_flow_run_state(run.id, Crashed(message="`tripmill serve` ended during this run"), force=True)
            for run in self._runs(client, [StateType.SCHEDULED]):
                if run.auto_scheduled:
                    client.delete_flow_run(run.id)

    def _runs(self, client: SyncPrefectClient, states: list[StateType]) -> list[FlowRun]:
        """The project's runs in these states whose time has come."""
        wanted = filters.FlowRunFilter(
            state=filters.FlowRunFilterState(type=filters.FlowRunFilterStateType(any_=states)),
            expected_start_time=filters.FlowRunFilterExpectedStartTime.model_validate({"before_": datetime.now(UTC)}),
        )
        return client.read_flow_runs(deployment_filter=self._named(*_FLOWS), flow_run_filter=wanted)

    def _named(self, *kinds: str) -> filters.DeploymentFilter:
        return filters.DeploymentFilter(name=filters.DeploymentFilterName(any_=[self._name(kind) for kind in kinds]))

    def _name(self, kind: str) -> str:
        return f"{kind}-{self.project.label}"
