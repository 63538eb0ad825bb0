"""The corrections stage."""

from tripmill.forgetting import Forgotten
from tripmill.readers import read_corrections
from tripmill.readers.side_files import BadLines
from tripmill.tasks.bad_lines import bad_lines_check
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work


@stage(
    version=2,
    reads=("forgotten",),
    writes=("corrections",),
    settings=("input.timezone", "input.date_order", "input.encoding", "input.modes"),
    files=("survey.corrections",),
)
def corrections(work: Work) -> Result:
    """Load the analyst's corrections, which later stages apply."""
    path = work.settings.survey.corrections
    if not path:
        return Result(skipped="no corrections")
    bad_lines = BadLines()
    rows = read_corrections(work.file("survey.corrections", path), work.settings.input, bad_lines)
    forgotten = Forgotten.of(work.read("forgotten").digest)
    is_forgotten = rows.subject.map(forgotten.includes).astype(bool)
    count = work.replace("corrections", rows[~is_forgotten])
    return Result(rows=count, checks=[bad_lines_check(work, "corrections", path, bad_lines)])
