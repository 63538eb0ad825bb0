"""Whether a run's data can be trusted: the verdict, the checks, the fate of the rows, and the trend."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from tripmill.report.charts import AMBER, PALE, RED, Figure, Series, columns
from tripmill.report.words import counted
from tripmill.warehouse import Database

MOST_FILES = 50
MOST_RUNS = 30


class Verdict(NamedTuple):
    tone: Literal["good", "doubtful", "bad"]
    headline: str
    consequence: str


@dataclass(frozen=True)
class Trust:
    """Each list holds the rows of the step of that name in `sql/report`."""

    run: dict[str, Any]
    checks: list[dict[str, Any]]
    quarantine: list[dict[str, Any]]
    fates: list[dict[str, Any]]
    trend: list[dict[str, Any]]
    stages: list[dict[str, Any]]

    @classmethod
    def of(cls, database: Database, run_id: int) -> "Trust":
        stages = database.records("warehouse/stages", run=run_id)
        cleaned = any(stage["stage"] == "clean" for stage in stages)
        return cls(
            database.record("warehouse/run", run=run_id),
            database.records("report/checks", run=run_id),
            database.records("report/quarantine", most=MOST_FILES),
            database.records("report/fates", run=run_id) if cleaned else [],
            database.records("report/trend", most=MOST_RUNS),
            stages,
        )

    @property
    def failures(self) -> list[dict[str, Any]]:
        return [check for check in self.checks if not check["passed"]]

    @property
    def quarantined(self) -> int:
        return int(self.quarantine[0]["files"]) if self.quarantine else 0

    @property
    def verdict(self) -> Verdict:
        """In counts alone, so that it may go to Prefect."""
        if self.run["status"] == "failed":
            return Verdict("bad", "The run failed", "No table has changed. Whatever was published before still stands.")
        published = self.run["status"] == "published"
        outcome = "The results are published" if published else "This run only checked the data, and changed no table"
        passes = f"{len(self.checks) - len(self.failures)} of {counted(len(self.checks), 'check')} passed"
        if not any(fate["new"] for fate in self.fates):
            outcome = f"No new record arrived. {outcome}"
        if self.quarantined:
            headline = f"{counted(self.quarantined, 'file')} could not be used"
            return Verdict("doubtful", headline, f"{outcome}. Records in quarantine are left out; {passes}.")
        if not any(fate["accepted"] and fate["role"] == "gps" for fate in self.fates):
            return Verdict("doubtful", "There are no fixes", "No position was accepted, so there is nothing to find.")
        if self.failures:
            return Verdict(
                "doubtful", f"Usable, with {counted(len(self.failures), 'warning')}", f"{outcome}. {passes}."
            )
        return Verdict("good", "The data passed every check", f"{outcome}. {passes}.")

    @property
    def trend_charts(self) -> dict[str, Figure]:
        def each_run(name: str, colour: str, label: str) -> Series:
            return Series(label, [run[name] for run in self.trend], colour)

        runs = [run["run_id"] for run in self.trend]
        records = each_run("accepted", PALE, "Accepted"), each_run("rejected", AMBER, "Rejected")
        checks = each_run("warnings", AMBER, "Warnings"), each_run("errors", RED, "Errors")
        seconds = each_run("seconds", PALE, "Finished"), each_run("failed_seconds", RED, "Failed")
        return {
            "New records": columns(runs, *records, axis="Run"),
            "Checks that did not pass": columns(runs, *checks, axis="Run"),
            "Seconds taken": columns(runs, *seconds, axis="Run", digits=",.1f"),
        }
