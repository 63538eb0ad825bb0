"""The purpose of each stop, as the analyst or the diary states it, or else as its place suggests."""

import numpy as np
import pandas as pd

from tripmill.names import Places
from tripmill.spans import Spans
from tripmill.survey.diary import reported
from tripmill.survey.own_places import LONG_STOP_S
from tripmill.typed_times import pointing_at

_INSTANT_MARGIN_S = 1e-4  # an instant is widened by this much, so that it overlaps the stop that holds it
_LEAST_VOTES_AT_WORK = 2  # one label may be a slip, or lunch in the canteen


def purposes_on_arrival(reconciliation: pd.DataFrame, trips: pd.DataFrame) -> pd.Series:
    """For each stop id, the purpose of the reported trip whose last tracked part ended at that stop."""
    links = reconciliation.dropna(subset=["trip_id", "diary_started_at"])
    links = links.sort_values(["subject", "gps_started_at", "diary_started_at"])
    last_of_each_reported = links.drop_duplicates(["subject", "diary_started_at"], keep="last")
    last_of_each_tracked = last_of_each_reported.drop_duplicates("trip_id", keep="last")
    arrivals = last_of_each_tracked.merge(trips[["trip_id", "destination_stop_id"]], on="trip_id")
    return arrivals.groupby("destination_stop_id").purpose.first()


def stated_purposes(
    stops: pd.DataFrame, on_arrival: pd.Series, diary: pd.DataFrame, corrections: pd.DataFrame, subjects: pd.Index
) -> pd.DataFrame:
    """For each stop, the purpose that the `analyst` gives it and the one that the `diary` does, each of them or null.

    The diary's comes from a reported stay, or else from the trip that led to the stop.
    """
    stop_spans = Spans.read(stops, subjects)
    stays = reported(diary, "stay").dropna(subset="purpose").sort_values("purpose")
    from_stays = _purposes_by_overlap(stop_spans, Spans.read(stays, subjects), stays.purpose)
    from_trips = on_arrival.reindex(stops.stop_id).set_axis(from_stays.index)
    from_analyst = analyst_purposes(stops, corrections, subjects)
    return pd.DataFrame({"analyst": from_analyst, "diary": from_stays.fillna(from_trips)}, dtype="str")


def analyst_purposes(stops: pd.DataFrame, corrections: pd.DataFrame, subjects: pd.Index) -> pd.Series:
    """For each of the stops, which must be in order, the purpose that the corrections give it, or null."""
    stop_spans = Spans.read(stops, subjects)
    corrections = corrections[corrections.action.isin(["set_purpose", "add_stop"])].dropna(subset="value")
    corrections = corrections.sort_values(["line", "value"])
    corrected = pointing_at(Spans.read(corrections, subjects), stop_spans)
    corrected = corrected.widened(np.where(corrected.duration_s == 0, _INSTANT_MARGIN_S, 0))
    return _purposes_by_overlap(stop_spans, corrected, corrections.value)


def with_purposes(stops: pd.DataFrame, stated: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """The stops, which have their own places, with the columns of `stop_purposes` and with `is_home`.

    A transfer has a purpose only if one is stated.
    """
    label = stated.analyst.fillna(stated.diary)
    visits = _usual_labels(stops, label)
    # The anchor `work` may be a school, and the person's own word for it is then the better one.
    knows_better = (stops.anchor == "work") & (visits.votes >= _LEAST_VOTES_AT_WORK)
    is_activity = ~stops.is_transfer
    purposes_by_source = {  # the first that has a purpose gives it
        "analyst": stated.analyst,
        "diary": stated.diary,
        "anchors": stops.anchor.where(is_activity & ~knows_better),
        "visits": visits.label.where(is_activity),
        "map": Places(features).purposes(stops.lat, stops.lon).where(is_activity),
    }
    purpose = pd.Series(index=stops.index, dtype="str")
    source = pd.Series(index=stops.index, dtype="str")
    for name, candidate in purposes_by_source.items():
        source = source.mask(purpose.isna() & candidate.notna(), name)
        purpose = purpose.fillna(candidate.astype("str"))
    stops = stops.assign(purpose=purpose, diary_purpose=stated.diary, purpose_source=source)
    return stops.assign(is_home=_is_home(stops))


def _usual_labels(stops: pd.DataFrame, label: pd.Series) -> pd.DataFrame:
    """For each stop, the `label` that more than half of the labelled stops at its place have, and their `votes`."""
    labelled = pd.DataFrame({"place": stops.place, "label": label})[~stops.is_transfer].dropna()
    votes = labelled.groupby(["place", "label"]).size().reset_index(name="votes")
    has_majority = votes.votes > votes.groupby("place").votes.transform("sum") / 2
    return votes[has_majority].set_index("place").reindex(stops.place).set_axis(stops.index)


def _is_home(stops: pd.DataFrame) -> pd.Series:
    """Whether each stop's purpose is `home`, or is the person's own word for it.

    A word is their own for home if they gave it to a long stop there. So a diary may be in any language, and yet a
    shop next door is not home.
    """
    is_at_home = stops.anchor == "home"
    words = pd.MultiIndex.from_frame(stops[["subject", "purpose"]])
    home_words = words[is_at_home & (stops.duration_s >= LONG_STOP_S)]
    return (stops.purpose.str.lower() == "home") | (is_at_home & words.isin(home_words) & ~stops.is_transfer)


def _purposes_by_overlap(stops: Spans, entries: Spans, purposes: pd.Series) -> pd.Series:
    """For each stop, the purpose of the entry that shares most time with it, or null.

    An instant beats any span, and of entries that tie the later one wins.
    """
    pairs = stops.overlaps(entries)
    pairs["purpose"] = purposes.astype("str").array.take(pairs.other)
    pairs["is_instant"] = entries.duration_s[pairs.other] < 1
    pairs["seconds"] = pairs.seconds.mask(pairs.is_instant, 0)
    best = pairs.sort_values(["is_instant", "seconds", "other"]).drop_duplicates("own", keep="last")
    return best.set_index("own").purpose.reindex(range(len(stops.start)))
