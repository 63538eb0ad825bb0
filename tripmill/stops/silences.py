"""Silences: steps between two fixes that are too long to show what happened. Each is a stop, travel or a gap."""

from typing import NamedTuple

import numpy as np

from tripmill.clock import DAY_S
from tripmill.kernels import Floats, Ints, kernel
from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans
from tripmill.stops.candidates import CANDIDATE, Candidates
from tripmill.stops.speeds import MAX_WALKING_MPS, MIN_RIDING_MPS, apart_m, speeds_mps
from tripmill.tracks import Tracks, track_holding

# Both are chosen with the GeoLife and Bay Area sets in view.
_SPEED_WINDOW_S = 120.0  # the speed on each side of a silence is taken over this long
_REACQUIRE_S = 180.0  # a receiver may take this long to find the satellites again, and a vehicle gets far meanwhile


class Silences(NamedTuple):
    """The time of each silence, the fix before it, and the distance from that fix to the one after it."""

    spans: Spans
    fix_before: Ints
    distance_m: Floats


class GapSpans(NamedTuple):
    """The time of each gap, and the distance across the silence that it lies in."""

    spans: Spans
    distance_m: Floats


def find_silences(tracks: Tracks, silence_s: float) -> Silences:
    """The steps that last longer than `silence_s`."""
    before = _fixes_before_silences(tracks, float(silence_s))
    spans = Spans.of(track_holding(tracks, before), tracks.time_s[before], tracks.time_s[before + 1])
    return Silences(spans, before, apart_m(tracks, before, before + 1))


def silent_stops(tracks: Tracks, silences: Silences, settings: StopSettings) -> Candidates:
    """A stop for each silence that ends nearby. It lies where the signal was lost, and ends in time to get away."""
    leaving_mps = _leaving_speeds_mps(tracks, silences, settings)
    stops = np.zeros(len(silences.fix_before), CANDIDATE)
    stops["track"] = silences.spans.track
    stops["first"] = silences.fix_before
    stops["last"] = silences.fix_before
    stops["start_s"] = silences.spans.start_s
    stops["end_s"] = silences.spans.end_s - np.ceil(silences.distance_m / leaving_mps)
    stops["lat"] = tracks.lat[silences.fix_before]
    stops["lon"] = tracks.lon[silences.fix_before]
    stops["weight"] = 1

    duration_s = silences.spans.duration_s
    reach_m = np.maximum(settings.reach_m, _REACQUIRE_S * leaving_mps)
    same_place_m = max(settings.merge_distance_m, settings.drift_m)
    reach_m[duration_s > DAY_S] = same_place_m
    return stops[(silences.distance_m <= reach_m) & (duration_s <= settings.max_silence_s)]


def _leaving_speeds_mps(tracks: Tracks, silences: Silences, settings: StopSettings) -> Floats:
    """The speed at which a subject would have left a stop in each silence.

    Someone who rides out of a silence left at the speed of that ride, if they walked into it and so have boarded, or
    if it lasted too long for travel and so the vehicle was parked. Anyone else is taken to leave slowly. So a ride
    through a tunnel uses up its silence, and is no stop.
    """
    first, past = silences.spans.widened(max(_SPEED_WINDOW_S, settings.silence_s)).fixes(tracks)
    speed_in_mps = _speeds_between_mps(tracks, first, silences.fix_before)
    speed_out_mps = _speeds_between_mps(tracks, silences.fix_before + 1, past - 1)
    walked_in = speed_in_mps < MAX_WALKING_MPS
    was_parked = silences.spans.duration_s > _longest_travel_s(silences, settings)
    rode_away = (speed_out_mps > MIN_RIDING_MPS) & (walked_in | was_parked)
    return np.where(rode_away, speed_out_mps, settings.slow_speed_mps)


def _speeds_between_mps(tracks: Tracks, first: Ints, last: Ints) -> Floats:
    return speeds_mps(apart_m(tracks, first, last), tracks.time_s[last] - tracks.time_s[first])


def shortest_gap_s(settings: StopSettings) -> float:
    """A gap lasts longer than this, however short the distance across it."""
    return max(settings.silence_s, settings.min_duration_s)


def _longest_travel_s(silences: Silences, settings: StopSettings) -> Floats:
    """The longest time that the distance across each silence can explain."""
    travel_s: Floats = settings.unseen_kilometre_s * np.sqrt(silences.distance_m / 1000)
    return travel_s.clip(min=max(settings.silence_s, settings.brief_stop_s))


def find_gaps(silences: Silences, explained: Spans, settings: StopSettings) -> GapSpans:
    """What is left of each silence when the `explained` time is taken out, if that is too long to be travel.

    A silence that ends nearby may also hold a halt that is too brief to be a stop.
    """
    allowed_s = _longest_travel_s(silences, settings)
    with_halt_s = settings.min_duration_s + np.ceil(silences.distance_m / settings.slow_speed_mps)
    allowed_s = np.where(silences.distance_m <= settings.reach_m, np.maximum(allowed_s, with_halt_s), allowed_s)
    too_long = silences.spans.take(silences.spans.duration_s > allowed_s)
    unexplained = too_long.without(explained)
    silence = silences.spans.holding(unexplained.start)
    is_gap = unexplained.duration_s > allowed_s[silence]
    return GapSpans(unexplained.take(is_gap), silences.distance_m[silence[is_gap]])


def fixes_after(tracks: Tracks, gaps: Spans) -> Ints:
    """The first fix after each gap."""
    first, _ = Spans(gaps.end, gaps.end).fixes(tracks)
    return first


@kernel
def observed_s(tracks: Tracks, first: Ints, past: Ints, silence_s: float) -> Floats:
    """For each range of fixes from `first` up to `past`, the time between them that is not silent."""
    seconds = np.zeros(len(first))
    for row in range(len(first)):
        total_s = 0.0
        for fix in range(first[row] + 1, past[row]):
            step_s = tracks.time_s[fix] - tracks.time_s[fix - 1]
            total_s += step_s if step_s <= silence_s else 0.0
        seconds[row] = total_s
    return seconds


@kernel
def _fixes_before_silences(tracks: Tracks, silence_s: float) -> Ints:
    bounds, time_s, _, _ = tracks
    before = np.empty(len(time_s), np.int64)
    count = 0
    for track in range(len(bounds) - 1):
        for fix in range(bounds[track], bounds[track + 1] - 1):
            if time_s[fix + 1] - time_s[fix] > silence_s:
                before[count] = fix
                count += 1
    return before[:count]
