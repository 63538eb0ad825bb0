"""Writing a selection in each format, a batch at a time."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import shapely

from tripmill.errors import TripmillError, UsageError
from tripmill.exports.selection import CRS, Selection
from tripmill.exports.workbook import write_workbook

_FORMULA = r"^\s*[=+\-@]"
_SIGNED_NUMBER = r"^[+\-][0-9.]*$"


def write_parquet(selection: Selection, path: Path) -> None:
    """GeoParquet where the rows have a geometry or positions, and plain Parquet otherwise."""
    import pyarrow.parquet as pq

    rows = selection.rows(drawn=True)
    metadata = {"geo": _geoparquet(selection)} if selection.geometry else None
    with pq.ParquetWriter(path, rows.schema.with_metadata(metadata or {}), compression="zstd") as writer:
        for batch in rows:
            writer.write_batch(batch)


def _geoparquet(selection: Selection) -> str:
    import pyproj

    column = {"encoding": "WKB", "geometry_types": [], "crs": pyproj.CRS(CRS).to_json_dict()}
    columns = dict.fromkeys(selection.shapes or ["geometry"], column)
    return json.dumps({"version": "1.1.0", "primary_column": selection.geometry, "columns": columns})


def write_csv(selection: Selection, path: Path) -> None:
    """UTF-8, with text quoted and geometry as WKT."""
    import pyarrow.csv

    texts = [column.name for column in selection.table.columns if column.type == "VARCHAR"]
    rows = _as_text(_as_text(selection.rows(), texts, _defused), selection.shapes, _wkt)
    with pyarrow.csv.CSVWriter(path, rows.schema) as writer:
        for batch in rows:
            writer.write_batch(batch)


def _defused(texts: pa.Array) -> pa.Array:
    """A spreadsheet runs `=1+1` even in quotes, but not behind an apostrophe."""
    runs = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _SIGNED_NUMBER))
    return pc.if_else(runs, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def write_layer(selection: Selection, path: Path, *, driver: str, options: dict[str, str]) -> None:
    """One layer through GDAL. It has one geometry, so any other becomes WKT."""
    import pyogrio

    geometry = selection.geometry
    if driver == "GeoJSON" and not geometry:
        raise UsageError(f"{selection.table.name} has no positions to put in GeoJSON; export it as .csv or .parquet")
    shape = {"geometry_name": geometry, "geometry_type": selection.geometry_type(), "crs": CRS} if geometry else {}
    rows = _as_text(selection.rows(drawn=True), [name for name in selection.shapes if name != geometry], _wkt)
    try:
        pyogrio.write_arrow(rows, path, layer=selection.table.name, driver=driver, layer_options=options, **shape)
    except RuntimeError as error:
        raise TripmillError(f"{path.name} could not be written: {error}") from error


def _wkt(shapes: pa.Array) -> pa.Array:
    wkt = shapely.to_wkt(shapely.from_wkb(shapes.to_numpy(zero_copy_only=False)), rounding_precision=7)
    return pa.array(wkt, pa.string())


def _as_text(
    rows: pa.RecordBatchReader, names: list[str], convert: Callable[[pa.Array], pa.Array]
) -> pa.RecordBatchReader:
    """The rows with some columns converted to text."""
    schema = pa.schema(field.with_type(pa.string()) if field.name in names else field for field in rows.schema)
    columns = ([convert(batch[name]) if name in names else batch[name] for name in schema.names] for batch in rows)
    return pa.RecordBatchReader.from_batches(schema, (pa.record_batch(arrays, schema) for arrays in columns))


WRITERS: dict[str, Callable[[Selection, Path], None]] = {
    ".parquet": write_parquet,
    ".geoparquet": write_parquet,
    ".csv": write_csv,
    ".xlsx": write_workbook,
    ".gpkg": partial(write_layer, driver="GPKG", options={}),
    ".geojson": partial(write_layer, driver="GeoJSON", options={"RFC7946": "YES", "AUTODETECT_JSON_STRINGS": "NO"}),
}
