"""Findings about the lines of an analyst's own file that were set aside."""

import pandas as pd

from tripmill.forgetting import Forgotten
from tripmill.quality.checks import Check, Concern
from tripmill.readers.side_files import BadLines
from tripmill.tasks.work import Work


def bad_lines_check(work: Work, contents: str, file: str, bad_lines: BadLines) -> Check:
    """The check that every line of a file of `contents`, such as corrections, could be read."""
    concern = Concern(
        name=f"readable_{contents}",
        description=f"Every line of the {contents} can be read.",
        table_name=work.stage.writes[0],
        title=f"Lines of the {contents} were set aside",
        advice="The other lines are in use. The table `findings` names each bad line and says why.",
    )
    forgotten = Forgotten.of(work.read("forgotten").digest)
    advice = [f"This line is not used: {forgotten.masked(reason)}." for reason in bad_lines.reasons.values()]
    return concern.check(pd.DataFrame({"file": file, "line": list(bad_lines.reasons), "advice": advice}))
