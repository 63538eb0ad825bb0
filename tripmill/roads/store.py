"""Maps in a project's cache. A prepared one is a file of plain arrays, which loads at once and can run no code."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tripmill.roads.grid import SegmentGrid
from tripmill.roads.network import EdgeAccess, Roads
from tripmill.roads.reading import download_graph
from tripmill.roads.shapes import StreetShapes
from tripmill.roads.turns import Turns

_ARRAY_GROUPS: dict[str, Any] = {"shapes": StreetShapes, "grid": SegmentGrid, "turns": Turns, "access": EdgeAccess}
_OTHER_FIELDS = (*_ARRAY_GROUPS, "names", "source", "derived")
_SINGLE_ARRAYS = [field.name for field in fields(Roads) if field.name not in _OTHER_FIELDS]


def save_roads(roads: Roads, path: Path) -> None:
    """Write the file whole, or not at all."""
    arrays = {name: getattr(roads, name) for name in _SINGLE_ARRAYS}
    for group in _ARRAY_GROUPS:
        for name, array in getattr(roads, group)._asdict().items():
            arrays[f"{group}.{name}"] = array
    arrays["names"] = np.frombuffer(json.dumps(roads.names).encode(), np.uint8)

    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        np.savez(file, **arrays)
    draft.replace(path)


def load_roads(path: Path) -> Roads:
    """Read what `save_roads` wrote."""
    with np.load(path, allow_pickle=False) as file:
        attributes = {name: file[name] for name in _SINGLE_ARRAYS}
        for group, named_tuple in _ARRAY_GROUPS.items():
            arrays = [file[f"{group}.{name}"] for name in named_tuple._fields]
            attributes[group] = named_tuple(*arrays)
        attributes["names"] = json.loads(file["names"].tobytes())
    return Roads(**attributes)


def save_download(place: str, path: Path) -> None:
    """Download the roads of a place into a GraphML file."""
    import osmnx

    draft = path.with_suffix(".draft")
    osmnx.save_graphml(download_graph(place), draft)
    draft.replace(path)


def save_edges(edges: pd.DataFrame, path: Path) -> None:
    """Write the table `edges` as GeoParquet, which `read_roads` reads as a map."""
    import geopandas

    lines = geopandas.GeoSeries.from_wkb(edges.geometry.map(bytes), crs=4326)
    draft = path.with_suffix(".draft")
    geopandas.GeoDataFrame(edges, geometry=lines).to_parquet(draft)
    draft.replace(path)
