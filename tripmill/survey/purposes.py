"""The purpose of each stop, from the diary and from the analyst."""

import numpy as np
import pandas as pd

from tripmill.spans import Spans
from tripmill.survey.diary import reported

_INSTANT_MARGIN_S = 1e-3  # an instant is widened by this much, so that it overlaps the stop that holds it


def purposes_on_arrival(reconciliation: pd.DataFrame, trips: pd.DataFrame) -> pd.Series:
    """For each stop id, the purpose of the reported trip whose last tracked part ended at that stop."""
    links = reconciliation.dropna(subset=["trip_id", "diary_started_at"])
    links = links.sort_values(["subject", "gps_started_at", "diary_started_at"])
    last_of_each_reported = links.drop_duplicates(["subject", "diary_started_at"], keep="last")
    last_of_each_tracked = last_of_each_reported.drop_duplicates("trip_id", keep="last")
    arrivals = last_of_each_tracked.merge(trips[["trip_id", "destination_stop_id"]], on="trip_id")
    return arrivals.groupby("destination_stop_id").purpose.first()


def stop_purposes(
    stops: pd.DataFrame, on_arrival: pd.Series, diary: pd.DataFrame, corrections: pd.DataFrame, subjects: pd.Index
) -> pd.DataFrame:
    """A frame like `stop_purposes`.

    A stop's purpose comes from a correction, or else from a reported stay, or else from the trip that led to it.
    """
    stop_spans = Spans.read(stops, subjects)
    stays = reported(diary, "stay").dropna(subset="purpose")
    from_stays = _purposes_by_overlap(stop_spans, Spans.read(stays, subjects), stays.purpose)
    from_trips = on_arrival.reindex(stops.stop_id).set_axis(from_stays.index)
    from_diary = from_stays.fillna(from_trips)

    corrections = corrections[corrections.action.isin(["set_purpose", "add_stop"])].dropna(subset="value")
    corrected = Spans.read(corrections, subjects)
    corrected = corrected.widened(np.where(corrected.duration_s == 0, _INSTANT_MARGIN_S, 0))
    from_analyst = _purposes_by_overlap(stop_spans, corrected, corrections.value)

    purposes = stops[["subject", "stop_id"]].assign(purpose=from_analyst.fillna(from_diary), diary_purpose=from_diary)
    return purposes.dropna(subset="purpose").reset_index(drop=True)


def _purposes_by_overlap(stops: Spans, entries: Spans, purposes: pd.Series) -> pd.Series:
    """For each stop, the purpose of the entry that shares most time with it, or null. An instant beats any span."""
    pairs = stops.overlaps(entries)
    pairs["purpose"] = purposes.astype("str").array.take(pairs.other)
    pairs["is_instant"] = entries.duration_s[pairs.other] < 1
    best = pairs.sort_values(["is_instant", "seconds", "purpose"]).drop_duplicates("own", keep="last")
    return best.set_index("own").purpose.reindex(range(len(stops.start)))
