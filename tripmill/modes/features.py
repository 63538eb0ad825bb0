"""What is measured of a whole piece to tell the modes apart. NaN stands for what its fixes cannot tell."""

import numpy as np

from tripmill.kernels import Flags, Floats
from tripmill.modes.steps import Pieces
from tripmill.modes.walks import WALKING_MPS

MOVING_MPS = 0.5  # less is the jitter of a receiver at rest
HALT_MPS = 1.5  # a vehicle that halts for a few seconds still covers some ground within the step
TOWN_MPS = 14.0  # 50 km/h
BOARDING_S = 45.0  # a longer halt is at a red light
STEADY = 0.1  # the change of speed, from one step to the next, that counts as none
CORNER_DEG, CORNER_MPS = 30.0, 2.5  # slower than this, jitter turns corners too
COARSE_S = 45.0  # longer steps hide halts and corners
NEED_DETAIL = ("top_speed_mps", "fast_share", "standing_share", "peak_ratio")  # long steps average these away
SILENCE_S = (75.0, 600.0)  # within these limits, a silence is three times the receiver's usual pause
SPEED_CLASSES, CLASSES_PER_E = 128, 20  # speeds are ranked in classes 5% wide, from MOVING_MPS to 300 m/s


def leg_features(pieces: Pieces) -> dict[str, Floats]:
    """The features of each piece, by the names of their nodes."""
    speeds, seen = _speeds(pieces), _seen(pieces)
    features = speeds | _halts(pieces, seen, speeds["top_speed_mps"]) | _smoothness(pieces, seen) | _course(pieces)
    is_coarse = pieces.total(seen) == 0
    return features | {name: np.where(is_coarse, np.nan, features[name]) for name in NEED_DETAIL}


def _speeds(pieces: Pieces) -> dict[str, Floats]:
    steps, count = pieces.steps, len(pieces.stretch)
    rank = np.log(np.maximum(steps.pace_mps / MOVING_MPS, 1)) * CLASSES_PER_E
    cell = pieces.spread(np.arange(count) * SPEED_CLASSES) + np.minimum(rank, SPEED_CLASSES - 1).astype(np.int64)
    moving_s = np.minimum(steps.duration_s, COARSE_S) * (steps.pace_mps > MOVING_MPS)
    below_s = np.bincount(cell, moving_s, count * SPEED_CLASSES).reshape(count, SPEED_CLASSES).cumsum(axis=1)

    def quantile(level: float) -> Floats:
        reached = (below_s >= level * below_s[:, -1:]).argmax(axis=1)
        speed_mps: Floats = MOVING_MPS * np.exp((reached + 0.5) / CLASSES_PER_E)
        return speed_mps

    return {
        "speed_mps": pieces.length_m / pieces.duration_s,
        "median_speed_mps": quantile(0.5),
        "top_speed_mps": quantile(0.9),
        "fast_share": pieces.mean(steps.pace_mps > TOWN_MPS, steps.length_m),
    }


def _halts(pieces: Pieces, seen: Flags, top_speed_mps: Floats) -> dict[str, Floats]:
    """Each piece is halts and spurts in turn."""
    steps, halted = pieces.steps, pieces.steps.speed_mps < HALT_MPS
    begins = halted != steps.before(halted)
    begins[pieces.bounds[:-1]] = True
    spells = steps.cut(begins)
    peak_mps = spells.spread(np.maximum.reduceat(steps.pace_mps, spells.bounds[:-1]))
    is_brief_halt = begins & halted & spells.spread(spells.duration_s <= BOARDING_S)
    return {
        "brief_halts_per_km": _per_km(pieces, is_brief_halt, seen),
        "standing_share": pieces.mean(steps.speed_mps < MOVING_MPS, steps.duration_s),
        "peak_ratio": pieces.mean(peak_mps, begins & ~halted) / top_speed_mps,
    }


def _smoothness(pieces: Pieces, seen: Flags) -> dict[str, Floats]:
    steps, speed, earlier = pieces.steps, pieces.steps.speed_mps, pieces.steps.before(pieces.steps.speed_mps)
    change, faster = np.abs(speed - earlier), np.maximum(speed, earlier)
    in_motion = seen & (faster > MOVING_MPS)
    is_corner = (steps.turn_deg > CORNER_DEG) & (np.minimum(speed, earlier) > CORNER_MPS)
    return {
        "speed_change_mps": pieces.mean(change, in_motion),
        "steady_share": pieces.mean(change < STEADY * faster, in_motion),
        "corners_per_km": _per_km(pieces, is_corner, seen),
    }


def _course(pieces: Pieces) -> dict[str, Floats]:
    steps, stretches = pieces.steps, Pieces(pieces.steps, pieces.steps.bounds)
    usual_pause_s = np.diff(steps.bounds) / stretches.total(1 / steps.duration_s)
    is_silent = steps.duration_s > stretches.spread(np.clip(3 * usual_pause_s, *SILENCE_S))
    same_trip = np.diff(steps.trip[pieces.stretch], prepend=-1, append=-1) == 0
    walked_m = pieces.length_m * (pieces.length_m < WALKING_MPS[1] * pieces.duration_s)
    return {
        "reach_m": pieces.reach_m,
        "straightness": pieces.reach_m / np.maximum(pieces.length_m, 1),
        "silent_share": pieces.mean(is_silent, steps.length_m),
        "access_m": np.roll(walked_m, 1) * same_trip[:-1] + np.roll(walked_m, -1) * same_trip[1:],
    }


def _seen(pieces: Pieces) -> Flags:
    """The steps that show detail: short, after a short one, and in a piece that has such for a quarter of its way."""
    short = pieces.steps.duration_s <= COARSE_S
    paired = short & pieces.steps.before(short)
    seen: Flags = paired & pieces.spread(pieces.mean(paired, pieces.steps.length_m) > 1 / 4)
    return seen


def _per_km(pieces: Pieces, happens: Flags, seen: Flags) -> Floats:
    seen_m = pieces.total(pieces.steps.length_m * seen)
    return 1000 * pieces.total(happens & seen) / np.where(seen_m > 0, seen_m, np.nan)
