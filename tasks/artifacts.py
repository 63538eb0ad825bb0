"""What a run shows in the Prefect UI: counts and scores, never coordinates, subjects or file names."""

from prefect.artifacts import create_table_artifact

from tripmill.tasks.run import Run
from tripmill.warehouse import Database


def post_artifacts(database: Database, run: Run) -> None:
    """Attach the run's stages and figures to its flow run."""
    for key, meaning in {"stages": "What each stage did", "metrics": "Every figure of the run"}.items():
        if rows := database.execute(f"warehouse/{key}", run=run.run_id).to_arrow_table().to_pylist():
            create_table_artifact(rows, key=f"tripmill-{key}", description=f"{meaning} (run {run.run_id}).")
