"""Lines as they are stored: a list of longitudes and a list of latitudes, which take a sixth of the room of WKB."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.warehouse.schema import Column

_HEADER_BYTES = 9  # of a line string's WKB: the byte order, the type and the number of points
_POINT_BYTES = 16


def with_packed_lines(rows: pd.DataFrame, columns: list[Column]) -> pd.DataFrame:
    """The rows with each of these columns of WKB line strings replaced by its two lists."""
    for column in columns:
        if column.name in rows:
            lists = _coordinate_lists(pa.chunked_array(pa.array(rows[column.name], pa.large_binary())).combine_chunks())
            packed = dict(zip(column.lists, map(pd.arrays.ArrowExtensionArray, lists), strict=True))
            rows = rows.drop(columns=column.name).assign(**packed)
    return rows


def _coordinate_lists(wkb: pa.Array) -> list[pa.Array]:
    """The longitudes, and the latitudes, of each line. Both are null where there is no line."""
    points = pc.binary_replace_slice(wkb.fill_null(b""), 0, _HEADER_BYTES, b"")
    _, byte_bounds, content = points.buffers()
    bounds = np.frombuffer(byte_bounds, np.int64, len(wkb) + 1) // _POINT_BYTES
    lon_and_lat = np.frombuffer(content, "<f8", 2 * bounds[-1]).reshape(-1, 2).T
    return [pa.LargeListArray.from_arrays(bounds, values, mask=wkb.is_null()) for values in lon_and_lat]
