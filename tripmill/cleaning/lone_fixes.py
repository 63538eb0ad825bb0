"""Lone fixes: a subject at rest is reported far away for a fix or two, and is then at rest where it was.

A phone mast or a moved wireless router gives such positions. Where fixes are minutes apart, the speed to them is
possible, and so they make no jump. But nobody goes there and back at that speed, from a standstill to a standstill.
"""

import numpy as np

from tripmill.cleaning.jumps import LONGEST_STEP_S
from tripmill.geodesy import distance_m
from tripmill.kernels import Flags, inner, kernel
from tripmill.tracks import Tracks

# These limits are chosen by judgement.
_MOST_FIXES = 3
_SAME_PLACE_M = 150.0  # indoors a receiver at rest wanders about this far
_FAR_M = 1000.0
_DOOR_TO_DOOR_MPS = 8.0  # in a straight line, 29 km/h is more than a drive averages with its parking
_REST_MPS = 1.0


@kernel
def find_lone_fixes(tracks: Tracks) -> Flags:
    """Which fixes are lone ones."""
    is_lone = np.zeros(len(tracks.time_s), np.bool_)
    for track in range(len(tracks.bounds) - 1):
        past = tracks.bounds[track + 1]
        for first in range(tracks.bounds[track] + 2, past - 2):
            if _apart_m(tracks, first - 1, first) < _FAR_M:
                continue
            last = first
            while last + 1 < min(first + _MOST_FIXES, past - 2) and _apart_m(tracks, first, last + 1) < _SAME_PLACE_M:
                last += 1
            is_lone[first : last + 1] |= _is_too_quick_a_visit(tracks, first, last)
    return is_lone


@inner
def _is_too_quick_a_visit(tracks: Tracks, first: int, last: int) -> bool:
    time_s = tracks.time_s
    if time_s[last + 2] - time_s[first - 2] > LONGEST_STEP_S or _apart_m(tracks, first - 1, last + 1) > _SAME_PLACE_M:
        return False
    slower_way_s = max(time_s[first] - time_s[first - 1], time_s[last + 1] - time_s[last])
    is_too_quick = _apart_m(tracks, first - 1, first) > _DOOR_TO_DOOR_MPS * slower_way_s
    return bool(is_too_quick and _is_at_rest(tracks, first - 2) and _is_at_rest(tracks, last + 1))


@inner
def _is_at_rest(tracks: Tracks, fix: int) -> bool:
    """Whether the step from a fix to the next goes nowhere."""
    step_s = tracks.time_s[fix + 1] - tracks.time_s[fix]
    return bool(_apart_m(tracks, fix, fix + 1) < min(_REST_MPS * step_s, _SAME_PLACE_M))


@inner
def _apart_m(tracks: Tracks, one: int, other: int) -> float:
    return distance_m(tracks.lat[one], tracks.lon[one], tracks.lat[other], tracks.lon[other])
