"""The result of a check, and the findings that follow from one that failed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

Severity = Literal["warning", "quarantine", "error"]
OUR_FAULT = "This is a fault in tripmill, not in your files. Please report it, with this run's report."
NAMING_COLUMNS = {"subject": "str", "day": "datetime64[s]", "file": "str", "line": "Int64"}
"""The columns of `findings` that say what a finding is about."""

_LOGGED = ("name", "description", "table_name", "severity", "passed", "checked", "failed", "advice")


@dataclass(frozen=True, kw_only=True)
class Check:
    """A row of the table `checks`, less its run and stage. Only `culprits` may name a subject or a file."""

    name: str
    description: str
    table_name: str
    severity: Severity = "warning"
    passed: bool
    checked: int | None = None
    failed: int | None = None
    advice: str | None = None
    title: str = ""
    """What is wrong if it failed, in a few words."""
    culprits: pd.DataFrame | None = None
    """A row for each finding, with any of `subject, day, file, line`, and its own `advice` if it has one."""


@dataclass(frozen=True, kw_only=True)
class Concern:
    """Something that tripmill looks out for in its own code, rather than through a suite."""

    name: str
    description: str
    table_name: str
    title: str
    advice: str
    severity: Severity = "warning"

    def check(self, culprits: pd.DataFrame, checked: int | None = None, advice: str | None = None) -> Check:
        """The check, which passes if there are no culprits. `advice` takes the place of the usual one."""
        return Check(
            name=self.name,
            description=self.description,
            table_name=self.table_name,
            severity=self.severity,
            passed=culprits.empty,
            checked=checked,
            failed=len(culprits),
            advice=None if culprits.empty else advice or self.advice,
            title=self.title,
            culprits=culprits,
        )


def check_rows(checks: Iterable[Check]) -> pd.DataFrame:
    """A frame like the table `checks`."""
    rows = pd.DataFrame([{column: getattr(check, column) for column in _LOGGED} for check in checks])
    return rows.astype({"checked": "Int64", "failed": "Int64"})


def finding_rows(checks: Iterable[Check]) -> pd.DataFrame:
    """A frame like the table `findings`. A failed check that knows no culprits gives one row that names nothing."""
    findings = [_findings_of(check) for check in checks if not check.passed]
    return pd.concat(findings).drop_duplicates() if findings else pd.DataFrame()


def _findings_of(check: Check) -> pd.DataFrame:
    culprits = pd.DataFrame(index=[0]) if check.culprits is None else check.culprits
    named = culprits.reindex(columns=list(NAMING_COLUMNS)).astype(NAMING_COLUMNS)
    advice = culprits.get("advice", check.advice)
    return named.assign(name=check.name, severity=check.severity, title=check.title, advice=advice)
