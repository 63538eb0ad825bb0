"""Records of one subject that have the same time, of which only one can be a fix."""

import numpy as np

from tripmill.cleaning.reasons import RejectReason
from tripmill.geodesy import distance_m
from tripmill.kernels import inline, kernel
from tripmill.tracks import Tracks

_NEIGHBOUR_S = 600.0  # by judgement: a record further off in time says nothing about which position is right


@kernel
def judge_ties(tracks: Tracks) -> np.ndarray:
    """A `RejectReason` for each record. Of those at one time, the one nearest the records around them is accepted.

    Each of the others is a repeat if it has the position of the record before it, and a conflict if not. Records at
    one time must be in order of position.
    """
    bounds, time_s, lat, lon = tracks
    reason = np.zeros(len(time_s), np.int8)
    for track in range(len(bounds) - 1):
        first = bounds[track]
        while first < bounds[track + 1]:
            past = first + 1
            while past < bounds[track + 1] and time_s[past] == time_s[first]:
                is_repeat = lat[past] == lat[past - 1] and lon[past] == lon[past - 1]
                reason[past] = RejectReason.REPEAT.value if is_repeat else RejectReason.CONFLICT.value
                past += 1
            if past - first > 1:
                best = _nearest_to_neighbours(tracks, track, first, past)
                reason[first] = RejectReason.CONFLICT.value
                reason[best] = RejectReason.ACCEPTED.value
            first = past
    return reason


@inline
def _nearest_to_neighbours(tracks: Tracks, track: int, first: int, past: int) -> int:
    """Of the records `first` up to `past`, the first that is nearest to the record before them and the one after."""
    bounds, time_s, lat, lon = tracks
    best = first
    least_m = np.inf
    for record in range(first, past):
        apart_m = 0.0
        for neighbour in (first - 1, past):
            in_track = bounds[track] <= neighbour < bounds[track + 1]
            if in_track and abs(time_s[neighbour] - time_s[record]) <= _NEIGHBOUR_S:
                apart_m += distance_m(lat[record], lon[record], lat[neighbour], lon[neighbour])
        if apart_m < least_m:
            best = record
            least_m = apart_m
    return best
