"""How each kind of traveller weighs roads and turns, in the search for the path between two fixes.

Costs are in weighted metres: a metre of a less likely road counts for more than one, and a turn adds some. Any rule may
be broken at a cost, because people break rules and maps have errors. The values are judgements of how people travel.
`benchmarks/matching.py` measures the mismatch that they give.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from tripmill.kernels import Floats
from tripmill.matching.model import MatchModel
from tripmill.roads import Roads
from tripmill.roads.classes import LINKS, MAIN_ROADS, by_class, is_among

_TRUNK_MPS = 70 / 3.6  # the nominal speed of a trunk road; a faster road is no more attractive
_SLOWNESS_POWER = 0.3  # 0 would choose the shortest path and 1 the quickest, and drivers choose in between
_SPEEDING_FACTOR = 1.2  # a road is commonly driven at this many times its nominal speed, plus _SPEEDING_MPS
_SPEEDING_MPS = 5.0


class Costing(NamedTuple):
    """How one kind of traveller weighs the edges and turns of a map."""

    weight: Callable[[Roads], Floats]
    """What a metre of each edge counts for, before its rules are considered."""
    top_mps: Callable[[Roads], Floats | float]
    """The highest speed on each edge that is no surprise."""
    turn_m: Mapping[int, float]
    """The cost of a turn by some angles, in degrees. Costs at other angles are interpolated."""
    fork_m: float
    """The cost of forking off a motorway or trunk road onto another. A slip road is slow enough without it."""
    limited_weight: float
    forbidden_weight: float
    wrong_way_weight: float
    """A wrong-way edge between two fixes costs this many times as much as usual, plus `wrong_way_m`."""
    wrong_way_m: float
    banned_turn_m: float
    gate_m: float
    model: MatchModel


def _driving_weight(roads: Roads) -> Floats:
    """A driver prefers fast roads."""
    return np.asarray(np.maximum(1, _TRUNK_MPS / roads.speed_mps) ** _SLOWNESS_POWER)


def _bus_weight(roads: Roads) -> Floats:
    """A bus keeps to main streets and busways, and gains little from a motorway."""
    weights = dict.fromkeys([*MAIN_ROADS, "busway", "tertiary"], 1.0) | {"service": 1.5, "living_street": 1.8}
    return by_class(roads.road_class, weights, 1.25)


def _cycling_weight(roads: Roads) -> Floats:
    """A cyclist prefers cycleways, cycle lanes and quiet streets."""
    weights = dict.fromkeys([*MAIN_ROADS, *LINKS], 1.15) | {"service": 1.15, "track": 1.15, "path": 1.2, "steps": 3.0}
    return np.where(roads.for_cycling, 1.0, by_class(roads.road_class, weights | {"footway": 1.2}, 1.05))


def _walking_weight(roads: Roads) -> Floats:
    """A pedestrian takes much the shortest way, and a footway where there is one."""
    is_footway = is_among(roads.road_class, ["footway", "pedestrian", "path", "living_street"])
    return np.where(is_footway, 1.0, by_class(roads.road_class, {"service": 1.1, "steps": 1.1}, 1.05))


_CAR = Costing(
    weight=_driving_weight,
    top_mps=lambda roads: _SPEEDING_MPS + _SPEEDING_FACTOR * roads.speed_mps,
    turn_m={30: 0.0, 90: 60.0, 180: 150.0},  # a bend, a corner and a U-turn
    fork_m=350.0,
    limited_weight=1.5,
    forbidden_weight=4.0,
    wrong_way_weight=4.0,
    wrong_way_m=100.0,
    banned_turn_m=1000.0,  # more than going round a block
    gate_m=150.0,
    model=MatchModel(),
)
_BIKE = Costing(
    weight=_cycling_weight,
    top_mps=lambda _: 12.0,
    turn_m={30: 0.0, 90: 12.0, 180: 50.0},
    fork_m=0.0,
    limited_weight=1.4,
    forbidden_weight=2.0,
    wrong_way_weight=2.0,
    wrong_way_m=20.0,
    banned_turn_m=60.0,
    gate_m=30.0,
    model=MatchModel(
        least_move_m=15.0,
        least_margin_m=25.0,
        usual_mps=5.0,
        fast_mps=12.0,
        impossible_mps=25.0,
        least_scale_m=3.0,
        wrong_way_cost=2.0,
        wrong_way_fix_cost=0.7,
    ),
)
_WALK = _BIKE._replace(
    weight=_walking_weight,
    top_mps=lambda _: 4.0,  # a run
    turn_m={30: 0.0, 90: 10.0, 180: 30.0},
    limited_weight=1.2,
    model=_BIKE.model._replace(usual_mps=2.0, fast_mps=4.0, impossible_mps=12.0),
)
COSTINGS = {"walk": _WALK, "bike": _BIKE, "car": _CAR, "taxi": _CAR, "bus": _CAR._replace(weight=_bus_weight)}
"""A taxi is driven like a car, under its own rules."""

BY_DISTANCE = Costing(
    weight=lambda roads: np.ones(len(roads.edge_id)),
    top_mps=lambda _: np.inf,
    turn_m={180: 0.0},
    fork_m=0.0,
    limited_weight=1.0,
    forbidden_weight=1.0,
    wrong_way_weight=1.0,
    wrong_way_m=np.inf,
    banned_turn_m=0.0,
    gate_m=0.0,
    model=MatchModel(),
)
"""The paper's: only metres count. One-way rules are absolute, and no other rule binds."""
