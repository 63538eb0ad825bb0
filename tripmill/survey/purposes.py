"""The purpose of each stop, from the diary and from the analyst."""

import pandas as pd

from tripmill.spans import Spans
from tripmill.survey.diary import reported


def purposes_on_arrival(reconciliation: pd.DataFrame, trips: pd.DataFrame) -> pd.Series:
    """By stop id, the purpose of the reported trip whose last tracked part ended there."""
    linked = reconciliation.dropna(subset=["trip_id", "diary_started_at"])
    linked = linked.sort_values(["subject", "gps_started_at", "diary_started_at"])
    last_parts = linked.drop_duplicates(["subject", "diary_started_at"], keep="last")
    arrivals = last_parts.drop_duplicates("trip_id", keep="last").merge(trips[["trip_id", "destination_stop_id"]])
    return arrivals.groupby("destination_stop_id").purpose.first()


def stop_purposes(
    stops: pd.DataFrame, on_arrival: pd.Series, diary: pd.DataFrame, corrections: pd.DataFrame, subjects: pd.Index
) -> pd.DataFrame:
    """A frame like `stop_purposes`. The analyst's word wins over a reported stay's, and that over a trip's."""
    own = Spans.read(stops, subjects)
    stays = reported(diary, "stay").dropna(subset="purpose")
    told = _most_shared(own, Spans.read(stays, subjects), stays.purpose)
    told = told.fillna(on_arrival.reindex(stops.stop_id).set_axis(told.index))

    rows = corrections[corrections.action.isin(["set_purpose", "add_stop"])].dropna(subset="value")
    given = Spans.read(rows, subjects)
    corrected = _most_shared(own, given.widened((given.duration_s == 0) * 1e-3), rows.value)
    purposes = stops[["subject", "stop_id"]].assign(purpose=corrected.fillna(told), diary_purpose=told)
    return purposes.dropna(subset="purpose").reset_index(drop=True)


def _most_shared(stops: Spans, others: Spans, words: pd.Series) -> pd.Series:
    """For each stop, the word of the other that shares most time with it; an instant wins over any span."""
    pairs = stops.overlaps(others)
    pairs = pairs.assign(word=words.astype("str").array.take(pairs.other), instant=others.duration_s[pairs.other] < 1)
    best = pairs.sort_values(["instant", "seconds", "word"]).drop_duplicates("own", keep="last")
    return best.set_index("own").word.reindex(range(len(stops.start)))
