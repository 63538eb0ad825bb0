"""The tables of a survey that sum over all its people."""

from typing import NamedTuple

import pandas as pd

from tripmill.settings import Settings
from tripmill.spans import Spans
from tripmill.survey.arguments import SurveyInputs
from tripmill.survey.diary import reported
from tripmill.survey.ids import is_among
from tripmill.survey.reconcile import mode_confusion, reporting_rates
from tripmill.survey.totals import totals


class Sources(NamedTuple):
    """Frames like the tables of these names. Only the trips of people with a diary are needed."""

    trips: pd.DataFrame
    legs: pd.DataFrame
    diary: pd.DataFrame
    subject_attributes: pd.DataFrame

    @classmethod
    def of(cls, inputs: SurveyInputs) -> "Sources":
        return cls(inputs.trips, inputs.legs, inputs.diary, inputs.attributes)


class PooledTables(NamedTuple):
    """Frames like the tables of the same names."""

    trip_rates: pd.DataFrame
    mode_shares: pd.DataFrame
    time_of_day: pd.DataFrame
    trip_rates_by_group: pd.DataFrame
    mode_shares_by_group: pd.DataFrame
    time_of_day_by_group: pd.DataFrame
    reporting_rates: pd.DataFrame
    mode_confusion: pd.DataFrame


def pooled_tables(
    days: pd.DataFrame, survey_trips: pd.DataFrame, reconciliation: pd.DataFrame, sources: Sources, settings: Settings
) -> PooledTables:
    """From everyone's rows of three `PersonTables`, in order of subject and time."""
    subjects = pd.Index(pd.concat([days.subject, sources.diary.subject]).unique()).sort_values()
    day_spans = Spans.read(days, subjects)

    def day_rows(subject: pd.Series, time: pd.Series) -> pd.Series:
        instants = pd.DataFrame({"subject": subject, "started_at": time, "finished_at": time})
        return pd.Series(day_spans.holding(Spans.read(instants, subjects).start), subject.index)

    travel_starts = reconciliation.gps_started_at.fillna(reconciliation.diary_started_at)
    reconciliation = reconciliation.assign(day_row=day_rows(reconciliation.subject, travel_starts))

    trips = sources.trips
    is_excluded = day_rows(trips.subject, trips.started_at).isin(days.index[days.status == "excluded"])
    compared_legs = sources.legs[is_among(sources.legs.trip_id, trips.trip_id[~trips.is_added & ~is_excluded])]
    return PooledTables(
        reporting_rates=reporting_rates(reconciliation, settings.survey.confidence_level),
        mode_confusion=mode_confusion(compared_legs, reported(sources.diary, "leg"), subjects),
        **totals(days, survey_trips, sources.legs, sources.subject_attributes, settings.survey)._asdict(),
    )
