"""The columns of `anomalies`: the measures of each judged trip, and the lines, places and words of each case."""

import numpy as np
import pandas as pd
import pyarrow as pa

from tripmill.detours.comparison import RouteComparison
from tripmill.kernels import Floats, Ints
from tripmill.ragged import bounds_of, group_of_items, place_in_group
from tripmill.roads import Roads
from tripmill.roads.paths import EdgePaths
from tripmill.roads.shapes import positions_at
from tripmill.roads.wkb import paths_as_wkb

_TRIP_COLUMNS = ["subject", "trip_id", "started_at", "finished_at", "period"]
_WKB = pd.ArrowDtype(pa.large_binary())
_RESULT_TYPES = {
    "detour_score": float,
    "is_detour": bool,
    "reason": "str",
    "explanation": "str",
    "driven_m": float,
    "reference_m": float,
    "excess_m": float,
    "expected_s": float,
    "excess_s": float,
    "shortest_m": float,
    "excess_over_shortest_m": float,
    "parts_lat": float,
    "parts_lon": float,
    "rejoins_lat": float,
    "rejoins_lon": float,
    "via_lat": float,
    "via_lon": float,
    "driven_geometry": _WKB,
    "reference_geometry": _WKB,
    "map_version": "str",
    "model_version": "str",
}


def as_anomalies(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with every column of the table, in its order, and of its type even where a column is wholly empty."""
    return rows.reindex(columns=[*_TRIP_COLUMNS, *_RESULT_TYPES]).astype(_RESULT_TYPES)


def describe_routes(
    comparison: RouteComparison,
    score: Floats,
    reason: np.ndarray,
    roads: Roads,
    via: tuple[Floats, Floats] | None = None,
) -> pd.DataFrame:
    """A row for each trip. `via` is the latitude and longitude of a point that would explain each case, or NaN."""
    driven, best, shortest_m = comparison
    is_case = reason == "detour"
    best_is_reference = (best.cost < driven.cost) | is_case  # otherwise the driven route is its own reference
    reference_m = np.where(best_is_reference, best.length_m, driven.length_m)
    reference_s = np.where(best_is_reference, best.time_s, driven.time_s)
    measures = {
        "driven_m": driven.length_m,
        "reference_m": reference_m,
        "excess_m": driven.length_m - reference_m,
        "expected_s": driven.time_s,
        "excess_s": driven.time_s - reference_s,
        "shortest_m": shortest_m,
        "excess_over_shortest_m": driven.length_m - shortest_m,
    }
    rows = pd.DataFrame({name: values.round(1) for name, values in measures.items()})
    rows["detour_score"] = score.round(4)
    rows["reason"] = reason
    if via is not None:
        rows["via_lat"], rows["via_lon"] = via
    if not is_case.any():
        return rows

    case_rows = np.flatnonzero(is_case)
    cases = _lines_and_places(driven.paths.take(case_rows), best.paths.take(case_rows), roads).set_axis(case_rows)
    cases["explanation"] = [_explanation(case) for case in rows[is_case].to_dict("records")]
    return rows.join(cases)


def _lines_and_places(driven: EdgePaths, best: EdgePaths, roads: Roads) -> pd.DataFrame:
    """Both routes as lines, the junction at which they first part, and the junction at which they last rejoin."""
    shared_at_start = _edges_in_common(driven, best, from_end=False)
    shared_at_end = _edges_in_common(driven, best, from_end=True)
    last_before_parting = driven.bounds[:-1] + shared_at_start - 1
    first_after_rejoining = driven.bounds[1:] - shared_at_end
    parts_lat, parts_lon = positions_at(
        roads.shapes, driven.edge[last_before_parting], driven.to_m[last_before_parting]
    )
    rejoins_lat, rejoins_lon = positions_at(
        roads.shapes, driven.edge[first_after_rejoining], driven.from_m[first_after_rejoining]
    )
    return pd.DataFrame(
        {
            "driven_geometry": paths_as_wkb(roads.shapes, driven),
            "reference_geometry": paths_as_wkb(roads.shapes, best),
            "parts_lat": parts_lat,
            "parts_lon": parts_lon,
            "rejoins_lat": rejoins_lat,
            "rejoins_lon": rejoins_lon,
        }
    )


def _edges_in_common(driven: EdgePaths, best: EdgePaths, *, from_end: bool) -> Ints:
    """How many edges each pair of routes shares at its start, or at its end. They always share the outermost one."""
    shorter_size: Ints = np.minimum(np.diff(driven.bounds), np.diff(best.bounds))

    # Compare the routes of each pair edge by edge, as far as the shorter one goes.
    compared_bounds = bounds_of(shorter_size)
    pair = group_of_items(compared_bounds)
    place = place_in_group(compared_bounds)

    def compared_edges(paths: EdgePaths) -> Ints:
        if from_end:
            last_row = paths.bounds[pair + 1] - 1
            return np.asarray(paths.edge[last_row - place])
        first_row = paths.bounds[pair]
        return np.asarray(paths.edge[first_row + place])

    differs = compared_edges(driven) != compared_edges(best)

    # The count is the first place at which a pair differs, or the whole of the shorter route if it never does.
    in_common = shorter_size.copy()
    np.minimum.at(in_common, pair[differs], place[differs])
    return in_common


def _explanation(case: dict[str, float]) -> str:
    words = (
        f"Drove {case['driven_m'] / 1000:.1f} km where the best route is {case['reference_m'] / 1000:.1f} km and the "
        f"shortest {case['shortest_m'] / 1000:.1f} km. The best usually saves {case['excess_s'] / 60:.1f} min."
    )
    if np.isfinite(case.get("via_lat", np.nan)):
        where = f"{case['via_lat']:.4f}, {case['via_lon']:.4f}"
        words += f" One intermediate point would explain the ride: did the passenger ask to go by way of {where}?"
    return words
