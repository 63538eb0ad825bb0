"""Regions as rows of `pois`: an id, counts, a level of importance and an outline."""

import numpy as np
import pandas as pd
import shapely

from tripmill.clock import seconds
from tripmill.ids import content_ids
from tripmill.kernels import Floats
from tripmill.pois.dmdo import Regions
from tripmill.pois.grid import squares

LEVELS = pd.Index(["low", "medium", "high"])
# Added to the time in an id, since one subject can do two of these at one instant.
_KIND_S = {"stop": 0.0, "pick_up": 1e-6, "drop_off": 2e-6, "stop_point": 3e-6}
_DECIMALS = 7  # of a degree: a centimetre


def described(regions: Regions, visits: pd.DataFrame, evidence: pd.DataFrame) -> pd.DataFrame:
    """One row for each region, in their order. Both frames have a `region` column, and no row outside one."""
    index = pd.RangeIndex(len(regions.lat))
    known = ["region", "subject", "started_at", "kind"]
    present = pd.concat([rows[known] for rows in (visits, evidence)])
    first = pd.concat([_earliest(rows[known]) for rows in (visits, evidence)])
    first = first.drop_duplicates("region").sort_values("region")  # a stop point stands in where nobody stopped
    kinds = visits.kind.to_numpy()
    return pd.DataFrame(
        {
            "poi_id": content_ids(
                "p", first.subject, seconds(first.started_at) + first.kind.map(_KIND_S).to_numpy(float)
            ),
            "name": pd.Series(None, index, "str"),
            "lat": regions.lat.round(_DECIMALS),
            "lon": regions.lon.round(_DECIMALS),
            "subjects": present.groupby("region").subject.nunique(),
            "visits": np.bincount(visits.region, minlength=len(index)),
            "pick_ups": np.bincount(visits.region[kinds == "pick_up"], minlength=len(index)),
            "drop_offs": np.bincount(visits.region[kinds == "drop_off"], minlength=len(index)),
            "typical_stay_s": visits[kinds == "stop"].groupby("region").duration_s.median(),
            "evidence": regions.evidence.round(3),
            "rank": np.argsort(np.argsort(-regions.evidence, kind="stable")) + 1,
            "importance": _levels(regions.evidence),
            "geometry": shapely.to_wkb(outlines(regions)),
        },
        index,
    )


def _earliest(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that open each region, with ties in order."""
    return rows[rows.started_at == rows.groupby("region").started_at.transform("min")].sort_values(["subject", "kind"])


def _levels(evidence: Floats) -> pd.Index:
    """Head/tail breaks: a few places hold most of the evidence, so cut at the mean, and again at the mean above it."""
    level = np.zeros(len(evidence), np.int64)
    for reached in range(len(LEVELS) - 1):
        head = evidence[level == reached]
        level += evidence * len(head) >= head.sum() - 1e-9
    return LEVELS[level]


def outlines(regions: Regions) -> np.ndarray:
    """Each region's dilated cells as one shape. A square that passes the 180th meridian continues on its other side."""
    edges = squares(regions.cells.grid, regions.cells.keys, regions.width).round(_DECIMALS)
    turned = np.concatenate([edges + np.array([turn, 0, turn, 0]) for turn in (-360, 0, 360)]).clip(-180, 180)
    region = np.tile(regions.region, 3)
    shown = np.flatnonzero(turned[:, 0] < turned[:, 2])
    shown = shown[np.argsort(region[shown], kind="stable")]
    shapes = np.empty(len(regions.lat), object)
    shapely.geometrycollections(shapely.box(*turned[shown].T), indices=region[shown], out=shapes)
    merged: np.ndarray = shapely.union_all(shapes[:, None], axis=1)
    return merged
