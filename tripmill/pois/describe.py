"""Regions as rows of `pois`, each with an id, counts, a level of importance and an outline."""

import numpy as np
import pandas as pd
import shapely

from tripmill.clock import seconds
from tripmill.ids import content_ids
from tripmill.kernels import Floats
from tripmill.pois.dmdo import Regions
from tripmill.pois.grid import DEGREE_DECIMALS, squares
from tripmill.warehouse.connection import query_frames

IMPORTANCE_LEVELS = pd.Index(["low", "medium", "high"])
# An id is made from a subject and a time. One subject can do two of these at one instant, so each shifts the time.
_ID_SHIFTS_S = {"stop": 0.0, "pick_up": 1e-6, "drop_off": 2e-6, "stop_point": 3e-6, "turnaround": 4e-6}
_ROUNDING_ERROR = 1e-9
_COUNTED_COLUMNS = ["subject", "kind", "status", "duration_s"]


def described(regions: Regions, visits: pd.DataFrame, evidence: pd.DataFrame) -> pd.DataFrame:
    """One row for each region, in their order. Every row of `visits` and `evidence` must have its `region`."""
    index = pd.RangeIndex(len(regions.lat))
    columns = {
        "poi_id": _ids(visits, evidence),
        "name": pd.Series(None, index, "str"),
        "lat": regions.lat.round(DEGREE_DECIMALS),
        "lon": regions.lon.round(DEGREE_DECIMALS),
        "evidence": regions.evidence.round(3),
        "geometry": shapely.to_wkb(outlines(regions)),
    }
    pois = pd.DataFrame(columns, index)
    visits = visits[_COUNTED_COLUMNS].assign(poi_id=pois.poi_id.array[visits.region])
    sightings = evidence[["subject"]].assign(poi_id=pois.poi_id.array[evidence.region])
    return with_counts(pois, query_frames("pois/counts", visits=visits, sightings=sightings))


def with_counts(pois: pd.DataFrame, counts: pd.DataFrame) -> pd.DataFrame:
    """The pois with the columns of `sql/pois/counts.sql`. A poi that has no row there counts nothing."""
    counts = counts.set_index("poi_id").reindex(pois.poi_id).set_axis(pois.index)
    whole_numbers = counts.drop(columns="typical_stay_s").fillna(0).astype(np.int64)
    return pois.assign(**whole_numbers, typical_stay_s=counts.typical_stay_s)


def ranked(pois: pd.DataFrame) -> pd.DataFrame:
    """The rows of `described` in order of evidence, each with its `rank` and its `importance`.

    Depots come last, and are of low importance, however long the fleet stands there.
    """
    pois = pois.sort_values("evidence", ascending=False, kind="stable")
    is_depot = pois.reindex(columns=["kind"]).kind == "depot"
    others = pois[~is_depot].assign(importance=_importance(pois.evidence[~is_depot].to_numpy()))
    pois = pd.concat([others, pois[is_depot].assign(importance=IMPORTANCE_LEVELS[0])], ignore_index=True)
    return pois.assign(rank=pois.index + 1)


def _ids(visits: pd.DataFrame, evidence: pd.DataFrame) -> pd.Index:
    """Each region's id, from its earliest visit, or from its earliest evidence if it has no visit."""
    candidates = pd.concat([_earliest(visits), _earliest(evidence)])
    first = candidates.drop_duplicates("region").sort_values("region")
    shift_s = first.kind.map(_ID_SHIFTS_S).to_numpy(float)
    return content_ids("p", first.subject, seconds(first.started_at) + shift_s)


def _earliest(rows: pd.DataFrame) -> pd.DataFrame:
    """The earliest rows of each region. Those that tie are in order of subject and kind."""
    is_earliest = rows.started_at == rows.groupby("region").started_at.transform("min")
    return rows.loc[is_earliest, ["region", "subject", "started_at", "kind"]].sort_values(["subject", "kind"])


def _importance(evidence: Floats) -> pd.Index:
    """Head/tail breaks, which suit a few places that hold most of the evidence.

    The places at or above the mean move up a level. Among those, the places at or above their own mean do so again.
    """
    level = np.zeros(len(evidence), np.int64)
    for head_level in range(len(IMPORTANCE_LEVELS) - 1):
        head = evidence[level == head_level]
        reaches_mean = evidence * len(head) >= head.sum() - _ROUNDING_ERROR
        level += reaches_mean
    return IMPORTANCE_LEVELS[level]


def outlines(regions: Regions) -> np.ndarray:
    """Each region's dilated cells as one shape. A square that passes the 180th meridian goes on at its other side."""
    boxes = squares(regions.cells.grid, regions.cells.keys, regions.width).round(DEGREE_DECIMALS)
    # Copy every square a whole turn to the west and to the east, and keep the parts that lie on the map.
    copies = [boxes + np.array([turn, 0, turn, 0]) for turn in (-360, 0, 360)]
    boxes = np.concatenate(copies).clip(-180, 180)
    region = np.tile(regions.region, len(copies))
    west, _, east, _ = boxes.T
    on_map = np.flatnonzero(west < east)
    on_map = on_map[np.argsort(region[on_map], kind="stable")]

    collections = np.empty(len(regions.lat), object)
    shapely.geometrycollections(shapely.box(*boxes[on_map].T), indices=region[on_map], out=collections)
    shapes: np.ndarray = shapely.union_all(collections[:, None], axis=1)
    return shapes
