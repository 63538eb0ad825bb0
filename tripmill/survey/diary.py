"""The trips that a diary's legs and stays amount to."""

import numpy as np
import pandas as pd

from tripmill.kernels import Floats
from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans, track_of

TIMETABLED_MODES = ("bus", "rail", "air")  # people wait for these
LONGEST_LEG_S = 4 * 3600.0  # a longer entry stands for a whole outing; `modes.max_label_s` has the same default


def reported(diary: pd.DataFrame, kind: str) -> pd.DataFrame:
    """The diary's rows of one kind, `leg` or `stay`, in order. If it has no `kind` column, all its rows are legs."""
    rows = diary.reindex(columns=["subject", "started_at", "finished_at", "kind", "mode", "purpose", "lat", "lon"])
    rows = rows.astype({"subject": "str", "kind": "str", "mode": "str", "purpose": "str"})
    rows = rows[rows.kind.fillna("leg") == kind]
    return rows.sort_values(["subject", "started_at", "finished_at", "mode", "purpose"], ignore_index=True)


def reported_trips(diary: pd.DataFrame, subjects: pd.Index, settings: StopSettings) -> pd.DataFrame:
    """The diary's legs, chained into trips of `subject, started_at, finished_at, purpose, mode`.

    A pause ends a trip if it is long enough to be a stop, unless it is a wait for public transport. A pause of any
    length does so if the purpose changes. A trip's mode is that of its longest ride. The trips are in order, and
    never overlap.
    """
    legs = reported(pd.concat([diary, _legs_between_stays(diary, subjects)]), "leg")
    spans = Spans.read(legs, subjects)
    pause_s = _pauses_before_s(spans)

    longest_wait_s = np.where(legs["mode"].isin(TIMETABLED_MODES), settings.max_transfer_s, 0)
    follows_stop = pause_s > np.maximum(settings.min_duration_s, longest_wait_s)
    previous_purpose = legs.purpose.shift()
    changes_purpose = legs.purpose.notna() & previous_purpose.notna() & (legs.purpose != previous_purpose)
    trip = (follows_stop | (changes_purpose & (pause_s > 0))).cumsum()

    trips = legs.groupby(trip).agg({"subject": "first", "started_at": "min", "finished_at": "max", "purpose": "last"})
    is_ride = legs["mode"] != "walk"
    longest_ride_last = np.lexsort([spans.duration_s, is_ride])
    mode = legs["mode"].iloc[longest_ride_last].groupby(trip).last()
    return trips.assign(mode=mode).reset_index(drop=True)


def _pauses_before_s(legs: Spans) -> Floats:
    """The seconds from the end of all earlier legs to the start of each leg. A subject's first leg gets infinity."""
    pauses = _pauses(legs)
    pause_s = np.full(len(legs.start), np.inf)
    pause_s[1:] = np.where(pauses.track == track_of(pauses.end), pauses.duration_s, np.inf)
    return pause_s


def _pauses(spans: Spans) -> Spans:
    """For each span but the first, the time from the latest end before it to its own start.

    A pause has a negative duration where spans overlap, and its ends belong to two subjects where the subject changes.
    """
    latest_end = np.maximum.accumulate(spans.end)
    return Spans(latest_end[:-1], spans.start[1:])


def _legs_between_stays(diary: pd.DataFrame, subjects: pd.Index) -> pd.DataFrame:
    """The travel that a diary of activities implies, with the purpose of the stay that it led to."""
    stays = reported(diary, "stay")
    pauses = _pauses(Spans.read(stays, subjects))
    has_one_subject = pauses.track == track_of(pauses.end)
    could_be_leg = (pauses.duration_s > 0) & (pauses.duration_s <= LONGEST_LEG_S)
    has_reported_leg = Spans.read(reported(diary, "leg"), subjects).meet(pauses)
    is_implied = has_one_subject & could_be_leg & ~has_reported_leg
    next_purpose = stays.purpose.array[1:]
    return pauses.take(is_implied).frame(subjects).assign(purpose=next_purpose[is_implied])
