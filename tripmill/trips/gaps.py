"""Gaps: the time about which the fixes say nothing."""

import numpy as np

from tripmill.kernels import Floats
from tripmill.settings import Settings
from tripmill.spans import Spans
from tripmill.stops.silences import find_silences
from tripmill.tracks import Tracks


def find_gaps(tracks: Tracks, accounted: Spans, settings: Settings) -> tuple[Spans, Floats]:
    """What is left of silences beside the time `accounted` for, if it is too long to be travel; and its metres."""
    silences = find_silences(tracks, settings.stops.silence_s)
    silent = Spans.of(silences.track, silences.start_s, silences.end_s)
    left = silent.without(accounted)
    metres = silences.distance_m[silent.holding(left.start)]
    travel_s = settings.trips.unseen_kilometre_s * np.sqrt(metres / 1000)
    untracked = left.duration_s > np.maximum(travel_s, max(settings.stops.silence_s, settings.stops.min_duration_s))
    return left.take(untracked), metres[untracked]
