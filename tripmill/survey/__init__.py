"""The tables of a travel survey, from its stops, trips, legs and diaries."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.modes import main_modes
from tripmill.settings import Settings
from tripmill.spans import Spans
from tripmill.survey.days import account, calendar, judge, mostly_at_home, weigh
from tripmill.survey.diary import reported, reported_trips
from tripmill.survey.headlines import mode_shares, trip_rates
from tripmill.survey.purposes import purposes_on_arrival, stop_purposes
from tripmill.survey.reconcile import link, mode_confusion, observed_shares, reconcile, reporting_rates

_ORDER = ["subject", "started_at"]
_TIMES = {"subject": "str", "started_at": "datetime64[us, UTC]", "finished_at": "datetime64[us, UTC]"}
_NO_ROWS = pd.DataFrame(columns=[*_TIMES, "action", "value", "day", "home_lat", "home_lon"]).astype(_TIMES)


class Survey(NamedTuple):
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
    diary: pd.DataFrame = _NO_ROWS,
    anchors: pd.DataFrame = _NO_ROWS,
    corrections: pd.DataFrame = _NO_ROWS,
    weights: pd.Series | None = None,
) -> Survey:
    """The survey's tables, from frames like the tables of the same names. `weights` is indexed by subject.

    Of the fixes, only the minutes in which a diarist has one matter.
    """
    settings = settings or Settings()
    level = settings.survey.confidence_level
    subjects = pd.Index(pd.concat([coverage.subject, diary.subject]).astype("str").unique()).sort_values()
    stops, trips, legs = (rows.sort_values(_ORDER, ignore_index=True) for rows in (stops, trips, legs))
    days = calendar(coverage, stops, trips, subjects)
    trips = _placed(trips, legs, Spans.read(days, subjects), subjects, settings)
    legs = legs.merge(trips[["trip_id", "day", "scope"]], "left", "trip_id")

    days = account(days, stops, trips, subjects)
    days = weigh(judge(days, coverage, mostly_at_home(days, stops, anchors, subjects), corrections, settings), weights)
    compared = _reconciled(days, fixes, trips, diary, subjects, settings)
    return Survey(
        days.drop(columns=["lat", "lon"]),
        trip_rates(days, trips, legs, level),
        mode_shares(days, trips, legs, level),
        compared.drop(columns="day"),
        reporting_rates(compared, level),
        mode_confusion(legs[~legs.day.isin(days.index[days.status == "excluded"])], reported(diary, "leg"), subjects),
        stop_purposes(stops, purposes_on_arrival(compared, trips), diary, corrections, subjects),
    )


def _placed(
    trips: pd.DataFrame, legs: pd.DataFrame, days: Spans, subjects: pd.Index, settings: Settings
) -> pd.DataFrame:
    """The trips with their `main_mode`, the row of the `day` on which each began, and the `scope` that it counts in."""
    far = trips.is_long_distance.to_numpy(bool) | trips.trip_id.isin(legs.trip_id[legs["mode"] == "air"])
    scope = np.select([trips.distance_m < settings.survey.min_trip_m, far], ["none", "long_distance"], "everyday")
    main_mode = main_modes(legs, settings).set_index("trip_id").main_mode.reindex(trips.trip_id).astype("str").array
    return trips.assign(main_mode=main_mode, day=days.holding(Spans.read(trips, subjects).start), scope=scope)


def _reconciled(
    days: pd.DataFrame,
    fixes: pd.DataFrame,
    trips: pd.DataFrame,
    diary: pd.DataFrame,
    subjects: pd.Index,
    settings: Settings,
) -> pd.DataFrame:
    told = reported_trips(diary, subjects, settings.stops)
    told_spans = Spans.read(told, subjects)
    told = told.assign(observed_share=observed_shares(told_spans, fixes[fixes.subject.isin(told.subject)], subjects))
    tracked = trips[trips.subject.isin(diary.subject) & (trips.scope != "none")].reset_index(drop=True)
    links = link(Spans.read(tracked, subjects), told_spans, settings.survey.diary_tolerance_s)
    return reconcile(tracked, told, links, days, subjects)
