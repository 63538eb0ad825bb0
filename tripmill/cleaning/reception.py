"""Records that the receiver itself marks as poor.

The limits on HDOP and satellites are those of Zhang et al. Accuracy is treated more gently: in a subway
every fix is poor, and they are all there is. So a poor record goes only where better ones stand in for it.
"""

import numpy as np

from tripmill.geodesy import distances_m
from tripmill.kernels import Flags, Floats, Ints
from tripmill.tracks import Tracks

_UNKNOWN_HDOP = 50.0  # receivers write 50, 99.9 or 99.99 when they have no figure
_MOMENT_S = 10.0  # a good record this close says all that a poor one could
_SOON_S = 120.0  # a hole this short between good records is not worth filling
_RECENT_S = 1800.0  # good records further off than this do not show that the subject stayed


def poor_hdop(hdop: Floats, limit: float) -> Flags:
    """Records whose HDOP is known and over the limit."""
    return (hdop > limit) & (hdop < _UNKNOWN_HDOP)


def few_satellites(tracks: Tracks, satellites: Floats, least: int) -> Flags:
    """Records with too few satellites. Zero means "not counted", unless a record nearby has a count."""
    few = satellites < least
    zeros = np.flatnonzero(few & (satellites <= 0))
    _, apart_s = _nearest(tracks, zeros, satellites > 0)
    few[zeros] = apart_s.min(axis=0) <= _SOON_S
    return few


def inaccurate(tracks: Tracks, accuracy_m: Floats, limit_m: float) -> Flags:
    """Poor records that lie close in time to good ones, or between two that are nearer each other than their error."""
    needless = accuracy_m > limit_m
    poor = np.flatnonzero(needless)
    (before, after), apart_s = _nearest(tracks, poor, ~needless)
    moved_m = distances_m(tracks.lat[before], tracks.lon[before], tracks.lat[after], tracks.lon[after])
    stayed = (apart_s.max(axis=0) <= _RECENT_S) & (moved_m <= accuracy_m[poor])
    needless[poor] = (apart_s.min(axis=0) <= _MOMENT_S) | (apart_s.sum(axis=0) <= _SOON_S) | stayed
    return needless


def _nearest(tracks: Tracks, rows: Ints, among: Flags) -> tuple[Ints, Floats]:
    """The records of `among` just before and just after each row, and the seconds to them: infinite if none."""
    if not rows.size:
        return np.empty((2, 0), np.int64), np.empty((2, 0))
    candidates = np.concatenate([[-1], np.flatnonzero(among), [len(among)]])
    after = np.searchsorted(candidates, rows)
    sides = candidates[np.array([after - 1, after])]
    track = np.searchsorted(tracks.bounds, rows, side="right")
    found = (sides >= tracks.bounds[track - 1]) & (sides < tracks.bounds[track])
    sides = np.where(found, sides, rows)
    return sides, np.where(found, np.abs(tracks.time_s[sides] - tracks.time_s[rows]), np.inf)
