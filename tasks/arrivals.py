"""The arrivals stage: whether a regular feed has thinned or stopped."""

from datetime import timedelta

import pandas as pd

from tripmill.quality.checks import Check, Concern
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work

# A night is a run that brought files. These were set by judgement.
_RECENT_NIGHTS = 28  # four weeks, so that every weekday counts alike
_NIGHTS_FOR_A_VOLUME = 3  # the last night, and two to compare it with
_NIGHTS_FOR_A_RHYTHM = 4  # three intervals, so that one odd interval is not their median
# Runs do not start to the second. So a delivery is due after this share of the usual interval, less the slack.
_DUE_SHARE = 0.9
_SLACK = timedelta(minutes=10)

USUAL_VOLUME = Concern(
    name="usual_volume",
    description="The last delivery has about the usual volume of records.",
    table_name="raw_fixes",
    title="The last delivery was unusually small",
    advice="It has {records:,} records, far fewer than the usual {usual:,.0f}. Is a file missing or cut short?",
)
FEED_ALIVE = Concern(
    name="feed_alive",
    description="Deliveries arrive as often as usual.",
    table_name="files",
    title="Nothing has arrived",
    advice="Files came regularly until run {run}, on {when:%Y-%m-%d}. Ask the supplier, or set "
    "`quality.expect_deliveries = false` if nothing more is to come.",
)


@stage(version=1, reads=("files", "admissions", "coverage"), settings=("quality",), always=True)
def arrivals(work: Work) -> Result:
    """Compare the newest delivery, and the time since it came, with those before it."""
    if not work.settings.quality.expect_deliveries:
        return Result(skipped="quality.expect_deliveries is off")
    nights = work.query("arrivals/nights", recent=_RECENT_NIGHTS)
    checks = []
    if (nights.records > 0).sum() >= _NIGHTS_FOR_A_VOLUME:
        checks.append(_usual_volume(work, nights[nights.records > 0]))
    if len(nights) >= _NIGHTS_FOR_A_RHYTHM:
        checks.append(_feed_alive(work, nights))
    return Result(checks=checks)


def _usual_volume(work: Work, nights: pd.DataFrame) -> Check:
    """Compare the last night's records with those of a usual night, or of a usual day of tracking if that has fewer.

    The day is needed because one night may load months of records, as a first run does.
    """
    last = nights.iloc[-1]
    usual_day = work.record("arrivals/usual_day", recent=_RECENT_NIGHTS)["fixes"]
    usual_night = nights.records.iloc[:-1].median()
    usual = min(usual_night, usual_day or float("inf"))
    is_thin = last.records < work.settings.quality.min_volume_share * usual
    culprits = pd.DataFrame({"file": last.files if is_thin else []})
    return USUAL_VOLUME.check(culprits, advice=USUAL_VOLUME.advice.format(records=last.records, usual=usual))


def _feed_alive(work: Work, nights: pd.DataFrame) -> Check:
    last = nights.iloc[-1]
    usual_interval = nights.arrived_at.diff().median()
    due_at = last.arrived_at + _DUE_SHARE * usual_interval - _SLACK
    is_overdue = last.arrived_run != work.run_id and work.run.started_at >= due_at
    culprits = pd.DataFrame({"file": [None] if is_overdue else []})  # one finding, which names no file
    return FEED_ALIVE.check(culprits, advice=FEED_ALIVE.advice.format(run=last.arrived_run, when=last.arrived_at))
