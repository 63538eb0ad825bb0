"""Road costs: the time that each edge takes in each period of the week.

Su et al. take the mean over an edge's traversals. By default that mean is made robust here, and is drawn toward the
edge's road class where there are few traversals (see `shrinkage.py`).
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tripmill.arguments import checked_settings
from tripmill.clock import seconds
from tripmill.detours.matches import MIN_CONFIDENCE, MatchedFrames, check_matched, edge_rows, trip_rows
from tripmill.detours.periods import PERIODS, periods_on_edges
from tripmill.detours.shrinkage import shrunken_means
from tripmill.digests import model_version
from tripmill.kernels import Floats, Ints, kernel
from tripmill.matching.selection import trip_mode
from tripmill.roads.network import Roads, checked_roads
from tripmill.settings import Settings
from tripmill.settings.costs import CostSettings

MOST_TRAVERSALS = 5_000_000
"""Costs are learned from at most this many traversals, the newest. Learning from them takes about 0.7 GB."""
_TRAVERSALS_AT_ONCE = 250_000  # this affects only memory and speed

# What `costs.robust` does. The values are judgements; `evaluation.py` measures the error that they give.
_CAP_FACTOR = 3.0  # a traversal counts as at most this many times as slow, or as quick, as expected
_CAP_EXTRA_S = 30.0  # the upper cap is raised by this, so that a short edge keeps most of a wait at a light
_PARKED_EXTRA_S = 240.0  # a vehicle that takes this much more than _CAP_FACTOR allows was parked, and is left out
_ROBUST_ROUNDS = 2  # the first round caps by the nominal times, and the second by what the first has learned

_NOMINAL_MPS = {"walk": 1.35, "bike": 4.5}  # textbook speeds; any other mode takes the speed of the road

_NEEDED_COLUMNS = {
    "routes": ["mode", "confidence"],
    "traversals": ["mode", "edge_id", "entered_at", "left_at", "partial"],
}


@dataclass(frozen=True, eq=False, repr=False)
class RoadCosts:
    """A frozen model of the travel times of one mode. Each matrix has a row for each of `periods`.

    `time_s` and `samples` have a column for each of the edges `edge_id`, which are those that were driven. Any other
    edge takes its nominal time multiplied by `slowness`, which has a column for each road class.
    """

    alpha: float
    """The weight of a metre in a cost. A second has the weight `1 - alpha`."""
    periods: list[str]
    slowness: Floats
    edge_id: Ints
    time_s: Floats
    samples: Ints
    """How many traversals each time was learned from."""
    mode: str = "car"
    others: tuple["RoadCosts", ...] = ()
    """The costs of any other modes that were matched. Trips are judged only in `mode`."""

    def __repr__(self) -> str:
        return f"RoadCosts({len(self.edge_id):,} edges, {self.samples.sum():,} samples, version {self.version})"

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "RoadCosts":
        """The model that `to_json` gave."""
        return cls(
            alpha=content["alpha"],
            periods=content["periods"],
            slowness=np.array(content["slowness"], np.float64),
            edge_id=np.array(content["edge_id"], np.int64),
            time_s=np.array(content["time_s"], np.float64),
            samples=np.array(content["samples"], np.int64),
            mode=content["mode"],
            others=tuple(map(cls.from_json, content["others"])),
        )

    def to_json(self) -> dict[str, Any]:
        """The model as plain lists and numbers."""
        own_fields = [field.name for field in fields(self) if field.name != "others"]
        content = {name: np.asarray(getattr(self, name)).tolist() for name in own_fields}
        return content | {"others": [other.to_json() for other in self.others]}

    def for_mode(self, mode: str) -> "RoadCosts":
        """The costs of a mode. A mode that has none of its own takes these times, as a taxi may take a car's."""
        for costs in (self, *self.others):
            if costs.mode == mode:
                return costs
        return replace(self, mode=mode)

    @cached_property
    def version(self) -> str:
        """A digest of the content."""
        return model_version(self.to_json())

    def cost(self, metres: np.ndarray, time_s: np.ndarray) -> np.ndarray:
        """The paper's cost of driving so many metres in so many seconds."""
        return np.asarray(self.alpha * metres + (1 - self.alpha) * time_s)

    def times_s(self, roads: Roads) -> NDArray[np.float32]:
        """The time over each edge of a map in each period. Single precision halves the memory for a large map."""
        time_s = self.slowness.astype(np.float32).take(roads.road_class, axis=1)
        time_s *= nominal_times_s(roads, self.mode)
        edge = roads.rows_of(self.edge_id)
        is_on_map = edge >= 0
        time_s[:, edge[is_on_map]] = self.time_s[:, is_on_map]
        return time_s

    def frame(self, roads: Roads) -> pd.DataFrame:
        """A frame like the table `road_costs`, with a row for each mode, each edge that it used, and each period."""
        return pd.concat([costs.own_rows(roads) for costs in (self, *self.others)], ignore_index=True)

    def own_rows(self, roads: Roads) -> pd.DataFrame:
        """The rows of `frame` for this mode alone."""
        period_count = len(self.periods)
        edge = np.repeat(roads.rows_of(self.edge_id), period_count)
        period = np.tile(np.arange(period_count), len(self.edge_id))
        length_m = roads.length_m[edge]
        time_s = self.time_s.T.ravel()
        rows = pd.DataFrame(
            {
                "edge_id": np.repeat(self.edge_id, period_count),
                "mode": pd.array([self.mode], "str").repeat(len(edge)),
                "period": pd.array(self.periods, "str").take(period),
                "travel_time_s": time_s,
                "speed_mps": length_m / time_s,
                "cost": self.cost(length_m, time_s),
                "samples": self.samples.T.ravel(),
                "edge_samples": np.repeat(self.samples.sum(axis=0), period_count),
            }
        )
        return rows[edge >= 0]


def nominal_times_s(roads: Roads, mode: str) -> Floats:
    """The time over each edge before anything is learned."""
    return np.asarray(roads.length_m / _NOMINAL_MPS.get(mode, roads.speed_mps))


def learn_costs(matched: MatchedFrames, roads: Roads, settings: Settings | None = None) -> RoadCosts:
    """Learn road costs from the result of `tripmill.match`. As in a run, only the newest 5 million traversals count."""
    check_matched(matched, _NEEDED_COLUMNS)
    roads = checked_roads(roads)
    settings = checked_settings(settings)

    traversals = _newest(matched.traversals)
    confidence = np.zeros(len(traversals))
    for mode, routes in matched.routes.groupby("mode"):
        trips = routes.groupby(["subject", "trip_id"], as_index=False).confidence.min()
        trip = trip_rows(trips, traversals)
        has_route = (trip >= 0) & (traversals["mode"] == mode).to_numpy()
        confidence[has_route] = trips.confidence.to_numpy()[trip[has_route]]
    judged_mode = getattr(matched, "trip_mode", trip_mode(settings))
    return fit_costs_by_mode(traversals.assign(confidence=confidence), roads, settings.costs, judged_mode)


def _newest(traversals: pd.DataFrame) -> pd.DataFrame:
    """The newest MOST_TRAVERSALS, and any others that were entered at the same time as the oldest of those."""
    surplus = len(traversals) - MOST_TRAVERSALS
    if surplus <= 0:
        return traversals
    entered_s = seconds(traversals.entered_at)
    oldest_kept_s = np.partition(entered_s, surplus)[surplus]
    return traversals[entered_s >= oldest_kept_s]


def fit_costs_by_mode(traversals: pd.DataFrame, roads: Roads, settings: CostSettings, judged_mode: str) -> RoadCosts:
    """The costs of the mode that is judged, which hold those of each other mode among the traversals."""
    other_modes = sorted(set(traversals["mode"].unique()) - {judged_mode})
    others = tuple(fit_costs(traversals, roads, settings, mode) for mode in other_modes)
    return replace(fit_costs(traversals, roads, settings, judged_mode), others=others)


def fit_costs(traversals: pd.DataFrame, roads: Roads, settings: CostSettings, mode: str) -> RoadCosts:
    """One mode's costs from `mode, edge_id, entered_at, left_at, partial` and the trip's `confidence`, in any order."""
    period_names = PERIODS if settings.by_period else ["all"]
    driven_edges, cell, taken_s = _samples(traversals, roads, settings, mode)
    nominal_s = np.tile(nominal_times_s(roads, mode)[driven_edges], (len(period_names), 1))
    road_class = roads.road_class[driven_edges]

    if settings.robust:
        expected_s = nominal_s
        for _ in range(_ROBUST_ROUNDS):
            kept_cell, capped_s = _winsorised(cell, taken_s, expected_s.ravel())
            estimates = shrunken_means(kept_cell, capped_s, nominal_s, road_class, settings.prior_samples)
            expected_s = estimates.time_s
    else:
        estimates = shrunken_means(cell, taken_s, nominal_s, road_class, settings.prior_samples)

    # Rounding keeps the stored model short. No time may round to zero, because speeds are found by dividing by it.
    return RoadCosts(
        alpha=settings.alpha,
        periods=period_names,
        slowness=estimates.slowness.round(4),
        edge_id=roads.edge_id[driven_edges],
        time_s=estimates.time_s.round(2).clip(min=0.01),
        samples=estimates.samples,
        mode=mode,
    )


def _samples(traversals: pd.DataFrame, roads: Roads, settings: CostSettings, mode: str) -> tuple[Ints, Ints, Floats]:
    """The edges that were driven, and the cell and the seconds of each usable traversal.

    A cell is an index in a flattened matrix that has a row for each period, and a column for each of those edges.
    """
    firsts = range(0, max(len(traversals), 1), _TRAVERSALS_AT_ONCE)
    parts = (_usable(traversals[first : first + _TRAVERSALS_AT_ONCE], roads, settings, mode) for first in firsts)
    edge, period, taken_s = map(np.concatenate, zip(*parts, strict=True))
    is_driven = np.bincount(edge, minlength=len(roads.length_m)) > 0
    column_of_edge = np.cumsum(is_driven) - 1
    cell = period * np.int64(is_driven.sum())
    cell += column_of_edge[edge]
    return np.flatnonzero(is_driven), cell, taken_s


def _usable(traversals: pd.DataFrame, roads: Roads, settings: CostSettings, mode: str) -> tuple[np.ndarray, ...]:
    """The edge, the period and the seconds of each traversal that costs may be learned from."""
    least_confidence = MIN_CONFIDENCE if settings.robust else 0.0
    is_usable = (traversals["mode"] == mode) & ~traversals.partial & (traversals.confidence >= least_confidence)
    usable = traversals.loc[is_usable, ["edge_id", "entered_at", "left_at"]]
    edge = edge_rows(roads, usable.edge_id)
    entered_s = seconds(usable.entered_at)
    period = periods_on_edges(roads, edge, entered_s) if settings.by_period else np.zeros(len(edge))
    return edge.astype(np.int32), period.astype(np.int8), seconds(usable.left_at) - entered_s


@kernel
def _winsorised(cell: Ints, taken_s: Floats, expected_s: Floats) -> tuple[Ints, Floats]:
    """The samples without those of parked vehicles, and with each time held near its cell's expected time."""
    kept_cell = np.empty_like(cell)
    capped_s = np.empty_like(taken_s)
    count = 0
    for sample in range(len(cell)):
        usual_s = expected_s[cell[sample]]
        if taken_s[sample] < _CAP_FACTOR * usual_s + _PARKED_EXTRA_S:
            kept_cell[count] = cell[sample]
            capped_s[count] = min(max(taken_s[sample], usual_s / _CAP_FACTOR), _CAP_FACTOR * usual_s + _CAP_EXTRA_S)
            count += 1
    return kept_cell[:count], capped_s[:count]
