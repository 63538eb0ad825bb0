"""Records that the receiver itself marks as poor.

The limits on HDOP and satellites are those of Zhang et al. Accuracy is treated more gently: in a subway
every fix is poor, and they are all there is. So a poor record goes only where better ones stand in for it.
"""

from typing import NamedTuple

import numpy as np

from tripmill.geodesy import distances_m
from tripmill.kernels import Flags, Floats, Ints
from tripmill.tracks import Tracks, track_holding

_UNKNOWN_HDOP = 50.0  # receivers write 50, 99.9 or 99.99 when they have no figure

# These times are chosen by judgement, for the reasons given.
_SAME_MOMENT_S = 10.0  # a good record this close says all that a poor one could
_SHORT_HOLE_S = 120.0  # a hole this short between good records is not worth filling
_RECENT_S = 1800.0  # good records further off than this do not show that the subject stood still


class _NearestRecords(NamedTuple):
    """For some records, another on one side of each, and the seconds to it. Where there is none, these are infinite."""

    row: Ints
    apart_s: Floats


def poor_hdop(hdop: Floats, limit: float) -> Flags:
    """Which records have an HDOP that is known and over the limit."""
    return (hdop > limit) & (hdop < _UNKNOWN_HDOP)


def few_satellites(tracks: Tracks, satellites: Floats, minimum: int) -> Flags:
    """Which records have too few satellites. Zero means "not counted", unless a record nearby has a count."""
    too_few = satellites < minimum
    zeros = np.flatnonzero(too_few & (satellites <= 0))
    if zeros.size:
        before, after = _nearest_on_each_side(tracks, zeros, among=satellites > 0)
        too_few[zeros] = np.minimum(before.apart_s, after.apart_s) <= _SHORT_HOLE_S
    return too_few


def inaccurate_and_dispensable(tracks: Tracks, accuracy_m: Floats, limit_m: float) -> Flags:
    """Which records have an accuracy worse than the limit, and add nothing to the good records around them."""
    is_poor = accuracy_m > limit_m
    poor = np.flatnonzero(is_poor)
    is_dispensable = np.zeros(len(accuracy_m), np.bool_)
    if not poor.size:
        return is_dispensable

    before, after = _nearest_on_each_side(tracks, poor, among=~is_poor)
    beside_good = np.minimum(before.apart_s, after.apart_s) <= _SAME_MOMENT_S
    in_short_hole = before.apart_s + after.apart_s <= _SHORT_HOLE_S
    both_recent = np.maximum(before.apart_s, after.apart_s) <= _RECENT_S
    moved_m = distances_m(tracks.lat[before.row], tracks.lon[before.row], tracks.lat[after.row], tracks.lon[after.row])
    stood_still = both_recent & (moved_m <= accuracy_m[poor])
    is_dispensable[poor] = beside_good | in_short_hole | stood_still
    return is_dispensable


def _nearest_on_each_side(tracks: Tracks, rows: Ints, among: Flags) -> tuple[_NearestRecords, _NearestRecords]:
    """The records of `among` that come just before and just after each of `rows`, in the same track."""
    candidates = np.concatenate([[-1], np.flatnonzero(among), [len(among)]])  # the two ends belong to no track
    place = np.searchsorted(candidates, rows)
    return _in_same_track(tracks, rows, candidates[place - 1]), _in_same_track(tracks, rows, candidates[place])


def _in_same_track(tracks: Tracks, rows: Ints, others: Ints) -> _NearestRecords:
    track = track_holding(tracks, rows)
    found = (others >= tracks.bounds[track]) & (others < tracks.bounds[track + 1])
    others = np.where(found, others, rows)
    apart_s = np.abs(tracks.time_s[others] - tracks.time_s[rows])
    return _NearestRecords(others, np.where(found, apart_s, np.inf))
