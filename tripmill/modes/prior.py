"""The tables of the built-in network, written from what bodies and vehicles can do.

No procedure fitted these numbers. They were set by judgement, with the benchmarks' data in view.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tripmill.kernels import Floats
from tripmill.modes.network import FeatureNode, ModeNetwork

SHARES_OF_MODES = {"walk": 0.4, "bike": 0.1, "bus": 0.13, "car": 0.25, "rail": 0.115, "air": 0.0049, "other": 0.0001}
# fmt: off
SHARES_OF_KINDS = {
    "walk": 0.4, "slow_bike": 0.04, "bike": 0.05, "bus": 0.14, "coach": 0.01, "car": 0.12, "road_car": 0.08,
    "tram": 0.03, "metro": 0.075, "train": 0.05, "air": 0.0039, "ferry": 0.001, "other": 0.0001,
}
# fmt: on
MOTION_WEIGHT = 0.5  # about one feature of motion in two says something that the others do not
LINES_WEIGHT = 0.6
OUTLIER_SHARE = 0.02  # a faulty track may put this share of a kind's legs in any class at all
AIR_OUTLIER_SHARE = 1e-4  # no fault makes a flight look like a walk
_ODDS_ACROSS_RANGE = 81  # from the 10th percentile to the 90th, the odds of lying below rise from 1/9 to 9

UsualRange = tuple[float, float]
"""The 10th and the 90th percentile of a feature, over the legs of one kind."""


class RangesPrior(NamedTuple):
    """The edges of a feature's classes, and its usual range for some kinds. The other kinds take any value.

    `scale` transforms the values so that they spread evenly about the middle of a range.
    """

    edges: Floats
    ranges: Mapping[str, UsualRange]
    scale: Callable[[ArrayLike], Floats]

    def table(self, kinds: Sequence[str]) -> Floats:
        """P(state | kind). Each usual range becomes a logistic distribution over the classes."""
        classes = len(self.edges) + 1
        table = np.full((classes, len(kinds)), 1 / classes)
        for kind, usual_range in self.ranges.items():
            low, high = self.scale(usual_range)
            widths_below_middle = ((low + high) / 2 - self.scale(self.edges)) / (high - low)  # of each edge
            share_below_edge = 1 / (1 + _ODDS_ACROSS_RANGE**widths_below_middle)
            share_in_class = np.diff(share_below_edge, prepend=0, append=1)
            outliers = AIR_OUTLIER_SHARE if kind == "air" else OUTLIER_SHARE
            table[:, kinds.index(kind)] = (1 - outliers) * share_in_class + outliers / classes
        return table


def _on_log_scale(lowest: float, highest: float, edges: int = 13, **ranges: UsualRange) -> RangesPrior:
    return RangesPrior(np.geomspace(lowest, highest, edges), ranges, np.log)


def _on_linear_scale(lowest: float, highest: float, edges: int = 11, **ranges: UsualRange) -> RangesPrior:
    return RangesPrior(np.linspace(lowest, highest, edges), ranges, np.asarray)


class ClassesPrior(NamedTuple):
    """The edges of a feature's classes, and the percentage of legs in each: for most kinds, and for the others."""

    edges: Floats
    usual: Sequence[float]
    by_kind: Mapping[str, Sequence[float]]

    def table(self, kinds: Sequence[str]) -> Floats:
        """P(state | kind)."""
        percentages = np.column_stack([self.by_kind.get(kind, self.usual) for kind in kinds])
        table: Floats = percentages / percentages.sum(axis=0)
        return table


def _in_classes(edges: Sequence[float], usual: Sequence[float], **by_kind: Sequence[float]) -> ClassesPrior:
    return ClassesPrior(np.array(edges, np.float64), usual, by_kind)


# Each feature has its lowest and highest edge, the number of edges, and the usual range for each kind.
# A range may reach past what is possible, such as a share below 0, to put many legs at the limit.
# A `car` is in town, and a `road_car` is mostly on the open road. So are a `bus` and a `coach`.
# fmt: off
MOTION = {
    # A body sustains 2 m/s on foot and 7 on a bicycle. Town buses seldom pass 60 km/h, and metros 80.
    "top_speed_mps": _on_log_scale(1.2, 120, 31,
        walk=(1, 2.5), slow_bike=(2.9, 5.2), bike=(5, 8), bus=(7.8, 15), coach=(15, 26), car=(9.5, 19),
        road_car=(17, 32), tram=(6.5, 15), metro=(12, 25), train=(18, 45), ferry=(3.5, 14), air=(110, 280)),
    "median_speed_mps": _on_log_scale(1, 100, 31,
        walk=(0.8, 1.7), slow_bike=(2.3, 4.3), bike=(3.6, 6.1), bus=(3.6, 9), coach=(6, 22), car=(4.8, 12),
        road_car=(9, 27), tram=(3, 8), metro=(7, 18), train=(9, 35), ferry=(3, 12), air=(60, 250)),
    "speed_mps": _on_log_scale(0.8, 100, 25,
        walk=(0.5, 1.7), slow_bike=(2.1, 4), bike=(3.2, 5.4), bus=(3.2, 8), coach=(6, 19), car=(4, 11),
        road_car=(9, 25), tram=(3, 7.5), metro=(5, 14), train=(9, 30), ferry=(2.5, 11), air=(60, 230)),
    "reach_m": _on_log_scale(100, 400e3, 19,
        walk=(80, 1500), slow_bike=(400, 4e3), bike=(900, 7e3), bus=(1e3, 11e3), coach=(7e3, 80e3), car=(800, 9e3),
        road_car=(4e3, 60e3), tram=(700, 7e3), metro=(1.5e3, 18e3), train=(3e3, 120e3), ferry=(600, 20e3),
        air=(300e3, 5000e3)),
    # Bus stops are 300 to 800 m apart, and stations 1 to 10 km.
    "brief_halts_per_km": _on_log_scale(0.05, 10,
        walk=(0.1, 15), slow_bike=(0.08, 2), bike=(0.08, 1.5), bus=(0.4, 2.8), coach=(0.03, 0.7), car=(0.08, 1.5),
        road_car=(0.02, 0.5), tram=(0.8, 2.6), metro=(0.08, 1.4), train=(0.02, 0.4), ferry=(0.02, 0.5),
        air=(0.01, 0.05)),
    # A train reaches about the same speed between each two halts. A car does so only on its best road.
    "peak_ratio": _on_linear_scale(0.45, 1.45,
        walk=(0.8, 1.4), slow_bike=(0.8, 1.15), bike=(0.76, 1.12), bus=(0.6, 1), coach=(0.45, 1), car=(0.55, 1.05),
        road_car=(0.42, 1.02), tram=(0.68, 1), metro=(0.75, 1.12), train=(0.8, 1.25), ferry=(0.8, 1.2), air=(0.8, 1.2)),
    # Walkers, cyclists and trains hold their speed, and a bus is always speeding up or slowing down.
    "speed_change_mps": _on_log_scale(0.2, 6,
        walk=(0.2, 1.2), slow_bike=(0.4, 1.4), bike=(0.7, 2.6), bus=(1.8, 4.4), coach=(1.2, 4), car=(1.4, 4.6),
        road_car=(1.2, 3.8), tram=(2, 4), metro=(1.8, 7), train=(0.7, 5), ferry=(0.2, 1.5), air=(0.5, 5)),
    "steady_share": _on_linear_scale(0.07, 0.8,
        walk=(0.1, 0.5), slow_bike=(0.2, 0.58), bike=(0.13, 0.48), bus=(0.04, 0.3), coach=(0.15, 0.7), car=(0.12, 0.5),
        road_car=(0.27, 0.75), tram=(0.05, 0.25), metro=(0.08, 0.6), train=(0.3, 0.85), ferry=(0.4, 0.9), air=(0.6, 1)),
    # Rails cannot turn a corner, and a drive from door to door turns a few however long it is.
    "corners": _on_linear_scale(0.5, 6.5, 7,
        walk=(-3, 2), slow_bike=(-1, 5), bike=(-0.5, 6), bus=(-0.5, 9), coach=(0.5, 9), car=(0, 9), road_car=(1, 10),
        tram=(-1, 4), metro=(-2, 1.3), train=(-2, 1.1), ferry=(-2, 2), air=(-2, 2)),
    # A car takes bends faster than a vehicle in which people stand.
    "swerving_share": _on_linear_scale(0.025, 0.375, 8,
        walk=(-0.1, 0.15), slow_bike=(-0.05, 0.1), bike=(-0.04, 0.14), bus=(-0.02, 0.16), coach=(0, 0.2),
        car=(0.05, 0.36), road_car=(0.03, 0.33), tram=(-0.02, 0.15), metro=(0, 0.33), train=(-0.02, 0.3),
        ferry=(-0.1, 0.1), air=(-0.1, 0.3)),
    # Tunnels and metal carriages lose the signal.
    "silent_share": _on_linear_scale(0.05, 0.95, 7,
        walk=(-0.3, 0.3), slow_bike=(-0.3, 0.15), bike=(-0.3, 0.15), bus=(-0.3, 0.17), coach=(-0.3, 0.3),
        car=(-0.3, 0.17), road_car=(-0.3, 0.2), tram=(-0.3, 0.25), metro=(-0.4, 1.2), train=(-0.3, 0.8),
        ferry=(-0.3, 0.6), air=(0, 1.5)),
    # Cars and bicycles go from door to door; one walks to a bus stop, and farther to a station.
    "access_m": _on_log_scale(25, 3200, 8,
        slow_bike=(2, 700), bike=(2, 700), bus=(60, 1800), coach=(60, 1800), car=(2, 800), road_car=(2, 800),
        tram=(60, 1800), metro=(120, 2500), train=(80, 2500), ferry=(80, 2500)),
}

# Each feature has the edges of its classes, the percentage in each class for most kinds, and those of the others.
# The first class of a share of rails or routes is `NO_SUCH_LINES`. Maps lack lines, so no kind is sure to be on one.
_SHARES = (-0.5, 0.2, 0.5, 0.7, 0.85)
LINES = {
    "railway_share": _in_classes(_SHARES, (35, 49, 11, 3, 1.3, 0.7),
        tram=(25, 35, 12, 5, 6, 17), metro=(8, 3, 3, 6, 15, 65), train=(15, 8, 4, 5, 13, 55)),
    "tramway_share": _in_classes(_SHARES, (60, 31, 5, 2, 1.2, 0.8),
        tram=(8, 4, 3, 5, 15, 65)),
    "bus_route_share": _in_classes((*_SHARES, 0.95), (10, 24, 28, 19, 11, 5, 3),
        bus=(8, 4, 6, 10, 15, 17, 40), coach=(10, 8, 10, 12, 18, 17, 25), tram=(10, 16, 20, 16, 14, 11, 13),
        metro=(10, 42, 22, 10, 7, 5, 4), train=(15, 60, 17, 4, 2, 1, 1), ferry=(20, 70, 6, 2, 1, 0.5, 0.5)),
    "to_station_m": _in_classes((100, 250, 450), (1, 4, 8, 87),
        tram=(12, 12, 14, 62), metro=(50, 27, 9, 14), train=(42, 25, 9, 24)),
    "to_kerb_stop_m": _in_classes((25, 50, 100, 200), (3, 9, 20, 28, 40),
        bus=(36, 29, 14, 9, 12), coach=(30, 25, 17, 11, 17), tram=(34, 29, 15, 10, 12),
        metro=(6, 19, 33, 22, 20), train=(3, 10, 25, 27, 35)),
    "speed_at_stops": _in_classes((0.4, 0.6, 0.8, 1), (6, 13, 24, 32, 25),
        bus=(22, 32, 28, 14, 4), coach=(35, 30, 20, 11, 4), tram=(22, 32, 28, 14, 4), road_car=(15, 23, 26, 22, 14),
        metro=(25, 23, 22, 17, 13), train=(25, 23, 22, 17, 13)),
}
# These two say what no other feature does, so they have their full weight.
OWN_WAYS = {
    "ferry_share": _in_classes(_SHARES[1:], (99.7, 0.25, 0.04, 0.007, 0.003),
        ferry=(10, 15, 20, 20, 35)),
    "motorway_share": _in_classes(_SHARES[1:], (98.5, 1.2, 0.2, 0.07, 0.03),
        car=(85, 11, 2.5, 1, 0.5), road_car=(40, 15, 15, 15, 15), bus=(93, 5, 1.3, 0.5, 0.2),
        coach=(40, 15, 15, 15, 15), train=(92, 7, 0.8, 0.15, 0.05)),
}

_SPEED = _on_log_scale(0.5, 100, 25,
    walk=(0.4, 1.7), bike=(2.2, 5.5), bus=(3, 8), car=(5, 22), rail=(6, 30), air=(60, 230))
_TURN = _on_log_scale(2, 120,
    walk=(15, 90), bike=(6, 40), bus=(4, 40), car=(3, 40), rail=(2, 20), air=(1, 5))
PUBLISHED = {"speed_mps": _SPEED, "mean_speed_mps": _SPEED, "turn_deg": _TURN, "mean_turn_deg": _TURN}
# fmt: on


@cache
def prior_network(name: str) -> ModeNetwork:
    """The network that `modes.network` names, before any diary. The paper's has one kind for each mode."""
    if name == "published":
        return _network(SHARES_OF_MODES, (PUBLISHED, 1.0))
    return _network(SHARES_OF_KINDS, (MOTION, MOTION_WEIGHT), (LINES, LINES_WEIGHT), (OWN_WAYS, 1.0))


def _network(
    shares: Mapping[str, float], *groups: tuple[Mapping[str, RangesPrior | ClassesPrior], float]
) -> ModeNetwork:
    kinds = tuple(shares)
    nodes = {
        feature: FeatureNode(prior.edges, prior.table(kinds), weight)
        for priors, weight in groups
        for feature, prior in priors.items()
    }
    return ModeNetwork(kinds, np.array(list(shares.values())), nodes)
