"""Whether a run's data can be trusted: the verdict, the findings, the fate of the rows, and the trend."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from tripmill.report.charts import AMBER, PALE, RED, Figure, Series, columns
from tripmill.report.words import counted
from tripmill.warehouse import Database

MOST_LISTED = 30  # subjects or files, for each kind of finding
MOST_RUNS = 30


class Verdict(NamedTuple):
    tone: Literal["good", "doubtful", "bad"]
    headline: str
    consequence: str


@dataclass(frozen=True)
class Trust:
    """Each list holds the rows of the step of that name in `sql/report`."""

    run: dict[str, Any]
    findings: list[dict[str, Any]]
    checks: list[dict[str, Any]]
    fates: list[dict[str, Any]]
    trend: list[dict[str, Any]]
    stages: list[dict[str, Any]]

    @classmethod
    def of(cls, database: Database, run_id: int) -> "Trust":
        stages = database.records("warehouse/stages", run=run_id)
        has_cleaned = any(stage["stage"] == "clean" for stage in stages)
        return cls(
            run=database.record("warehouse/run", run=run_id),
            findings=database.records("report/findings", run=run_id, most=MOST_LISTED),
            checks=database.records("report/checks", run=run_id),
            fates=database.records("report/fates", run=run_id) if has_cleaned else [],
            trend=database.records("report/trend", most=MOST_RUNS),
            stages=stages,
        )

    @property
    def errors(self) -> list[dict[str, Any]]:
        """The checks that stopped the run."""
        return [check for check in self.checks if not check["passed"]]

    @property
    def verdict(self) -> Verdict:
        """What the findings come to. It gives counts alone, so that it may go to Prefect."""
        if self.run["status"] == "failed":
            return Verdict("bad", "The run failed", "No table has changed. Whatever was published before still stands.")
        outcome = "The results are published."
        if self.run["status"] == "checked":
            outcome = "This run only checked the data, and changed no table."
        if not any(fate["new"] for fate in self.fates):
            outcome = f"No new record arrived. {outcome}"

        warnings = self._warnings_in_words()
        quarantined = sum(kind["files"] for kind in self.findings if kind["severity"] == "quarantine")
        if quarantined:
            others = f" Besides that: {warnings}." if warnings else ""
            consequence = f"{outcome} Records in quarantine are left out.{others}"
            return Verdict("doubtful", f"{counted(quarantined, 'file')} could not be used", consequence)
        if not any(fate["accepted"] and fate["role"] == "gps" for fate in self.fates):
            return Verdict("doubtful", "There are no fixes", "No position was accepted, so there is nothing to find.")
        if warnings:
            return Verdict("doubtful", f"Usable, with {warnings}", outcome)
        return Verdict("good", "The data passed every check", outcome)

    def _warnings_in_words(self) -> str:
        """How many kinds of warning stand, and how many of them have a new finding. Empty if none stands."""
        warnings = [kind for kind in self.findings if kind["severity"] == "warning"]
        kinds = len({kind["title"] for kind in warnings})
        new_kinds = sum(kind["is_new"] for kind in warnings)
        if not kinds:
            return ""
        if new_kinds == kinds:
            return counted(kinds, "warning")
        return f"{counted(kinds, 'warning')} ({new_kinds or 'none'} new)"

    @property
    def trend_charts(self) -> dict[str, Figure]:
        def each_run(name: str, colour: str, label: str) -> Series:
            return Series(label, [run[name] for run in self.trend], colour)

        runs = [run["run_id"] for run in self.trend]
        records = [each_run("accepted", PALE, "Accepted"), each_run("rejected", AMBER, "Rejected")]
        checks = [each_run("warnings", AMBER, "Warnings"), each_run("errors", RED, "Errors")]
        seconds = [each_run("seconds", PALE, "Finished"), each_run("failed_seconds", RED, "Failed")]
        return {
            "New records": columns(runs, *records, axis="Run"),
            "Warnings that stood, and errors": columns(runs, *checks, axis="Run"),
            "Seconds taken": columns(runs, *seconds, axis="Run", digits=",.1f"),
        }
