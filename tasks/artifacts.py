"""What a run shows in the Prefect UI: counts and scores, never coordinates, subjects or file names."""

from dataclasses import dataclass
from typing import Any

from prefect.artifacts import create_image_artifact, create_markdown_artifact, create_table_artifact

from tripmill.report import summarise
from tripmill.report.summary import Summary
from tripmill.warehouse import Database

_TABLES = {"stages": "What each stage did", "metrics": "Every figure of the run"}


@dataclass(frozen=True)
class RunArtifacts:
    """A run's verdict, stages and figures."""

    run_id: int
    summary: Summary
    tables: dict[str, list[dict[str, Any]]]

    @classmethod
    def of(cls, database: Database, run_id: int) -> "RunArtifacts":
        tables = {name: database.records(f"warehouse/{name}", run=run_id) for name in _TABLES}
        return cls(run_id, summarise(database, run_id), tables)

    def post(self) -> None:
        """Attach them to the flow run."""
        run = f"(run {self.run_id})"
        create_markdown_artifact(self.summary.markdown, key="tripmill-quality", description=f"The verdict {run}.")
        create_image_artifact(self.summary.charts, key="tripmill-charts", description=f"Quality in charts {run}.")
        for name, rows in self.tables.items():
            if rows:
                create_table_artifact(rows, key=f"tripmill-{name}", description=f"{_TABLES[name]} {run}.")
