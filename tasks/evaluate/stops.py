"""The stops against the diaries' stays."""

import pandas as pd

from tripmill.survey.stays import SLACK, possible_stays
from tripmill.survey.stop_scores import Truth
from tripmill.tasks.work import Work

MOST_DIARY_ROWS = 20_000  # the newest, so that a night's evaluation does not grow with the history


def figures(work: Work) -> dict[str, float]:
    """Precision and recall, by overlap in time and by the paper's measure."""
    diary = work.query("stops/newest_diary", most=MOST_DIARY_ROWS)
    if diary.empty:
        return {}
    slack_us = SLACK // pd.Timedelta(microseconds=1)
    fixes = work.query("stops/fixes_in_stays", stays=possible_stays(diary), slack_us=slack_us)
    scores = Truth.of(diary, fixes).scores(work.query("stops/inferred"))
    return {f"stops_{name}": value for name, value in scores.items()}
