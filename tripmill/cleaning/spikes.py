"""Spikes: a few records that jump away from the track.

The track is cut into pieces at jumps and silences. A short piece beside a jump is compared with the
weightiest piece nearby on each side, and is a spike if it lies well off the way between them. Each piece
is judged on the records as they came, not on earlier verdicts, so one bad record cannot start a chain.
A jump that the track never comes back from, as when a receiver catches up after a tunnel, rejects nothing.
"""

from typing import NamedTuple

import numpy as np

from tripmill.cleaning.jumps import BRIEF_S, LONGEST_STEP_S
from tripmill.geodesy import distance_m
from tripmill.kernels import Flags, Floats, Ints, kernel
from tripmill.tracks import Tracks

_SHORT_FIXES = 5  # a piece is short with no more fixes than this,
_SHORT_S = 30.0  # or if it lasts no longer than this
_LONG_WEIGHT = 100  # more than any short piece weighs
_PIECES_SEARCHED = 8  # on each side: room for five spikes that scatter, with good fixes among them
_ASTRAY = 0.25  # how far off the way a spike lies, at least, as a share of the jump to it
_NONE = -1
_BEFORE, _AFTER = np.array([-1, 1])  # Numba would compile a function again for each plain constant


class Pieces(NamedTuple):
    """Piece `p` is the fixes `first[p]` to `last[p]` of one track. `jump_m` is the shorter jump at its ends."""

    track: Ints
    first: Ints
    last: Ints
    weight: Ints
    jump_m: Floats


def spikes(tracks: Tracks, jump_m: Floats) -> Flags:
    """Which fixes are spikes, given the length of the jump to each."""
    return _spikes(tracks, _pieces(tracks, jump_m))


def _pieces(tracks: Tracks, jump_m: Floats) -> Pieces:
    """A short piece weighs its fixes, and between equals the one with fewer jumps at its ends weighs more."""
    cut = np.append(jump_m > 0, True)
    cut[1:-1] |= np.diff(tracks.time_s) > BRIEF_S
    cut[tracks.bounds] = True
    cuts = np.flatnonzero(cut)
    first, last = cuts[:-1], cuts[1:] - 1
    ends_m = np.array([jump_m[first], np.roll(jump_m[first], -1)])
    fixes = last - first + 1
    short = (fixes <= _SHORT_FIXES) | (tracks.time_s[last] - tracks.time_s[first] <= _SHORT_S)
    weight = np.where(short, 3 * np.minimum(fixes, _SHORT_FIXES + 1) - (ends_m > 0).sum(axis=0), _LONG_WEIGHT)
    track = np.searchsorted(tracks.bounds, first, side="right")
    return Pieces(track, first.copy(), last, weight, ends_m.min(axis=0, where=ends_m > 0, initial=np.inf))


@kernel
def _spikes(tracks: Tracks, pieces: Pieces) -> Flags:
    time_s = tracks.time_s
    spike = np.zeros(len(time_s), np.bool_)
    for p in range(len(pieces.first)):
        if pieces.weight[p] < _LONG_WEIGHT and pieces.jump_m[p] < np.inf:
            before, after = _witnesses(time_s, pieces, p)
            astray = before != _NONE or after != _NONE
            for i in range(pieces.first[p], pieces.last[p] + 1):
                astray = astray and _astray_m(tracks, pieces, before, after, i) > _ASTRAY * pieces.jump_m[p]
            spike[pieces.first[p] : pieces.last[p] + 1] = astray
    return spike


@kernel
def _witnesses(time_s: Floats, pieces: Pieces, p: int) -> tuple[int, int]:
    """The pieces before and after that judge piece `p`. One has no say if it lies beyond a silence and the other
    does not, or else if it is the lighter: it may be a spike itself."""
    before, before_s = _weightiest(time_s, pieces, p, _BEFORE)
    after, after_s = _weightiest(time_s, pieces, p, _AFTER)
    if before == _NONE or after == _NONE:
        return before, after
    standing_before = before_s <= BRIEF_S, pieces.weight[before]
    standing_after = after_s <= BRIEF_S, pieces.weight[after]
    return before if standing_before >= standing_after else _NONE, after if standing_after >= standing_before else _NONE


@kernel
def _weightiest(time_s: Floats, pieces: Pieces, p: int, side: int) -> tuple[int, float]:
    """The weightiest piece nearby on one side, if it outweighs piece `p`, and the longest step on the way to it."""
    near, far = (pieces.first, pieces.last) if side > 0 else (pieces.last, pieces.first)
    best, best_s, longest_s = p, np.inf, 0.0
    for q in range(p + side, p + side * (_PIECES_SEARCHED + 1), side):
        if not (0 <= q < len(near) and pieces.track[q] == pieces.track[p]):
            break
        step_s = abs(time_s[near[q]] - time_s[far[q - side]])
        if abs(time_s[near[q]] - time_s[far[p]]) > LONGEST_STEP_S or (step_s > BRIEF_S and best != p):
            break
        longest_s = max(longest_s, step_s)
        if pieces.weight[q] > pieces.weight[best]:
            best, best_s = q, longest_s
    return _NONE if best == p else best, best_s


@kernel
def _astray_m(tracks: Tracks, pieces: Pieces, before: int, after: int, i: int) -> float:
    """How far fix `i` is off the way between two pieces, or beyond where a single piece's pace would lead."""
    if before != _NONE and after != _NONE:
        start, end = pieces.last[before], pieces.first[after]
        return (_apart_m(tracks, start, i) + _apart_m(tracks, i, end) - _apart_m(tracks, start, end)) / 2
    if before != _NONE:
        edge, inner = pieces.last[before], max(pieces.last[before] - 1, pieces.first[before])
    else:
        edge, inner = pieces.first[after], min(pieces.first[after] + 1, pieces.last[after])
    time_s = tracks.time_s
    steps = abs(time_s[i] - time_s[edge]) / max(abs(time_s[edge] - time_s[inner]), 1.0)
    # At least one step is allowed, since the piece's own outermost fix may be the stray one.
    return float(_apart_m(tracks, edge, i) - _apart_m(tracks, inner, edge) * max(steps, 1.0))


@kernel
def _apart_m(tracks: Tracks, i: int, j: int) -> float:
    return distance_m(tracks.lat[i], tracks.lon[i], tracks.lat[j], tracks.lon[j])
