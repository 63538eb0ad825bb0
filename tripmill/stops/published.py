"""The five steps of Zhang et al., as printed. Cleaning has already dropped fixes with few satellites or a high HDOP."""

import math

import numpy as np

from tripmill.kernels import Floats
from tripmill.settings.stops import StopSettings
from tripmill.stops.candidates import Candidates, longer_than
from tripmill.stops.circles import CircleRule, find_circles
from tripmill.stops.merging import MergeRule, merged
from tripmill.tracks import Tracks, read_only_tracks

# The paper fills "short" gaps, and says neither how short nor how densely. These values are our choice.
_SHORT_GAP_S = 60.0
_FILL_EVERY_S = 10.0


def published_stops(tracks: Tracks, settings: StopSettings, threads: int | None) -> Candidates:
    """Fill short gaps, cut into the longest runs, keep those over T/2, merge neighbours, keep those over T."""
    tracks = _with_short_gaps_filled(tracks)
    stops = find_circles(tracks, CircleRule(settings.radius_m, settings.min_duration_s / 2), threads)
    stops = merged(tracks, stops, MergeRule(settings.merge_distance_m, settings.merge_pause_s))
    return longer_than(stops, settings.min_duration_s)


def _with_short_gaps_filled(tracks: Tracks) -> Tracks:
    """The tracks with each short step cut into equal parts, along a straight line."""
    step_s = np.diff(tracks.time_s, append=math.inf)
    step_s[tracks.bounds[1:] - 1] = math.inf  # no step follows a track's last fix
    parts = np.where(step_s <= _SHORT_GAP_S, np.ceil(step_s / _FILL_EVERY_S).clip(1), 1).astype(np.int64)

    new_row = np.append(0, np.cumsum(parts))  # where each given fix lies among the filled ones
    given_fix = np.repeat(np.arange(len(parts)), parts)  # the given fix at or before each filled one
    share_of_step = (np.arange(len(given_fix)) - new_row[given_fix]) / parts[given_fix]

    def interpolated(values: Floats) -> Floats:
        steps = np.diff(values, append=0)
        steps -= 360 * np.rint(steps / 360)  # the shorter way round, which matters only to longitudes
        filled: Floats = values[given_fix] + share_of_step * steps[given_fix]
        return filled

    time_s = interpolated(tracks.time_s)
    return read_only_tracks(new_row[tracks.bounds], time_s, interpolated(tracks.lat), interpolated(tracks.lon))
