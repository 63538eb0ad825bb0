"""The columns of `days`: how each day's time was spent, whether the day is valid, and its weight."""

import numpy as np
import pandas as pd

from tripmill.exclusions import is_excluded
from tripmill.kernels import Flags
from tripmill.settings.survey import SurveySettings
from tripmill.spans import Spans
from tripmill.survey.own_places import AT_HOME_M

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


def is_mostly_at_home(days: pd.DataFrame, stops: pd.DataFrame, subjects: pd.Index) -> Flags:
    """Whether most of each day's `stopped_s` was spent at home. Each stop must have its `from_home_m`."""
    stops_at_home = stops[stops.from_home_m <= AT_HOME_M]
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
    covered = _coverage_of(days, coverage, settings.day_start_h)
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
    status = inferred_status.mask(is_excluded(days, corrections, settings.day_start_h), "excluded")
    return days.assign(
        observed_s=covered.observed_s,
        status=status,
        inferred_status=inferred_status,
        is_valid=status.isin(VALID),
    )


def _coverage_of(days: pd.DataFrame, coverage: pd.DataFrame, day_start_h: int) -> pd.DataFrame:
    """The `health` and `observed_s` of each day. The health is null if the day has no fix.

    `coverage` goes by dates. A travel day that begins after midnight shares its fixes with the next date, so the
    observed time of each date is divided in proportion to the time between its first fix and its last.
    """
    coverage = coverage.astype({"day": days.day.dtype})
    by_date = days[["subject", "day"]].merge(coverage, how="left")
    if day_start_h == 0:
        return by_date[["health", "observed_s"]].fillna({"observed_s": 0})
    by_next_date = days[["subject"]].assign(day=days.day + pd.Timedelta(days=1)).merge(coverage, how="left")
    has_fixes_by_date = by_date.finished_at >= days.started_at
    has_fixes_by_next_date = by_next_date.started_at < days.finished_at
    health = by_date.health.where(has_fixes_by_date).fillna(by_next_date.health.where(has_fixes_by_next_date))

    def observed_before(dates: pd.DataFrame, time: pd.Series) -> pd.Series:
        share = (time - dates.started_at) / (dates.finished_at - dates.started_at)
        return (dates.observed_s * share.clip(0, 1)).fillna(0)

    early_s = observed_before(by_date, days.started_at)
    late_s = observed_before(by_next_date, days.finished_at)
    return pd.DataFrame({"health": health, "observed_s": by_date.observed_s.fillna(0) - early_s + late_s})


def with_weights(days: pd.DataFrame, weights: pd.Series | None) -> pd.DataFrame:
    """The days with their `weight`. Each person's is spread over their valid days, so no long record dominates."""
    person_weight = 1.0 if weights is None else weights.reindex(days.subject).fillna(0).to_numpy()
    valid_days = days.is_valid.groupby(days.subject).transform("sum")
    return days.assign(weight=days.is_valid * person_weight / valid_days.clip(lower=1))
