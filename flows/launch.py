"""Running a flow from the command line, with no server to start beforehand."""

import gc
import logging
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING
from uuid import UUID

from tripmill.flows.server import prefect_server

if TYPE_CHECKING:
    from tripmill.project import Project
    from tripmill.tasks.publish import Ended
    from tripmill.tasks.run import StageName

_PATIENCE_S = 30


@contextmanager
def session(*also_load: str) -> Iterator[None]:
    """Prefect, ready to run flows: the server at `PREFECT_API_URL`, or else a temporary one.

    The modules that every run needs, and those in `also_load`, are imported while the server starts.
    """
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with ExitStack() as stack:
        if "PREFECT_API_URL" not in os.environ:
            stack.enter_context(prefect_server())
        gc.disable()
        for module in ("tripmill.flows.pipeline", *also_load):
            import_module(module)
        gc.freeze()
        gc.enable()
        yield


def launch(
    project: "Project", changes: Sequence[str] = (), start: "StageName | None" = None, *, retrain: bool = False
) -> "Ended":
    """Run the pipeline inside a `session`, and return once Prefect has recorded all of it."""
    from tripmill.flows.pipeline import pipeline

    state = pipeline(str(project.folder), tuple(changes), start, retrain, return_state=True)
    if state.state_details.flow_run_id:
        _await_records(state.state_details.flow_run_id)
    ended: Ended = state.result()
    return ended


def _await_records(flow_run: UUID) -> None:
    """Task runs reach the server as events, in order, and a server that stops too soon loses the last of them."""
    from prefect.client.orchestration import get_client
    from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogHandler

    APILogHandler().flush()
    EventsWorker.instance().wait_until_empty()
    deadline, this_run = time.monotonic() + _PATIENCE_S, FlowRunFilter(id=FlowRunFilterId(any_=[flow_run]))
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            tasks = client.read_task_runs(flow_run_filter=this_run)
            states = {task.name.split("-")[0]: task.state for task in tasks if task.state}
            if all(state.is_final() for state in states.values()) and (
                "publish" in states or any(not state.is_completed() for state in states.values())
            ):
                return
            time.sleep(0.05)
    logging.getLogger("tripmill").warning("Prefect has not recorded every task of this run")
