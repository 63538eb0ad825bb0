"""Running a flow from the command line, with no server to start beforehand."""

import gc
import logging
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any
from uuid import UUID

from tripmill.errors import TripmillError
from tripmill.flows.server import prefect_server

if TYPE_CHECKING:
    from prefect import Flow

    from tripmill.project import Project
    from tripmill.tasks.publish import Ended

_PATIENCE_S = 30


@contextmanager
def session(*, checks: bool = False, trains: bool = False) -> Iterator[None]:
    """Prefect, ready to run flows: the server at `PREFECT_API_URL`, or else a temporary one.

    While that server starts on another core, this process loads the libraries that the run will need. `checks` adds
    those for checking new data, and `trains` those for a refit of the modes.
    """
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with ExitStack() as stack:
        if "PREFECT_API_URL" not in os.environ:
            stack.enter_context(prefect_server())
        gc.disable()  # importing makes much that lasts and little garbage
        import_module("tripmill.flows.pipeline")
        if checks:
            _load_for_new_data()
        if trains:
            import_module("pgmpy.models")
        gc.freeze()
        gc.enable()
        yield


def _load_for_new_data() -> None:
    """Great Expectations, Numba's runtime and the map of time zones."""
    import numpy as np

    from tripmill import clock, geodesy

    import_module("tripmill.quality.validation")
    geodesy.wrapped(0.0)
    clock.zones(np.zeros(1), np.zeros(1))


def launch(
    project: "Project", changes: Sequence[str] = (), start: str | None = None, *, retrain: bool = False
) -> "Ended":
    """Run the pipeline inside a `session`, and return once Prefect has recorded all of it."""
    from tripmill.flows.pipeline import pipeline

    return recorded(pipeline, str(project.folder), tuple(changes), start, retrain)


def recorded(flow: "Flow[..., Any]", *arguments: object) -> "Ended":
    """Run one of the flows, and wait for Prefect's records of it."""
    import httpx

    from tripmill.tasks.failures import RunFailed

    try:
        state = flow(*arguments, return_state=True)
    except (httpx.HTTPError, RuntimeError) as error:  # the flow's own errors come back in its state
        advice = "Check PREFECT_API_URL if you have set it, or else point PREFECT_HOME at a new folder"
        raise TripmillError(f"Prefect's server did not answer ({error}). {advice}") from None
    began = state.is_completed() or isinstance(state.result(raise_on_failure=False), RunFailed)
    if state.state_details.flow_run_id:
        _await_records(state.state_details.flow_run_id, began=began)
    ended: Ended = state.result()
    return ended


def _await_records(flow_run: UUID, *, began: bool) -> None:
    """Task runs reach the server as events, in order, and a server that stops too soon loses the last of them."""
    from prefect.client.orchestration import get_client
    from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogHandler

    APILogHandler().flush()
    EventsWorker.instance().wait_until_empty()
    deadline = time.monotonic() + _PATIENCE_S
    this_run = FlowRunFilter(id=FlowRunFilterId(any_=[flow_run]))
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            tasks = client.read_task_runs(flow_run_filter=this_run)
            states = {task.name.split("-")[0]: task.state for task in tasks if task.state}
            ends = [state.is_failed() or (name == "publish" and state.is_final()) for name, state in states.items()]
            if any(ends) or not began:
                return
            time.sleep(0.05)
    logging.getLogger("tripmill").warning("Prefect has not recorded every task of this run")
