"""What is measured of each trip: its ends, its length, and whether an occupied run is a plausible fare."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.geodesy import distance_m
from tripmill.ids import content_ids
from tripmill.kernels import Floats, Ints, in_threads, kernel, shares
from tripmill.settings import Settings
from tripmill.settings.trips import TripSettings
from tripmill.spans import Spans
from tripmill.stops.silences import observed_s
from tripmill.tracks import Ordered, Tracks
from tripmill.trips.runs import Kind, meter

JITTER_M = 20.0  # a receiver at rest wanders about this far, which must not add up to distance
ENDS = ["origin_lat", "origin_lon", "destination_lat", "destination_lon"]


class Cut(NamedTuple):
    """The time and status of each trip, and the time and `stop_id, lat, lon` of each stop. Both are in order."""

    spans: Spans
    status: pd.Series
    stays: Spans
    stops: pd.DataFrame


def trip_ids(subjects: pd.Series | pd.Index, started_s: Floats) -> pd.Index:
    """The id of the trip that each subject began at each time."""
    return content_ids("t", subjects, started_s)


def described(fixes: Ordered, cut: Cut, settings: Settings, threads: int | None) -> pd.DataFrame:
    """A frame like the table `trips`."""
    tracks, (first, past) = fixes.tracks, cut.spans.fixes(fixes.tracks)
    ends = _ends(tracks, cut, first, past)
    points = np.column_stack([ends[name] for name in ENDS])
    parts = [slice(*share) for share in shares(np.append(0, np.cumsum(past - first)), threads)]
    metres = np.concatenate(
        in_threads(lambda part: _lengths_m(tracks, first[part], past[part], points[part]), parts, threads)
    )
    trips = cut.spans.frame(fixes.subjects)
    trips.insert(1, "trip_id", trip_ids(trips.subject, cut.spans.start.imag))
    return trips.assign(
        distance_m=metres,
        observed_s=observed_s(tracks, first, past, float(settings.stops.silence_s)),
        status=_judged(cut.status, metres, cut.spans.duration_s, settings.trips),
        **ends,
        trip=_labels(fixes.frame, first).where(cut.status == "given"),
        occupied=_mostly_occupied(fixes.frame, first, past),
        is_long_distance=metres >= settings.trips.long_distance_m,
    )


def _ends(tracks: Tracks, cut: Cut, first: Ints, past: Ints) -> dict[str, pd.Series]:
    """A journey runs from the centre of a stop to that of the next. Other trips run between their own fixes."""
    is_journey = ~cut.status.isin(["given", "paid", "cut"])
    positions, ids = {}, {}
    for end, moment, fix in (("origin", cut.spans.start, first), ("destination", cut.spans.end, past - 1)):
        stop = cut.stops.reindex(cut.stays.holding(moment)).reset_index(drop=True)
        positions[f"{end}_lat"] = stop.lat.where(is_journey & stop.lat.notna(), tracks.lat[fix])
        positions[f"{end}_lon"] = stop.lon.where(is_journey & stop.lon.notna(), tracks.lon[fix])
        ids[f"{end}_stop_id"] = stop.stop_id.astype("str")
    return positions | ids


def _judged(status: pd.Series, metres: Floats, duration_s: Floats, settings: TripSettings) -> pd.Series:
    short = (metres < settings.min_fare_m) | (duration_s < settings.min_fare_s)
    status = status.mask((status == "paid") & short, "too_short")
    return status.mask(status.isin(["paid", "cut", "too_short"]) & (duration_s > settings.max_fare_s), "meter_stuck")


def _labels(fixes: pd.DataFrame, first: Ints) -> pd.Series:
    labels = fixes.trip.array.take(first) if "trip" in fixes else None
    return pd.Series(labels, index=pd.RangeIndex(len(first)), dtype="str")


def _mostly_occupied(fixes: pd.DataFrame, first: Ints, past: Ints) -> pd.arrays.BooleanArray:
    states = meter(fixes)
    seen = (np.flatnonzero(states == kind) for kind in (Kind.OCCUPIED, Kind.VACANT))
    occupied, vacant = (np.searchsorted(rows, past) - np.searchsorted(rows, first) for rows in seen)
    return pd.arrays.BooleanArray(occupied >= vacant, occupied + vacant == 0)


@kernel
def _lengths_m(tracks: Tracks, first: Ints, past: Ints, ends: Floats) -> Floats:
    """From each origin to its destination, through the fixes that lie beyond jitter from the last one used."""
    metres = np.zeros(len(first))
    for trip in range(len(first)):
        lat, lon, total = ends[trip, 0], ends[trip, 1], 0.0
        for i in range(first[trip], past[trip]):
            step = distance_m(lat, lon, tracks.lat[i], tracks.lon[i])
            if step > JITTER_M:
                lat, lon, total = tracks.lat[i], tracks.lon[i], total + step
        metres[trip] = total + distance_m(lat, lon, ends[trip, 2], ends[trip, 3])
    return metres
