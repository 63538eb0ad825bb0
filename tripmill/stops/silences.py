"""Silences: steps between two fixes that are too long to say what happened."""

from typing import NamedTuple

import numpy as np

from tripmill.geodesy import distances_m
from tripmill.kernels import Floats, Ints, kernel
from tripmill.settings.stops import StopSettings
from tripmill.stops.circles import STAY, Stays
from tripmill.tracks import Tracks


class Silences(NamedTuple):
    """Each follows the fix `before` of a track, and ends `distance_m` away."""

    track: Ints
    before: Ints
    start_s: Floats
    end_s: Floats
    distance_m: Floats


def find_silences(tracks: Tracks, silence_s: float) -> Silences:
    """The steps that last longer than `silence_s`."""
    bounds, time_s, lat, lon = tracks
    before = _before_silences(tracks, float(silence_s))
    metres = distances_m(lat[before], lon[before], lat[before + 1], lon[before + 1])
    return Silences(np.searchsorted(bounds, before, "right") - 1, before, time_s[before], time_s[before + 1], metres)


def silent_stays(tracks: Tracks, settings: StopSettings) -> Stays:
    """Silences that end nearby, less the time needed to get there, as stays where the signal was lost."""
    silences = find_silences(tracks, settings.silence_s)
    stays = np.ones(len(silences.before), STAY)
    stays["track"], stays["first"], stays["last"] = silences.track, silences.before, silences.before
    stays["lat"], stays["lon"] = tracks.lat[silences.before], tracks.lon[silences.before]
    stays["start_s"] = silences.start_s
    stays["end_s"] = silences.end_s - np.floor(silences.distance_m / settings.slow_speed_mps)
    return stays[
        (silences.distance_m <= settings.reach_m)
        & (silences.end_s - silences.start_s <= settings.max_silence_s)
        & (stays["end_s"] - stays["start_s"] > settings.min_duration_s / 2)
    ]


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
