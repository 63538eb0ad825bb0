"""How good the costs are on held-out vehicles, and how well the cases agree with verdicts."""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.detours.costs import RoadCosts, fit_costs, nominal_times_s
from tripmill.detours.matches import MIN_CONFIDENCE, edge_rows
from tripmill.detours.periods import periods_on_edges
from tripmill.kernels import Floats
from tripmill.roads import Roads
from tripmill.settings.costs import CostSettings

_HELD_OUT_EVERY = 5  # vehicles, which gives the customary split of 80 to 20
_SHORTEST_ROUTE_S = 120.0  # one red light can double the time of a shorter route


def held_out_errors(traversals: pd.DataFrame, roads: Roads, settings: CostSettings, mode: str) -> dict[str, float]:
    """The mean absolute error of route times on a fifth of the vehicles, with costs learned from the others.

    Two baselines stand beside it. `road_class` uses the nominal speeds, which the map gives by class of road, and
    `fitted_road_class` scales those by class and period. `error_cut` is the share of the `road_class` error that
    learning removes.

    `traversals` has that table's rows for one mode, and the trip's `confidence`. One vehicle gives no figures.
    """
    vehicle, vehicles = pd.factorize(traversals.subject, sort=True)
    is_held_out = vehicle % _HELD_OUT_EVERY == 0
    test = traversals[is_held_out & (traversals.confidence >= MIN_CONFIDENCE)]
    route = test.groupby(["subject", "trip_id", "piece"]).ngroup().to_numpy()
    taken_s = np.bincount(route, seconds(test.left_at) - seconds(test.entered_at))
    is_long_enough = taken_s >= _SHORTEST_ROUTE_S
    if len(vehicles) < 2 or not is_long_enough.any():
        return {}

    costs = fit_costs(traversals[~is_held_out], roads, settings, mode)
    figures = {}
    for name, predicted_s in _predicted_times_s(test, roads, costs).items():
        error_s = np.abs(np.bincount(route, predicted_s) - taken_s)
        figures[f"{name}_error_s"] = round(float(error_s[is_long_enough].mean()), 2)
    baseline_error_s = max(figures["road_class_error_s"], 0.01)  # it may have been rounded to zero
    figures["error_cut"] = 1 - figures["learned_error_s"] / baseline_error_s
    figures["routes"] = float(is_long_enough.sum())
    return figures


def _predicted_times_s(traversals: pd.DataFrame, roads: Roads, costs: RoadCosts) -> dict[str, Floats]:
    """The time of each traversal by the learned costs, and by each baseline."""
    edge = edge_rows(roads, traversals.edge_id)
    length_m = traversals.length_m.to_numpy()
    period = np.zeros(len(edge), np.int64)
    if len(costs.periods) > 1:
        period = periods_on_edges(roads, edge, seconds(traversals.entered_at))
    nominal_s = nominal_times_s(roads, costs.mode)[edge] * length_m / roads.length_m[edge]
    return {
        "learned": costs.times_s(roads)[period, edge] * length_m / roads.length_m[edge],
        "road_class": nominal_s,
        "fitted_road_class": nominal_s * costs.slowness[period, roads.road_class[edge]],
    }


def agreement(flagged: pd.Series, confirmed: pd.Series) -> dict[str, float]:
    """The precision, recall and F1 of the cases, given which trips truly were detours. A share of nothing is NaN."""
    hits = int((flagged & confirmed).sum())
    flagged_count = int(flagged.sum())
    confirmed_count = int(confirmed.sum())
    return {
        "precision": _share(hits, flagged_count),
        "recall": _share(hits, confirmed_count),
        "f1": _share(2 * hits, flagged_count + confirmed_count),
    }


def _share(part: int, whole: int) -> float:
    return part / whole if whole else np.nan
