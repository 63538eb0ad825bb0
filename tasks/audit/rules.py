"""Running a table's suite: critical rules on the rows that this run added, and warnings on the table as it stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from tripmill.quality.checks import Check
from tripmill.quality.suites import Rule, suites
from tripmill.readers.problems import ADVICE
from tripmill.tasks.records import RAW
from tripmill.tasks.work import Work
from tripmill.warehouse import TABLES

if TYPE_CHECKING:
    from tripmill.quality.validation import Validation

_NAMING_COLUMNS = ("delivery_id", "line", "problem", "subject", "day", "started_at", "entered_at", "time")
_DAY_COLUMNS = ("day", "started_at", "entered_at", "time")


@dataclass(frozen=True)
class Auditor:
    """Turns the rules of the suites into checks. `make_views` must come first for each table."""

    work: Work
    rules: dict[str, list[Rule]]
    validation: "Validation"

    @classmethod
    def of(cls, work: Work) -> "Auditor":
        from tripmill.quality.validation import Validation

        validation = Validation(work.connection, work.settings.quality.model_dump())
        return cls(work, suites(work.project.suites), validation)

    def filled(self, tables: Sequence[str]) -> list[str]:
        """Those of the tables that have ever held a row. A profile leaves most tables empty."""
        sizes = dict(self.work.execute("audit/table_sizes").fetchall())
        return [table for table in tables if sizes[table]]

    def make_views(self, table: str) -> int:
        """Make the views `all_<table>` and `new_<table>`, and count the new rows. On a rebuild every row is new."""
        rows = TABLES[table].select(public=False)
        if table in RAW and self.work.count("quarantine"):
            rows += " AND delivery_id NOT IN (SELECT delivery_id FROM quarantine)"
        first_run = 0 if self.work.rebuild else self.work.run_id
        self.work.connection.execute(f"CREATE TEMP VIEW all_{table} AS {rows}")
        self.work.connection.execute(f"CREATE TEMP VIEW new_{table} AS {rows} AND added_run >= {first_run:d}")
        return self._count(f"new_{table}")

    def invariants(self, table: str, new_rows: int) -> list[Check]:
        """The critical rules. Older rows passed them when they were added."""
        if not new_rows:
            return []
        rules = [rule for rule in self.rules[table] if rule.is_critical]
        outcomes = self.validation.outcomes(f"new_{table}", rules, table)
        return [
            rule.check(table, "error", outcome.passed, checked=new_rows, failed=outcome.failed)
            for rule, outcome in zip(rules, outcomes, strict=True)
        ]

    def warnings(self, table: str, new_rows: int) -> list[Check]:
        """The other rules. One that allows some exceptions is also held against the new rows alone."""
        rules = [rule for rule in self.rules[table] if not rule.is_critical]
        rows = self._count(f"all_{table}") if rules else 0
        if not rows:
            return []
        outcomes = self.validation.outcomes(f"all_{table}", rules, table)
        checks = []
        for rule, outcome in zip(rules, outcomes, strict=True):
            if not outcome.passed:
                culprits = self._culprits(f"all_{table}", rule, table)
                checks.append(
                    rule.check(table, "warning", False, checked=rows, failed=outcome.failed, culprits=culprits)
                )
                continue
            allows_exceptions = "mostly" in rule.kwargs
            unjudged_rows = new_rows if new_rows < rows else 0  # if all rows are new, they have just passed
            culprits = self._culprits_of_bad_nights(table, rule, unjudged_rows) if allows_exceptions else None
            if culprits is None:
                checks.append(rule.check(table, "warning", True, checked=rows, failed=outcome.failed))
            else:
                checks.append(rule.check(table, "warning", False, checked=rows, culprits=culprits))
        return checks

    def _culprits_of_bad_nights(self, table: str, rule: Rule, new_rows: int) -> pd.DataFrame | None:
        """The culprits of this night and of earlier ones whose own rows broke a rule. None if there are none.

        A long, sound history would otherwise hide one bad night among the exceptions that the rule allows.
        """
        tonight = None
        if new_rows and not self.validation.outcomes(f"new_{table}", [rule], table)[0].passed:
            tonight = self._culprits(f"new_{table}", rule, table)
        earlier = self._unmended_culprits(table, rule)
        named = [culprits for culprits in (tonight, earlier) if culprits is not None and not culprits.empty]
        return pd.concat(named) if named else None

    def _unmended_culprits(self, table: str, rule: Rule) -> pd.DataFrame | None:
        """Those that a finding named before this run, and that still have a row which breaks the rule."""
        findings = self.work.query("audit/standing", name=rule.meta.name)
        if findings.empty:
            return None
        culprits = self._culprits(f"all_{table}", rule, table)
        if culprits is None:
            return None
        keys = [column for column in ("subject", "day", "file") if column in culprits]
        named_before = findings[keys].astype(culprits[keys].dtypes).drop_duplicates()
        return culprits.merge(named_before)

    def _culprits(self, view: str, rule: Rule, table: str) -> pd.DataFrame | None:
        """The files, or else the subjects and days, of the rows that break a rule. None if the rows do not say."""
        naming = [column for column in _NAMING_COLUMNS if column in TABLES[table]]
        query = self.validation.unexpected_rows(view, rule, naming, table)
        if query is None:
            return None
        self.work.connection.execute(f"CREATE OR REPLACE TEMP VIEW unexpected AS FROM ({query})")
        columns = self.work.connection.table("unexpected").columns
        if "delivery_id" in columns and "line" in columns:
            return self._files(rule, has_problem="problem" in columns)
        if "subject" not in columns:
            return None
        day_columns = [column for column in _DAY_COLUMNS if column in columns]
        day = f'"{day_columns[0]}"::DATE' if day_columns else "NULL::DATE"
        self.work.connection.execute(
            f"CREATE OR REPLACE TEMP VIEW named AS SELECT subject, {day} AS day FROM unexpected"
        )
        return self.work.query("audit/unexpected_days")

    def _files(self, rule: Rule, *, has_problem: bool) -> pd.DataFrame:
        problem = "problem" if has_problem else "NULL::VARCHAR AS problem"
        self.work.connection.execute(
            f"CREATE OR REPLACE TEMP VIEW named AS SELECT delivery_id, line, {problem} FROM unexpected"
        )
        files = self.work.query("audit/unexpected_files")
        advice = []
        for file in files.itertuples():
            cause = f" Line {file.line} {ADVICE[file.problem]}." if file.problem in ADVICE else ""
            advice.append(f"{file.unexpected:,} of its {file.records:,} records.{cause} {rule.meta.advice}")
        return files[["file", "line"]].assign(advice=advice)

    def _count(self, view: str) -> int:
        return int(self.work.connection.execute(f"SELECT count(*) FROM {view}").fetchall()[0][0])
