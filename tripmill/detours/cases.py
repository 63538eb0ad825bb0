"""How a driven route compares with the best one, and how a case explains itself."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from tripmill.detours.paths import owners, picked
from tripmill.detours.referee import Measured
from tripmill.kernels import Floats, Ints
from tripmill.roads import Roads
from tripmill.roads.shapes import Stretches, lines, positions_at
from tripmill.settings.detours import DetourSettings

_MEASURES = ["driven_m", "reference_m", "excess_m", "expected_s", "excess_s", "shortest_m", "excess_over_shortest_m"]
_PLACES = [f"{place}_{axis}" for place in ("parts", "rejoins", "via") for axis in ("lat", "lon")]
COLUMNS = {
    **dict.fromkeys(["subject", "trip_id", "started_at", "finished_at", "period"]),
    **{"detour_score": float, "is_detour": bool, "reason": "str", "explanation": "str"},
    **dict.fromkeys(_MEASURES + _PLACES, float),
    **dict.fromkeys(["driven_geometry", "reference_geometry"], pd.ArrowDtype(pa.large_binary())),
    **dict.fromkeys(["map_version", "model_version"], "str"),
}
"""The columns of `anomalies`, with the types of those that may be wholly empty."""


class Comparison(NamedTuple):
    """Driven routes, the best between the same ends, and the length of the shortest where that was sought."""

    driven: Measured
    best: Measured
    shortest_m: Floats

    def score(self, settings: DetourSettings) -> Floats:
        """The lesser of the ratios of cost and of length, from 1: the shortest route is honest too, however slow."""
        cost_ratio = (self.driven.cost / self.best.cost.clip(min=1)).clip(min=1)
        return np.asarray(np.fmin(cost_ratio, length_ratio(self.driven.metres, self.shortest_m, settings)))

    def take(self, rows: Ints) -> "Comparison":
        return Comparison(self.driven.take(rows), self.best.take(rows), self.shortest_m[rows])

    def kinder(self, other: "Comparison", settings: DetourSettings) -> "Comparison":
        """Of two readings of each trip, the one that scores lower."""
        shortest_m, count = np.concatenate([self.shortest_m, other.shortest_m]), len(self.shortest_m)
        both = Comparison(self.driven.plus(other.driven), self.best.plus(other.best), shortest_m)
        return both.take(np.arange(count) + count * (other.score(settings) < self.score(settings)))


def length_ratio(driven_m: Floats, shortest_m: Floats, settings: DetourSettings) -> Floats:
    """How many times longer each route is than the shortest, from 1. A lap of a block says little on a short ride."""
    return 1 + np.maximum(driven_m - shortest_m, 0) / np.maximum(shortest_m, settings.short_ride_m)


def describe(
    compared: Comparison, score: Floats, reason: np.ndarray, roads: Roads, via: Floats | None = None
) -> pd.DataFrame:
    """The measures of each route. A `detour` also gets its lines, places and words. `via` is rows of lat and lon."""
    driven, best, shortest_m = compared
    better = (best.cost < driven.cost) | (reason == "detour")
    reference_m, reference_s = np.where(better, [best.metres, best.time_s], [driven.metres, driven.time_s])
    measures = driven.metres, reference_m, driven.metres - reference_m, driven.time_s, driven.time_s - reference_s
    columns = dict(zip(_MEASURES, np.round([*measures, shortest_m, driven.metres - shortest_m], 1), strict=True))
    if via is not None:
        columns["via_lat"], columns["via_lon"] = via
    verdicts = pd.DataFrame({"detour_score": score.round(4), "reason": reason, **columns})
    case = np.flatnonzero(reason == "detour")
    if not len(case):
        return verdicts
    cases = _drawn(picked(driven.paths, case), picked(best.paths, case), roads).set_axis(case)
    cases["explanation"] = [_explanation(row) for row in verdicts.join(cases, how="right").to_dict("records")]
    return verdicts.join(cases)


def _drawn(driven: Stretches, best: Stretches, roads: Roads) -> pd.DataFrame:
    """Both lines, and the junctions at which their common beginning ends and their common ending begins."""
    parts = driven.bounds[:-1] + _in_common(driven, best, driven.bounds[:-1], best.bounds[:-1], 1) - 1
    rejoins = driven.bounds[1:] - _in_common(driven, best, driven.bounds[1:] - 1, best.bounds[1:] - 1, -1)
    columns = {"driven_geometry": lines(roads.shapes, driven), "reference_geometry": lines(roads.shapes, best)}
    for name, row, offset_m in (("parts", parts, driven.to_m), ("rejoins", rejoins, driven.from_m)):
        columns[f"{name}_lat"], columns[f"{name}_lon"] = positions_at(roads.shapes, driven.edge[row], offset_m[row])
    return pd.DataFrame(columns)


def _in_common(driven: Stretches, best: Stretches, driven_from: Ints, best_from: Ints, step: int) -> Ints:
    """How many edges each pair of routes shares from one end, which is at least the end's own."""
    sizes, pair = np.diff(driven.bounds), owners(best.bounds)
    place = np.arange(len(pair)) - best.bounds[pair]
    mine = driven.edge[driven_from[pair] + step * np.minimum(place, sizes[pair] - 1)]
    shared: Ints = np.minimum(sizes, np.diff(best.bounds))
    differs = mine != best.edge[best_from[pair] + step * place]
    np.minimum.at(shared, pair[differs], place[differs])
    return shared


def _explanation(case: dict[str, float]) -> str:
    words = (
        f"Drove {case['driven_m'] / 1000:.1f} km where the best route is {case['reference_m'] / 1000:.1f} km and the "
        f"shortest {case['shortest_m'] / 1000:.1f} km. The best usually saves {case['excess_s'] / 60:.1f} min."
    )
    if np.isfinite(case.get("via_lat", np.nan)):
        where = f"{case['via_lat']:.4f}, {case['via_lon']:.4f}"
        words += f" One intermediate point would explain the ride: did the passenger ask to go by way of {where}?"
    return words
