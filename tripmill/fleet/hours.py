"""What each vehicle did in each hour of the local clock: the distance and time with a fare and without, and its fares.

The sums are whole metres, seconds and cents, so that the totals do not depend on the order in which they are added.
"""

import numpy as np
import pandas as pd

from tripmill.clock import local_seconds, seconds
from tripmill.detours.exclusions import unpaid_reasons
from tripmill.detours.fares import fares
from tripmill.fleet.rates import tallies
from tripmill.geodesy import distance_m
from tripmill.kernels import Flags, Floats, Ints, kernel
from tripmill.ragged import group_of_items
from tripmill.settings import Settings
from tripmill.spans import Spans, moments_of
from tripmill.tracks import Ordered, Tracks
from tripmill.trips.runs import TripMark, meter_states

HOUR_S = 3600
STATES = ("occupied", "vacant", "unknown")
_CASE_COUNTS = ["judged", "detours", "multi_stops"]
_JITTER_M = 20.0  # as for a trip's length: a receiver at rest wanders about this far


def vehicle_hours(
    fixes: Ordered, trips: pd.DataFrame, stops: pd.DataFrame, anomalies: pd.DataFrame | None, settings: Settings
) -> pd.DataFrame:
    """A frame like the table `vehicle_hours`. A column `verdict` in `anomalies` overrules `is_detour`."""
    tracks = fixes.tracks
    track = group_of_items(tracks.bounds)
    local_hour = local_hours(tracks.time_s, tracks.lat, tracks.lon)
    begins_hour = np.ones(len(track), bool)
    begins_hour[1:] = (track[1:] != track[:-1]) | (local_hour[1:] != local_hour[:-1])
    row_of_fix = np.cumsum(begins_hour) - 1
    first_fix = np.flatnonzero(begins_hour)
    last_fix = np.append(first_fix, len(track))[1:] - 1

    rows = Spans.of(track[first_fix], tracks.time_s[first_fix], tracks.time_s[last_fix]).frame(fixes.subjects)
    day, hour = np.divmod(local_hour[first_fix], 24)
    rows = rows.assign(day=day.astype("datetime64[D]"), hour=hour)
    state = _states(fixes, trips, track)
    for name, per_fix in _running(fixes, trips, stops, track, state, begins_hour, settings).items():
        rows[name] = np.rint(np.bincount(row_of_fix, per_fix, len(rows))).astype(np.int64)
    start_fix, per_trip = _trip_amounts(fixes, trips, anomalies, state, settings)
    for name, amount in per_trip.items():
        rows[name] = np.rint(np.bincount(row_of_fix[start_fix], amount, len(rows))).astype(np.int64)
    return rows


def local_hours(time_s: Floats, lat: Floats, lon: Floats) -> Ints:
    """How many whole hours the local clock had counted since it showed 1970."""
    return np.floor(local_seconds(time_s, lat, lon) / HOUR_S).astype(np.int64)


def _states(fixes: Ordered, trips: pd.DataFrame, track: Ints) -> Ints:
    """The place in STATES of each fix. A `given` trip is a fare unless its meter says not. A stuck meter is unknown."""
    moments = moments_of(track, fixes.tracks.time_s)

    def lies_in(status: str) -> Flags:
        spans = Spans.read(trips[trips.status == status], fixes.subjects)
        return spans.widened(1e-3).cover(moments)

    meter = meter_states(fixes.frame)
    is_occupied = ((meter == TripMark.OCCUPIED) | lies_in("given")) & ~lies_in("meter_stuck")
    applies = [meter == TripMark.VACANT, is_occupied]
    return np.select(applies, [STATES.index("vacant"), STATES.index("occupied")], default=STATES.index("unknown"))


def _running(
    fixes: Ordered,
    trips: pd.DataFrame,
    stops: pd.DataFrame,
    track: Ints,
    state: Ints,
    begins_hour: Flags,
    settings: Settings,
) -> dict[str, Floats]:
    """The metres and seconds that each fix stands for, which are half of the step before it and half of the one after.

    A silence counts only within a trip. Outside one, the receiver may have been off.
    """
    time_s = fixes.tracks.time_s
    middles = moments_of(track[1:], (time_s[:-1] + time_s[1:]) / 2)
    is_heard = np.diff(time_s) <= settings.stops.silence_s
    is_counted = (track[1:] == track[:-1]) & (is_heard | Spans.read(trips, fixes.subjects).cover(middles))
    is_counted[fixes.after_freezes - 1] = False
    stop_spans = Spans.read(stops, fixes.subjects)
    is_parked = stop_spans.take(stop_spans.duration_s >= settings.fleet.parked_s).cover(middles)
    step_s = np.diff(time_s) * is_counted
    step_m = _steps_without_jitter_m(fixes.tracks, begins_hour | ~np.append(True, is_counted)[: len(track)])[1:]
    step_m = step_m * (is_counted & ~is_parked)

    def shared(per_step: Floats) -> Floats:
        halves = np.zeros(len(track))
        halves[:-1] += per_step / 2
        halves[1:] += per_step / 2
        return halves

    amounts: dict[str, Floats] = {}
    for unit, per_fix in (("m", shared(step_m)), ("s", shared(step_s))):
        amounts |= {f"{name}_{unit}": per_fix * (state == place) for place, name in enumerate(STATES)}
    amounts["parked_s"] = shared(step_s * is_parked) * (state != STATES.index("occupied"))
    return amounts


@kernel
def _steps_without_jitter_m(tracks: Tracks, is_anchor: Flags) -> Floats:
    """The distance to each fix from the last one that was used, or 0 if that is within jitter.

    Each fix that `is_anchor` is used, so that no sum depends on how far back the tracks reach.
    """
    step_m = np.zeros(len(is_anchor))
    last_used = 0
    for fix in range(len(step_m)):
        away_m = distance_m(tracks.lat[last_used], tracks.lon[last_used], tracks.lat[fix], tracks.lon[fix])
        if away_m > _JITTER_M:
            step_m[fix] = away_m
        if away_m > _JITTER_M or is_anchor[fix]:
            last_used = fix
    return step_m


def _trip_amounts(
    fixes: Ordered, trips: pd.DataFrame, anomalies: pd.DataFrame | None, state: Ints, settings: Settings
) -> tuple[Ints, dict[str, Floats]]:
    """The first fix of each trip, and what the trip adds to the hour of that fix."""
    first, past = fixes.spans(trips)
    has_fixes = past > first
    trips = trips[has_fixes]
    first = first[has_fixes]
    is_fare = trips.status.isin(["paid", "given"]).to_numpy(bool) & (unpaid_reasons(trips) == "")
    follows_vacancy = (state[first - 1] == STATES.index("vacant")) & ~np.isin(first, fixes.tracks.bounds)
    is_seen_to_begin = trips.status.isin(["cut", "meter_stuck"]).to_numpy(bool) & follows_vacancy
    taken_s = seconds(trips.finished_at) - seconds(trips.started_at)
    cents = np.rint(100 * fares(trips.distance_m.to_numpy(), taken_s, settings.tariff))
    amounts = {"fares": 1.0 * is_fare, "pick_ups": 1.0 * (is_fare | is_seen_to_begin), "cents": cents * is_fare}
    return first, amounts | _case_counts(trips, anomalies)


def _case_counts(trips: pd.DataFrame, anomalies: pd.DataFrame | None) -> dict[str, Floats]:
    """Whether each trip counts as judged, as a detour, and as a ride with several stops."""
    if anomalies is None:
        return {name: np.zeros(len(trips)) for name in _CASE_COUNTS}
    counts = tallies(anomalies)[_CASE_COUNTS].astype(np.float64).set_axis(anomalies.trip_id)
    counts = counts.reindex(trips.trip_id, fill_value=0)
    return {name: counts[name].to_numpy() for name in _CASE_COUNTS}
