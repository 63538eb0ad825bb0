"""Jumps, which are steps that the subject cannot have made; and swaps, which are jumps between two receivers."""

import math

import numpy as np

from tripmill.geodesy import distance_m, offset_m
from tripmill.kernels import Flags, Floats, inline, kernel
from tripmill.tracks import Tracks

# These limits are chosen by judgement, for the reasons given.
BRIEF_STEP_S = 300.0  # a longer step is a silence, in which a flight may begin
LONGEST_STEP_S = 3700.0  # just over an hour, so that hourly reports are judged; the ends of a longer step are unrelated
_MIN_JUMP_M = 150.0  # a shorter step is ordinary noise, however fast
_MIN_SWAP_M = 1000.0  # reflections and phone masts move a fix by less
_SWAP_MEMORY_S = 900.0  # how long a track that was left can still be recognised
_RETURN_MISS = 1 / 3  # a jump returns to a place if it misses it by under this share of its own length


@kernel
def jumps_m(tracks: Tracks, jump_speed_mps: float, max_speed_mps: float) -> Floats:
    """The length of the step to each record if that step is a jump, and 0 if it is not.

    A step faster than `max_speed_mps` is a jump. So is one faster than `jump_speed_mps`, unless it is steady travel.
    """
    bounds, time_s, lat, lon = tracks
    jump_m = np.zeros(len(time_s))
    for track in range(len(bounds) - 1):
        for i in range(bounds[track] + 1, bounds[track + 1]):
            step_m = distance_m(lat[i - 1], lon[i - 1], lat[i], lon[i])
            step_s = time_s[i] - time_s[i - 1]
            is_fast = step_m > max(_MIN_JUMP_M, jump_speed_mps * step_s)
            if is_fast and step_s <= LONGEST_STEP_S:
                is_impossible = step_m > max_speed_mps * step_s
                if is_impossible or not _is_steady(tracks, track, i):
                    jump_m[i] = step_m
    return jump_m


@kernel
def _is_steady(tracks: Tracks, track: int, i: int) -> bool:
    """Whether the step to record `i` is like the step before or after it, or lasts too long to tell."""
    if tracks.time_s[i] - tracks.time_s[i - 1] > BRIEF_STEP_S:
        return True
    for other in (i - 1, i + 1):
        is_step_of_track = tracks.bounds[track] < other < tracks.bounds[track + 1]
        if is_step_of_track and _has_like_velocity(tracks, i, other):
            return True
    return False


@inline
def _has_like_velocity(tracks: Tracks, i: int, other: int) -> bool:
    """Whether the step to record `other` is brief, and has the velocity of the step to `i`, give or take a half."""
    _, time_s, lat, lon = tracks
    other_s = time_s[other] - time_s[other - 1]
    if other_s > BRIEF_STEP_S:
        return False
    east_m, north_m = offset_m(lat[i - 1], lon[i - 1], lat[i], lon[i])
    other_east_m, other_north_m = offset_m(lat[other - 1], lon[other - 1], lat[other], lon[other])
    time_ratio = (time_s[i] - time_s[i - 1]) / other_s
    difference_m = math.hypot(east_m - time_ratio * other_east_m, north_m - time_ratio * other_north_m)
    return difference_m < math.hypot(east_m, north_m) / 2


@kernel
def find_swaps(tracks: Tracks, jump_m: Floats) -> Flags:
    """Which records are reached by a swap: a long jump that returns, and that follows another which returned.

    A jump returns if it lands near the place that the previous long jump left. The jump back from a spike does so
    too, but the next spike goes somewhere else. Only between two real tracks does every jump return.
    """
    bounds, time_s, lat, lon = tracks
    is_swap = np.zeros(len(time_s), np.bool_)
    for track in range(len(bounds) - 1):
        left = -1  # the record that the previous long jump left
        previous_returned = False
        for i in range(bounds[track] + 1, bounds[track + 1]):
            if jump_m[i] < _MIN_SWAP_M:
                continue
            is_recent = left >= 0 and time_s[i] - time_s[left] <= _SWAP_MEMORY_S
            returns = is_recent and distance_m(lat[left], lon[left], lat[i], lon[i]) < _RETURN_MISS * jump_m[i]
            is_swap[i] = returns and previous_returned
            left = i - 1
            previous_returned = returns
    return is_swap
