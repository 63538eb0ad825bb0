"""What is measured of a whole piece to tell the modes apart. NaN stands for what its fixes cannot tell."""

import numpy as np

from tripmill.kernels import Floats
from tripmill.modes.steps import Pieces

MOVING_MPS = 0.5  # less is the jitter of a receiver at rest
HALT_MPS = 1.5  # a vehicle that halts for a few seconds still covers some ground within the step
DETAIL_S = 60.0  # longer steps hide halts and corners
SILENCE_S = (75.0, 600.0)  # within these limits, a silence is three times the receiver's usual pause
CORNER_DEG = 30.0
SPEED_CLASSES, CLASSES_PER_E = 128, 20  # speeds are ranked in classes 5% wide, from MOVING_MPS to 300 m/s


def leg_features(pieces: Pieces) -> dict[str, Floats]:
    """The features of each piece, by the names of their nodes."""
    with np.errstate(invalid="ignore", divide="ignore"):
        speeds = _speeds(pieces)
        return speeds | _rhythm(pieces, speeds["top_speed_mps"]) | _shape(pieces) | _setting(pieces)


def _speeds(pieces: Pieces) -> dict[str, Floats]:
    """Quantiles of speed over the time in motion."""
    steps, count = pieces.steps, len(pieces.stretch)
    rank = np.clip(CLASSES_PER_E * np.log(steps.speed_mps / MOVING_MPS), 0, SPEED_CLASSES - 1).astype(np.int64)
    weight = np.minimum(steps.duration_s, DETAIL_S) * (steps.speed_mps > MOVING_MPS)
    cell = pieces.spread(np.arange(count) * SPEED_CLASSES) + rank
    below = np.bincount(cell, weight, count * SPEED_CLASSES).reshape(count, SPEED_CLASSES).cumsum(axis=1)
    levels = {"low_speed_mps": 0.25, "median_speed_mps": 0.5, "top_speed_mps": 0.9}
    ranks = {name: (below >= level * below[:, -1:]).argmax(axis=1) for name, level in levels.items()}
    quantiles = {name: MOVING_MPS * np.exp((rank + 0.5) / CLASSES_PER_E) for name, rank in ranks.items()}
    return quantiles | {"speed_mps": pieces.length_m / pieces.duration_s}


def _rhythm(pieces: Pieces, top_speed_mps: Floats) -> dict[str, Floats]:
    """Halts, and the changes of speed between them."""
    steps = pieces.steps
    speed, earlier, seen = steps.speed_mps, steps.before(steps.speed_mps), steps.duration_s <= DETAIL_S
    halted, change, faster = speed < HALT_MPS, np.abs(speed - earlier), np.maximum(speed, earlier)
    paired = seen & steps.before(seen) & (faster > MOVING_MPS)
    seen_km = pieces.total(steps.length_m * seen) / 1000
    halts = pieces.total(halted & (earlier >= HALT_MPS))
    begins = halted != (earlier < HALT_MPS)
    begins[pieces.bounds[:-1]] = True
    spurts = steps.cut(begins)
    peak = np.zeros(len(speed))
    peak[spurts.bounds[:-1]] = np.maximum.reduceat(speed, spurts.bounds[:-1])
    dwell = begins & halted & spurts.spread(spurts.duration_s <= 45)
    return {
        "halts_per_km": np.where(seen_km > 0, halts / seen_km, np.nan),
        "dwells_per_km": np.where(seen_km > 0, pieces.total(dwell) / seen_km, np.nan),
        "halt_s": pieces.total(halted * steps.duration_s) / halts,
        "halted_share": pieces.mean(speed < MOVING_MPS, steps.duration_s),
        "peak_ratio": pieces.mean(peak, begins & ~halted) / top_speed_mps,
        "acceleration_mps2": pieces.mean(change / steps.duration_s, paired),
        "steady_share": pieces.mean(change < 0.1 * faster, paired),
        "slow_share": pieces.mean(~halted & (speed < 5), steps.duration_s),
        "jerk": pieces.mean(np.abs(speed - 2 * earlier + steps.before(earlier)), paired) / pieces.mean(change, paired),
    }


def _shape(pieces: Pieces) -> dict[str, Floats]:
    """Rails bend gently, buses keep to main roads, and cars and bicycles turn corners."""
    steps = pieces.steps
    slower, seen = np.minimum(steps.speed_mps, steps.before(steps.speed_mps)), steps.duration_s <= DETAIL_S
    paired = seen & steps.before(seen)
    seen_km = pieces.total(steps.length_m * seen) / 1000
    return {
        "reach_m": pieces.reach_m,
        "straightness": pieces.reach_m / pieces.length_m,
        "corners_per_km": pieces.total(paired & (slower > 2.5) & (steps.turn_deg > CORNER_DEG)) / seen_km,
        "wobble_deg": np.exp(pieces.mean(np.log(steps.turn_deg + 0.3), paired & (slower > 0.7))),
        "bend_deg": pieces.mean(np.minimum(steps.turn_deg, 45), paired & (slower > 5)),
    }


def _setting(pieces: Pieces) -> dict[str, Floats]:
    """Trains run through tunnels, and one walks to and from public transport."""
    steps, (follows, precedes) = pieces.steps, pieces.neighbours
    stretches = Pieces(steps, steps.bounds)
    usual_pause_s = np.diff(steps.bounds) / stretches.total(1 / steps.duration_s)
    silent = steps.duration_s > stretches.spread(np.clip(3 * usual_pause_s, *SILENCE_S))
    return {
        "silent_share": pieces.mean(silent, steps.length_m),
        "neighbours": follows + 1.0 * precedes,
        "access_m": np.roll(pieces.length_m, 1) * follows + np.roll(pieces.length_m, -1) * precedes,
    }
