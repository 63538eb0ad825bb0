"""What a run shows in the Prefect UI: counts and scores, never coordinates, subjects or file names."""

from prefect.artifacts import create_image_artifact, create_markdown_artifact, create_table_artifact

from tripmill.report import summarise
from tripmill.tasks.run import Run
from tripmill.warehouse import Database


def post_artifacts(database: Database, run: Run) -> None:
    """Attach the run's quality, stages and figures to its flow run."""
    quality = summarise(database, run.run_id)
    create_markdown_artifact(quality.markdown, key="tripmill-quality", description=f"The verdict (run {run.run_id}).")
    create_image_artifact(quality.charts, key="tripmill-charts", description=f"Quality in charts (run {run.run_id}).")
    for key, meaning in {"stages": "What each stage did", "metrics": "Every figure of the run"}.items():
        if rows := database.records(f"warehouse/{key}", run=run.run_id):
            create_table_artifact(rows, key=f"tripmill-{key}", description=f"{meaning} (run {run.run_id}).")
