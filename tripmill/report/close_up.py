"""A page of one subject's day, or of one trip. It holds nothing of any other subject, so it can be handed over."""

from datetime import date
from hashlib import blake2b
from pathlib import Path

from tripmill.errors import UsageError
from tripmill.project import Project
from tripmill.report.days import Day, days
from tripmill.report.page import write_page
from tripmill.report.trips import Trip, trips
from tripmill.warehouse import Database, reading


def show(
    project: Project | Path | str, *, subject: str | None = None, day: date | str | None = None, trip: str | None = None
) -> Path:
    """Write the page of a `subject` on a local `day`, or of a `trip` by its id, under `reports/`."""
    if (subject is None) != (day is None) or (subject is None) == (trip is None):
        raise UsageError("give --subject with --day, or else --trip")
    project = Project.at(project)
    with reading(project) as database:
        shown = _trip(database, trip) if trip is not None else _day(database, str(subject), str(day))
        kind, name = ("trip", trip) if trip is not None else ("day", f"{subject} {day}")
        digest = blake2b(name.encode(errors="replace"), digest_size=6).hexdigest()  # a subject's id may be any text
        return write_page(
            project.reports / f"{kind}-{digest}.html",
            f"{kind}_page.html",
            database,
            project.settings().report,
            [shown.scene],
            project=project.folder.name,
            run_id=database.record("report/previous_run", run=None)["run_id"],
            **{kind: shown},
        )


def _trip(database: Database, trip_id: str) -> Trip:
    if not (found := trips(database, [trip_id])):
        raise UsageError(f"there is no trip {trip_id}; --trip takes a trip_id of the `trips` table")
    return found[0]


def _day(database: Database, subject: str, day: str) -> Day:
    try:
        wanted = date.fromisoformat(day)
    except ValueError:
        raise UsageError(f"--day takes a date such as 2024-05-06, not {day}") from None
    if not (nearest := database.record("report/nearest_day", subject=subject, day=wanted)):
        raise UsageError(f"there is no subject {subject}; the `subjects` table lists them")
    if nearest["day"] != wanted:
        raise UsageError(f"{subject} has no fix on {wanted}; the nearest day with any is {nearest['day']}")
    return days(database, [nearest])[0]
