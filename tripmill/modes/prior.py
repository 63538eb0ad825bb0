"""The built-in network, written from what bodies and vehicles can do."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tripmill.kernels import Floats
from tripmill.modes.corridors import VEHICLES
from tripmill.modes.network import Network, Node
from tripmill.settings.modes import MODES

SHARES = {"walk": 0.4, "bike": 0.1, "bus": 0.13, "car": 0.25, "rail": 0.115, "air": 0.0049, "other": 0.0001}
STRAYS, AIR_STRAYS = 0.02, 1e-4  # the share of legs that a faulty track may put in any class; a flight is plain
UNKNOWN = 0.1  # the same for every mode, so that a missing feature says nothing
Range = tuple[float, float]


class Belief(NamedTuple):
    """A feature's classes, and for some modes the range that holds four legs in five. The others take any value."""

    edges: Floats
    ranges: Mapping[str, Range]
    scale: Callable[[ArrayLike], Floats]


def _ratios(least: float, most: float, count: int = 13, **ranges: Range) -> Belief:
    return Belief(np.geomspace(least, most, count), ranges, np.log)


def _evenly(least: float, most: float, count: int = 11, **ranges: Range) -> Belief:
    return Belief(np.linspace(least, most, count), ranges, np.asarray)


# A range may reach past what is possible, such as a share below 0, to put many legs at the limit.
# fmt: off
EXTENDED = {
    # A body sustains 2 m/s on foot and 7 on a bicycle. Town buses seldom pass 60 km/h; cars do 30 to 120.
    "top_speed_mps": _ratios(1.2, 120, 31,
        walk=(1, 2.6), bike=(3.8, 8), bus=(8, 17), car=(9.5, 32), rail=(14, 45), air=(110, 280)),
    "median_speed_mps": _ratios(1, 100, 31,
        walk=(0.8, 1.7), bike=(2.8, 6), bus=(4, 10), car=(5.5, 24), rail=(9, 35), air=(60, 250)),
    "speed_mps": _ratios(0.8, 100, 25,
        walk=(0.5, 1.6), bike=(2.2, 5.5), bus=(3, 8), car=(5, 22), rail=(6, 30), air=(60, 230)),
    "reach_m": _ratios(100, 400e3, 19,
        walk=(80, 1500), bike=(600, 6e3), bus=(1e3, 12e3), car=(1e3, 30e3), rail=(3e3, 80e3), air=(300e3, 5000e3)),
    "fast_share": _evenly(0.05, 0.95, 7,
        walk=(-0.3, 0.05), bike=(-0.3, 0.05), bus=(-0.2, 0.4), car=(0, 0.9), rail=(0.1, 1.1), air=(0.95, 1.3)),
    # Bus stops are 300 to 800 m apart, and stations 1 to 10 km.
    "brief_halts_per_km": _ratios(0.05, 10,
        walk=(0.1, 15), bike=(0.1, 2.5), bus=(0.4, 3), car=(0.04, 1), rail=(0.03, 0.6), air=(0.01, 0.05)),
    "standing_share": _evenly(0.02, 0.5, 9,
        walk=(0, 0.4), bike=(-0.05, 0.25), bus=(0.03, 0.4), car=(-0.05, 0.3), rail=(-0.05, 0.25), air=(-0.1, 0.1)),
    # A train or bus reaches about the same speed between each two halts. A car does so only on its best road.
    "peak_ratio": _evenly(0.45, 1.45,
        walk=(0.8, 1.4), bike=(0.8, 1.2), bus=(0.6, 1.05), car=(0.45, 1.05), rail=(0.7, 1.15), air=(0.8, 1.2)),
    # Legs hold a pace; a bus is forever speeding up or slowing down.
    "speed_change_mps": _ratios(0.2, 6,
        walk=(0.2, 1.2), bike=(0.4, 1.5), bus=(1.5, 4), car=(1.2, 4), rail=(0.8, 6), air=(0.5, 5)),
    "steady_share": _evenly(0.07, 0.8,
        walk=(0.1, 0.5), bike=(0.2, 0.6), bus=(0.05, 0.3), car=(0.15, 0.6), rail=(0.15, 0.8), air=(0.6, 1)),
    # Lines of public transport are direct, and rails cannot turn a corner.
    "straightness": _evenly(0.25, 0.97,
        walk=(0.35, 0.95), bike=(0.55, 0.95), bus=(0.6, 0.98), car=(0.5, 0.9), rail=(0.7, 1), air=(0.85, 1)),
    "corners_per_km": _ratios(0.05, 5, 11,
        walk=(0.01, 1), bike=(0.5, 4), bus=(0.1, 1.5), car=(0.2, 2), rail=(0.01, 0.3), air=(0.01, 0.05)),
    # Tunnels and metal carriages lose the signal.
    "silent_share": _evenly(0.05, 0.95, 7,
        walk=(-0.3, 0.3), bike=(-0.3, 0.12), bus=(-0.3, 0.15), car=(-0.3, 0.2), rail=(-0.2, 0.9), air=(0, 1.5)),
    # Cars and bicycles go from door to door; one walks to a bus stop, and farther to a station.
    "access_m": _ratios(25, 3200, 8,
        bike=(1, 600), bus=(40, 2000), car=(1, 800), rail=(80, 3000)),
    # Only diaries can say where each mode runs.
    **{f"{mode}_corridor": _evenly(0.03, 0.7) for mode in VEHICLES},
}
_SPEED = _ratios(0.5, 100, 25,
    walk=(0.4, 1.7), bike=(2.2, 5.5), bus=(3, 8), car=(5, 22), rail=(6, 30), air=(60, 230))
_TURN = _ratios(2, 120,
    walk=(15, 90), bike=(6, 40), bus=(4, 40), car=(3, 40), rail=(2, 20), air=(1, 5))
PUBLISHED = {"speed_mps": _SPEED, "mean_speed_mps": _SPEED, "turn_deg": _TURN, "mean_turn_deg": _TURN}
# fmt: on
BELIEFS = {"extended": EXTENDED, "published": PUBLISHED}


@cache
def prior_network(kind: str) -> Network:
    """The network of `modes.network` before any diary."""
    nodes = {name: Node(belief.edges, _table(belief)) for name, belief in BELIEFS[kind].items()}
    return Network(np.array([SHARES[mode] for mode in MODES]), nodes)


def _table(belief: Belief) -> Floats:
    """Each range becomes a logistic curve over the classes."""
    edges, scale, classes = belief.edges, belief.scale, len(belief.edges) + 1
    table = np.full((classes, len(MODES)), 1 / classes)
    for mode, limits in belief.ranges.items():
        low, high = scale(limits)
        below = 1 / (1 + 81 ** (((low + high) / 2 - scale(edges)) / (high - low)))  # a tenth at low, 0.9 at high
        strays = AIR_STRAYS if mode == "air" else STRAYS
        table[:, MODES.index(mode)] = (1 - strays) * np.diff(below, prepend=0, append=1) + strays / classes
    return np.vstack([(1 - UNKNOWN) * table, np.full(len(MODES), UNKNOWN)])
