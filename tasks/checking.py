"""What the two checking stages share: views of the new rows, the suites, and the log of checks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from tripmill.quality.checks import Check, Severity
from tripmill.quality.suites import Rule, suites
from tripmill.tasks.work import Work
from tripmill.warehouse import TABLES
from tripmill.warehouse.schema import listed

if TYPE_CHECKING:
    from tripmill.quality.validation import Validation

RAW_TABLES = ("raw_fixes", "raw_diary")
SUITES_FOLDER = "expectations"


@dataclass
class Checker:
    """Checks the rows that a run has added, or on a rebuild all rows."""

    work: Work

    @property
    def since_run(self) -> int:
        return 0 if self.work.rebuild else self.work.run_id

    @cached_property
    def rules(self) -> dict[str, list[Rule]]:
        return suites(self.work.project.folder / SUITES_FOLDER)

    @cached_property
    def validation(self) -> "Validation":
        from tripmill.quality.validation import Validation

        return Validation(self.work.connection, self.work.settings.quality.model_dump())

    def expose(self, table: str) -> int:
        """Make the view `new_<table>`, and count its rows."""
        rows = f"SELECT {listed(TABLES[table].names)} FROM history.{table}"
        new = f"retired_run IS NULL AND added_run >= {self.since_run:d}"
        self.work.connection.execute(f"CREATE TEMP VIEW new_{table} AS {rows} WHERE {new}")
        return int(self.work.connection.execute(f"SELECT count(*) FROM new_{table}").fetchall()[0][0])

    def suite(self, table: str, rules: Sequence[Rule], rows: int, critical: Severity) -> list[Check]:
        """The outcome of each rule on `new_<table>`. `critical` is what breaking a critical one does."""
        verdicts = self.validation.verdicts(f"new_{table}", rules, table)
        return [
            rule.outcome(table, critical if rule.is_critical else "warning", passed, rows, failed)
            for rule, (passed, failed) in zip(rules, verdicts, strict=True)
        ]

    def record(self, checks: Iterable[Check]) -> None:
        """Add checks to the log, and mention those that failed."""
        rows = pd.DataFrame(list(checks), columns=Check._fields).astype({"checked": "Int64", "failed": "Int64"})
        self.work.append("checks", rows.assign(stage=self.work.stage))
        if warnings := rows.name[~rows.passed.astype(bool) & (rows.severity == "warning")].tolist():
            self.work.notes.append(f"warnings: {', '.join(warnings)}")
