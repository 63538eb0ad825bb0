"""A run that fails publishes only its own record, and keeps the cause out of Prefect."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from tripmill.errors import MissingFile, TripmillError
from tripmill.tasks.publish import prepare_announcement, publish_record
from tripmill.tasks.run import Run
from tripmill.warehouse import Writer
from tripmill.warehouse.publishing import Draft

log = logging.getLogger("tripmill")
# The user can mend the cause of these. Any other error is a fault in tripmill.
_USER_ERRORS = (TripmillError, OSError, duckdb.OperationalError, duckdb.FatalException)


class StageFailed(TripmillError):
    """Its message leaves out the `cause`, since that may name a file, a subject or a place."""

    def __init__(self, stage: str, cause: BaseException | None = None) -> None:
        why = "the run's report says why"
        if isinstance(cause, MissingFile):
            why = f"the setting {cause.setting} names a file that does not exist"
        super().__init__(f"the {stage} stage failed; {why}")
        self.stage = stage
        self.cause = cause


class RunFailed(TripmillError):
    """A run that published no results. `explain` is for the user's eyes, not for logs."""

    def __init__(self, message: str, explain: str = "", report: Path | None = None) -> None:
        super().__init__(message)
        self.explain = explain
        self.report = report


@contextmanager
def failing_as(stage: str) -> Iterator[None]:
    """Turn any error into a `StageFailed`."""
    try:
        yield
    except Exception as cause:
        raise StageFailed(stage, cause) from None


def record_failure(run: Run, draft: Draft, failure: StageFailed) -> RunFailed:
    """Write a failed run's report and record, as far as the disk allows."""
    explanation = str(failure.cause)
    if not isinstance(failure.cause, _USER_ERRORS):
        trace = run.project.reports / f"run-{run.run_id}-traceback.txt"
        explanation = f"a fault in tripmill ({failure.cause!r}); {trace.name} in reports/ has the details"
        with _if_possible("traced in reports/"):
            trace.parent.mkdir(exist_ok=True)
            trace.write_text("".join(traceback.format_exception(failure.cause)), "utf-8")

    report = None
    with _if_possible("explained in reports/"):
        warehouse = Writer(draft.connection, run.run_id)
        announcement = prepare_announcement(run, warehouse, "failed", f"{failure.stage}: {explanation}")
        announcement.make(run)
        report = announcement.report
    with _if_possible("recorded in the warehouse"):
        publish_record(run, draft)
    return RunFailed(str(failure), explanation, report)


@contextmanager
def _if_possible(goal: str) -> Iterator[None]:
    """Log an error and go on, so that it does not hide the run's own. `goal` ends "the failure could not be ..."."""
    try:
        yield
    except Exception as error:
        log.warning("the failure could not be %s (%s)", goal, type(error).__name__)
