"""`tripmill serve`: a Prefect server on this machine, with a project's deployments and its review pages."""

import asyncio
import os
import secrets
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from tripmill.errors import TripmillError
from tripmill.flows.server import prefect_server
from tripmill.project import Project
from tripmill.review.addresses import ORIGIN_VARIABLE, ROOT

if TYPE_CHECKING:
    from tripmill.flows.deployments import Deployments

_POLL_S = 2


def serve(project: Project, port: int) -> None:
    """Serve until Ctrl-C or SIGTERM. The schedule is paused on the way out."""
    schedule = project.settings().run
    password_file = _password_file(project)
    password = password_file.read_text().strip()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _only_server(project), prefect_server(port=port, password=password, project=project) as address:
        from prefect.exceptions import TerminationSignal
        from prefect.runner import Runner

        from tripmill.flows.deployments import Deployments

        os.environ[ORIGIN_VARIABLE] = address
        deployments = Deployments(project)
        runner = Runner(limit=1, query_seconds=_POLL_S, pause_on_shutdown=True)
        has_missed_a_night = deployments.resume(runner)
        Thread(target=_keep_form_current, args=[deployments], daemon=True).start()

        print(f"The Prefect UI is at {address}, and the review pages are at {address}{ROOT}/.")
        print(f"The password of both is in {password_file}.")
        print(f"The nightly run starts at `{schedule.cron}` in {schedule.cron_timezone}. Ctrl-C stops.")
        if has_missed_a_night:
            print("A nightly run was missed, so one starts now.")
        sys.stdout.flush()
        with suppress(KeyboardInterrupt, TerminationSignal):
            asyncio.run(runner.start())


@contextmanager
def _only_server(project: Project) -> Iterator[None]:
    """A second server would take the first one's runs for abandoned."""
    lock = FileLock(project.folder / ".serve-lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise TripmillError(f"another `tripmill serve` is already serving {project.folder}") from None
    try:
        yield
    finally:
        lock.release()


def _keep_form_current(deployments: "Deployments") -> None:
    """Renew the form whenever the settings file changes. While the file is faulty, the form stays as it was."""
    import httpx

    shown = deployments.project.settings()
    while True:
        time.sleep(_POLL_S)
        with suppress(TripmillError, OSError, httpx.HTTPError):
            present = deployments.project.settings()
            if present != shown:
                deployments.renew_form()
                shown = present


def _password_file(project: Project) -> Path:
    """Made once, and readable by its owner alone."""
    path = project.folder / "ui-password"
    if not (path.exists() and path.read_text().strip()):
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
            file.write(f"tripmill:{secrets.token_urlsafe(18)}\n")
    return path
