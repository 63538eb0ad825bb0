"""Covering-circle clustering (Zhang, Sun, Li, Zhao, Zhang and Zhu).

A run of fixes has a circle: its centre is their mean, and its radius reaches the farthest. The track is cut into
the longest runs whose radius stays within R. Runs longer than T/2 are stays, neighbouring stays are merged, and
those then longer than T are stops.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripmill.geodesy import METRES_PER_DEGREE, cos_lat, distance_m, wrapped
from tripmill.kernels import in_threads, kernel, lean, shares
from tripmill.spans import Spans
from tripmill.tracks import Tracks

STAY = np.dtype(
    [(name, np.int64) for name in ("track", "first", "last")]
    + [(name, np.float64) for name in ("start_s", "end_s", "lat", "lon", "weight", "blur_m")]
)
"""The fixes `first` to `last` of a track, with the mean of `weight` of them as their centre, known to `blur_m`."""
Stays = NDArray[np.void]


class Circles(NamedTuple):
    """How a track is cut into runs."""

    radius_m: float
    min_duration_s: float
    silence_s: float = math.inf
    """No run crosses a longer step."""
    retry_s: float = 0
    """After a run that is too short, the next begins on the next multiple of this by the clock; or if 0, at its end."""


class Neighbours(NamedTuple):
    """When two successive stays are one."""

    distance_m: float
    pause_s: float
    excursion_m: float = math.inf
    """No fix of the pause lies farther away,"""
    blink_s: float = 0
    """unless the pause is shorter than this."""


def circles(tracks: Tracks, rule: Circles, threads: int | None = None) -> Stays:
    """The runs that stay within the radius for longer than the least duration."""
    rule = Circles(*map(float, rule))
    return np.concatenate(
        in_threads(lambda share: _circles(tracks, *share, rule), shares(tracks.bounds, threads), threads)
    )


@kernel
def _circles(tracks: Tracks, first_track: int, past_track: int, rule: Circles) -> Stays:
    bounds, time_s, _, _ = tracks
    stays, count = np.empty((bounds[past_track] - bounds[first_track]) // 2, STAY), 0
    for track in range(first_track, past_track):
        first = ahead = bounds[track]
        past = bounds[track + 1]
        while first < past:
            while ahead < past and time_s[ahead] - time_s[first] <= rule.min_duration_s:
                ahead += 1
            if ahead == past:
                break
            hopeless = _last_hopeless(tracks, first, ahead, rule.radius_m) if rule.retry_s else -1
            last, lat, lon = _longest_run(tracks, first, past, rule) if hopeless < 0 else (hopeless, 0.0, 0.0)
            if last >= ahead:
                stay, count = stays[count], count + 1
                stay["track"], stay["first"], stay["last"], stay["weight"] = track, first, last, last - first + 1
                stay["start_s"], stay["end_s"] = time_s[first], time_s[last]
                stay["lat"], stay["lon"], stay["blur_m"] = lat, lon, 0.0
            elif rule.retry_s:
                last = max(first, hopeless)
                retry_at = (math.floor(time_s[last] / rule.retry_s) + 1) * rule.retry_s
                while last + 1 < past and time_s[last + 1] < retry_at:
                    last += 1
            first = last + 1
    return stays[:count]


@lean
def _last_hopeless(tracks: Tracks, first: int, ahead: int, radius_m: float) -> int:
    """A fix too far from the one `ahead` to share a circle with it, so that no run up to it can last; or -1."""
    for fix in ((first + ahead) // 2, first):
        if distance_m(tracks.lat[fix], tracks.lon[fix], tracks.lat[ahead], tracks.lon[ahead]) > 2 * radius_m:
            return fix
    return -1


@lean
def _longest_run(tracks: Tracks, first: int, past: int, rule: Circles) -> tuple[int, float, float]:
    """The last fix and the centre of the run that begins at `first`.

    The radius is at most the reach from an earlier centre (the pivot) plus the centre's shift since. It is measured
    anew only when that bound passes R, which keeps a long stay linear. Lengths are in degrees of latitude.
    """
    _, time_s, lat, lon = tracks
    limit, narrowing = rule.radius_m / METRES_PER_DEGREE, cos_lat(lat[first])
    sum_x = sum_y = pivot_x = pivot_y = reach = 0.0
    last = first
    while last + 1 < past and time_s[last + 1] - time_s[last] <= rule.silence_s:
        x, y = wrapped(lon[last + 1] - lon[first]) * narrowing, lat[last + 1] - lat[first]
        mean_x, mean_y = (sum_x + x) / (last + 2 - first), (sum_y + y) / (last + 2 - first)
        reach = max(reach, math.sqrt((x - pivot_x) ** 2 + (y - pivot_y) ** 2))
        if reach + math.sqrt((mean_x - pivot_x) ** 2 + (mean_y - pivot_y) ** 2) > limit:
            farthest = 0.0
            for i in range(first, last + 2):
                east, north = wrapped(lon[i] - lon[first]) * narrowing - mean_x, lat[i] - lat[first] - mean_y
                farthest = max(farthest, east * east + north * north)
            pivot_x, pivot_y, reach = mean_x, mean_y, math.sqrt(farthest)
            if reach > limit:
                break
        sum_x, sum_y, last = sum_x + x, sum_y + y, last + 1
    fixes = last + 1 - first
    return last, lat[first] + sum_y / fixes, wrapped(lon[first] + sum_x / fixes / narrowing)


def merged(tracks: Tracks, stays: Stays, rule: Neighbours) -> Stays:
    """Successive stays joined, again and again, until none is the neighbour of the next."""
    return _merged(tracks, stays, Neighbours(*map(float, rule)))


@kernel
def _merged(tracks: Tracks, stays: Stays, rule: Neighbours) -> Stays:
    kept, count = np.empty(len(stays), STAY), 0
    for i in range(len(stays)):
        kept[count], count = stays[i], count + 1
        while count > 1 and _are_neighbours(tracks, kept[count - 2], kept[count - 1], rule):
            before, after, count = kept[count - 2], kept[count - 1], count - 1
            before["last"], before["end_s"] = after["last"], after["end_s"]
            before["weight"] += after["weight"]
            before["blur_m"] = min(before["blur_m"], after["blur_m"])
            share = after["weight"] / before["weight"]
            before["lat"] += share * (after["lat"] - before["lat"])
            before["lon"] = wrapped(before["lon"] + share * wrapped(after["lon"] - before["lon"]))
    return kept[:count]


@lean
def _are_neighbours(tracks: Tracks, before: np.void, after: np.void, rule: Neighbours) -> bool:
    pause_s, within_m = after["start_s"] - before["end_s"], rule.distance_m + max(before["blur_m"], after["blur_m"])
    if before["track"] != after["track"] or pause_s >= rule.pause_s:
        return False
    if distance_m(before["lat"], before["lon"], after["lat"], after["lon"]) >= within_m:
        return False
    for i in range(before["last"] + 1, after["first"]):
        if distance_m(after["lat"], after["lon"], tracks.lat[i], tracks.lon[i]) > rule.excursion_m:
            return bool(pause_s < rule.blink_s)
    return True


def longer(stays: Stays, duration_s: float) -> Stays:
    """The stays that last longer than this."""
    kept: Stays = stays[stays["end_s"] - stays["start_s"] > duration_s]
    return kept


def spans(stays: Stays) -> Spans:
    """When each stay was."""
    return Spans.of(stays["track"], stays["start_s"], stays["end_s"])


def in_order(*stays: Stays) -> Stays:
    """Several lists of stays as one, by track and time."""
    joined = np.concatenate(stays)
    return joined[np.argsort(spans(joined).start, kind="stable")]
