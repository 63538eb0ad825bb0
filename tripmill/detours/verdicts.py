"""Reviewers' verdicts, and the trips that they are about."""

import numpy as np
import pandas as pd

from tripmill.arguments import checked_frame
from tripmill.checked_tables import require_words
from tripmill.clock import seconds
from tripmill.ids import contents_of_ids
from tripmill.matching.selection import SPAN_COLUMNS
from tripmill.spans import Spans, moments_of

# By judgement: a ride that began up to this long after the start in a verdict's id is still that ride. Next to no case
# is this short, so it cannot be the vehicle's next one.
_MOST_LATER_S = 300.0


def checked_verdicts(verdicts: object) -> pd.DataFrame:
    """The argument `verdicts`, as `trip_id, verdict, note`. None stands for no verdicts."""
    from tripmill.readers.survey_files import VERDICTS  # here, so that judging rides does not load the readers

    needed = ["trip_id", "verdict"]
    rows = pd.DataFrame(columns=needed) if verdicts is None else checked_frame(verdicts, "verdicts", needed)
    rows = rows.reindex(columns=[*needed, "note"]).astype("str").dropna(subset="verdict")
    rows["verdict"] = rows.verdict.str.strip().str.lower()
    require_words(rows.verdict, VERDICTS, "the verdicts in `verdicts`")
    return rows


def on_present_trips(verdicts: pd.DataFrame, trips: pd.DataFrame) -> pd.DataFrame:
    """The verdicts with the `subject` and `trip_id` of the trips that they now belong to, or with neither.

    A trip's id is made from its subject and its start, so a late file that moves the start gives it a new one. The old
    id still says whose trip it was and when it began, and that finds the trip again.
    """
    trips = trips.drop_duplicates("trip_id").sort_values(["subject", "started_at"], ignore_index=True)
    row = pd.Index(trips.trip_id).get_indexer(verdicts.trip_id)
    lost = np.flatnonzero(row < 0)
    if len(lost) and len(trips):
        row[lost] = _moved_trips(verdicts.trip_id.iloc[lost], trips)
    present = trips[["subject", "trip_id"]].reindex(row).set_axis(verdicts.index)
    return verdicts.assign(subject=present.subject, trip_id=present.trip_id)


def last_words(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Rows like the table `verdicts`, from those of `on_present_trips`. The last on each trip counts."""
    return verdicts.dropna(subset="trip_id").drop_duplicates("trip_id", keep="last")


def with_verdicts(anomalies: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """The trips with the columns `verdict` and `note`."""
    placed = last_words(on_present_trips(verdicts, anomalies[SPAN_COLUMNS])) if len(verdicts) else verdicts
    return anomalies.merge(placed[["trip_id", "verdict", "note"]], how="left", on="trip_id")


def _moved_trips(old_ids: pd.Series, trips: pd.DataFrame) -> np.ndarray:
    """The row of the trip that was under way at each id's start or began just after it, or -1."""
    subjects = pd.Index(trips.subject.unique())
    spans = Spans.read(trips, subjects)
    earliest_s = seconds(trips.started_at).min() - _MOST_LATER_S
    subject, started_s = contents_of_ids(old_ids, subjects, earliest_s)
    next_to_end = np.searchsorted(spans.end, moments_of(subject, started_s), "right").clip(max=len(trips) - 1)
    found = spans.take(next_to_end)
    is_same_ride = (found.track == subject) & (found.start_s <= started_s + _MOST_LATER_S) & (found.end_s > started_s)
    return np.where(is_same_ride, next_to_end, -1)
