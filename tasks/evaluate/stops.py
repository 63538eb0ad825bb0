"""The stops against the diaries' stays."""

import pandas as pd

from tripmill.survey.stays import SLACK, possible_stays
from tripmill.survey.stop_scores import Truth
from tripmill.tasks.work import Work


def figures(work: Work) -> dict[str, float]:
    """Precision and recall, by overlap in time and by the paper's measure."""
    diary = work.read("diary")
    if diary.empty:
        return {}
    slack_us = SLACK // pd.Timedelta(microseconds=1)
    fixes = work.query("stops/fixes_in_stays", stays=possible_stays(diary), slack_us=slack_us)
    scores = Truth.of(diary, fixes).scores(work.query("stops/inferred"))
    return {f"stops_{name}": value for name, value in scores.items()}
