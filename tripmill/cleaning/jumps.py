"""Steps that the subject cannot have made, and those among them that change over to a second receiver's track."""

import math

import numpy as np

from tripmill.geodesy import distance_m, offset_m
from tripmill.kernels import Flags, Floats, kernel
from tripmill.tracks import Tracks

BRIEF_S = 300.0  # a longer step is a silence, in which a flight may begin
LONGEST_STEP_S = 3700.0  # hourly reports are still judged; the two ends of a longer step are unrelated
_LEAST_JUMP_M = 150.0  # shorter steps are ordinary noise, however fast
_LEAST_SWAP_M = 1000.0  # reflections and phone masts move a fix by less
_SWAP_S = 900.0  # how long a track that was left can still be recognised


@kernel
def jumps_m(tracks: Tracks, jump_speed_mps: float, max_speed_mps: float) -> Floats:
    """The length of the step to each record if it is a jump, and 0 if not.

    A step over `jump_speed_mps` is a jump unless it is steady travel: no faster than `max_speed_mps`,
    and either like the step before or after it, or too long to tell.
    """
    bounds, time_s, lat, lon = tracks
    jump_m = np.zeros(len(time_s))
    for k in range(len(bounds) - 1):
        for i in range(bounds[k] + 1, bounds[k + 1]):
            step_m, step_s = distance_m(lat[i - 1], lon[i - 1], lat[i], lon[i]), time_s[i] - time_s[i - 1]
            if step_m > max(_LEAST_JUMP_M, jump_speed_mps * step_s) and step_s <= LONGEST_STEP_S:
                steady = step_s > BRIEF_S or _alike(tracks, k, i, i - 1) or _alike(tracks, k, i, i + 1)
                if step_m > max_speed_mps * step_s or not steady:
                    jump_m[i] = step_m
    return jump_m


@kernel
def _alike(tracks: Tracks, k: int, i: int, j: int) -> bool:
    """Whether the brief step to record `j` has the velocity of the step to record `i`, give or take a half."""
    bounds, time_s, lat, lon = tracks
    if not (bounds[k] < j < bounds[k + 1] and time_s[j] - time_s[j - 1] <= BRIEF_S):
        return False
    east, north = offset_m(lat[i - 1], lon[i - 1], lat[i], lon[i])
    other_east, other_north = offset_m(lat[j - 1], lon[j - 1], lat[j], lon[j])
    scale = (time_s[i] - time_s[i - 1]) / (time_s[j] - time_s[j - 1])
    return math.hypot(east - scale * other_east, north - scale * other_north) < math.hypot(east, north) / 2


@kernel
def swaps(tracks: Tracks, jump_m: Floats) -> Flags:
    """The long jumps that land near where the previous one left, as that one did too.

    A spike comes back to the track, but the next spike goes somewhere else. Only two real tracks
    are found again by every jump.
    """
    bounds, time_s, lat, lon = tracks
    swap = np.zeros(len(time_s), np.bool_)
    for k in range(len(bounds) - 1):
        left, returned = -1, False
        for i in range(bounds[k] + 1, bounds[k + 1]):
            if jump_m[i] >= _LEAST_SWAP_M:
                recent = left >= 0 and time_s[i] - time_s[left] <= _SWAP_S
                returns = recent and distance_m(lat[left], lon[left], lat[i], lon[i]) < jump_m[i] / 3
                swap[i] = returns and returned
                left, returned = i - 1, returns
    return swap
