"""The flows: the whole pipeline, a rerun from a form, a quality report alone, and a rebuild without someone."""

import logging
import shutil
from typing import Literal

from prefect import State, flow
from prefect.logging.handlers import APILogHandler
from prefect.states import Completed
from pydantic import SecretStr

from tripmill.flows.form import Form, changes_in
from tripmill.project import Project
from tripmill.tasks.anomalies import anomalies
from tripmill.tasks.audit import audit
from tripmill.tasks.clean import clean
from tripmill.tasks.corrections import corrections
from tripmill.tasks.costs import costs
from tripmill.tasks.evaluate import evaluate
from tripmill.tasks.ingest import ingest
from tripmill.tasks.match import match
from tripmill.tasks.modes import modes
from tripmill.tasks.pois import pois
from tripmill.tasks.publish import Ended, opened, publish
from tripmill.tasks.quality import quality
from tripmill.tasks.roads import roads
from tripmill.tasks.run import Done, Run, StageName
from tripmill.tasks.stops import stops
from tripmill.tasks.survey import survey
from tripmill.tasks.trips import trips

logging.getLogger("tripmill").addHandler(APILogHandler())
logging.getLogger("tripmill").setLevel(logging.INFO)


def take_in(run: Run) -> Done:
    """From files to accepted fixes."""
    checked = quality(run, ingest(run), roads(run))
    return clean(run, checked)


def every_stage(run: Run) -> Ended:
    """From files to a published warehouse. Each task is handed the tasks whose tables it needs."""
    fixes = take_in(run)
    stays = stops(run, fixes, corrections(run))
    journeys = trips(run, stays)
    legs = modes(run, journeys)
    places = pois(run, legs)
    routes = match(run, legs)
    detours = anomalies(run, costs(run, routes))
    totals = survey(run, legs)
    scores = evaluate(run, places, detours, totals)
    return publish(run, audit(run, scores))


@flow(name="tripmill", persist_result=False)
def pipeline(
    project: str, changes: tuple[str, ...] = (), start: StageName | None = None, retrain: bool = False
) -> State[Ended]:
    """Bring a project's warehouse up to date with its files and settings."""
    with opened(Project.at(project), changes, start, retrain=retrain) as run:
        return _final_state(every_stage(run))


@flow(name="tripmill-rerun", persist_result=False)
def rerun(
    project: str,
    start: Literal["auto", StageName] = "auto",
    retrain: bool = False,
    settings: Form = {},  # noqa: B006
) -> State[Ended]:
    """Run again with other settings, or from some stage on.

    Args:
        project: The project's folder.
        start: Recompute this stage and all after it, even if nothing has changed. `auto` recomputes what has.
        retrain: Refit every model.
        settings: For this run only. A field left blank keeps the project's value.
    """
    with opened(Project.at(project), changes_in(settings), None if start == "auto" else start, retrain=retrain) as run:
        return _final_state(every_stage(run))


@flow(name="tripmill-quality-report", persist_result=False)
def quality_report(project: str) -> State[Ended]:
    """Check the new files and write a report, leaving every table of results as it is."""
    with opened(Project.at(project)) as run:
        return _final_state(publish(run, audit(run, take_in(run)), data=False))


@flow(name="tripmill-forget", persist_result=False)
def forget(project: str, subject: SecretStr) -> Ended:
    """Rebuild the warehouse without a subject, and delete every page written before."""
    with opened(Project.at(project), forgetting=subject.get_secret_value()) as run:
        ended = every_stage(run)
        for page in set(run.project.reports.iterdir()) - {ended.report}:
            shutil.rmtree(page) if page.is_dir() else page.unlink()
        return ended


def _final_state(ended: Ended) -> State[Ended]:
    """A night with a file in quarantine has a state of its own, so that an automation can tell of it."""
    if ended.quarantined:
        return Completed(name="Quarantined", message=f"{ended.quarantined} files are in quarantine", data=ended)
    return Completed(data=ended)
