"""The columns of `days`: how each day's time was spent, whether the day is valid, and its weight."""

import numpy as np
import pandas as pd

from tripmill.exclusions import is_excluded
from tripmill.geodesy import distances_m
from tripmill.kernels import Flags
from tripmill.settings.survey import SurveySettings
from tripmill.spans import Spans

AT_HOME_M = 250.0  # the position of a stop indoors can be wrong by about this much
VALID = ("travelled", "stayed_home", "stayed_put")


def with_totals(days: pd.DataFrame, stops: pd.DataFrame, trips: pd.DataFrame, subjects: pd.Index) -> pd.DataFrame:
    """The calendar with each day's seconds of stops, travel and untracked time, and its counts of trips.

    Each trip must have its `day_row` and `scope`.
    """
    day_spans = Spans.read(days, subjects)
    stop_spans = Spans.read(stops, subjects)
    stopped_s = day_spans.shared_s(stop_spans)
    travelling_s = day_spans.shared_s(Spans.read(trips, subjects).without(stop_spans))
    untracked_s = day_spans.duration_s - stopped_s - travelling_s

    def trips_by_day(scope: str) -> np.ndarray:
        is_counted = (trips.scope == scope) & (trips.day_row >= 0)
        return np.bincount(trips.day_row[is_counted], minlength=len(days))

    return days.assign(
        stopped_s=stopped_s,
        travelling_s=travelling_s,
        untracked_s=untracked_s.round(3).clip(0),
        trips=trips_by_day("everyday"),
        long_distance_trips=trips_by_day("long_distance"),
    )


def is_mostly_at_home(days: pd.DataFrame, stops: pd.DataFrame, homes: pd.DataFrame, subjects: pd.Index) -> Flags:
    """Whether most of each day's `stopped_s` was spent at the subject's `home_lat, home_lon`."""
    stops = stops[["subject", "started_at", "finished_at", "lat", "lon"]].merge(homes, on="subject")
    positions = (np.array(stops[name], float) for name in ("lat", "lon", "home_lat", "home_lon"))
    stops_at_home = stops[distances_m(*positions) <= AT_HOME_M]
    at_home_s = Spans.read(days, subjects).shared_s(Spans.read(stops_at_home, subjects))
    is_mostly: Flags = at_home_s > days.stopped_s.to_numpy() / 2
    return is_mostly


def with_status(
    days: pd.DataFrame,
    coverage: pd.DataFrame,
    corrections: pd.DataFrame,
    settings: SurveySettings,
    *,
    has_unseen_journey: Flags,
    is_at_home: Flags,
) -> pd.DataFrame:
    """The days, which have their totals, with `observed_s`, `status`, `inferred_status` and `is_valid`."""
    coverage = coverage.astype({"day": days.day.dtype})
    covered = days[["subject", "day"]].merge(coverage, how="left", on=["subject", "day"])
    # A day that is tracked throughout is complete even if it is short, as when the clocks go forward.
    is_incomplete = (days.untracked_s != 0) & (days.stopped_s + days.travelling_s < settings.min_tracked_s)
    began_a_trip = days.trips + days.long_distance_trips > 0
    conditions = {  # the first that holds gives the status
        "no_data": covered.health.isna(),
        "faulty": covered.health != "ok",
        "incomplete": is_incomplete,
        "unseen_journey": has_unseen_journey,
        "travelled": began_a_trip | (days.travelling_s > days.stopped_s),
        "stayed_home": is_at_home,
    }
    inferred_status = pd.Series(np.select(list(conditions.values()), list(conditions), "stayed_put"), dtype="str")
    status = inferred_status.mask(is_excluded(days, corrections), "excluded")
    return days.assign(
        observed_s=covered.observed_s.fillna(0),
        status=status,
        inferred_status=inferred_status,
        is_valid=status.isin(VALID),
    )


def with_weights(days: pd.DataFrame, weights: pd.Series | None) -> pd.DataFrame:
    """The days with their `weight`. Each person's is spread over their valid days, so no long record dominates."""
    person_weight = 1.0 if weights is None else weights.reindex(days.subject).fillna(0).to_numpy()
    valid_days = days.is_valid.groupby(days.subject).transform("sum")
    return days.assign(weight=days.is_valid * person_weight / valid_days.clip(lower=1))
