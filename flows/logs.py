"""What a run writes to Prefect's log."""

import logging

from prefect.logging.handlers import APILogHandler

from tripmill.errors import TripmillError

_PREFECT_LOGGERS = ("prefect.task_runs", "prefect.flow_runs", "prefect.engine")


def send_logs_to_prefect() -> None:
    """Send our own lines to the flow run, and leave out the tracebacks of errors that explain themselves."""
    own = logging.getLogger("tripmill")
    own.addHandler(APILogHandler())
    own.setLevel(logging.INFO)
    for name in _PREFECT_LOGGERS:
        logging.getLogger(name).addFilter(_is_worth_logging)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], TripmillError))
