"""Pauses: the points of a track at which a ship lay still, lost time or turned back.

With a fix every few seconds, a brief halt is a run of fixes in one place. With one every quarter of an hour it may be a
single fix, or none, and shows only in the time that was lost and in the turn.
"""

import math
from typing import NamedTuple

import numpy as np

from tripmill.geodesy import distance_m, offset_m
from tripmill.kernels import Flags, Floats, Record, Records, inner, kernel
from tripmill.tracks import Tracks

# These were set by judgement, for tracks with at most a fix a minute.
_STILL_MPS = 0.3  # about half a knot
_NOISE_M = 30.0  # a shorter step is still, however brief
_BERTH_LENGTH_M = 100.0  # a longer step is not, however long it took
_NEARBY_STEPS = 3  # the ship's own speed is the highest among so many steps on each side
_MANOEUVRE_S = 180.0  # of the time that is lost on each side of a halt, up to this much goes in berthing or leaving
_TURNED_COSINE = math.cos(math.radians(45))  # the ways in and out of a turn lie within this angle of each other

PAUSE = np.dtype(
    [
        ("track", np.int64),
        ("first", np.int64),  # the first and last of the fixes that lie in one place, which may be the same
        ("last", np.int64),
        ("start_s", np.float64),  # the likely arrival and departure, which lie between fixes
        ("end_s", np.float64),
        ("has_turned", np.bool_),  # whether it left the way that it came
        ("ahead_east_m", np.float64),  # how far it could have gone on, and come back, in the time that it lost
        ("ahead_north_m", np.float64),
    ]
)


class _Side(NamedTuple):
    """The way from a pause to the fixes before it, or to those after it. `east, north` is a direction."""

    lost_s: float
    east: float
    north: float


@kernel
def find_pauses(tracks: Tracks, reports_still: Flags, least_s: float) -> Records:
    """The pauses that last `least_s` or more, in order.

    A lone fix that `reports_still`, or at which the ship turned back, may hide any length of halt. So it is a pause
    if a neighbour is that far away in time.
    """
    speeds_mps = _step_speeds_mps(tracks)
    pauses = np.empty(len(tracks.time_s), PAUSE)
    count = 0
    for track in range(len(tracks.bounds) - 1):
        track_last = tracks.bounds[track + 1] - 1
        first = tracks.bounds[track]
        while first <= track_last:
            last = first
            while last < track_last and _is_still(speeds_mps[last], tracks.time_s[last + 1] - tracks.time_s[last]):
                last += 1
            pause = pauses[count]
            pause.track = track
            pause.first = first
            pause.last = last
            _measure(pause, tracks, speeds_mps, least_s)

            is_long = pause.end_s - pause.start_s >= least_s and not _has_crept(tracks, first, last)
            is_telling_fix = first == last and (reports_still[first] or pause.has_turned)
            if is_long or (is_telling_fix and _longest_step_s(pause, tracks) > least_s):
                count += 1
            first = last + 1
    return pauses[:count].copy()


@inner
def _measure(pause: Record, tracks: Tracks, speeds_mps: Floats, least_s: float) -> None:
    """Fill in the rest of a pause that has its track and its fixes."""
    first = pause.first
    last = pause.last
    track_first = tracks.bounds[pause.track]
    track_last = tracks.bounds[pause.track + 1] - 1
    own_mps = _STILL_MPS
    for step in range(max(first - _NEARBY_STEPS, track_first), min(last + _NEARBY_STEPS, track_last)):
        own_mps = max(own_mps, speeds_mps[step])
    before = _side(tracks, first, max(first - 1, track_first), max(first - 2, track_first), own_mps)
    after = _side(tracks, last, min(last + 1, track_last), min(last + 2, track_last), own_mps)

    pause.start_s = tracks.time_s[first] - _halted_s(before.lost_s)
    pause.end_s = tracks.time_s[last] + _halted_s(after.lost_s)
    pause.has_turned = before.east * after.east + before.north * after.north > _TURNED_COSINE

    lost_s = before.lost_s + tracks.time_s[last] - tracks.time_s[first] + after.lost_s
    spare_s = max(min(lost_s, _longest_step_s(pause, tracks)) - least_s, 0.0)
    ahead_m = own_mps * spare_s / 2
    pause.ahead_east_m = -ahead_m * (before.east + after.east) / 2
    pause.ahead_north_m = -ahead_m * (before.north + after.north) / 2


@kernel
def _step_speeds_mps(tracks: Tracks) -> Floats:
    """The speed from each fix to the next one of its track."""
    speeds_mps = np.zeros(len(tracks.time_s))
    for track in range(len(tracks.bounds) - 1):
        for fix in range(tracks.bounds[track], tracks.bounds[track + 1] - 1):
            speeds_mps[fix] = _apart_m(tracks, fix, fix + 1) / (tracks.time_s[fix + 1] - tracks.time_s[fix])
    return speeds_mps


@inner
def _is_still(speed_mps: float, step_s: float) -> bool:
    return speed_mps * step_s <= min(max(_STILL_MPS * step_s, _NOISE_M), _BERTH_LENGTH_M)


@inner
def _has_crept(tracks: Tracks, first: int, last: int) -> bool:
    """Whether still steps have added up to steady headway."""
    allowed_m = max(_BERTH_LENGTH_M, _STILL_MPS * (tracks.time_s[last] - tracks.time_s[first]))
    return _apart_m(tracks, first, last) > allowed_m


@inner
def _side(tracks: Tracks, fix: int, neighbour: int, next_neighbour: int, own_mps: float) -> _Side:
    """The side of a pause that ends at `fix`. A step that is mostly lost time shows no direction, so the next does."""
    step_s = abs(tracks.time_s[neighbour] - tracks.time_s[fix])
    lost_s = max(step_s - _apart_m(tracks, fix, neighbour) / own_mps, 0.0)
    toward = next_neighbour if lost_s > step_s / 2 else neighbour
    east_m, north_m = offset_m(tracks.lat[fix], tracks.lon[fix], tracks.lat[toward], tracks.lon[toward])
    length_m = max(math.hypot(east_m, north_m), _BERTH_LENGTH_M)  # noise gives no direction
    return _Side(lost_s, east_m / length_m, north_m / length_m)


@inner
def _halted_s(lost_s: float) -> float:
    return lost_s - min(lost_s / 2, _MANOEUVRE_S)


@inner
def _longest_step_s(pause: Record, tracks: Tracks) -> float:
    """The longest step into, within or out of a pause. The ship cannot have been elsewhere for longer."""
    longest_s = 0.0
    track_first = tracks.bounds[pause.track]
    track_last = tracks.bounds[pause.track + 1] - 1
    for fix in range(max(pause.first - 1, track_first), min(pause.last + 1, track_last)):
        longest_s = max(longest_s, tracks.time_s[fix + 1] - tracks.time_s[fix])
    return longest_s


@inner
def _apart_m(tracks: Tracks, fix: int, other: int) -> float:
    return distance_m(tracks.lat[fix], tracks.lon[fix], tracks.lat[other], tracks.lon[other])
