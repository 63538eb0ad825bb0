"""One fix for each subject and time."""

import numpy as np

from tripmill.cleaning.records import Reason
from tripmill.geodesy import distance_m
from tripmill.kernels import inline, kernel
from tripmill.tracks import Tracks

_NEIGHBOUR_S = 600.0  # a record further off in time says nothing about which position is right


@kernel
def ties(tracks: Tracks) -> np.ndarray:
    """Of records at one time, accept the one nearest the records around them, or else the first by value.

    The others are repeats if they have the position of an earlier one, and conflicts if not.
    """
    bounds, time_s, lat, lon = tracks
    reason = np.zeros(len(time_s), np.int8)
    for k in range(len(bounds) - 1):
        first = bounds[k]
        while first < bounds[k + 1]:
            past = first + 1
            while past < bounds[k + 1] and time_s[past] == time_s[first]:
                same = lat[past] == lat[past - 1] and lon[past] == lon[past - 1]
                reason[past] = Reason.REPEAT.value if same else Reason.CONFLICT.value
                past += 1
            if past > first + 1:
                reason[first] = Reason.CONFLICT.value
                reason[_best_fitting(tracks, k, first, past)] = Reason.ACCEPTED.value
            first = past
    return reason


@inline
def _best_fitting(tracks: Tracks, k: int, first: int, past: int) -> int:
    bounds, time_s, lat, lon = tracks
    best, least_m = first, np.inf
    for i in range(first, past):
        apart_m = 0.0
        for j in (first - 1, past):
            if bounds[k] <= j < bounds[k + 1] and abs(time_s[j] - time_s[i]) <= _NEIGHBOUR_S:
                apart_m += distance_m(lat[i], lon[i], lat[j], lon[j])
        if apart_m < least_m:
            best, least_m = i, apart_m
    return best
