"""Cutting a track into runs of fixes that fit in a circle (Zhang, Sun, Li, Zhao, Zhang and Zhu).

The circle of a run has the mean of its fixes as its centre, and its radius reaches the farthest of them. Each run is
as long as it can be while that radius stays within a limit.
"""

import math
from typing import NamedTuple

import numpy as np

from tripmill.geodesy import METRES_PER_DEGREE, cos_lat, distance_m, wrapped
from tripmill.kernels import in_threads, inner, kernel, lean, shares
from tripmill.stops.candidates import CANDIDATE, Candidates
from tripmill.tracks import Tracks

_NONE = -1


class CircleRule(NamedTuple):
    """How a track is cut into runs, and which of them are kept."""

    radius_m: float
    min_duration_s: float
    max_step_s: float = math.inf
    """No run crosses a longer step from one fix to the next."""
    retry_s: float = 0
    """After a run that is too short, the next begins at the next multiple of this on the clock.

    With 0, the next begins where the short run ended, as in the paper.
    """


def find_circles(tracks: Tracks, rule: CircleRule, threads: int | None = None) -> Candidates:
    """The runs that stay within the radius for longer than the least duration, in order."""
    rule = CircleRule(*map(float, rule))  # Numba would compile again for each mix of integers and floats

    def in_share(share: tuple[int, int]) -> Candidates:
        return _find_circles(tracks, *share, rule)

    return np.concatenate(in_threads(in_share, shares(tracks.bounds, threads), threads))


@kernel
def _find_circles(tracks: Tracks, first_track: int, past_track: int, rule: CircleRule) -> Candidates:
    bounds, time_s, _, _ = tracks
    fixes = bounds[past_track] - bounds[first_track]
    stops = np.empty(fixes // 2, CANDIDATE)  # each has at least two fixes
    count = 0
    for track in range(first_track, past_track):
        first = bounds[track]
        past = bounds[track + 1]
        needed = first  # a run from `first` lasts long enough if it reaches this fix
        while first < past:
            while needed < past and time_s[needed] - time_s[first] <= rule.min_duration_s:
                needed += 1
            if needed == past:
                break

            too_far = _fix_too_far_from(tracks, first, needed, rule.radius_m) if rule.retry_s else _NONE
            if too_far != _NONE:
                first = _next_try(tracks, too_far, past, rule.retry_s)
                continue

            last, lat, lon = _longest_run(tracks, first, past, rule)
            if last >= needed:
                _describe_run(stops[count], tracks, track, first, last)
                stops[count]["lat"] = lat
                stops[count]["lon"] = lon
                count += 1
                first = last + 1
            elif rule.retry_s:
                first = _next_try(tracks, first, past, rule.retry_s)
            else:
                first = last + 1
    return stops[:count]


@inner
def _fix_too_far_from(tracks: Tracks, first: int, needed: int, radius_m: float) -> int:
    """A fix from `first` on that is too far from the fix `needed` to share a circle with it, or `_NONE`.

    No run that begins between `first` and that fix can last long enough. Trying two fixes in this way passes over
    most travel without drawing any circle.
    """
    for fix in ((first + needed) // 2, first):
        if distance_m(tracks.lat[fix], tracks.lon[fix], tracks.lat[needed], tracks.lon[needed]) > 2 * radius_m:
            return fix
    return _NONE


@inner
def _next_try(tracks: Tracks, fix: int, past: int, retry_s: float) -> int:
    """The first fix after `fix` that is at or after the next multiple of `retry_s` on the clock."""
    retry_at_s = (math.floor(tracks.time_s[fix] / retry_s) + 1) * retry_s
    fix += 1
    while fix < past and tracks.time_s[fix] < retry_at_s:
        fix += 1
    return fix


@inner
def _describe_run(stop: np.void, tracks: Tracks, track: int, first: int, last: int) -> None:
    """Fill in all of a candidate but its centre."""
    stop["track"] = track
    stop["first"] = first
    stop["last"] = last
    stop["start_s"] = tracks.time_s[first]
    stop["end_s"] = tracks.time_s[last]
    stop["weight"] = last - first + 1
    stop["uncertainty_m"] = 0.0


@lean
def _longest_run(tracks: Tracks, first: int, past: int, rule: CircleRule) -> tuple[int, float, float]:
    """The last fix of the run that begins at `first`, and the latitude and longitude of its centre.

    Measuring the radius after each new fix would take quadratic time. But the radius is at most the distance from an
    earlier centre, the pivot, to the farthest fix, plus the distance that the centre has shifted since. So it is
    measured only when that bound passes the limit.

    `x` and `y` are east and north of the first fix. All lengths are in degrees of latitude.
    """
    _, time_s, lat, lon = tracks
    limit = rule.radius_m / METRES_PER_DEGREE
    lon_scale = cos_lat(lat[first])
    sum_x = sum_y = 0.0
    pivot_x = pivot_y = 0.0
    farthest_from_pivot = 0.0
    last = first
    for fix in range(first + 1, past):
        if time_s[fix] - time_s[last] > rule.max_step_s:
            break
        x = wrapped(lon[fix] - lon[first]) * lon_scale
        y = lat[fix] - lat[first]
        centre_x = (sum_x + x) / (fix + 1 - first)
        centre_y = (sum_y + y) / (fix + 1 - first)
        farthest_from_pivot = max(farthest_from_pivot, math.sqrt((x - pivot_x) ** 2 + (y - pivot_y) ** 2))
        shift = math.sqrt((centre_x - pivot_x) ** 2 + (centre_y - pivot_y) ** 2)
        if farthest_from_pivot + shift > limit:
            pivot_x = centre_x
            pivot_y = centre_y
            farthest_from_pivot = _radius(tracks, first, fix, centre_x, centre_y)
            if farthest_from_pivot > limit:
                break
        sum_x += x
        sum_y += y
        last = fix

    fixes = last + 1 - first
    centre_lat = lat[first] + sum_y / fixes
    centre_lon = wrapped(lon[first] + sum_x / fixes / lon_scale)
    return last, centre_lat, centre_lon


@inner
def _radius(tracks: Tracks, first: int, last: int, centre_x: float, centre_y: float) -> float:
    """The distance from a centre to the farthest of the fixes `first` to `last`, in the units of `_longest_run`."""
    _, _, lat, lon = tracks
    lon_scale = cos_lat(lat[first])
    greatest_square = 0.0
    for fix in range(first, last + 1):
        east = wrapped(lon[fix] - lon[first]) * lon_scale - centre_x
        north = lat[fix] - lat[first] - centre_y
        greatest_square = max(greatest_square, east * east + north * north)
    return math.sqrt(greatest_square)
