"""The length of a trip. A receiver's jitter must not add to it, and sparse fixes must not take from it."""

import numpy as np

from tripmill.geodesy import distance_m
from tripmill.kernels import Floats, Ints, in_threads, inner, kernel, shares
from tripmill.tracks import Tracks

_JITTER_M = 20.0  # by judgement: a receiver at rest wanders about this far, which must not add up to distance

# The way through sparse fixes cuts corners. Leaving out a fix would cut more, and this share of that is added back.
# It is 0.45 for a lone right angle. Streets have further bends that no fix shows, so it was set by judgement.
_CUT_SHARE = 0.8
_RIGHT_ANGLE_CUT = 2 - 2**0.5  # in steps; a sharper turn is mostly a stray fix or a place that was visited
_DENSE_STEP_S = 30.0  # shorter steps cut hardly any corner
_SPARSE_STEP_S = 120.0  # from here on the whole share is added
_LONGEST_STREET_STEP_M = 20_000.0  # a longer step is a flight or a main line, which have no such corners


def lengths_m(tracks: Tracks, first: Ints, past: Ints, ends: Floats, threads: int | None) -> Floats:
    """The length of each trip, whose fixes are `first` up to `past`.

    `ends` has a row of the latitude and longitude of the origin, and then of the destination.
    """

    def in_share(share: tuple[int, int]) -> Floats:
        trips = slice(*share)
        return _lengths_m(tracks, first[trips], past[trips], ends[trips])

    fixes_so_far = np.append(0, np.cumsum(past - first))
    return np.concatenate(in_threads(in_share, shares(fixes_so_far, threads), threads))


@kernel
def _lengths_m(tracks: Tracks, first: Ints, past: Ints, ends: Floats) -> Floats:
    """The distance from origin to destination, through each fix that is beyond jitter from the last one used."""
    totals_m = np.zeros(len(first))
    for trip in range(len(first)):
        lat, lon, destination_lat, destination_lon = ends[trip]
        total_m = 0.0
        for fix in range(first[trip], past[trip]):
            step_m = distance_m(lat, lon, tracks.lat[fix], tracks.lon[fix])
            if step_m > _JITTER_M:
                lat, lon = tracks.lat[fix], tracks.lon[fix]
                total_m += step_m
                if first[trip] < fix < past[trip] - 1:
                    total_m += _cut_corner_m(tracks, fix)
        totals_m[trip] = total_m + distance_m(lat, lon, destination_lat, destination_lon)
    return totals_m


@inner
def _cut_corner_m(tracks: Tracks, fix: int) -> float:
    """The length that the steps on both sides of a fix are likely to have missed. On a straight way it is 0."""
    _, time_s, lat, lon = tracks
    step_s = min(time_s[fix] - time_s[fix - 1], time_s[fix + 1] - time_s[fix])
    if step_s <= _DENSE_STEP_S:
        return 0.0
    before_m = distance_m(lat[fix - 1], lon[fix - 1], lat[fix], lon[fix])
    after_m = distance_m(lat[fix], lon[fix], lat[fix + 1], lon[fix + 1])
    shorter_m = min(before_m, after_m)
    if shorter_m > _LONGEST_STREET_STEP_M:
        return 0.0
    cut_m = before_m + after_m - distance_m(lat[fix - 1], lon[fix - 1], lat[fix + 1], lon[fix + 1])
    sparseness = min((step_s - _DENSE_STEP_S) / (_SPARSE_STEP_S - _DENSE_STEP_S), 1.0)
    return float(sparseness * _CUT_SHARE * min(cut_m, _RIGHT_ANGLE_CUT * shorter_m))
