"""The corrections stage."""

from tripmill.readers import read_corrections
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work

_READING = ("input.timezone", "input.date_order", "input.encoding", "input.modes")


@Stage(reads=("forgotten",), writes=("corrections",), settings=_READING, files=("survey.corrections",))
def corrections(work: Work) -> None:
    """Load the analyst's corrections, which later stages apply."""
    path = work.settings.survey.corrections
    if not path:
        work.skip("no corrections")
        return
    rows = read_corrections(work.project.path(path), work.settings.input)
    work.replace("corrections", work.query("survey/remembered", written=rows))
