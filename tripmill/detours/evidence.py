"""Weighing what a ride's peers say against what the map says, and measuring the ride by whichever decides.

| the ride has | it is too long if |
|---|---|
| peers that commonly go as far, or that were slower | never |
| decisive peers | they say so, whatever the map says |
| a route on the map | the map says so, or many peers do and the map shows a much shorter route |
| only peers that are not decisive | they say so |
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.detours.by_peers import PeerComparison
from tripmill.detours.by_roads import RoadComparison
from tripmill.detours.comparison import RouteComparison, length_ratio
from tripmill.detours.courses import TracedRides
from tripmill.kernels import Flags, Floats, Ints
from tripmill.settings.detours import DetourSettings

# These values are judgements. `benchmarks/detours.py` measures the accuracy that they give.
_MUCH_LONGER_SHARE = 2 / 3  # of the way from 1 to gamma: the least at which the map and the peers bear each other out
_MANY_PEERS = 15
_LIKE_PEERS_SHARES = (0.85, 1.25)  # a route of such a length is the one that the peers drove; their tracks cut corners


class Evidence(NamedTuple):
    """A row of `measures` for each ride, as `_measures` describes, and the routes of those that the map measures."""

    measures: pd.DataFrame
    on_map: Ints
    routes: RouteComparison | None


def needs_map(by_peers: PeerComparison, settings: DetourSettings) -> Flags:
    """Whether the peers leave each ride open to question. Most are not, and are spared a search of the map."""
    direct_up_to = np.where(by_peers.are_decisive, settings.gamma, _much_longer_ratio(settings))
    is_cleared = by_peers.is_usual | by_peers.is_quicker | (by_peers.ratio <= direct_up_to)
    return np.asarray(~(by_peers.has_enough & is_cleared))


def weigh_peers(rides: TracedRides, by_peers: PeerComparison, settings: DetourSettings) -> Evidence:
    """The evidence where there is no map."""
    driven_m = rides.courses.length_m
    reference_m = np.minimum(by_peers.distance_m, driven_m)
    expected_s = by_peers.time_s * driven_m / reference_m.clip(min=1)  # at the peers' pace
    expected_s = np.clip(rides.taken_s, by_peers.time_s, expected_s)
    measures = _measures(driven_m, reference_m, expected_s, by_peers.time_s, by_peers.ratio)
    measures.loc[~by_peers.has_enough] = np.nan
    measures["basis"] = pd.Series("peers", measures.index, "str").where(by_peers.has_enough)
    measures["is_too_long"] = by_peers.is_long_way(settings.gamma)
    return Evidence(measures, np.empty(0, np.int64), None)


def weigh_roads(
    of_peers: Evidence, by_peers: PeerComparison, asked: Ints, by_roads: RoadComparison, settings: DetourSettings
) -> Evidence:
    """The evidence once the map has been `asked` about some of the rides."""
    ride = asked[by_roads.ride]
    peers = by_peers.take(ride)
    driven, best, _ = by_roads.routes
    over_best = length_ratio(driven.length_m, best.length_m, settings)
    is_much_longer = over_best > _much_longer_ratio(settings)
    is_long_by_roads = (by_roads.score > settings.gamma) & is_much_longer
    is_long_by_peers = peers.is_long_way(settings.gamma)

    # Decisive peers overrule a map that shows no shorter route, or shows one that they did not drive.
    least_share, most_share = _LIKE_PEERS_SHARES
    is_like_peers = (best.length_m > least_share * peers.distance_m) & (best.length_m < most_share * peers.distance_m)
    is_overruled = peers.are_decisive & is_long_by_peers & ~(is_much_longer & is_like_peers)
    peers_count = peers.are_decisive | (peers.peers >= _MANY_PEERS) | is_long_by_roads
    is_long_by_both = is_long_by_peers & is_much_longer & peers_count

    ratio = np.where(is_long_by_both, (peers.ratio + by_roads.score) / 2, by_roads.score)
    measures = measure_routes(by_roads.routes, ratio)
    measures["basis"] = pd.array(np.where(is_long_by_both, "both", "roads"), "str")
    measures["is_too_long"] = is_long_by_roads | is_long_by_both

    kept = np.flatnonzero(~is_overruled)
    all_measures = pd.concat([of_peers.measures.drop(ride[kept]), measures.iloc[kept].set_axis(ride[kept])])
    return Evidence(all_measures.sort_index(), ride[kept], by_roads.routes.take(kept))


def measure_routes(routes: RouteComparison, ratio: Floats) -> pd.DataFrame:
    """The measures of routes on the map. One that is no costlier than the best is its own reference."""
    driven, best, shortest_m = routes
    has_better = best.cost < driven.cost
    reference_m = np.where(has_better, best.length_m, driven.length_m)
    reference_s = np.where(has_better, best.time_s, driven.time_s)
    return _measures(driven.length_m, reference_m, driven.time_s, reference_s, ratio).assign(shortest_m=shortest_m)


def _much_longer_ratio(settings: DetourSettings) -> float:
    return 1 + _MUCH_LONGER_SHARE * (settings.gamma - 1)


def _measures(
    driven_m: Floats, reference_m: Floats, expected_s: Floats, reference_s: Floats, ratio: Floats
) -> pd.DataFrame:
    """Some columns of `anomalies`, and `ratio`: how many times worse than its reference each ride was."""
    return pd.DataFrame(
        {
            "driven_m": driven_m,
            "reference_m": reference_m,
            "expected_s": expected_s,
            "excess_s": np.maximum(expected_s - reference_s, 0),
            "shortest_m": np.nan,
            "ratio": ratio,
        }
    )
