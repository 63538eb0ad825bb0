"""A column that holds a whole point or polyline: WKT, WKB, GeoJSON, or a list such as `[[11.4,48.2],[11.5,48.3]]`."""

from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.kernels import Ints
from tripmill.readers import values
from tripmill.readers.cells import CellTable, cells_of
from tripmill.readers.chunks import Chunk
from tripmill.readers.layouts import Layout


def with_coordinates(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """The chunks with `x` and `y` in place of any `geometry`, and with a fix for each point of a polyline.

    Each further point of a polyline counts as a line of the file.
    """
    added_lines = 0
    for chunk in chunks:
        layout = chunk.layout
        if "geometry" not in layout.columns:
            yield chunk
            continue
        cells = cells_of([chunk])
        row, x, y = _coordinates(cells["geometry"], layout)
        added_before = added_lines + np.arange(len(row)) - row
        added = {"x": x, "y": y, "line": cells["line"].to_numpy()[row] + added_before}
        table = cells.table.drop_columns("geometry")
        if layout.role == "gps":
            added |= _times_of_points(cells, row)
        added_lines += len(row) - len(cells)
        columns = tuple("x" if column == "geometry" else column for column in layout.columns)
        layout = replace(layout, columns=(*columns, "y"), counts_from_1904=False)
        yield Chunk(layout, table.take(row) if len(row) > len(cells) else table, chunk.subject).with_cells(added)


def _times_of_points(cells: CellTable, row: Ints) -> dict[str, object]:
    """The columns that time each point: by its row's list of times, or by the interval from its row's one time."""
    time = cells[cells.layout.time_column]
    has_lists = pa.types.is_string(time.type) and pc.any(pc.starts_with(time, "[")).as_py()
    if len(row) == len(cells) and not has_lists:
        return {}
    point_count = np.bincount(row)[row]
    place_in_row = np.arange(len(row)) - np.searchsorted(row, np.arange(len(cells)))[row]
    if has_lists:
        lists = pc.split_pattern(pc.replace_substring_regex(time.fill_null(""), "[][\"']", ""), ",")
        offsets = lists.offsets.to_numpy()
        has_one_each = np.diff(offsets)[row] == point_count
        return {cells.layout.time_column: lists.values.take(pa.array(offsets[row] + place_in_row, mask=~has_one_each))}
    if cells.layout.interval_s:
        return {"later_min": place_in_row * cells.layout.interval_s / 60}
    return {"no_interval": point_count > 1}


def _coordinates(cells: pa.Array, layout: Layout) -> tuple[Ints, pa.Array, pa.Array]:
    """The row, x and y of every point. A row with none gets one: null if it is empty, and NaN if it is unreadable."""
    import shapely

    header = layout.headers[layout.columns.index("geometry")] if layout.headers else ""
    shapes = _shapes(cells, may_be_encoded="polyline" in header.lower())
    is_unreadable = shapely.is_missing(shapes) & ~values.is_empty(cells)
    shapes[shapely.get_dimensions(shapes) > 1] = None
    if layout.role == "diary":  # only a stay's one position is of use
        shapes[shapely.get_num_coordinates(shapes) > 1] = None
    points, row_of_point = shapely.get_coordinates(shapes, return_index=True)
    has_points = np.bincount(row_of_point, minlength=len(cells)) > 0
    row = np.sort(np.concatenate([row_of_point, np.flatnonzero(~has_points)]), kind="stable")
    filled = np.full((2, len(row)), np.nan)
    filled[:, has_points[row]] = points.T
    is_null = ~(has_points | is_unreadable)[row]
    return row, pa.array(filled[0], mask=is_null), pa.array(filled[1], mask=is_null)


def _shapes(cells: pa.Array, *, may_be_encoded: bool) -> np.ndarray:
    """Each cell's shape, or None. A file writes all of them in one way, which most of its cells show."""
    import shapely

    if not pa.types.is_string(cells.type):
        return np.asarray(shapely.from_wkb(cells.to_numpy(zero_copy_only=False), on_invalid="ignore"))
    text = pc.ascii_trim_whitespace(cells)

    def mostly(pattern: str) -> bool:
        matches = pc.match_substring_regex(text, pattern)
        return bool(matches.true_count > matches.false_count)

    parser = shapely.from_wkt
    if mostly(r"^\[\s*(\[\s*[-\d]|\]$)"):
        text = _lists_as_wkt(text)
    elif may_be_encoded and mostly("^[?-~]+$"):
        return _decoded(text.to_pylist())
    elif mostly("^0[01]"):
        parser = shapely.from_wkb
    elif mostly(r"^\{"):
        parser = shapely.from_geojson
    elif mostly("^SRID"):
        text = pc.replace_substring_regex(text, r"^SRID=\d+;", "")
    return np.asarray(parser(text.to_numpy(zero_copy_only=False), on_invalid="ignore"))


def _lists_as_wkt(text: pa.Array) -> pa.Array:
    """`[[1, 2], [3, 4]]` as `LINESTRING(1 2,3 4)`. One of a single point is a `POINT`."""
    for old, new in ((" ", ""), (",", " "), ("] [", ","), ("]]", ")")):
        text = pc.replace_substring(text, old, new)
    has_several = pc.match_substring(text, ",")
    return pc.binary_join_element_wise(pc.if_else(has_several, "LINESTRING(", "POINT("), pc.ascii_ltrim(text, "["), "")


def _decoded(cells: list[str | None]) -> np.ndarray:
    """Each polyline in Google's encoding as a shape, or None."""
    import polyline
    import shapely

    shapes = np.full(len(cells), None)
    coordinates = array("d")
    counts = np.zeros(len(cells), np.int64)
    for row, cell in enumerate(cells):
        with suppress(IndexError):  # one that is cut short gives no points
            points = polyline.decode(cell or "")
            if len(points) == 1:
                shapes[row] = shapely.Point(points[0][::-1])
            else:
                coordinates.extend(chain.from_iterable(points))
                counts[row] = len(points)
    lat, lon = np.array(coordinates).reshape(-1, 2).T
    if len(lat):
        shapely.linestrings(lon, lat, indices=np.repeat(np.arange(len(cells)), counts), out=shapes)
    return shapes
