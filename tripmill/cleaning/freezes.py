"""Frozen fixes: those at which a receiver repeats exactly one position while it reports that it is moving.

Each repeat is judged by a window of the fixes around it that have the same position. So a verdict depends only on
records nearby in time, however long the receiver is stuck, and a vehicle that then drives off is trusted at once.
"""

import numpy as np

from tripmill.cleaning.jumps import LONGEST_STEP_S
from tripmill.kernels import Flags, Floats, inner, kernel
from tripmill.tracks import Tracks

_MIN_MOVING_MPS = 1.5  # above the noise in the speed of a receiver at rest
_MAX_MOVING_MPS = 50.0  # below the 102.3 knots with which AIS says "not available"

# A window reaches this far to each side in both time and fixes, where the position is repeated for that long.
MIN_CONTRADICTION_S = 600.0  # in this time the least moving speed covers 900 m, far more than any rounding hides
_WINDOW_FIXES = 2  # stuck taxis in the Shanghai set report only once an hour
_MIN_MOVING_FIXES = 3  # fewer can be one stale speed that was sent again


def reports_moving(speed_mps: Floats) -> Flags:
    """Which reported speeds say that the receiver is moving. NaN does not."""
    return (speed_mps > _MIN_MOVING_MPS) & (speed_mps < _MAX_MOVING_MPS)


@kernel
def find_frozen(tracks: Tracks, is_moving: Flags) -> Flags:
    """Which fixes are frozen. The first fix at a position never is, since the subject was truly there."""
    bounds, time_s, lat, lon = tracks
    is_frozen = np.zeros(len(time_s), np.bool_)
    for track in range(len(bounds) - 1):
        first = bounds[track]
        for fix in range(bounds[track] + 1, bounds[track + 1] + 1):
            same_position = fix < bounds[track + 1] and lat[fix] == lat[first] and lon[fix] == lon[first]
            if same_position and time_s[fix] - time_s[fix - 1] <= LONGEST_STEP_S:
                continue
            if time_s[fix - 1] - time_s[first] >= MIN_CONTRADICTION_S:
                _judge_repeats(time_s[first:fix], is_moving[first:fix], is_frozen[first:fix])
            first = fix
    return is_frozen


@inner
def _judge_repeats(time_s: Floats, is_moving: Flags, is_frozen: Flags) -> None:
    """Among successive fixes at one position, mark as frozen each whose window mostly reports moving."""
    first = 0  # the window is the fixes `first` to `last`
    last = 0
    moving = int(is_moving[0])
    for fix in range(1, len(time_s)):
        while last + 1 < len(time_s) and not _fills_window(time_s, fix, last):
            last += 1
            moving += is_moving[last]
        while _fills_window(time_s, first + 1, fix):
            moving -= is_moving[first]
            first += 1
        is_frozen[fix] = moving >= _MIN_MOVING_FIXES and moving > (last - first + 1) / 2


@inner
def _fills_window(time_s: Floats, earlier: int, later: int) -> bool:
    """Whether two fixes are far enough apart to make one side of a window."""
    return later - earlier >= _WINDOW_FIXES and time_s[later] - time_s[earlier] >= MIN_CONTRADICTION_S
