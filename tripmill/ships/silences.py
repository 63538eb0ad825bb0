"""When each ship was heard, when none was, and the long silences at sea."""

import numpy as np
import pandas as pd

from tripmill.checked_tables import TRIP_ENDS
from tripmill.clock import instants, local_days, seconds
from tripmill.geodesy import distances_m
from tripmill.kernels import Flags, Floats
from tripmill.settings import Settings
from tripmill.settings.ships import ShipSettings
from tripmill.ships.coast import Coast
from tripmill.spans import Spans
from tripmill.tracks import Ordered


def find_heard_spans(fixes: Ordered, coast: Coast, settings: ShipSettings) -> pd.DataFrame:
    """A frame like `heard_spans`. Each day's rows depend on that day's fixes alone."""
    bounds, time_s, lat, lon = fixes.tracks
    track = np.repeat(np.arange(len(fixes.subjects)), np.diff(bounds))
    day = local_days(time_s, lat, lon)
    subject_day = (track << 32) + day.view(np.int64)
    order = np.argsort(subject_day, kind="stable")  # the date can go back when a ship crosses into another zone

    begins_span = np.ones(len(order), bool)
    begins_span[1:] = (np.diff(subject_day[order]) != 0) | (np.diff(time_s[order]) > settings.max_silence_s)
    first = order[begins_span]
    last = order[np.roll(begins_span, -1)]
    columns = {
        "subject": fixes.subjects[track[first]],
        "day": day[first],
        "started_at": instants(time_s[first]),
        "finished_at": instants(time_s[last]),
        "first_lat": lat[first],
        "first_lon": lon[first],
        "last_lat": lat[last],
        "last_lon": lon[last],
        "last_shore_m": coast.shore_m(lat[last], lon[last]),
    }
    return pd.DataFrame(columns)


def long_silences(heard: pd.DataFrame, settings: ShipSettings) -> pd.DataFrame:
    """Every silence over `max_silence_s`, at sea or not, in order. It is like `silences`, less `outage_s`."""
    # The starts and the ends are sorted apart, since two days' spans can overlap near the edge of a time zone.
    before = heard.sort_values(["subject", "finished_at"], ignore_index=True).iloc[:-1]
    after = heard.sort_values(["subject", "started_at"], ignore_index=True).iloc[1:].set_axis(before.index)
    duration_s = (after.started_at - before.finished_at).dt.total_seconds()
    silences = before[["subject"]].assign(
        started_at=before.finished_at,
        finished_at=after.started_at,
        duration_s=duration_s,
        origin_lat=before.last_lat,
        origin_lon=before.last_lon,
        destination_lat=after.first_lat,
        destination_lon=after.first_lon,
        shore_m=before.last_shore_m,
    )
    return silences[(before.subject == after.subject) & (duration_s > settings.max_silence_s)]


def feed_spans(heard: pd.DataFrame, settings: ShipSettings) -> Spans:
    """The spans in which some ship was heard, in order, all as those of subject 0. Brief holes are bridged."""
    return _as_one_subjects(heard).joined(settings.max_silence_s)


def feed_s(feed: Spans, rows: pd.DataFrame) -> Floats:
    """The time between each row's `started_at` and `finished_at` in which some ship was heard."""
    shared = feed.overlaps(_as_one_subjects(rows))
    return np.bincount(shared.other, shared.seconds, len(rows)).astype(np.float64).round(6)


def is_in_outage(silences: pd.DataFrame, feed: Spans, settings: Settings) -> Flags:
    """Whether each silence meets a hole in the feed at whose start some ship was lost at sea.

    In any other hole, the few ships of a small fleet may all have switched off in port.
    """
    holes = Spans(feed.end[:-1], feed.start[1:])
    at_sea = _as_one_subjects(silences[silences.shore_m > settings.ships.berth_m])
    onsets = Spans(holes.start, holes.start).widened(settings.stops.silence_s)
    outages = holes.take(Spans(at_sea.start, at_sea.start).meet(onsets))
    return outages.meet(_as_one_subjects(silences))


def silences_at_sea(silences: pd.DataFrame, berths: pd.DataFrame, feed: Spans, settings: ShipSettings) -> pd.DataFrame:
    """A frame like `silences`: those that began away from the shore, and not in one of the stops `berths`."""
    subjects = pd.Index(silences.subject.unique())
    began_at_berth = Spans.read(berths, subjects).widened(1).cover(Spans.read(silences, subjects).start)
    at_sea = silences[(silences.shore_m > settings.berth_m) & ~began_at_berth].reset_index(drop=True)
    return at_sea.assign(
        distance_m=distances_m(*(np.array(at_sea[name]) for name in TRIP_ENDS)).round(),
        outage_s=(at_sea.duration_s - feed_s(feed, at_sea)).round(),
    )


def _as_one_subjects(rows: pd.DataFrame) -> Spans:
    return Spans.of(np.zeros(len(rows), np.int64), seconds(rows.started_at), seconds(rows.finished_at))
