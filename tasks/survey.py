"""The survey stage."""

import math

import pandas as pd

from tripmill.pois.layers import read_layer
from tripmill.quality.checks import Check, Concern
from tripmill.readers import read_weights
from tripmill.readers.side_files import BadLines
from tripmill.survey.arguments import checked_inputs, weights_among
from tripmill.survey.corrections import idle_corrections
from tripmill.survey.groups import too_fine
from tripmill.survey.people import PersonTables, person_tables
from tripmill.survey.pooled import PooledTables, Sources, pooled_tables
from tripmill.tasks.bad_lines import bad_lines_check
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work
from tripmill.warehouse.connection import fetched

_OF_PEOPLE = ("coverage", "stops", "trips", "legs", "diary", "anchors", "visits", "corrections")

CORRECTIONS_APPLY = Concern(
    name="corrections_apply",
    description="Every correction meets a stop, a trip, a leg or a day.",
    table_name="corrections",
    title="Corrections change nothing",
    advice="The subject has nothing for this action to work on at that time. Check the id, the date and the time zone.",
)
PEOPLE_WEIGHTED = Concern(
    name="people_weighted",
    description="Everyone with a valid day has a weight.",
    table_name="days",
    title="People have no weight",
    advice="Without a weight a person counts in no total. Give each a number as their weight, or 0 if that is meant.",
)
PEOPLE_DESCRIBED = Concern(
    name="people_described",
    description="Everyone with a valid day is in the person file.",
    table_name="days",
    title="People are not in the person file",
    advice="In the totals by group they count with those who have no value. Check that the ids are the tracks' own.",
)
VALID_DAYS = Concern(
    name="valid_days",
    description="Everyone has a valid day.",
    table_name="days",
    title="People have no valid day",
    advice="Without a valid day a person counts in no total. `days.status` says why; see also `survey.min_tracked_s`.",
)


@stage(
    version=6,
    reads=(*_OF_PEOPLE, "diarist_slots", "overruled_stops", "forgotten"),
    rebuilds_on=("subject_attributes", "features"),
    writes=(*PersonTables._fields, *PooledTables._fields),
    settings=(
        *("survey", "stops", "modes.main_mode", "modes.priority", "input.encoding"),
        *("pois.zone_column", "pois.period_starts_h", "subjects.path"),
    ),
    files=("survey.weights", "pois.zones"),
)
def survey(work: Work) -> Result:
    """Judge each day, set the diaries beside the tracks, and make the trip file and its totals."""
    settings = work.settings.survey
    if not settings.tabulate:
        return Result(skipped="survey.tabulate is off", checks=_corrections_apply(work, "coverage"))
    attributes = work.read("subject_attributes")
    bad_lines = BadLines()
    weights = _weights(work, attributes, bad_lines)

    rows = _store_people(work, attributes, weights)
    days = work.read("days")
    _store_pooled(work, days, attributes)

    person_file = work.settings.subjects.path
    checks = [*_corrections_apply(work, "days"), _valid_days(days)]
    if settings.weights:
        checks.append(bad_lines_check(work, "weights", settings.weights, bad_lines))
    if weights is not None:
        checks.append(_people_listed(PEOPLE_WEIGHTED, days, weights.index, settings.weights or person_file))
    if person_file:
        checks.append(_people_listed(PEOPLE_DESCRIBED, days, pd.Index(attributes.subject), person_file))
    failures = {check.name: check.failed for check in checks}
    counts = {
        "idle_corrections": failures.get(CORRECTIONS_APPLY.name, 0),
        "people_without_weight": failures.get(PEOPLE_WEIGHTED.name, 0),
    }
    unsplit = too_fine(attributes, settings.max_groups)
    notes = [f"not split by {', '.join(unsplit)}; see survey.max_groups"] if unsplit else []
    return Result(rows=rows, figures=work.figures("survey/figures") | counts, checks=checks, notes=notes)


def _store_people(work: Work, attributes: pd.DataFrame, weights: pd.Series | None) -> int:
    """Replace the rows of the people whom this run has touched, and count their days."""
    if work.rebuild:
        tables = [*_OF_PEOPLE, *PersonTables._fields]
    else:
        tables = [f"({work.changes(name)})" for name in (*_OF_PEOPLE, "diarist_slots")]
    subjects = " UNION ".join(f"SELECT subject FROM {table}" for table in tables)
    work.connection.execute(f"CREATE TEMP TABLE touched AS {subjects}")

    def rows_of_touched(table: str) -> pd.DataFrame:
        return fetched(work.connection.sql(f"FROM {table} SEMI JOIN touched USING (subject) ORDER BY ALL"))

    inputs = checked_inputs(
        fixes=work.query("survey/diarists_minutes"),
        attributes=attributes,
        weights=weights,
        zones=_zones(work),
        features=work.read("features"),
        **{name: rows_of_touched(name) for name in _OF_PEOPLE},
    )
    people = person_tables(inputs, work.settings)
    for table, rows in people._asdict().items():
        work.replace(table, rows, within="touched")
    return len(people.days)


def _store_pooled(work: Work, days: pd.DataFrame, attributes: pd.DataFrame) -> None:
    trips = work.query("survey/diarists_trips")
    sources = Sources(trips, work.query("survey/pooled_legs"), work.read("diary"), attributes)
    survey_trips = work.query("survey/pooled_trips")
    pooled = pooled_tables(days, survey_trips, work.query("survey/reconciliation"), sources, work.settings)
    for table, rows in pooled._asdict().items():
        work.replace(table, rows)


def _weights(work: Work, attributes: pd.DataFrame, bad_lines: BadLines) -> pd.Series | None:
    """From `survey.weights`, or else the person file. Someone whose weight there is no usable number has none."""
    if path := work.settings.survey.weights:
        return read_weights(work.file("survey.weights", path), work.settings.input, bad_lines)
    text = weights_among(attributes)
    if text is None:
        return None
    weights = pd.to_numeric(text, errors="coerce").astype(float)
    return weights[weights.between(0, math.inf, inclusive="left")]


def _zones(work: Work) -> pd.DataFrame | None:
    settings = work.settings.pois
    return read_layer(work.file("pois.zones", settings.zones), settings.zone_column) if settings.zones else None


def _corrections_apply(work: Work, table_of_days: str) -> list[Check]:
    """The check on the corrections, if there are any. An `exclude_day` must meet a row of `table_of_days`."""
    corrections = work.read("corrections")
    if corrections.empty:
        return []
    stops = work.read("stops")
    trips = work.read("trips")
    legs = work.read("legs")
    targets = {
        "add_stop": stops,
        "remove_stop": work.read("overruled_stops"),
        "set_purpose": stops,
        "add_trip": trips[trips.is_added.fillna(False)],
        "set_mode": legs,
        "split_leg": legs,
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


def _people_listed(concern: Concern, days: pd.DataFrame, listed: pd.Index, file: str | None) -> Check:
    """The check that everyone with a valid day is among the subjects that a file lists."""
    people = days.loc[days.is_valid, ["subject"]].drop_duplicates()
    return concern.check(people[~people.subject.isin(listed)].assign(file=file), len(people))
