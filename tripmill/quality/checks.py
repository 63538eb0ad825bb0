"""The result of a check."""

from typing import Literal, NamedTuple

Severity = Literal["warning", "quarantine", "error"]
OUR_FAULT = "This is a fault in tripmill, not in your files. Please report it, with this run's report."


class Check(NamedTuple):
    """A row of the `checks` table, less its run and stage. Its text names no subject and no file."""

    name: str
    description: str
    table_name: str
    severity: Severity
    passed: bool
    checked: int | None = None
    failed: int | None = None
    advice: str | None = None
