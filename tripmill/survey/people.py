"""The tables of a survey in which a person's rows depend on nobody else."""

from typing import NamedTuple

import pandas as pd

from tripmill.settings import Settings
from tripmill.spans import Spans
from tripmill.survey.arguments import SurveyInputs
from tripmill.survey.calendar import calendar
from tripmill.survey.days import is_mostly_at_home, with_status, with_totals, with_weights
from tripmill.survey.diary import reported_trips
from tripmill.survey.doubt import LEAST_MOVE_M, with_doubt
from tripmill.survey.mobility import mobility
from tripmill.survey.own_places import with_own_places
from tripmill.survey.purposes import purposes_on_arrival, stated_purposes, with_purposes
from tripmill.survey.reconcile import link, logger_on, reconcile
from tripmill.survey.tours import tour_ids, tours
from tripmill.survey.trip_file import classified_trips, is_counted, trip_file, with_zones
from tripmill.survey.unseen import unseen_journeys
from tripmill.tracks import numbered

_PURPOSE_COLUMNS = ["subject", "stop_id", "purpose", "diary_purpose", "purpose_source"]


class PersonTables(NamedTuple):
    """Frames like the tables of the same names."""

    days: pd.DataFrame
    reconciliation: pd.DataFrame
    stop_purposes: pd.DataFrame
    survey_trips: pd.DataFrame
    tours: pd.DataFrame
    mobility: pd.DataFrame


def person_tables(inputs: SurveyInputs, settings: Settings) -> PersonTables:
    """Judge the days of some people, set their diaries beside their tracks, and make their part of the trip file."""
    subjects = pd.Index(pd.concat([inputs.coverage.subject, inputs.diary.subject]).unique()).sort_values()
    stops = with_own_places(inputs.stops, inputs.anchors)
    days = calendar(inputs.coverage, stops, inputs.trips, subjects, settings.survey.day_start_h)
    trips = classified_trips(inputs.trips, inputs.legs, days, subjects, settings)
    days = _judged_days(days, stops, trips, inputs, subjects, settings)

    reconciliation = _reconciliation(days, trips, inputs, subjects, settings)
    days = with_doubt(
        days,
        stops,
        trips,
        inputs.legs,
        moves=unseen_journeys(stops, trips, subjects, LEAST_MOVE_M),
        reconciliation=reconciliation,
        corrections=inputs.corrections,
        subjects=subjects,
    )

    on_arrival = purposes_on_arrival(reconciliation, trips)
    stated = stated_purposes(stops, on_arrival, inputs.diary, inputs.corrections, subjects)
    stops = with_purposes(stops, stated, inputs.features)
    purposes = stops.dropna(subset="purpose")[_PURPOSE_COLUMNS].reset_index(drop=True)

    trips["is_counted"] = is_counted(trips, days)
    trips["tour_id"] = tour_ids(trips, stops, subjects)
    counted = with_zones(trips[trips.is_counted], inputs.zones, inputs.visits)
    survey_trips = trip_file(counted, inputs.legs, days, purposes, settings)
    return PersonTables(
        days=days.drop(columns=["lat", "lon"]),
        reconciliation=reconciliation.drop(columns="day_row"),
        stop_purposes=purposes,
        survey_trips=survey_trips,
        tours=tours(survey_trips, inputs.legs, settings),
        mobility=mobility(days, stops, survey_trips, subjects),
    )


def _judged_days(
    days: pd.DataFrame,
    stops: pd.DataFrame,
    trips: pd.DataFrame,
    inputs: SurveyInputs,
    subjects: pd.Index,
    settings: Settings,
) -> pd.DataFrame:
    """The calendar with each day's totals, status and weight."""
    days = with_totals(days, stops, trips, subjects)
    unseen = unseen_journeys(stops, trips, subjects, settings.survey.max_unseen_m)
    days = with_status(
        days,
        inputs.coverage,
        inputs.corrections,
        settings.survey,
        has_unseen_journey=unseen.meet(Spans.read(days, subjects)),
        is_at_home=is_mostly_at_home(days, stops, subjects),
    )
    return with_weights(days, inputs.weights)


def _reconciliation(
    days: pd.DataFrame, trips: pd.DataFrame, inputs: SurveyInputs, subjects: pd.Index, settings: Settings
) -> pd.DataFrame:
    """Compare the reported trips with the tracked trips of the people who kept a diary."""
    diary_trips = reported_trips(inputs.diary, subjects, settings.stops)
    diary_spans = Spans.read(diary_trips, subjects)
    is_of_diarist = numbered(inputs.fixes.subject, pd.Index(diary_trips.subject.unique())) >= 0
    logger_on_s = diary_spans.shared_s(logger_on(inputs.fixes[is_of_diarist], inputs.coverage, subjects))
    diary_trips["logger_on_share"] = logger_on_s / diary_spans.duration_s.clip(1)

    is_expected_in_diary = trips.subject.isin(inputs.diary.subject) & (trips.scope != "none")
    gps_trips = trips[is_expected_in_diary].reset_index(drop=True)
    links = link(Spans.read(gps_trips, subjects), diary_spans, settings.survey.diary_tolerance_s)
    return reconcile(gps_trips, diary_trips, links, days, subjects)
