"""Fang and Yang (2017): cut a track at its turning points, and describe each piece by speed and turn."""

import numpy as np

from tripmill.kernels import Flags, Floats
from tripmill.modes.steps import Pieces, Steps
from tripmill.settings.modes import ModeSettings

ALIKE = 0.5  # the paper gives no tolerance; here the lesser of two alike values is at least half the greater


def cut_at_turning_points(steps: Steps, settings: ModeSettings) -> Pieces:
    """Algorithm 1: cut where both speed and turn are low, unless the two sides are alike, which is congestion."""
    turning = (steps.speed_mps < settings.turning_speed_mps) & (steps.turn_deg < settings.turning_angle_deg)
    pieces = steps.cut(turning)
    speed_mps, turn_deg = pieces.length_m / pieces.duration_s, _mean(pieces, steps.turn_deg)
    congestion = alike(speed_mps, np.roll(speed_mps, 1)) & alike(turn_deg, np.roll(turn_deg, 1))
    return steps.cut(turning & ~pieces.spread(congestion))


def four_features(pieces: Pieces) -> dict[str, Floats]:
    """Speed and turn of each piece as a whole, and their means over its fixes."""
    steps = pieces.steps
    first_half = np.arange(len(steps.start_s)) < pieces.spread((pieces.bounds[:-1] + pieces.bounds[1:]) / 2)
    out, on = (
        pieces.total(steps.east_m * half) + 1j * pieces.total(steps.north_m * half)
        for half in (first_half, ~first_half)
    )
    return {
        "speed_mps": pieces.length_m / pieces.duration_s,
        "mean_speed_mps": _mean(pieces, steps.speed_mps),
        "turn_deg": np.where(out * on != 0, np.abs(np.angle(on * out.conj(), deg=True)), np.nan),
        "mean_turn_deg": _mean(pieces, steps.turn_deg),
    }


def alike(one: Floats, other: Floats) -> Flags:
    """Whether two speeds, or two turns, are about the same."""
    close: Flags = np.minimum(one, other) >= ALIKE * np.maximum(one, other)
    return close


def _mean(pieces: Pieces, values: Floats) -> Floats:
    return pieces.total(values) / np.diff(pieces.bounds)
