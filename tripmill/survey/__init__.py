"""The tables of a travel survey, from its stops, trips, legs and diaries."""

from typing import NamedTuple

import pandas as pd

from tripmill.arguments import checked_settings
from tripmill.attributes import subject_attributes
from tripmill.pois.layers import checked_layer
from tripmill.settings import Settings
from tripmill.spans import Spans
from tripmill.survey.arguments import SurveyInputs, checked_inputs
from tripmill.survey.calendar import calendar
from tripmill.survey.days import is_mostly_at_home, with_status, with_totals, with_weights
from tripmill.survey.diary import reported, reported_trips
from tripmill.survey.doubt import LEAST_MOVE_M, with_doubt
from tripmill.survey.flows import survey_flows
from tripmill.survey.ids import is_among
from tripmill.survey.mobility import mobility
from tripmill.survey.own_places import with_own_places
from tripmill.survey.purposes import purposes_on_arrival, stated_purposes, with_purposes
from tripmill.survey.reconcile import link, logger_on, mode_confusion, reconcile, reporting_rates
from tripmill.survey.totals import totals
from tripmill.survey.tours import tour_ids, tours
from tripmill.survey.trip_file import classified_trips, is_counted, trip_file, with_zones
from tripmill.survey.unseen import unseen_journeys
from tripmill.tracks import numbered

_PURPOSE_COLUMNS = ["subject", "stop_id", "purpose", "diary_purpose", "purpose_source"]


class SurveyTables(NamedTuple):
    """Frames like the tables of the same names."""

    days: pd.DataFrame
    trip_rates: pd.DataFrame
    mode_shares: pd.DataFrame
    reconciliation: pd.DataFrame
    reporting_rates: pd.DataFrame
    mode_confusion: pd.DataFrame
    stop_purposes: pd.DataFrame
    survey_trips: pd.DataFrame
    tours: pd.DataFrame
    time_of_day: pd.DataFrame
    trip_rates_by_group: pd.DataFrame
    mode_shares_by_group: pd.DataFrame
    time_of_day_by_group: pd.DataFrame
    mobility: pd.DataFrame
    flows: pd.DataFrame


def tabulate_survey(
    fixes: pd.DataFrame,
    coverage: pd.DataFrame,
    stops: pd.DataFrame,
    trips: pd.DataFrame,
    legs: pd.DataFrame,
    settings: Settings | None = None,
    *,
    diary: pd.DataFrame | None = None,
    anchors: pd.DataFrame | None = None,
    visits: pd.DataFrame | None = None,
    corrections: pd.DataFrame | None = None,
    subjects: pd.DataFrame | None = None,
    weights: pd.Series | None = None,
    zones: pd.DataFrame | None = None,
    features: pd.DataFrame | None = None,
) -> SurveyTables:
    """The survey's tables, from frames like the tables of the same names.

    The fixes only show when the logger of someone with a diary was on, so one `subject, time` a minute is enough.
    `subjects` is a person file, by whose columns the totals are split. Its column `weight` serves unless there are
    `weights`, which are indexed by subject. `zones` is a GeoDataFrame of polygons. Without it, the zone of a trip's end
    is the poi that `visits` gives it.
    """
    settings = checked_settings(settings)
    inputs = checked_inputs(
        fixes=fixes,
        coverage=coverage,
        stops=stops,
        trips=trips,
        legs=legs,
        diary=diary,
        anchors=anchors,
        visits=visits,
        corrections=corrections,
        attributes=subject_attributes(pd.DataFrame(columns=["subject"]), subjects),
        weights=weights,
        features=features,
        zones=checked_layer(zones, "zones", settings.pois.zone_column),
    )
    return survey_tables(inputs, settings)


def survey_tables(inputs: SurveyInputs, settings: Settings) -> SurveyTables:
    """`tabulate_survey`, for arguments that are checked already."""
    subjects = pd.Index(pd.concat([inputs.coverage.subject, inputs.diary.subject]).unique()).sort_values()
    stops = with_own_places(inputs.stops, inputs.anchors)
    days = calendar(inputs.coverage, stops, inputs.trips, subjects, settings.survey.day_start_h)
    trips = classified_trips(inputs.trips, inputs.legs, days, subjects, settings)
    days = _judged_days(days, stops, trips, inputs, subjects, settings)

    reconciliation = _reconciliation(days, trips, inputs, subjects, settings)
    is_compared = ~trips.is_added & ~trips.day_row.isin(days.index[days.status == "excluded"])
    compared_legs = inputs.legs[is_among(inputs.legs.trip_id, trips.trip_id[is_compared])]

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
    return SurveyTables(
        days=days.drop(columns=["lat", "lon"]),
        reconciliation=reconciliation.drop(columns="day_row"),
        reporting_rates=reporting_rates(reconciliation, settings.survey.confidence_level),
        mode_confusion=mode_confusion(compared_legs, reported(inputs.diary, "leg"), subjects),
        stop_purposes=purposes,
        survey_trips=survey_trips,
        tours=tours(survey_trips, inputs.legs, settings),
        mobility=mobility(days, stops, survey_trips, subjects),
        flows=survey_flows(survey_trips, days),
        **totals(days, survey_trips, inputs.legs, inputs.attributes, settings.survey)._asdict(),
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
