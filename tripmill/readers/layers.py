"""Tables with typed columns: Parquet, GeoParquet, and the point layers that GeoPandas reads."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from tripmill.errors import InputError
from tripmill.readers.chunks import ROWS_PER_CHUNK, Chunk, as_cells, as_text
from tripmill.readers.columns import is_position
from tripmill.readers.layouts import Layout, layout_of, no_header_error
from tripmill.readers.sources import Role
from tripmill.readers.subjects import with_id_resolved
from tripmill.settings.input import CHINESE_DATUMS, InputSettings

_LINKED_CRS = re.compile(rb'"type"\s*:\s*"(link|url)"', re.IGNORECASE)
_SEARCH_BLOCK_BYTES = 1 << 24


class TypedTable(NamedTuple):
    """An open table. Its positions are in two of its columns, or in its `geometry` column."""

    format: str
    headers: list[str]
    batches: Iterable[pa.RecordBatch]
    geometry: str | None = None
    crs: str | None = None
    has_coordinates: bool = False
    """Whether its geometry is stored as x and y."""


def parquet_chunks(path: Path | IO[bytes], subject: str, expected: Role, settings: InputSettings) -> Iterator[Chunk]:
    """The rows of a Parquet file, or the points of a GeoParquet one."""
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path, coerce_int96_timestamp_unit="us") as file:
        schema = file.schema_arrow
        in_utc = {column.path for column in file.schema if column.physical_type == "INT96"}  # as Spark writes times
        batches = (_marked_as_utc(batch, in_utc) for batch in file.iter_batches(ROWS_PER_CHUNK, use_threads=False))
        table = TypedTable("parquet", schema.names, batches)
        metadata = schema.metadata or {}
        geo = json.loads(metadata.get(b"geo", "{}"))
        if geometry := geo.get("primary_column"):
            crs = geo["columns"][geometry].get("crs", "OGC:CRS84")  # the default of the GeoParquet standard
            encoding = geo["columns"][geometry].get("encoding", "WKB")
            if encoding not in ("WKB", "point"):
                raise InputError(f"its geometry is of the kind {encoding}; write it as WKB, or export its points")
            crs = json.dumps(crs) if isinstance(crs, dict) else crs
            table = table._replace(geometry=geometry, crs=crs, has_coordinates=encoding == "point")
        yield from table_chunks(table, subject, expected, settings)


def _marked_as_utc(batch: pa.RecordBatch, columns: set[str]) -> pa.RecordBatch:
    for place, name in enumerate(batch.schema.names):
        if name in columns:
            batch = batch.set_column(place, name, batch[name].cast(pa.timestamp("us", "UTC")))
    return batch


def layer_chunks(path: Path, subject: str, expected: Role, settings: InputSettings) -> Iterator[Chunk]:
    """The features of a file's one layer of points, or else of its one layer of lines."""
    import pyogrio

    name = str(path)
    if path.suffix == ".geojson":
        _refuse_linked_crs(path)
        name = f"GeoJSON:{path}"  # left to itself, GDAL would choose among drivers that open other files and hosts
    kinds = {layer: kind for layer, kind in pyogrio.list_layers(name) if kind}
    layers = [layer for layer, kind in kinds.items() if kind.startswith(("Point", "Unknown"))]
    layers = layers or [layer for layer, kind in kinds.items() if kind.startswith(("LineString", "MultiPoint"))]
    if len(layers) != 1:
        raise InputError(f"it has {len(layers)} layers of points; export the one with the fixes to a file of its own")
    with pyogrio.open_arrow(name, layer=layers[0], use_pyarrow=True, datetime_as_string=True) as (metadata, batches):
        geometry = metadata["geometry_name"] or "wkb_geometry"
        table = TypedTable("layer", batches.schema.names, batches, geometry, metadata["crs"])
        yield from table_chunks(table, subject, expected, settings)


def _refuse_linked_crs(geojson: Path) -> None:
    """GDAL would fetch such a coordinate system from the network."""
    with geojson.open("rb") as stream:
        while block := stream.read(_SEARCH_BLOCK_BYTES):
            if b'"crs"' in block and _LINKED_CRS.search(block):
                raise InputError("its coordinate system is a link, which is not followed; name it by its EPSG code")


def table_chunks(
    table: TypedTable, subject: str, expected: Role, settings: InputSettings, first_line: int = 1
) -> Iterator[Chunk]:
    """A chunk for each batch of a table."""
    layout = _layout(table, expected, settings)
    for batch in table.batches:
        if not len(batch):
            continue
        by_header = dict(zip(batch.schema.names, batch.columns, strict=True))
        if table.geometry:
            by_header |= _position_columns(by_header[table.geometry])
        if "id" in layout.columns:
            texts = [
                as_text(by_header[header]).fill_null("").to_pylist()
                if column in ("id", layout.time_column)
                else repeat("")
                for header, column in zip(layout.headers, layout.columns, strict=True)
            ]
            layout = with_id_resolved(layout, zip(*texts, strict=False))
        cells = {
            column: as_cells(by_header[header], column)
            for column, header in zip(layout.columns, layout.headers, strict=True)
            if column
        }
        cells["line"] = np.arange(first_line, first_line + len(batch))
        yield Chunk(layout, pa.table(cells), subject)
        first_line += len(batch)


def _position_columns(geometry: pa.Array) -> dict[str, pa.Array]:
    """GeoArrow stores a point as its x and y, and any other table as WKB."""
    geometry = getattr(geometry, "storage", geometry)
    if pa.types.is_struct(geometry.type):
        return dict(zip(geometry.type.names, geometry.flatten(), strict=True))
    return {"geometry": geometry}


def _layout(table: TypedTable, expected: Role, settings: InputSettings) -> Layout:
    headers = table.headers
    if table.geometry:  # any columns that repeat its coordinates are left out
        others = [header for header in headers if header != table.geometry and not is_position(header, settings.names)]
        headers = [*others, "x", "y"] if table.has_coordinates else [*others, "geometry"]
    layout = layout_of(table.format, headers, expected, settings)
    if layout is None:
        raise no_header_error([headers], expected, settings, is_text=False)
    return _with_stated_crs(layout, table.crs) if table.crs else layout


def _with_stated_crs(layout: Layout, stated: str) -> Layout:
    """A table's own coordinate system wins over the setting.

    The Chinese systems are the exception. They have no code, so tables in them claim to be in WGS 84.
    """
    if stated not in ("EPSG:4326", "OGC:CRS84"):
        from pyproj import CRS

        system = CRS(stated)
        if not (system.is_projected or system.is_geographic):
            return layout
        if not system.equals("EPSG:4326", ignore_axis_order=True):
            return layout.with_crs(stated)
    return layout if layout.crs in CHINESE_DATUMS else replace(layout, crs=None)
