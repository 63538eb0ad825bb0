"""The built-in network, written from what bodies and vehicles can do.

No procedure fitted these numbers. They were set by judgement, and checked against GeoLife's diaries.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tripmill.kernels import Floats
from tripmill.modes.corridors import VEHICLES
from tripmill.modes.network import FeatureNode, ModeNetwork
from tripmill.settings.modes import MODES

SHARES_OF_LEGS = {"walk": 0.4, "bike": 0.1, "bus": 0.13, "car": 0.25, "rail": 0.115, "air": 0.0049, "other": 0.0001}
OUTLIER_SHARE = 0.02  # a faulty track may put this share of a mode's legs in any class at all
AIR_OUTLIER_SHARE = 1e-4  # no fault makes a flight look like a walk
UNKNOWN_SHARE = 0.1  # P(unknown | mode) is the same for every mode, so that a missing feature is no evidence
_ODDS_ACROSS_RANGE = 81  # from the 10th percentile to the 90th, the odds of lying below rise from 1/9 to 9

UsualRange = tuple[float, float]
"""The 10th and the 90th percentile of a feature, over the legs of one mode."""


class FeaturePrior(NamedTuple):
    """The edges of a feature's classes, and its usual range for some modes. The other modes take any value.

    `scale` transforms the values so that they spread evenly about the middle of a range.
    """

    edges: Floats
    ranges: Mapping[str, UsualRange]
    scale: Callable[[ArrayLike], Floats]


def _on_log_scale(lowest: float, highest: float, edges: int = 13, **ranges: UsualRange) -> FeaturePrior:
    return FeaturePrior(np.geomspace(lowest, highest, edges), ranges, np.log)


def _on_linear_scale(lowest: float, highest: float, edges: int = 11, **ranges: UsualRange) -> FeaturePrior:
    return FeaturePrior(np.linspace(lowest, highest, edges), ranges, np.asarray)


# Each feature has its lowest and highest edge, the number of edges, and the usual range for each mode.
# A range may reach past what is possible, such as a share below 0, to put many legs at the limit.
# fmt: off
EXTENDED = {
    # A body sustains 2 m/s on foot and 7 on a bicycle. Town buses seldom pass 60 km/h; cars do 30 to 120.
    "top_speed_mps": _on_log_scale(1.2, 120, 31,
        walk=(1, 2.6), bike=(3.8, 8), bus=(8, 17), car=(9.5, 32), rail=(14, 45), air=(110, 280)),
    "median_speed_mps": _on_log_scale(1, 100, 31,
        walk=(0.8, 1.7), bike=(2.8, 6), bus=(4, 10), car=(5.5, 24), rail=(9, 35), air=(60, 250)),
    "speed_mps": _on_log_scale(0.8, 100, 25,
        walk=(0.5, 1.6), bike=(2.2, 5.5), bus=(3, 8), car=(5, 22), rail=(6, 30), air=(60, 230)),
    "reach_m": _on_log_scale(100, 400e3, 19,
        walk=(80, 1500), bike=(600, 6e3), bus=(1e3, 12e3), car=(1e3, 30e3), rail=(3e3, 80e3), air=(300e3, 5000e3)),
    "fast_share": _on_linear_scale(0.05, 0.95, 7,
        walk=(-0.3, 0.05), bike=(-0.3, 0.05), bus=(-0.2, 0.4), car=(0, 0.9), rail=(0.1, 1.1), air=(0.95, 1.3)),
    # Bus stops are 300 to 800 m apart, and stations 1 to 10 km.
    "brief_halts_per_km": _on_log_scale(0.05, 10,
        walk=(0.1, 15), bike=(0.1, 2.5), bus=(0.4, 3), car=(0.04, 1), rail=(0.03, 0.6), air=(0.01, 0.05)),
    "standing_share": _on_linear_scale(0.02, 0.5, 9,
        walk=(0, 0.4), bike=(-0.05, 0.25), bus=(0.03, 0.4), car=(-0.05, 0.3), rail=(-0.05, 0.25), air=(-0.1, 0.1)),
    # A train or bus reaches about the same speed between each two halts. A car does so only on its best road.
    "peak_ratio": _on_linear_scale(0.45, 1.45,
        walk=(0.8, 1.4), bike=(0.8, 1.2), bus=(0.6, 1.05), car=(0.45, 1.05), rail=(0.7, 1.15), air=(0.8, 1.2)),
    # Walkers and cyclists hold their speed, and a bus is always speeding up or slowing down.
    "speed_change_mps": _on_log_scale(0.2, 6,
        walk=(0.2, 1.2), bike=(0.4, 1.5), bus=(1.5, 4), car=(1.2, 4), rail=(0.8, 6), air=(0.5, 5)),
    "steady_share": _on_linear_scale(0.07, 0.8,
        walk=(0.1, 0.5), bike=(0.2, 0.6), bus=(0.05, 0.3), car=(0.15, 0.6), rail=(0.15, 0.8), air=(0.6, 1)),
    # Lines of public transport are direct, and rails cannot turn a corner.
    "straightness": _on_linear_scale(0.25, 0.97,
        walk=(0.35, 0.95), bike=(0.55, 0.95), bus=(0.6, 0.98), car=(0.5, 0.9), rail=(0.7, 1), air=(0.85, 1)),
    "corners_per_km": _on_log_scale(0.05, 5, 11,
        walk=(0.01, 1), bike=(0.5, 4), bus=(0.1, 1.5), car=(0.2, 2), rail=(0.01, 0.3), air=(0.01, 0.05)),
    # Tunnels and metal carriages lose the signal.
    "silent_share": _on_linear_scale(0.05, 0.95, 7,
        walk=(-0.3, 0.3), bike=(-0.3, 0.12), bus=(-0.3, 0.15), car=(-0.3, 0.2), rail=(-0.2, 0.9), air=(0, 1.5)),
    # Cars and bicycles go from door to door; one walks to a bus stop, and farther to a station.
    "access_m": _on_log_scale(25, 3200, 8,
        bike=(1, 600), bus=(40, 2000), car=(1, 800), rail=(80, 3000)),
    # Only diaries can say where each mode runs.
    **{f"{mode}_corridor": _on_linear_scale(0.03, 0.7) for mode in VEHICLES},
}
_SPEED = _on_log_scale(0.5, 100, 25,
    walk=(0.4, 1.7), bike=(2.2, 5.5), bus=(3, 8), car=(5, 22), rail=(6, 30), air=(60, 230))
_TURN = _on_log_scale(2, 120,
    walk=(15, 90), bike=(6, 40), bus=(4, 40), car=(3, 40), rail=(2, 20), air=(1, 5))
PUBLISHED = {"speed_mps": _SPEED, "mean_speed_mps": _SPEED, "turn_deg": _TURN, "mean_turn_deg": _TURN}
# fmt: on
FEATURE_PRIORS = {"extended": EXTENDED, "published": PUBLISHED}


@cache
def prior_network(kind: str) -> ModeNetwork:
    """The network that `modes.network` names, before any diary."""
    shares = np.array([SHARES_OF_LEGS[mode] for mode in MODES])
    nodes = {name: FeatureNode(prior.edges, _table(prior)) for name, prior in FEATURE_PRIORS[kind].items()}
    return ModeNetwork(shares, nodes)


def _table(prior: FeaturePrior) -> Floats:
    """P(state | mode). Each usual range becomes a logistic distribution over the classes."""
    classes = len(prior.edges) + 1
    table = np.full((classes, len(MODES)), 1 / classes)
    for mode, usual_range in prior.ranges.items():
        low, high = prior.scale(usual_range)
        middle = (low + high) / 2
        widths_below_middle = (middle - prior.scale(prior.edges)) / (high - low)  # of each edge, in widths of the range
        odds_above_edge = _ODDS_ACROSS_RANGE**widths_below_middle
        share_below_edge = 1 / (1 + odds_above_edge)
        share_in_class = np.diff(share_below_edge, prepend=0, append=1)
        outliers = AIR_OUTLIER_SHARE if mode == "air" else OUTLIER_SHARE
        table[:, MODES.index(mode)] = (1 - outliers) * share_in_class + outliers / classes
    unknown = np.full(len(MODES), UNKNOWN_SHARE)
    return np.vstack([(1 - UNKNOWN_SHARE) * table, unknown])
