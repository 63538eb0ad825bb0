"""`tripmill serve`: a Prefect server on this machine, with a project's deployments."""

import os
import secrets
import signal
import sys
from pathlib import Path
from typing import Any

from tripmill.errors import UsageError
from tripmill.flows.server import prefect_server
from tripmill.project import Project


def serve(project: Project, port: int) -> None:
    """Serve until Ctrl-C or SIGTERM. The schedule is paused on the way out."""
    schedule = project.settings().run
    password_file = _password_file(project)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with prefect_server(port=port, password=password_file.read_text().strip(), with_ui=True) as address:
        import prefect
        from prefect.schedules import Cron
        from prefect.types.entrypoint import EntrypointType

        from tripmill.digests import digest
        from tripmill.flows.pipeline import pipeline, quality_report, rerun

        try:
            nightly = Cron(schedule.cron, timezone=schedule.cron_timezone)
        except ValueError as error:
            raise UsageError(f"setting run.cron: {error}") from None
        label = f"{''.join(filter(str.isalnum, project.folder.name))}-{digest(project.folder)[:4]}"
        flows: dict[str, prefect.Flow[..., Any]] = {
            "nightly": pipeline,
            "rerun": rerun,
            "quality-report": quality_report,
        }
        deployments: list[Any] = [
            flow.to_deployment(
                f"{name}-{label}",
                parameters={"project": str(project.folder)},
                schedule=nightly if flow is pipeline else None,
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
            for name, flow in flows.items()
        ]
        print(f"The Prefect UI is at {address}. Its password is in {password_file}.")
        print(f"The nightly run starts at `{schedule.cron}` in {schedule.cron_timezone}. Ctrl-C stops.")
        sys.stdout.flush()
        prefect.serve(*deployments, limit=1, print_starting_message=False, query_seconds=2)


def _password_file(project: Project) -> Path:
    """Made once, and readable by its owner alone."""
    path = project.folder / "ui-password"
    if not (path.exists() and path.read_text().strip()):
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
            file.write(f"tripmill:{secrets.token_urlsafe(18)}\n")
    return path
