"""A column that holds a whole point or polyline: WKT, WKB, GeoJSON, or a list such as `[[11.4,48.2],[11.5,48.3]]`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.readers import values
from tripmill.readers.cells import cells_of
from tripmill.readers.chunks import Chunk

_LIST_AS_WKT = ((r"\s+", ""), (",", " "), (r"\] \[", ","), (r"^\[\[(.*)\]\]$", r"MULTIPOINT(\1)"))


def with_coordinates(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """The chunks with `x` and `y` in place of any `geometry`, and with a row for each point of a polyline.

    A polyline's time is that of its first point. Each further point counts as a line of the file.
    """
    added_lines = 0
    for chunk in chunks:
        if "geometry" not in chunk.layout.columns:
            yield chunk
            continue
        cells = cells_of([chunk])
        row, x, y = _coordinates(cells["geometry"])
        first_of_row = np.searchsorted(row, np.arange(len(cells)))
        step = np.arange(len(row)) - first_of_row[row]
        table = cells.table.drop_columns(["geometry", "line"])
        added = {"x": x, "y": y, "line": cells["line"].to_numpy()[row] + added_lines + np.arange(len(row)) - row}
        if len(row) > len(cells):
            table = table.take(row)
            if chunk.layout.interval_s:
                added["later_min"] = step * chunk.layout.interval_s / 60
            else:
                added["no_interval"] = np.bincount(row)[row] > 1
        added_lines += len(row) - len(cells)
        columns = tuple("x" if column == "geometry" else column for column in chunk.layout.columns)
        layout = replace(chunk.layout, columns=(*columns, "y"), counts_from_1904=False)
        yield Chunk(layout, table, chunk.subject).with_cells(added)


def _coordinates(cells: pa.Array) -> tuple[np.ndarray, pa.Array, pa.Array]:
    """The row, x and y of every point. A row with none gets one: null if it is empty, and NaN if it is unreadable."""
    import shapely

    shapes = _shapes(cells)
    is_unreadable = shapely.is_missing(shapes) & ~values.is_empty(cells)
    shapes[shapely.get_dimensions(shapes) > 1] = None
    points, row_of_point = shapely.get_coordinates(shapes, return_index=True)
    has_points = np.bincount(row_of_point, minlength=len(cells)) > 0
    row = np.sort(np.concatenate([row_of_point, np.flatnonzero(~has_points)]), kind="stable")
    filled = np.full((2, len(row)), np.nan)
    filled[:, has_points[row]] = points.T
    is_null = ~(has_points | is_unreadable)[row]
    return row, pa.array(filled[0], mask=is_null), pa.array(filled[1], mask=is_null)


def _shapes(cells: pa.Array) -> np.ndarray:
    """Each cell's shape, or None. A file writes all of them in one way, which most of them show."""
    import shapely

    if not pa.types.is_string(cells.type):
        return np.asarray(shapely.from_wkb(cells.to_numpy(zero_copy_only=False), on_invalid="ignore"))
    text = pc.ascii_trim_whitespace(cells)
    starts = pc.utf8_slice_codeunits(text.drop_null(), 0, 1).value_counts().to_pylist()
    start = max(starts, key=lambda found: found["counts"], default={"values": ""})["values"]
    parser = {"0": shapely.from_wkb, "{": shapely.from_geojson}.get(start, shapely.from_wkt)
    if start == "[":
        for pattern, replacement in _LIST_AS_WKT:
            text = pc.replace_substring_regex(text, pattern, replacement)
    elif start == "S":
        text = pc.replace_substring_regex(text, r"^SRID=\d+;", "")
    return np.asarray(parser(text.to_numpy(zero_copy_only=False), on_invalid="ignore"))
