"""A page of one subject's day, or of one trip. It names no other subject, so it can be handed over."""

from datetime import date
from hashlib import blake2b
from pathlib import Path

from tripmill.errors import UsageError
from tripmill.project import Project
from tripmill.report.days import DayView, find_day
from tripmill.report.page import write_page
from tripmill.report.trips import TripView, trips
from tripmill.warehouse import Database, reading


def show(
    project: Project | Path | str, *, subject: str | None = None, day: date | str | None = None, trip: str | None = None
) -> Path:
    """Write the page of a `subject` on a local `day`, or of a `trip` by its id, under `reports/`."""
    asks_for_day = subject is not None and day is not None and trip is None
    asks_for_trip = subject is None and day is None and trip is not None
    if not (asks_for_day or asks_for_trip):
        raise UsageError("give --subject with --day, or else --trip")
    project = Project.at(project)
    with reading(project) as database:
        if trip is not None:
            return _write_close_up(project, database, "trip", trip, find_trip(database, trip, project))
        view = find_day(database, str(subject), str(day), project.settings().input.timezone)
        return _write_close_up(project, database, "day", f"{subject} {day}", view)


def _write_close_up(project: Project, database: Database, kind: str, name: str, view: DayView | TripView) -> Path:
    """`kind` names both the template and the view in it. The file is named by a digest, as an id may be any text."""
    digest = blake2b(name.encode(errors="replace"), digest_size=6).hexdigest()
    last_published = database.record("report/previous_run", run=None)["run_id"]
    return write_page(
        project.reports / f"{kind}-{digest}.html",
        f"{kind}_page.html",
        database,
        project.settings().report,
        [view.scene] if view.scene else [],
        project=project.folder.name,
        run_id=last_published,
        **{kind: view},
    )


def find_trip(database: Database, trip_id: str, project: Project | None = None) -> TripView:
    """The view of a trip that a user has named. With the `project`, any ride gets its best route."""
    found = trips(database, [trip_id], project)
    if not found:
        raise UsageError(f"there is no trip {trip_id}; the `trips` table has their ids")
    return found[0]
