"""Road costs: the time that each edge takes in each period of the week.

Su et al. take the mean over an edge's passages. By default the same mean is made robust, and is built in layers,
each drawn toward the one before: the map, the road class, the class in a period, the edge, the edge in a period.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tripmill.clock import seconds
from tripmill.detours.paths import trip_rows
from tripmill.detours.periods import PERIODS, periods_on
from tripmill.errors import InputError
from tripmill.kernels import Floats, Ints
from tripmill.roads import Roads
from tripmill.roads.tags import CLASSES
from tripmill.settings import Settings
from tripmill.settings.costs import CostSettings

MIN_CONFIDENCE = 0.4  # of a matched route; below it the edges may not be the ones driven
PARKED_S = 240.0  # a passage that loses more than this was parked, not held by a light
CAP_TIMES, CAP_PLUS_S = 3.0, 30.0  # no passage counts as slower than this, or as quicker than a third of its time
PERIOD_PRIOR = 3.0  # an edge's periods differ less than edges do, so it takes this many times the samples to show
_TICKS_PER_S = 1024  # sums of whole ticks are exact, in any order


class Matches(Protocol):
    """What `tripmill.match` returns, or the tables of the same names."""

    @property
    def routes(self) -> pd.DataFrame: ...
    @property
    def traversals(self) -> pd.DataFrame: ...


@dataclass(frozen=True, eq=False, repr=False)
class RoadCosts:
    """A frozen model of travel times. Each matrix has a row for each of `periods`.

    The edges `edge_id` take `time_s`, learned from `samples`. Any other takes its nominal time times the `slowness`
    of its road class.
    """

    alpha: float
    periods: list[str]
    slowness: Floats
    edge_id: Ints
    time_s: Floats
    samples: Ints

    def __repr__(self) -> str:
        return f"RoadCosts({len(self.edge_id):,} edges, {self.samples.sum():,} samples, version {self.version})"

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "RoadCosts":
        """The model that `to_json` gave."""
        kinds = {"slowness": np.float64, "edge_id": np.int64, "time_s": np.float64, "samples": np.int64}
        arrays: dict[str, Any] = {name: np.array(content[name], kind) for name, kind in kinds.items()}
        return cls(**content | arrays)

    def to_json(self) -> dict[str, Any]:
        """The model as plain lists and numbers."""
        return {name: np.asarray(getattr(self, name)).tolist() for name in self.__dataclass_fields__}

    @cached_property
    def version(self) -> str:
        """A digest of the content."""
        digest = blake2b(json.dumps([self.alpha, self.periods]).encode(), digest_size=8)
        for part in (self.slowness, self.edge_id, self.time_s, self.samples):
            digest.update(part.tobytes())
        return digest.hexdigest()

    def cost(self, metres: np.ndarray, time_s: np.ndarray) -> np.ndarray:
        """The paper's cost of a piece of driving."""
        return np.asarray(self.alpha * metres + (1 - self.alpha) * time_s)

    def times_s(self, roads: Roads) -> NDArray[np.float32]:
        """The time over each edge of a map in each period. Single precision halves what a large map takes."""
        time_s = self.slowness.astype(np.float32).take(roads.road_class, axis=1)
        time_s *= roads.length_m / roads.speed_mps
        edge = roads.rows_of(self.edge_id)
        time_s[:, edge[edge >= 0]] = self.time_s[:, edge >= 0]
        return time_s

    def frame(self, roads: Roads) -> pd.DataFrame:
        """A frame like the table `road_costs`."""
        edge, count = roads.rows_of(self.edge_id), len(self.periods)
        metres, time_s = np.repeat(roads.length_m[edge], count), self.time_s.T.ravel()
        columns = {
            "edge_id": np.repeat(self.edge_id, count),
            "period": pd.array(self.periods, "str").take(np.tile(np.arange(count), len(edge))),
            "travel_time_s": time_s,
            "speed_mps": metres / time_s,
            "cost": self.cost(metres, time_s),
            "samples": self.samples.T.ravel(),
            "edge_samples": np.repeat(self.samples.sum(axis=0), count),
        }
        return pd.DataFrame(columns)[np.repeat(edge >= 0, count)]


def learn_costs(matched: Matches, roads: Roads, settings: Settings | None = None) -> RoadCosts:
    """Learn road costs from what `tripmill.match` made of some trips."""
    trips = matched.routes.groupby(["subject", "trip_id"], as_index=False).confidence.min()
    confidence = np.append(trips.confidence, 0)[trip_rows(trips, matched.traversals)]
    return fit_costs(matched.traversals.assign(confidence=confidence), roads, (settings or Settings()).costs)


def fit_costs(traversals: pd.DataFrame, roads: Roads, settings: CostSettings) -> RoadCosts:
    """Road costs from `edge_id, entered_at, left_at, partial` and the `confidence` of the trip, in any order."""
    usable = ~traversals.partial & (traversals.confidence >= MIN_CONFIDENCE * settings.robust)
    passages = traversals.loc[usable, ["edge_id", "entered_at", "left_at"]]
    edge, entered_s = edge_rows(roads, passages), seconds(passages.entered_at)
    periods, period = ["all"], np.zeros(len(edge), np.int64)
    if settings.by_period:
        periods, period = PERIODS, periods_on(roads, edge, entered_s)
    column, seen = pd.factorize(edge, sort=True)
    cell, taken_s = period * len(seen) + column, seconds(passages.left_at) - entered_s
    nominal_s = np.tile(roads.length_m[seen] / roads.speed_mps[seen], (len(periods), 1))

    def fitted(cell: Ints, taken_s: Floats) -> tuple[Floats, Floats, Ints]:
        samples = np.bincount(cell, minlength=nominal_s.size).reshape(nominal_s.shape)
        total_s = np.bincount(cell, np.rint(taken_s * _TICKS_PER_S), nominal_s.size).reshape(nominal_s.shape)
        prior = settings.prior_samples
        return *_layers(total_s / _TICKS_PER_S, samples, nominal_s, roads.road_class[seen], prior), samples

    time_s = nominal_s
    for _ in range(2 if settings.robust else 1):  # the second round caps by what the first learned
        slowness, time_s, samples = fitted(*_tamed(cell, taken_s, time_s) if settings.robust else (cell, taken_s))
    return RoadCosts(
        settings.alpha, periods, slowness.round(4), roads.edge_id[seen], time_s.round(2).clip(min=0.01), samples
    )


def edge_rows(roads: Roads, traversals: pd.DataFrame) -> Ints:
    """The map's row for each traversal."""
    edge = roads.rows_of(traversals.edge_id)
    if (edge < 0).any():
        raise InputError("the trips were matched to another map; pass the roads that tripmill.match was given")
    return edge


def _tamed(cell: Ints, taken_s: Floats, expected_s: Floats) -> tuple[Ints, Floats]:
    usual_s = expected_s.ravel()[cell]
    moving = taken_s < CAP_TIMES * usual_s + PARKED_S
    return cell[moving], taken_s.clip(usual_s / CAP_TIMES, CAP_TIMES * usual_s + CAP_PLUS_S)[moving]


def _layers(total_s: Floats, samples: Ints, nominal_s: Floats, road_class: Ints, prior: float) -> tuple[Floats, Floats]:
    """The slowness of each class, and the time of each edge. Each layer scales the times toward what was seen."""
    time_s, slowness = nominal_s.copy(), np.ones((len(nominal_s), len(CLASSES)))
    period, column = np.divmod(np.arange(nominal_s.size).reshape(nominal_s.shape), max(len(road_class), 1))

    def scale(group: Ints, groups: int, prior: float) -> Floats:
        count, seen_s, expected_s = (
            np.bincount(group.ravel(), part.ravel(), groups) for part in (samples, total_s, samples * time_s)
        )
        ratio = np.divide(seen_s, expected_s, out=np.ones(groups), where=expected_s > 0)
        factor: Floats = 1 + (ratio - 1) * count / np.maximum(count + prior, 1)
        time_s[:] *= factor[group]
        return factor

    slowness *= scale(0 * period, 1, prior)
    slowness *= scale(period, len(slowness), prior)[:, None]
    slowness *= scale(road_class[column], len(CLASSES), prior)
    slowness *= scale(period * len(CLASSES) + road_class, slowness.size, prior).reshape(slowness.shape)
    scale(column, len(road_class), prior)
    scale(period * len(road_class) + column, time_s.size, PERIOD_PRIOR * prior)
    return slowness, time_s
