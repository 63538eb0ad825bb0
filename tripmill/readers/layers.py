"""Typed tables: Parquet, GeoParquet, and the point layers that GeoPandas reads."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.errors import InputError
from tripmill.readers.columns import recognise
from tripmill.readers.layouts import ROWS_PER_PIECE, Layout, Piece, layout_of, unrecognised, with_id_settled
from tripmill.readers.sources import Role
from tripmill.readers.values import cast_or_none
from tripmill.settings.input import CHINESE_DATUMS, InputSettings

_NUMBERS = {"lat", "lon", "x", "y", "accuracy_m", "hdop", "speed_mps", "speed_kmh", "speed_knots", "speed_mph"}
_LINKED_CRS = re.compile(rb'"type"\s*:\s*"(link|url)"', re.IGNORECASE)
_POINT = 0  # Shapely's number for the type


def parquet_pieces(path: Path | IO[bytes], subject: str, expected: Role, settings: InputSettings) -> Iterator[Piece]:
    """The rows of a Parquet file, and the points of a GeoParquet one."""
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        geo = json.loads((file.schema_arrow.metadata or {}).get(b"geo", "{}"))
        geometry = geo.get("primary_column")
        crs = geometry and geo["columns"][geometry].get("crs", "OGC:CRS84")
        table = _Table("parquet", file.schema_arrow.names, geometry, json.dumps(crs) if isinstance(crs, dict) else crs)
        yield from table.pieces(file.iter_batches(ROWS_PER_PIECE, use_threads=False), subject, expected, settings)


def layer_pieces(path: Path, subject: str, expected: Role, settings: InputSettings) -> Iterator[Piece]:
    """The points of a file's one point layer."""
    import pyogrio

    name = str(path)
    if path.suffix == ".geojson":
        name = f"GeoJSON:{path}"  # or GDAL would choose among drivers that open other files and hosts
        with path.open("rb") as stream:
            if any(
                b'"crs"' in block and _LINKED_CRS.search(block) for block in iter(lambda: stream.read(1 << 24), b"")
            ):
                raise InputError("its coordinate system is a link, which is not followed; name it by its EPSG code")
    points = [layer for layer, kind in pyogrio.list_layers(name) if kind and kind.startswith(("Point", "Unknown"))]
    if len(points) != 1:
        raise InputError(f"it has {len(points)} layers of points; export the one with the fixes to a file of its own")
    with pyogrio.open_arrow(name, layer=points[0], use_pyarrow=True, datetime_as_string=True) as (about, batches):
        table = _Table("layer", batches.schema.names, about["geometry_name"] or "wkb_geometry", about["crs"])
        yield from table.pieces(batches, subject, expected, settings)


class _Table:
    """A table whose position is in two columns, or in its `geometry`."""

    def __init__(self, format: str, names: list[str], geometry: str | None, crs: str | None) -> None:
        self._format, self._names, self._geometry, self._crs = format, names, geometry, crs

    def pieces(
        self, batches: Iterable[pa.RecordBatch], subject: str, expected: Role, settings: InputSettings
    ) -> Iterator[Piece]:
        layout, line = self._layout(expected, settings), 1
        for batch in filter(len, batches):
            cells = self._cells(batch)
            if "id" in layout.columns:
                texts = (pc.fill_null(_text(cells[header]), "").to_pylist() for header in layout.headers)
                layout = with_id_settled(layout, zip(*texts, strict=True))
            named = {c: _plain(cells[h], c) for c, h in zip(layout.columns, layout.headers, strict=True) if c}
            yield Piece(layout, pa.table(named | {"line": np.arange(line, line + len(batch))}), subject, line)
            line += len(batch)

    def _layout(self, expected: Role, settings: InputSettings) -> Layout:
        headers = self._names
        if self._geometry:  # it wins over any columns that repeat it
            columns = recognise(headers, settings.names)
            others = [h for h, c in zip(headers, columns, strict=True) if c not in ("lat", "lon", "x", "y")]
            headers = [*(h for h in others if h.lower() not in ("x", "y", self._geometry.lower())), "x", "y"]
        if not (layout := layout_of(self._format, headers, expected, settings)):
            raise unrecognised([headers], expected, settings)
        used = [(column, header) for column, header in zip(layout.columns, layout.headers, strict=True) if column]
        columns, headers_used = zip(*used, strict=True)
        if self._crs and self._system(None) == self._crs:
            layout = replace(layout, from_settings=layout.from_settings - {"crs"})
        return replace(layout, columns=columns, headers=headers_used, crs=self._system(settings.crs))

    def _system(self, declared: str | None) -> str | None:
        """The table's own coordinate system wins, but Chinese ones have no code and so pass as WGS 84."""
        if not self._crs:
            return declared
        from pyproj import CRS

        own = CRS(self._crs)
        if not (own.is_projected or own.is_geographic):
            return declared
        if own.equals("EPSG:4326", ignore_axis_order=True):
            return declared if declared in CHINESE_DATUMS else None
        return self._crs

    def _cells(self, batch: pa.RecordBatch) -> dict[str, pa.Array]:
        cells = dict(zip(batch.schema.names, batch.columns, strict=True))
        if not self._geometry:
            return cells
        import shapely

        shapes = shapely.from_wkb(cells[self._geometry].to_numpy(zero_copy_only=False), on_invalid="ignore")
        shapes[(shapely.get_type_id(shapes) != _POINT) | shapely.is_empty(shapes)] = None
        x, y = (pa.array(axis(shapes), from_pandas=True) for axis in (shapely.get_x, shapely.get_y))
        return cells | {"x": x, "y": y}


def _plain(cells: pa.Array, column: str) -> pa.Array:
    """A column as text, unless it holds just the numbers or times that are wanted of it."""
    if column in _NUMBERS and (pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type)):
        return cells.cast(pa.float64(), safe=False)
    return cells if column == "time" and pa.types.is_timestamp(cells.type) else _text(cells)


def _text(cells: pa.Array) -> pa.Array:
    whole = cast_or_none(cells, pa.int64()) if pa.types.is_floating(cells.type) else None  # ids that pandas made floats
    return (cells if whole is None else whole).cast(pa.string())
