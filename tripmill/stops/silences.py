"""Silences: steps between two fixes that are too long to say what happened. Each is a stay, travel or a gap."""

from typing import NamedTuple

import numpy as np

from tripmill.geodesy import distances_m
from tripmill.kernels import Floats, Ints, kernel
from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans
from tripmill.stops.circles import STAY, Stays
from tripmill.stops.motion import RIDING_MPS, WALKING_MPS
from tripmill.tracks import Tracks

GLIMPSE_S = 120.0  # the speed on each side of a silence is taken over this long
REGAIN_S = 180.0  # a receiver may take this long to find the sky again, and a vehicle gets far meanwhile


class Silences(NamedTuple):
    """Each follows the fix `before`, and ends `distance_m` away."""

    spans: Spans
    before: Ints
    distance_m: Floats


def find_silences(tracks: Tracks, silence_s: float) -> Silences:
    """The steps that last longer than `silence_s`."""
    bounds, time_s, lat, lon = tracks
    before = _before_silences(tracks, float(silence_s))
    spans = Spans.of(np.searchsorted(bounds, before, "right") - 1, time_s[before], time_s[before + 1])
    return Silences(spans, before, distances_m(lat[before], lon[before], lat[before + 1], lon[before + 1]))


def silent_stays(tracks: Tracks, silences: Silences, settings: StopSettings) -> Stays:
    """Silences that end nearby, less the time needed to get there, as stays where the signal was lost.

    Whoever walks into a silence and rides out of it has boarded there, and left at the speed of the ride. Whoever
    rides in is given no such credit, so a tunnel or a subway is no stay.
    """
    spans, before, metres = silences
    start_s, end_s = spans.start.imag, spans.end.imag
    first, past = spans.widened(GLIMPSE_S).fixes(tracks)
    speed_in, speed_out = _speeds_mps(tracks, first, before), _speeds_mps(tracks, before + 1, past - 1)
    pace = np.where((speed_in < WALKING_MPS[1]) & (speed_out > RIDING_MPS), speed_out, settings.slow_speed_mps)
    stays = np.zeros(len(before), STAY)
    stays["track"], stays["first"], stays["last"], stays["weight"] = spans.track, before, before, 1
    stays["lat"], stays["lon"] = tracks.lat[before], tracks.lon[before]
    stays["start_s"], stays["end_s"] = start_s, end_s - np.ceil(metres / pace)
    return stays[
        (metres <= np.maximum(settings.reach_m, REGAIN_S * pace)) & (spans.duration_s <= settings.max_silence_s)
    ]


def find_gaps(silences: Silences, accounted: Spans, settings: StopSettings) -> tuple[Spans, Floats]:
    """What is left of silences beside the time `accounted` for, if it is too long to be travel; and its metres."""
    travel_s = settings.unseen_kilometre_s * np.sqrt(silences.distance_m / 1000)
    allowed_s = travel_s.clip(max(settings.silence_s, settings.min_duration_s))
    left = silences.spans.take(silences.spans.duration_s > allowed_s).without(accounted)
    silence = silences.spans.holding(left.start)
    untracked = left.duration_s > allowed_s[silence]
    return left.take(untracked), silences.distance_m[silence[untracked]]


def _speeds_mps(tracks: Tracks, first: Ints, last: Ints) -> Floats:
    metres = distances_m(tracks.lat[first], tracks.lon[first], tracks.lat[last], tracks.lon[last])
    speeds: Floats = metres / (tracks.time_s[last] - tracks.time_s[first]).clip(1)
    return speeds


@kernel
def observed_s(tracks: Tracks, first: Ints, past: Ints, silence_s: float) -> Floats:
    """The time that is not silent among each range of fixes."""
    seconds = np.zeros(len(first))
    for row in range(len(first)):
        total = 0.0
        for i in range(first[row] + 1, past[row]):
            step = tracks.time_s[i] - tracks.time_s[i - 1]
            total += step if step <= silence_s else 0.0
        seconds[row] = total
    return seconds


@kernel
def _before_silences(tracks: Tracks, silence_s: float) -> Ints:
    bounds, time_s, _, _ = tracks
    before, count = np.empty(len(time_s), np.int64), 0
    for track in range(len(bounds) - 1):
        for i in range(bounds[track], bounds[track + 1] - 1):
            if time_s[i + 1] - time_s[i] > silence_s:
                before[count], count = i, count + 1
    return before[:count]
