"""What a run shows in the Prefect UI: counts and scores, never coordinates, subjects or file names."""

from dataclasses import dataclass
from typing import Any

from prefect.artifacts import (
    create_image_artifact,
    create_link_artifact,
    create_markdown_artifact,
    create_table_artifact,
)

from tripmill.project import Project
from tripmill.report import summarise
from tripmill.report.phrases import amount, phrase
from tripmill.report.summary import Summary
from tripmill.review.addresses import report_address
from tripmill.warehouse import Database


@dataclass(frozen=True)
class RunArtifacts:
    """A run's verdict, stages and figures, and the way to its report."""

    run_id: int
    report_address: str
    summary: Summary
    stages: list[dict[str, Any]]
    figures: list[dict[str, Any]]

    @classmethod
    def of(cls, project: Project, database: Database, run_id: int) -> "RunArtifacts":
        address = report_address(project, run_id)
        summary = summarise(database, run_id, address)
        metrics = database.records("warehouse/metrics", run=run_id)
        figures = [{"figure": label, "value": value, "name": ""} for label, value in summary.headline_figures]
        figures += [_in_words(metric) for metric in metrics if metric["name"] not in ("seconds", "rows")]
        return cls(run_id, address, summary, database.records("warehouse/stages", run=run_id), figures)

    def post(self) -> None:
        """Attach them to the flow run."""
        run = f"(run {self.run_id})"
        if self.figures:
            create_table_artifact(self.figures, key="tripmill-metrics", description=f"Every figure {run}.")
        if self.stages:
            create_table_artifact(self.stages, key="tripmill-stages", description=f"What each stage did {run}.")
        create_image_artifact(self.summary.charts, key="tripmill-charts", description=f"Quality in charts {run}.")
        create_markdown_artifact(self.summary.markdown, key="tripmill-quality", description=f"The verdict {run}.")
        title = f"The report of run {self.run_id}"
        link = f"[{title}]({self.report_address})"
        create_link_artifact(self.report_address, title, key="tripmill-report", description=link)


def _in_words(metric: dict[str, Any]) -> dict[str, str]:
    name = f"{metric['stage']}.{metric['name']}"
    return {"figure": phrase(name), "value": amount(metric["value"], name), "name": name}
