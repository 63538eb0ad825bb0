"""What each road and turn costs in the matcher's search for the path between two fixes.

Costs are in weighted metres: a metre of a minor road counts for more than one, and a turn adds some. The values are
judgements of how people drive, not fits. `benchmarks/matching.py` measures the mismatch that they give.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tripmill.kernels import Flags, Floats
from tripmill.roads import Roads

_TRUNK_MPS = 70 / 3.6  # the nominal speed of a trunk road; a faster road is no more attractive
_SLOWNESS_POWER = 0.3  # 0 would choose the shortest path and 1 the quickest, and drivers choose in between
_RESTRICTED_WEIGHT = 1.5
_SPEEDING_FACTOR = 1.2  # a road is commonly driven at this many times its nominal speed, plus _SPEEDING_MPS
_SPEEDING_MPS = 5.0


class Costing(NamedTuple):
    """How one kind of traveller weighs the edges and turns of a map."""

    weight: Floats
    """What a metre of each edge counts for."""
    top_mps: Floats
    """The highest speed on each edge that is no surprise."""
    turn_m: Mapping[int, float]
    """The cost of a turn by some angles, in degrees. Costs at other angles are interpolated."""
    is_banned: Flags
    """Whether each turn of the map is forbidden."""
    banned_turn_m: float
    """The cost of a forbidden turn between two fixes."""
    wrong_way_weight: float
    """A wrong-way edge between two fixes costs this many times as much as usual, plus `wrong_way_m`."""
    wrong_way_m: float


def car_costing(roads: Roads) -> Costing:
    """A car prefers main roads and few turns. It may break a rule, at a high cost, because maps have errors."""
    slowness = np.maximum(1, _TRUNK_MPS / roads.speed_mps)
    return Costing(
        weight=slowness**_SLOWNESS_POWER * np.where(roads.restricted, _RESTRICTED_WEIGHT, 1),
        top_mps=_SPEEDING_MPS + _SPEEDING_FACTOR * roads.speed_mps,
        turn_m={30: 0.0, 90: 60.0, 180: 150.0},  # a bend, a corner and a U-turn
        is_banned=roads.turns.banned,
        banned_turn_m=1000.0,  # more than going round a block
        wrong_way_weight=4.0,
        wrong_way_m=100.0,
    )


def distance_costing(roads: Roads) -> Costing:
    """Only metres count. One-way rules are absolute, and turn restrictions are ignored."""
    edge_count = len(roads.edge_id)
    return Costing(
        weight=np.ones(edge_count),
        top_mps=np.full(edge_count, np.inf),
        turn_m={180: 0.0},
        is_banned=np.zeros_like(roads.turns.banned),
        banned_turn_m=0.0,
        wrong_way_weight=1.0,
        wrong_way_m=np.inf,
    )
