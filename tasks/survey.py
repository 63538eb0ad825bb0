"""The survey stage."""

import pandas as pd

from tripmill.quality.checks import Check, Concern
from tripmill.readers import read_weights
from tripmill.readers.side_files import BadLines
from tripmill.survey import SurveyTables, tabulate_survey
from tripmill.survey.corrections import idle_corrections
from tripmill.tasks.bad_lines import bad_lines_check
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work

_TABLES = ("coverage", "stops", "trips", "legs", "diary", "anchors", "corrections")

CORRECTIONS_APPLY = Concern(
    name="corrections_apply",
    description="Every correction meets a stop, a leg or a day.",
    table_name="corrections",
    title="Corrections change nothing",
    advice="The subject has nothing for this action to work on at that time. Check the id, the date and the time zone.",
)
PEOPLE_WEIGHTED = Concern(
    name="people_weighted",
    description="Everyone with a valid day has a weight.",
    table_name="days",
    title="People have no weight",
    advice="Without a weight a person counts in no total. Add them to the weights, with 0 if that is meant.",
)
VALID_DAYS = Concern(
    name="valid_days",
    description="Everyone has a valid day.",
    table_name="days",
    title="People have no valid day",
    advice="Without a valid day a person counts in no total. `days.status` says why; see also `survey.min_tracked_s`.",
)


@stage(
    version=1,
    reads=(*_TABLES, "overruled_stops", "fixes", "forgotten"),
    writes=SurveyTables._fields,
    settings=("survey", "stops", "modes.main_mode", "modes.priority", "input.encoding"),
    files=("survey.weights",),
)
def survey(work: Work) -> Result:
    """Judge each day, set the diaries beside the tracks, and make the headline tables."""
    settings = work.settings.survey
    if not settings.tabulate:
        return Result(skipped="survey.tabulate is off", checks=_corrections_apply(work, "coverage"))
    bad_lines = BadLines()
    weights = None
    if settings.weights:
        weights = read_weights(work.file("survey.weights", settings.weights), work.settings.input, bad_lines)

    tables = {name: work.read(name) for name in _TABLES}
    result = tabulate_survey(work.query("survey/diarists_minutes"), **tables, settings=work.settings, weights=weights)
    for table, rows in result._asdict().items():
        work.replace(table, rows)

    checks = [*_corrections_apply(work, "days"), _valid_days(result.days)]
    if settings.weights and weights is not None:
        checks.append(bad_lines_check(work, "weights", settings.weights, bad_lines))
        checks.append(_people_weighted(result.days, weights, settings.weights))
    failures = {check.name: check.failed for check in checks}
    counts = {
        "idle_corrections": failures.get(CORRECTIONS_APPLY.name, 0),
        "people_without_weight": failures.get(PEOPLE_WEIGHTED.name, 0),
    }
    return Result(rows=len(result.days), figures=work.figures("survey/figures") | counts, checks=checks)


def _corrections_apply(work: Work, table_of_days: str) -> list[Check]:
    """The check on the corrections, if there are any. An `exclude_day` must meet a row of `table_of_days`."""
    corrections = work.read("corrections")
    if corrections.empty:
        return []
    stops = work.read("stops")
    targets = {
        "add_stop": stops,
        "remove_stop": work.read("overruled_stops"),
        "set_purpose": stops,
        "set_mode": work.read("legs"),
        "exclude_day": work.read(table_of_days),
    }
    idle = idle_corrections(corrections, targets)
    culprits = idle[["subject", "line"]].assign(file=work.settings.survey.corrections)
    return [CORRECTIONS_APPLY.check(culprits, len(corrections))]


def _valid_days(days: pd.DataFrame) -> Check:
    """Someone whose days the analyst has excluded was meant to be left out."""
    is_accounted_for = (days.is_valid | (days.status == "excluded")).groupby(days.subject).any()
    culprits = pd.DataFrame({"subject": is_accounted_for.index[~is_accounted_for.to_numpy(bool)]})
    return VALID_DAYS.check(culprits, len(is_accounted_for))


def _people_weighted(days: pd.DataFrame, weights: pd.Series, file: str) -> Check:
    people = days.loc[days.is_valid, ["subject"]].drop_duplicates()
    return PEOPLE_WEIGHTED.check(people[~people.subject.isin(weights.index)].assign(file=file), len(people))
