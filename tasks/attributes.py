"""The attributes stage."""

from tripmill.attributes import reported_attributes, subject_attributes
from tripmill.forgetting import Forgotten
from tripmill.readers.side_files import BadLines
from tripmill.readers.survey_files import read_subjects
from tripmill.tasks.bad_lines import bad_lines_check
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work


@stage(
    version=3,
    reads=("raw_fixes", "quarantine", "forgotten"),
    writes=("subject_attributes",),
    settings=("input.encoding",),
    files=("subjects.path",),
)
def attributes(work: Work) -> Result:
    """Gather what the file of subjects says of each, and what ships report of themselves."""
    path = work.settings.subjects.path
    register = None
    checks = []
    if path:
        bad_lines = BadLines()
        register = read_subjects(work.file("subjects.path", path), work.settings.input, bad_lines)
        forgotten = Forgotten.of(work.read("forgotten").digest)
        register = register[~register.subject.map(forgotten.includes).astype(bool)]
        checks.append(bad_lines_check(work, "subjects", path, bad_lines))
    reported = reported_attributes(work.query("attributes/reports"))
    if register is None and reported.empty:
        return Result(skipped="no file of subjects")
    return Result(rows=work.replace("subject_attributes", subject_attributes(reported, register)), checks=checks)
