"""The paper's five steps, as printed. Cleaning has already dropped fixes with few satellites or a high HDOP."""

import math

import numpy as np

from tripmill.kernels import Floats, Ints
from tripmill.settings.stops import StopSettings
from tripmill.stops.circles import Circles, Neighbours, Stays, circles, longer, merged
from tripmill.tracks import Tracks, frozen_tracks

SHORT_GAP_S = 60.0  # the paper fills "short" gaps, and says neither how short nor how densely
FILL_EVERY_S = 10.0


def published_stops(tracks: Tracks, settings: StopSettings, threads: int | None) -> Stays:
    """Fill short gaps, cut into the longest runs, keep those over T/2, merge neighbours, keep those over T."""
    tracks = _filled(tracks)
    stays = circles(tracks, Circles(settings.radius_m, settings.min_duration_s / 2), threads)
    stays = merged(tracks, stays, Neighbours(settings.merge_distance_m, settings.merge_pause_s))
    return longer(stays, settings.min_duration_s)


def _filled(tracks: Tracks) -> Tracks:
    """Each short step cut into equal parts, along a straight line."""
    bounds, time_s, lat, lon = tracks
    step_s = np.diff(time_s, append=math.inf)
    step_s[bounds[1:] - 1] = math.inf
    parts: Ints = np.where(step_s <= SHORT_GAP_S, np.ceil(step_s / FILL_EVERY_S).clip(1), 1).astype(np.int64)
    begins = np.append(0, np.cumsum(parts))
    fix = np.repeat(np.arange(len(parts)), parts)
    share = (np.arange(len(fix)) - begins[fix]) / parts[fix]

    def between(values: Floats) -> Floats:
        """The shorter way round, which matters only to longitudes."""
        steps = np.diff(values, append=0)
        filled: Floats = values[fix] + share * (steps - 360 * np.rint(steps / 360))[fix]
        return filled

    return frozen_tracks(begins[bounds], between(time_s), between(lat), between(lon))
