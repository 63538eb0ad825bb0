"""The report of a run: can the data be trusted, what changed, and what was found."""

import json
from pathlib import Path
from typing import Any

from tripmill.report.coverage import coverage
from tripmill.report.days import days
from tripmill.report.detours import detours
from tripmill.report.fleet import fleet
from tripmill.report.page import write_page
from tripmill.report.places import places
from tripmill.report.scenes import Scene
from tripmill.report.speeds import speeds
from tripmill.report.survey import survey
from tripmill.report.travel import travel
from tripmill.report.trust import Trust
from tripmill.settings.report import ReportSettings
from tripmill.warehouse import Database
from tripmill.warehouse.differences import compare


def write_report(database: Database, file: Path, project_name: str, run_id: int) -> Path:
    """Write a run's page from the run's own copy of the warehouse, once the run is entered in `runs`.

    The tables of a run that publishes no data are half-made, so its report has no results.
    """
    trust = Trust.of(database, run_id)
    ran_with = json.loads(trust.run["settings"])
    settings = ReportSettings(**ran_with["report"])
    results, scenes = _results(database, settings, run_id) if trust.run["status"] == "published" else ({}, [])
    return write_page(
        file,
        "report.html",
        database,
        settings,
        scenes,
        project=project_name,
        profile=ran_with["profile"],
        trust=trust,
        coverage=coverage(database) if trust.run["status"] != "failed" else None,
        **results,
    )


def _results(database: Database, settings: ReportSettings, run_id: int) -> tuple[dict[str, Any], list[Scene]]:
    """What the templates show of a published run, and the maps among it. A part with no rows is empty."""
    previous = database.record("report/previous_run", run=run_id)["run_id"]
    figures = database.records("warehouse/metrics", run=run_id)
    metrics = {f"{figure['stage']}.{figure['name']}": figure["value"] for figure in figures}
    results: dict[str, Any] = {
        "metrics": metrics,
        "previous": previous,
        "changes": compare(database, previous, run_id) if previous else None,
        "totals": database.record("report/totals"),
        "travel": travel(database),
        "survey": survey(database, metrics),
        "places": places(database, metrics),
        "speeds": speeds(database),
        "detours": detours(database, settings.cases),
        "fleet": fleet(database),
        "days": days(database, database.records("report/sample_days", most=settings.days)),
    }
    cases = results["detours"].cases if results["detours"] else []
    mapped = [results["places"], results["speeds"], *results["days"], *cases]
    return results, [part.scene for part in mapped if part and part.scene]
