"""How good the costs and the cases are: against held-out vehicles, and against verdicts."""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.detours.costs import MIN_CONFIDENCE, edge_rows, fit_costs
from tripmill.detours.periods import periods_on
from tripmill.roads import Roads
from tripmill.settings.costs import CostSettings

HELD_OUT_EVERY = 5  # vehicles
SHORTEST_S = 120.0  # the time of a shorter route is mostly chance


def held_out_errors(traversals: pd.DataFrame, roads: Roads, settings: CostSettings) -> dict[str, float]:
    """The mean absolute error of route times on a fifth of the vehicles, with costs learned from the others.

    Beside it stand the map's road-class speeds, and those speeds after learning how slow each class really is.
    `traversals` has that table's columns and the trip's `confidence`. Nothing comes of fewer than two vehicles.
    """
    vehicle, vehicles = pd.factorize(traversals.subject, sort=True)
    held_out = vehicle % HELD_OUT_EVERY == 0
    test = traversals[held_out & (traversals.confidence >= MIN_CONFIDENCE)]
    route = test.groupby(["subject", "trip_id", "piece"]).ngroup().to_numpy()
    taken_s = np.bincount(route, seconds(test.left_at) - seconds(test.entered_at))
    timed = taken_s >= SHORTEST_S
    if len(vehicles) < 2 or not timed.any():
        return {}
    costs, edge, metres = fit_costs(traversals[~held_out], roads, settings), edge_rows(roads, test), test.length_m
    period, nominal_s = (
        periods_on(roads, edge, seconds(test.entered_at)) * settings.by_period,
        metres / roads.speed_mps[edge],
    )
    predictions_s = {
        "learned": costs.times_s(roads)[period, edge] * metres / roads.length_m[edge],
        "road_class": nominal_s,
        "fitted_road_class": nominal_s * costs.slowness[period, roads.road_class[edge]],
    }
    figures = {
        f"{name}_error_s": round(float(np.abs(np.bincount(route, time_s) - taken_s)[timed].mean()), 2)
        for name, time_s in predictions_s.items()
    }
    cut = 1 - figures["learned_error_s"] / max(figures["road_class_error_s"], 0.01)
    return figures | {"error_cut": cut, "routes": float(timed.sum())}


def agreement(flagged: pd.Series, true: pd.Series) -> dict[str, float]:
    """Precision, recall and F1 of the cases, given which trips truly were detours. Each is NaN if it has no base."""
    hits, claimed, wanted = int((flagged & true).sum()), int(flagged.sum()), int(true.sum())
    shares = {"precision": (hits, claimed), "recall": (hits, wanted), "f1": (2 * hits, claimed + wanted)}
    return {name: part / whole if whole else np.nan for name, (part, whole) in shares.items()}
