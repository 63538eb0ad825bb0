"""Spikes: a few records that jump away from the track.

The track is cut into pieces at jumps and silences. A short piece beside a jump is compared with the
heaviest piece nearby on each side, and is a spike if it lies well off the way between them. Each piece
is judged on the records as they came, not on earlier verdicts, so one bad record cannot start a chain.
A jump that the track never comes back from, as when a receiver catches up after a tunnel, rejects nothing.
"""

from typing import NamedTuple

import numpy as np

from tripmill.cleaning.jumps import BRIEF_STEP_S, LONGEST_STEP_S
from tripmill.geodesy import distance_m
from tripmill.kernels import Flags, Floats, Ints, kernel
from tripmill.tracks import Tracks, track_holding

# These limits are chosen by judgement.
_SHORT_FIXES = 5  # a piece with no more fixes than this is short
_SHORT_S = 30.0  # a piece that lasts no longer than this is short too
_FAR_JUMP_M = 5000.0  # no reflection and no tunnel puts a receiver this far off, and back again
_FAR_PIECE_S = 1200.0  # a piece between two such jumps is short if it lasts no longer than this
_PIECES_SEARCHED = 8  # on each side: room for five spikes that scatter, with good fixes among them
_OFF_WAY_SHARE = 0.25  # a spike lies off the way by more than this share of the jump to it

_FIX_WEIGHT = 3  # a fix outweighs the jumps at both ends of its piece, which take off one each
_LONG_WEIGHT = 100  # more than any short piece weighs
_NONE = -1
# Numba compiles a function again for each Python integer that is passed as a constant, but not for NumPy's.
_BEFORE = np.int64(-1)
_AFTER = np.int64(1)


class _JumpFreePieces(NamedTuple):
    """Piece `p` is the fixes `first[p]` to `last[p]` of one track, with no jump or silence among them."""

    track: Ints
    first: Ints
    last: Ints
    weight: Ints
    """How much a piece is trusted. All long pieces weigh the same, and a short one weighs by its fixes."""
    jump_m: Floats
    """The shorter of the jumps at its two ends. It is infinite if there is no jump at either."""


def find_spikes(tracks: Tracks, jump_m: Floats) -> Flags:
    """Which fixes are spikes, given the length of the jump to each."""
    return _judge_pieces(tracks, _cut_into_pieces(tracks, jump_m))


def _cut_into_pieces(tracks: Tracks, jump_m: Floats) -> _JumpFreePieces:
    begins_piece = np.append(jump_m > 0, True)
    begins_piece[1:-1] |= np.diff(tracks.time_s) > BRIEF_STEP_S
    begins_piece[tracks.bounds] = True
    bounds = np.flatnonzero(begins_piece)
    first = bounds[:-1].copy()
    last = bounds[1:] - 1

    jump_in_m = jump_m[first]
    jump_out_m = np.roll(jump_in_m, -1)  # no jump leads to a track's first fix, so its last piece gets 0
    end_jumps_m = np.array([jump_in_m, jump_out_m])
    is_jump = end_jumps_m > 0
    shorter_jump_m = end_jumps_m.min(axis=0, where=is_jump, initial=np.inf)

    fixes = np.diff(bounds)
    lasts_s = tracks.time_s[last] - tracks.time_s[first]
    is_short = (fixes <= _SHORT_FIXES) | (lasts_s <= _SHORT_S)
    is_far_off = (end_jumps_m > _FAR_JUMP_M).all(axis=0) & (lasts_s <= _FAR_PIECE_S)
    counted_fixes = np.minimum(fixes, np.where(is_short, _SHORT_FIXES + 1, _LONG_WEIGHT // _FIX_WEIGHT))
    short_weight = _FIX_WEIGHT * counted_fixes - is_jump.sum(axis=0)
    weight = np.where(is_short | is_far_off, short_weight, _LONG_WEIGHT)
    return _JumpFreePieces(track_holding(tracks, first), first, last, weight, shorter_jump_m)


@kernel
def _judge_pieces(tracks: Tracks, pieces: _JumpFreePieces) -> Flags:
    is_spike = np.zeros(len(tracks.time_s), np.bool_)
    for piece in range(len(pieces.first)):
        is_suspect = pieces.weight[piece] < _LONG_WEIGHT and pieces.jump_m[piece] < np.inf
        if is_suspect and _lies_off_the_way(tracks, pieces, piece):
            is_spike[pieces.first[piece] : pieces.last[piece] + 1] = True
    return is_spike


@kernel
def _lies_off_the_way(tracks: Tracks, pieces: _JumpFreePieces, piece: int) -> bool:
    """Whether every fix of a piece lies far from where the trusted pieces around it lead."""
    before, after = _trusted_neighbours(tracks.time_s, pieces, piece)
    if before == _NONE and after == _NONE:
        return False
    limit_m = _OFF_WAY_SHARE * pieces.jump_m[piece]
    for fix in range(pieces.first[piece], pieces.last[piece] + 1):
        if _off_the_way_m(tracks, pieces, before, after, fix) <= limit_m:
            return False
    return True


@kernel
def _trusted_neighbours(time_s: Floats, pieces: _JumpFreePieces, piece: int) -> tuple[int, int]:
    """The pieces before and after a piece against which it is judged. Either may be `_NONE`.

    If only one of the two lies beyond a silence, that one is left out. Otherwise the lighter one is left out,
    since it may be a spike itself.
    """
    before, step_before_s = _heaviest_nearby(time_s, pieces, piece, _BEFORE)
    after, step_after_s = _heaviest_nearby(time_s, pieces, piece, _AFTER)
    if before == _NONE or after == _NONE:
        return before, after
    rank_before = (step_before_s <= BRIEF_STEP_S, pieces.weight[before])
    rank_after = (step_after_s <= BRIEF_STEP_S, pieces.weight[after])
    if rank_before > rank_after:
        return before, _NONE
    if rank_after > rank_before:
        return _NONE, after
    return before, after


@kernel
def _heaviest_nearby(time_s: Floats, pieces: _JumpFreePieces, piece: int, side: np.int64) -> tuple[int, float]:
    """The heaviest piece nearby on one side, and the longest step on the way to it, in seconds.

    It is `_NONE` if none outweighs `piece`. The search crosses a silence only while it has found nothing.
    """
    near_end = pieces.first if side == _AFTER else pieces.last
    far_end = pieces.last if side == _AFTER else pieces.first
    heaviest = piece
    step_to_heaviest_s = np.inf
    longest_step_s = 0.0
    for other in range(piece + side, piece + side * (_PIECES_SEARCHED + 1), side):
        in_same_track = 0 <= other < len(pieces.track) and pieces.track[other] == pieces.track[piece]
        if not in_same_track:
            break
        away_s = abs(time_s[near_end[other]] - time_s[far_end[piece]])
        step_s = abs(time_s[near_end[other]] - time_s[far_end[other - side]])
        if away_s > LONGEST_STEP_S or (step_s > BRIEF_STEP_S and heaviest != piece):
            break
        longest_step_s = max(longest_step_s, step_s)
        if pieces.weight[other] > pieces.weight[heaviest]:
            heaviest = other
            step_to_heaviest_s = longest_step_s
    if heaviest == piece:
        return _NONE, np.inf
    return heaviest, step_to_heaviest_s


@kernel
def _off_the_way_m(tracks: Tracks, pieces: _JumpFreePieces, before: int, after: int, fix: int) -> float:
    """How far a fix is off the way between two pieces or, if there is only one, beyond where its pace would lead."""
    if after == _NONE:
        edge = pieces.last[before]
        return _beyond_pace_m(tracks, max(edge - 1, pieces.first[before]), edge, fix)
    if before == _NONE:
        edge = pieces.first[after]
        return _beyond_pace_m(tracks, min(edge + 1, pieces.last[after]), edge, fix)
    start = pieces.last[before]
    end = pieces.first[after]
    by_way_of_fix_m = _apart_m(tracks, start, fix) + _apart_m(tracks, fix, end)
    return (by_way_of_fix_m - _apart_m(tracks, start, end)) / 2


@kernel
def _beyond_pace_m(tracks: Tracks, inner: int, edge: int, fix: int) -> float:
    """How much farther a fix is from a piece's `edge` than the pace of the step from `inner` to `edge` would take it.

    At least one such step is allowed, since the piece's own outermost fix may be the stray one.
    """
    time_s = tracks.time_s
    step_s = max(abs(time_s[edge] - time_s[inner]), 1.0)
    steps = max(abs(time_s[fix] - time_s[edge]) / step_s, 1.0)
    return float(_apart_m(tracks, edge, fix) - _apart_m(tracks, inner, edge) * steps)


@kernel
def _apart_m(tracks: Tracks, one: int, other: int) -> float:
    return distance_m(tracks.lat[one], tracks.lon[one], tracks.lat[other], tracks.lon[other])
