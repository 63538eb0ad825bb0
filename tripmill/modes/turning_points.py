"""Fang and Yang (2017): cut a track at its turning points, and describe each piece by its speed and turn."""

import numpy as np

from tripmill.kernels import Flags, Floats
from tripmill.modes.steps import Steps, TripPieces
from tripmill.settings.modes import ModeSettings
from tripmill.transit import Transit

# Two values are alike if the lesser is at least this share of the greater. The paper gives no tolerance.
ALIKE_RATIO = 0.5


def cut_at_turning_points(steps: Steps, settings: ModeSettings, _: Transit | None) -> TripPieces:
    """The paper's algorithm 1: cut where speed and turn are both low.

    A cut between two pieces that are alike is undone, since the subject only slowed down in congestion.
    """
    is_slow = steps.speed_mps < settings.turning_speed_mps
    is_straight = steps.turn_deg < settings.turning_angle_deg
    is_turning_point = is_slow & is_straight

    pieces = steps.cut(is_turning_point)
    turn_deg = _mean_over_steps(pieces, steps.turn_deg)
    keeps_speed = are_alike(pieces.speed_mps, np.roll(pieces.speed_mps, 1))
    keeps_turn = are_alike(turn_deg, np.roll(turn_deg, 1))
    follows_congestion = keeps_speed & keeps_turn
    return steps.cut(is_turning_point & ~pieces.at_steps(follows_congestion))


def published_features(pieces: TripPieces) -> dict[str, Floats]:
    """The paper's four features: the speed and turn of each piece as a whole, and their means over its steps."""
    return {
        "speed_mps": pieces.speed_mps,
        "mean_speed_mps": _mean_over_steps(pieces, pieces.steps.speed_mps),
        "turn_deg": _angle_between_halves_deg(pieces),
        "mean_turn_deg": _mean_over_steps(pieces, pieces.steps.turn_deg),
    }


def are_alike(one: Floats, other: Floats) -> Flags:
    """Whether two speeds, or two turns, are about the same."""
    alike: Flags = np.minimum(one, other) >= ALIKE_RATIO * np.maximum(one, other)
    return alike


def _mean_over_steps(pieces: TripPieces, values: Floats) -> Floats:
    return pieces.total(values) / np.diff(pieces.bounds)


def _angle_between_halves_deg(pieces: TripPieces) -> Floats:
    """The turn from the first half of each piece's steps to the second. It is NaN if a half goes nowhere."""
    steps = pieces.steps
    middle_step = (pieces.bounds[:-1] + pieces.bounds[1:]) / 2
    in_first_half = np.arange(len(steps.start_s)) < pieces.at_steps(middle_step)
    first_east_m = pieces.total(steps.east_m * in_first_half)
    first_north_m = pieces.total(steps.north_m * in_first_half)
    second_east_m = pieces.total(steps.east_m * ~in_first_half)
    second_north_m = pieces.total(steps.north_m * ~in_first_half)
    dot_product = first_east_m * second_east_m + first_north_m * second_north_m
    cross_product = first_east_m * second_north_m - first_north_m * second_east_m
    angle_deg = np.abs(np.degrees(np.arctan2(cross_product, dot_product)))
    return np.where((dot_product == 0) & (cross_product == 0), np.nan, angle_deg)
