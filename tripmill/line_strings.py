"""Line strings as WKB, to and from flat arrays of points, with no Python object for each line."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# The layout of a line string, from the OGC's Simple Features standard.
_HEADER = np.dtype([("is_little_endian", "u1"), ("geometry_type", "<u4"), ("vertex_count", "<u4")])
VERTEX = np.dtype([("lon", "<f8"), ("lat", "<f8")])
_LINE_STRING = 2


def line_strings(vertices: NDArray[np.void], vertex_bounds: NDArray[np.int64]) -> pd.arrays.ArrowExtensionArray:
    """A line through the vertices between each two bounds."""
    headers = np.empty(len(vertex_bounds) - 1, _HEADER)
    headers["is_little_endian"] = 1
    headers["geometry_type"] = _LINE_STRING
    headers["vertex_count"] = np.diff(vertex_bounds)
    header_bytes = _as_binary(headers, np.arange(len(headers) + 1))
    vertex_bytes = _as_binary(vertices, vertex_bounds)
    no_separator = pa.scalar(b"", pa.large_binary())
    return pd.arrays.ArrowExtensionArray(pc.binary_join_element_wise(header_bytes, vertex_bytes, no_separator))


def _as_binary(records: NDArray[np.void], bounds: NDArray[np.int64]) -> pa.Array:
    """The bytes of each group of records, without a copy."""
    byte_bounds = bounds * records.itemsize
    buffers = [None, pa.py_buffer(byte_bounds), pa.py_buffer(records)]
    return pa.Array.from_buffers(pa.large_binary(), len(bounds) - 1, buffers)


def vertices_of(wkb: pa.Array) -> tuple[NDArray[np.void], NDArray[np.int64]]:
    """The reverse of `line_strings`. A null has no vertices."""
    points = pc.binary_replace_slice(wkb.fill_null(b""), 0, _HEADER.itemsize, b"")
    _, byte_bounds, content = points.buffers()
    bounds = np.frombuffer(byte_bounds, np.int64, len(wkb) + 1) // VERTEX.itemsize
    return np.frombuffer(content, VERTEX, bounds[-1]), bounds
