"""The tables of a travel survey, from its stops, trips, legs and diaries."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.arguments import checked_settings
from tripmill.checked_tables import checked_corrections, checked_diary, checked_weights
from tripmill.modes import main_modes
from tripmill.settings import Settings
from tripmill.spans import Spans
from tripmill.survey.arguments import (
    checked_coverage,
    checked_fix_times,
    checked_homes,
    checked_legs,
    checked_stops,
    checked_trips,
)
from tripmill.survey.calendar import calendar
from tripmill.survey.days import is_mostly_at_home, with_status, with_totals, with_weights
from tripmill.survey.diary import reported, reported_trips
from tripmill.survey.headlines import mode_shares, trip_rates
from tripmill.survey.purposes import purposes_on_arrival, stop_purposes
from tripmill.survey.reconcile import link, logger_on, mode_confusion, reconcile, reporting_rates
from tripmill.survey.unseen import unseen_journeys
from tripmill.tracks import numbered


class SurveyTables(NamedTuple):
    """Frames like the tables of the same names."""

    days: pd.DataFrame
    trip_rates: pd.DataFrame
    mode_shares: pd.DataFrame
    reconciliation: pd.DataFrame
    reporting_rates: pd.DataFrame
    mode_confusion: pd.DataFrame
    stop_purposes: pd.DataFrame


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
    corrections: pd.DataFrame | None = None,
    weights: pd.Series | None = None,
) -> SurveyTables:
    """The survey's tables, from frames like the tables of the same names. `weights` is indexed by subject.

    The fixes only show when the logger of someone with a diary was on, so one `subject, time` a minute is enough.
    """
    fixes = checked_fix_times(fixes)
    coverage = checked_coverage(coverage)
    stops = checked_stops(stops)
    trips = checked_trips(trips)
    legs = checked_legs(legs)
    settings = checked_settings(settings)
    diary = checked_diary(diary)
    homes = checked_homes(anchors)
    corrections = checked_corrections(corrections)
    weights = checked_weights(weights)

    subjects = pd.Index(pd.concat([coverage.subject, diary.subject]).unique()).sort_values()
    days = calendar(coverage, stops, trips, subjects)
    trips = _classified_trips(trips, legs, days, subjects, settings)
    legs = legs.merge(trips[["trip_id", "day_row", "scope"]], how="left", on="trip_id")

    days = with_totals(days, stops, trips, subjects)
    unseen = unseen_journeys(stops, trips, subjects, settings.survey.max_unseen_m)
    days = with_status(
        days,
        coverage,
        corrections,
        settings.survey,
        has_unseen_journey=unseen.meet(Spans.read(days, subjects)),
        is_at_home=is_mostly_at_home(days, stops, homes, subjects),
    )
    days = with_weights(days, weights)

    reconciliation = _reconciliation(days, fixes, coverage, trips, diary, subjects, settings)
    excluded_days = days.index[days.status == "excluded"]
    compared_legs = legs[~legs.day_row.isin(excluded_days)]
    level = settings.survey.confidence_level
    return SurveyTables(
        days=days.drop(columns=["lat", "lon"]),
        trip_rates=trip_rates(days, trips, legs, level),
        mode_shares=mode_shares(days, trips, legs, level),
        reconciliation=reconciliation.drop(columns="day_row"),
        reporting_rates=reporting_rates(reconciliation, level),
        mode_confusion=mode_confusion(compared_legs, reported(diary, "leg"), subjects),
        stop_purposes=stop_purposes(stops, purposes_on_arrival(reconciliation, trips), diary, corrections, subjects),
    )


def _classified_trips(
    trips: pd.DataFrame, legs: pd.DataFrame, days: pd.DataFrame, subjects: pd.Index, settings: Settings
) -> pd.DataFrame:
    """The trips with three more columns.

    main_mode: by the rule in `modes.main_mode`.
    day_row: the row of `days` in which the trip began, or -1.
    scope: `everyday`, `long_distance`, or `none` for a trip that is too short to count in any total.
    """
    main_mode = main_modes(legs, settings).set_index("trip_id").main_mode.reindex(trips.trip_id)
    day_row = Spans.read(days, subjects).holding(Spans.read(trips, subjects).start)
    is_too_short = trips.distance_m < settings.survey.min_trip_m
    has_flight = trips.trip_id.isin(legs.trip_id[legs["mode"] == "air"])
    is_long_distance = trips.is_long_distance.to_numpy(bool) | has_flight
    scope = np.select([is_too_short, is_long_distance], ["none", "long_distance"], "everyday")
    return trips.assign(main_mode=main_mode.astype("str").array, day_row=day_row, scope=scope)


def _reconciliation(
    days: pd.DataFrame,
    fixes: pd.DataFrame,
    coverage: pd.DataFrame,
    trips: pd.DataFrame,
    diary: pd.DataFrame,
    subjects: pd.Index,
    settings: Settings,
) -> pd.DataFrame:
    """Compare the reported trips with the tracked trips of the people who kept a diary."""
    diary_trips = reported_trips(diary, subjects, settings.stops)
    diary_spans = Spans.read(diary_trips, subjects)
    is_of_diarist = numbered(fixes.subject, pd.Index(diary_trips.subject.unique())) >= 0
    logger_on_s = diary_spans.shared_s(logger_on(fixes[is_of_diarist], coverage, subjects))
    diary_trips["logger_on_share"] = logger_on_s / diary_spans.duration_s.clip(1)

    is_expected_in_diary = trips.subject.isin(diary.subject) & (trips.scope != "none")
    gps_trips = trips[is_expected_in_diary].reset_index(drop=True)
    links = link(Spans.read(gps_trips, subjects), diary_spans, settings.survey.diary_tolerance_s)
    return reconcile(gps_trips, diary_trips, links, days, subjects)
