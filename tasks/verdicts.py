"""The verdicts stage."""

from tripmill.detours.verdicts import last_words, on_present_trips
from tripmill.quality.checks import Concern
from tripmill.readers.side_files import BadLines
from tripmill.readers.survey_files import read_verdicts
from tripmill.settings.detours import DetourSettings
from tripmill.tasks.bad_lines import bad_lines_check
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work

VERDICTS_MATCH = Concern(
    name="verdicts_match",
    description="Every verdict names a trip that was considered.",
    table_name="verdicts",
    title="Verdicts name no trip",
    advice="No trip has this `trip_id`, or had it before its start moved. Copy it from the sheet, or delete the line.",
)


@stage(version=2, reads=("anomalies", "forgotten"), writes=("verdicts",), files=("detours.verdicts",))
def verdicts(work: Work) -> Result:
    """Take in the reviewers' verdicts."""
    path = work.settings.detours.verdicts
    if path == DetourSettings().verdicts and not work.project.path(path).exists():
        return Result(skipped="no verdicts")
    bad_lines = BadLines()
    given = read_verdicts(work.file("detours.verdicts", path), bad_lines)
    placed = on_present_trips(given, work.query("verdicts/trips"))
    rows = work.replace("verdicts", last_words(placed))
    unmatched = placed.loc[placed.trip_id.isna(), ["line"]].assign(file=path)
    checks = [
        bad_lines_check(work, "verdicts", path, bad_lines),
        VERDICTS_MATCH.check(unmatched, rows + len(unmatched)),
    ]
    return Result(rows=rows, figures={"verdicts_without_trip": len(unmatched)}, checks=checks)
