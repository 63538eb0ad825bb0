"""The ride, if any, on one side of a stop."""

from typing import NamedTuple

import numpy as np

from tripmill.geodesy import distance_m
from tripmill.kernels import Flags, Floats, Ints, kernel
from tripmill.spans import Spans
from tripmill.stops.speeds import MAX_CYCLING_MPS, MIN_RIDING_MPS
from tripmill.tracks import Tracks

_CHORD_S = 30.0  # over this long a receiver's jitter adds little to a speed, and a bus still shows its top speed
_UNSEEN_RIDE_M = 2000.0  # by judgement: who vanishes at riding speed for this far is in a tunnel or a carriage


class RideBeside(NamedTuple):
    """What the fixes on one side of each stop show."""

    fix: Ints
    """The nearest fix at which the subject was riding, or -1."""
    is_motorised: Flags
    """Whether the subject went faster than a cyclist."""
    farthest_fix: Ints
    """The last fix that was looked at."""

    def take(self, which: Flags) -> "RideBeside":
        """The rides beside some of the stops."""
        return RideBeside(self.fix[which], self.is_motorised[which], self.farthest_fix[which])


def rides_around(tracks: Tracks, stops: Spans, not_travel: Spans, window_s: float) -> tuple[RideBeside, RideBeside]:
    """The rides before and after each stop, within the window and short of any time that is `not_travel`."""
    first, past = not_travel.around(stops).fixes(tracks)
    stop_first, stop_past = stops.fixes(tracks)
    arrival = np.minimum(stop_first, past - 1)
    departure = np.maximum(stop_past - 1, first)
    before = _scan(tracks, arrival, first, stops.start_s.copy(), float(window_s))
    after = _scan(tracks, departure, past - 1, stops.end_s.copy(), float(window_s))
    return RideBeside(*before), RideBeside(*after)


@kernel
def _scan(tracks: Tracks, start: Ints, limit: Ints, edge_s: Floats, window_s: float) -> tuple[Ints, Flags, Ints]:
    """Go from each `start` towards its `limit`, backwards or forwards, and take the speed along each chord."""
    _, time_s, lat, lon = tracks
    riding_fix = np.full(len(start), -1)
    is_motorised = np.zeros(len(start), np.bool_)
    farthest_fix = start.copy()
    for row in range(len(start)):
        direction = 1 if limit[row] > start[row] else -1
        near = start[row]
        near_s = edge_s[row]
        for far in range(start[row] + direction, limit[row] + direction, direction):
            chord_s = abs(time_s[far] - near_s)
            if chord_s < _CHORD_S:
                continue
            chord_m = distance_m(lat[near], lon[near], lat[far], lon[far])
            if chord_m > MIN_RIDING_MPS * chord_s:
                riding_fix[row] = near if riding_fix[row] < 0 else riding_fix[row]
                is_motorised[row] |= chord_m > min(MAX_CYCLING_MPS * chord_s, _UNSEEN_RIDE_M)
            near = far
            near_s = time_s[far]
            if abs(near_s - edge_s[row]) >= window_s:
                break
        farthest_fix[row] = near
    return riding_fix, is_motorised, farthest_fix
