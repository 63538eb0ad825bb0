"""Lines as they are stored: a list of longitudes and a list of latitudes, which take a sixth of the room of WKB."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.line_strings import VERTEX, line_strings, vertices_of
from tripmill.warehouse.schema import Column


def with_packed_lines(rows: pd.DataFrame, columns: list[Column]) -> pd.DataFrame:
    """The rows with each of these columns of WKB line strings replaced by its two lists, which are null for a null."""
    for column in columns:
        if column.name in rows:
            wkb = pa.chunked_array(pa.array(rows[column.name], pa.large_binary())).combine_chunks()
            vertices, bounds = vertices_of(wkb)
            rows = rows.drop(columns=column.name)
            for name, axis in zip(column.lists, ("lon", "lat"), strict=True):
                lists = pa.LargeListArray.from_arrays(bounds, vertices[axis], mask=wkb.is_null())
                rows[name] = pd.arrays.ArrowExtensionArray(lists)
    return rows


def unpacked(lons: pa.ChunkedArray, lats: pa.ChunkedArray) -> pd.arrays.ArrowExtensionArray:
    """The WKB of stored lines, none of which is null."""
    bounds = np.append(0, np.cumsum(pc.list_value_length(lons).to_numpy(), dtype=np.int64))
    vertices = np.empty(bounds[-1], VERTEX)
    vertices["lon"] = pc.list_flatten(lons).to_numpy()
    vertices["lat"] = pc.list_flatten(lats).to_numpy()
    return line_strings(vertices, bounds)
