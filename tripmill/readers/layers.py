"""Tables with typed columns: Parquet, GeoParquet, and the point layers that GeoPandas reads."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from tripmill.errors import InputError
from tripmill.readers.chunks import ROWS_PER_CHUNK, Chunk, as_cells, as_text
from tripmill.readers.columns import POSITION_COLUMNS, recognise
from tripmill.readers.layouts import Layout, layout_of, no_header_error
from tripmill.readers.sources import Role
from tripmill.readers.subjects import with_id_resolved
from tripmill.settings.input import CHINESE_DATUMS, InputSettings

_LINKED_CRS = re.compile(rb'"type"\s*:\s*"(link|url)"', re.IGNORECASE)
_SEARCH_BLOCK_BYTES = 1 << 24


class _TypedTable(NamedTuple):
    """An open table. Its positions are in two of its columns, or in its `geometry` column."""

    format: str
    headers: list[str]
    batches: Iterable[pa.RecordBatch]
    geometry: str | None = None
    crs: str | None = None


def parquet_chunks(path: Path | IO[bytes], subject: str, expected: Role, settings: InputSettings) -> Iterator[Chunk]:
    """The rows of a Parquet file, or the points of a GeoParquet one."""
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        schema = file.schema_arrow
        table = _TypedTable("parquet", schema.names, file.iter_batches(ROWS_PER_CHUNK, use_threads=False))
        metadata = schema.metadata or {}
        geo = json.loads(metadata.get(b"geo", "{}"))
        if geometry := geo.get("primary_column"):
            crs = geo["columns"][geometry].get("crs", "OGC:CRS84")  # the default of the GeoParquet standard
            table = table._replace(geometry=geometry, crs=json.dumps(crs) if isinstance(crs, dict) else crs)
        yield from _chunks(table, subject, expected, settings)


def layer_chunks(path: Path, subject: str, expected: Role, settings: InputSettings) -> Iterator[Chunk]:
    """The points of a file's one point layer."""
    import pyogrio

    name = str(path)
    if path.suffix == ".geojson":
        _refuse_linked_crs(path)
        name = f"GeoJSON:{path}"  # left to itself, GDAL would choose among drivers that open other files and hosts
    layers = [layer for layer, kind in pyogrio.list_layers(name) if kind and kind.startswith(("Point", "Unknown"))]
    if len(layers) != 1:
        raise InputError(f"it has {len(layers)} layers of points; export the one with the fixes to a file of its own")
    with pyogrio.open_arrow(name, layer=layers[0], use_pyarrow=True, datetime_as_string=True) as (metadata, batches):
        geometry = metadata["geometry_name"] or "wkb_geometry"
        table = _TypedTable("layer", batches.schema.names, batches, geometry, metadata["crs"])
        yield from _chunks(table, subject, expected, settings)


def _refuse_linked_crs(geojson: Path) -> None:
    """GDAL would fetch such a coordinate system from the network."""
    with geojson.open("rb") as stream:
        while block := stream.read(_SEARCH_BLOCK_BYTES):
            if b'"crs"' in block and _LINKED_CRS.search(block):
                raise InputError("its coordinate system is a link, which is not followed; name it by its EPSG code")


def _chunks(table: _TypedTable, subject: str, expected: Role, settings: InputSettings) -> Iterator[Chunk]:
    layout = _layout(table, expected, settings)
    first_line = 1
    for batch in table.batches:
        if not len(batch):
            continue
        by_header = dict(zip(batch.schema.names, batch.columns, strict=True))
        if table.geometry:
            by_header["x"], by_header["y"] = _point_coordinates(by_header[table.geometry])
        if "id" in layout.columns:
            texts = [as_text(by_header[header]).fill_null("").to_pylist() for header in layout.headers]
            layout = with_id_resolved(layout, zip(*texts, strict=True))
        cells = {
            column: as_cells(by_header[header], column)
            for column, header in zip(layout.columns, layout.headers, strict=True)
            if column
        }
        cells["line"] = np.arange(first_line, first_line + len(batch))
        yield Chunk(layout, pa.table(cells), subject)
        first_line += len(batch)


def _layout(table: _TypedTable, expected: Role, settings: InputSettings) -> Layout:
    """The layout of just those columns that are read."""
    headers = table.headers
    if table.geometry:
        headers = _with_geometry_as_x_and_y(headers, table.geometry, settings)
    layout = layout_of(table.format, headers, expected, settings)
    if layout is None:
        raise no_header_error([headers], expected, settings)
    read_headers = tuple(header for header, column in zip(headers, layout.columns, strict=True) if column)
    read_columns = tuple(filter(None, layout.columns))
    layout = replace(layout, headers=read_headers, columns=read_columns)
    return _with_stated_crs(layout, table.crs) if table.crs else layout


def _with_geometry_as_x_and_y(headers: list[str], geometry: str, settings: InputSettings) -> list[str]:
    """The headers with `x` and `y` in place of the geometry, and of any columns that repeat its coordinates."""
    columns = recognise(headers, settings.names)
    others = [
        header
        for header, column in zip(headers, columns, strict=True)
        if column not in POSITION_COLUMNS and header.lower() not in ("x", "y", geometry.lower())
    ]
    return [*others, "x", "y"]


def _with_stated_crs(layout: Layout, stated: str) -> Layout:
    """A table's own coordinate system wins over the setting.

    The Chinese systems are the exception. They have no code, so tables in them claim to be in WGS 84.
    """
    from pyproj import CRS

    system = CRS(stated)
    if not (system.is_projected or system.is_geographic):
        return layout
    if not system.equals("EPSG:4326", ignore_axis_order=True):
        return layout.with_crs(stated)
    return layout if layout.crs in CHINESE_DATUMS else replace(layout, crs=None)


def _point_coordinates(geometry: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The x and y of each point. They are null for any other shape."""
    import shapely

    shapes = shapely.from_wkb(geometry.to_numpy(zero_copy_only=False), on_invalid="ignore")
    is_point = shapely.get_type_id(shapes) == shapely.GeometryType.POINT
    shapes[~is_point | shapely.is_empty(shapes)] = None
    return pa.array(shapely.get_x(shapes), from_pandas=True), pa.array(shapely.get_y(shapes), from_pandas=True)
