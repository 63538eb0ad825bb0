"""The features of a whole piece that tell the modes apart. A feature is NaN where the fixes cannot show it.

The constants were set by judgement, for the reasons beside them, with the benchmarks' data in view.
"""

import numpy as np

from tripmill.kernels import Flags, Floats
from tripmill.modes.steps import LONGEST_DETAILED_STEP_S, TripPieces
from tripmill.modes.walks import FASTEST_WALK_MPS

MOVING_MPS = 0.5  # a lower speed is the jitter of a receiver at rest
HALT_MPS = 1.5  # a vehicle that halts for a few seconds still covers some ground within the step
LONGEST_BOARDING_S = 45.0  # a longer halt is at a red light, and not at a bus stop
STEADY_CHANGE = 0.1  # a step is steady if its speed differs by less than this share from that of the step before
CORNER_DEG = 45.0  # no railway turns so sharply within one step
DOUBLING_BACK_DEG = 120.0
SWERVE_MPS2 = 0.35  # a driver with standing passengers seldom keeps up more sideways acceleration for a whole step
SLOWEST_CORNER_MPS = 2.5  # at a lower speed, jitter alone makes such turns

LEAST_DETAILED_SHARE = 0.25  # a piece shows detail only if detailed steps cover more than this share of its length
# Long steps average these features away, so they are unknown for a piece that shows no detail.
FEATURES_THAT_NEED_DETAIL = ("top_speed_mps", "peak_ratio")
FEATURES_THAT_NEED_SPEED = ("corners", "swerving_share")

# Quantiles of speed are read from a histogram. Its classes are 5% wide, and run from `MOVING_MPS` to 300 m/s.
SPEED_CLASSES = 128
CLASSES_PER_LOG_UNIT = 20
TOP_SPEED_QUANTILE = 0.9  # the very highest speeds are errors of the receiver


def extended_features(pieces: TripPieces) -> dict[str, Floats]:
    """The default network's features of each piece, by the names of their nodes."""
    is_detailed = _is_detailed(pieces)
    features = _speed_features(pieces)
    features |= _halt_features(pieces, is_detailed, features["top_speed_mps"])
    features |= _smoothness_features(pieces, is_detailed)
    features |= _route_features(pieces)
    shows_no_detail = pieces.total(is_detailed) == 0
    for name in FEATURES_THAT_NEED_DETAIL:
        features[name] = np.where(shows_no_detail, np.nan, features[name])
    is_slow = features["median_speed_mps"] < SLOWEST_CORNER_MPS
    for name in FEATURES_THAT_NEED_SPEED:
        features[name] = np.where(is_slow, np.nan, features[name])
    return features


def _is_detailed(pieces: TripPieces) -> Flags:
    """Whether each step is a detailed one, in a piece of which such steps cover enough."""
    steps = pieces.steps
    has_enough = pieces.mean(steps.is_detailed, steps.length_m) > LEAST_DETAILED_SHARE
    is_detailed: Flags = steps.is_detailed & pieces.at_steps(has_enough)
    return is_detailed


def _speed_features(pieces: TripPieces) -> dict[str, Floats]:
    cumulative_s = _seconds_by_speed_class(pieces).cumsum(axis=1)
    return {
        "speed_mps": pieces.speed_mps,
        "median_speed_mps": _speed_quantile_mps(cumulative_s, 0.5),
        "top_speed_mps": _speed_quantile_mps(cumulative_s, TOP_SPEED_QUANTILE),
    }


def _seconds_by_speed_class(pieces: TripPieces) -> Floats:
    """A row for each piece, of the seconds for which it was seen moving in each class of speed."""
    steps = pieces.steps
    log_speed = np.log(np.maximum(steps.smoothed_speed_mps / MOVING_MPS, 1))
    speed_class = np.minimum(log_speed * CLASSES_PER_LOG_UNIT, SPEED_CLASSES - 1).astype(np.int64)
    row_start = pieces.at_steps(np.arange(len(pieces)) * SPEED_CLASSES)
    is_moving = steps.smoothed_speed_mps > MOVING_MPS
    moving_s = np.minimum(steps.duration_s, LONGEST_DETAILED_STEP_S) * is_moving
    histograms = np.bincount(row_start + speed_class, moving_s, len(pieces) * SPEED_CLASSES)
    return np.asarray(histograms, np.float64).reshape(len(pieces), SPEED_CLASSES)


def _speed_quantile_mps(cumulative_s: Floats, quantile: float) -> Floats:
    """The middle of the class in which each row's running total reaches this share of the whole."""
    total_s = cumulative_s[:, -1:]
    speed_class = (cumulative_s >= quantile * total_s).argmax(axis=1)
    speed_mps: Floats = MOVING_MPS * np.exp((speed_class + 0.5) / CLASSES_PER_LOG_UNIT)
    return speed_mps


def _halt_features(pieces: TripPieces, is_detailed: Flags, top_speed_mps: Floats) -> dict[str, Floats]:
    """A piece is made of spells, in which the subject halts and moves by turns."""
    steps = pieces.steps
    is_halted = steps.speed_mps < HALT_MPS
    begins_spell = is_halted != steps.before(is_halted)
    begins_spell[pieces.first_step] = True
    spells = steps.cut(begins_spell)

    begins_brief_halt = begins_spell & is_halted & spells.at_steps(spells.duration_s <= LONGEST_BOARDING_S)
    spell_peak_mps = np.maximum.reduceat(steps.smoothed_speed_mps, spells.first_step)
    mean_peak_mps = pieces.mean(spells.at_steps(spell_peak_mps), begins_spell & ~is_halted)
    return {
        "brief_halts_per_km": _count_per_km(pieces, begins_brief_halt, is_detailed),
        "peak_ratio": mean_peak_mps / top_speed_mps,
    }


def _smoothness_features(pieces: TripPieces, is_detailed: Flags) -> dict[str, Floats]:
    """How speed and direction change from each step to the next."""
    steps = pieces.steps
    previous_mps = steps.before(steps.speed_mps)
    change_mps = np.abs(steps.speed_mps - previous_mps)
    faster_mps = np.maximum(steps.speed_mps, previous_mps)
    slower_mps = np.minimum(steps.speed_mps, previous_mps)
    is_seen_moving = is_detailed & (faster_mps > MOVING_MPS)
    is_corner = is_detailed & (steps.turn_deg > CORNER_DEG) & (slower_mps > SLOWEST_CORNER_MPS)
    # A stray fix makes a turn of nearly 180 degrees, and a false corner on each side of it.
    doubles_back = steps.turn_deg > DOUBLING_BACK_DEG
    is_corner &= ~(steps.before(doubles_back) | doubles_back | steps.after(doubles_back))
    sideways_mps2 = slower_mps * np.radians(steps.turn_deg) / steps.duration_s
    return {
        "speed_change_mps": pieces.mean(change_mps, is_seen_moving),
        "steady_share": pieces.mean(change_mps < STEADY_CHANGE * faster_mps, is_seen_moving),
        "corners": np.where(pieces.total(is_detailed) > 0, pieces.total(is_corner), np.nan),
        "swerving_share": pieces.mean(sideways_mps2 > SWERVE_MPS2, is_detailed & (slower_mps > SLOWEST_CORNER_MPS)),
    }


def _route_features(pieces: TripPieces) -> dict[str, Floats]:
    return {
        "reach_m": pieces.reach_m,
        "access_m": _walked_before_and_after_m(pieces),
    }


def _walked_before_and_after_m(pieces: TripPieces) -> Floats:
    """The length of the pieces just before and after each one, where those are walks of the same trip."""
    is_walk = pieces.length_m < FASTEST_WALK_MPS * pieces.duration_s
    walked_m = pieces.length_m * is_walk
    has_previous = np.diff(pieces.trip, prepend=-1) == 0
    has_next = np.diff(pieces.trip, append=-1) == 0
    access_m: Floats = np.roll(walked_m, 1) * has_previous + np.roll(walked_m, -1) * has_next
    return access_m


def _count_per_km(pieces: TripPieces, happens: Flags, is_detailed: Flags) -> Floats:
    """How often something happens in a kilometre of each piece's detailed steps."""
    detailed_m = pieces.total(pieces.steps.length_m * is_detailed)
    count = pieces.total(happens & is_detailed)
    return 1000 * count / np.where(detailed_m > 0, detailed_m, np.nan)
