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
_WKT_DECIMALS = 7  # of a degree: a centimetre


def write_parquet(selection: Selection, path: Path) -> None:
    """GeoParquet where the rows have a geometry or positions, and plain Parquet otherwise."""
    import pyarrow.parquet as pq

    rows = selection.rows_with_geometry()
    metadata = {"geo": _geoparquet_metadata(selection)} if selection.main_geometry else {}
    with pq.ParquetWriter(path, rows.schema.with_metadata(metadata), compression="zstd") as writer:
        for batch in rows:
            writer.write_batch(batch)


def _geoparquet_metadata(selection: Selection) -> str:
    import pyproj

    description = {"encoding": "WKB", "geometry_types": [], "crs": pyproj.CRS(CRS).to_json_dict()}
    columns = dict.fromkeys(selection.geometries, description)
    return json.dumps({"version": "1.1.0", "primary_column": selection.main_geometry, "columns": columns})


def write_csv(selection: Selection, path: Path) -> None:
    """UTF-8, with text quoted and geometry as WKT."""
    import pyarrow.csv

    text_columns = [column.name for column in selection.table.columns if column.type == "VARCHAR"]
    rows = _converted_to_text(selection.rows(), text_columns, escape_formulas)
    rows = _converted_to_text(rows, selection.stored_geometries, _wkt_from_wkb)
    with pyarrow.csv.CSVWriter(path, rows.schema) as writer:
        for batch in rows:
            writer.write_batch(batch)


def escape_formulas(texts: pa.Array) -> pa.Array:
    """Put an apostrophe before each text that a spreadsheet would run. It runs `=1+1` even in quotes."""
    starts_like_formula = pc.match_substring_regex(texts, _FORMULA)
    is_number = pc.match_substring_regex(texts, _SIGNED_NUMBER)
    with_apostrophe = pc.utf8_replace_slice(texts, 0, 0, "'")
    return pc.if_else(pc.and_not(starts_like_formula, is_number), with_apostrophe, texts)


def write_layer(selection: Selection, path: Path, *, driver: str, options: dict[str, str]) -> None:
    """One layer through GDAL. A layer has one geometry, so any other becomes WKT."""
    import pyogrio

    name = selection.table.name
    geometry = selection.main_geometry
    if driver == "GeoJSON" and not geometry:
        raise UsageError(f"{name} has no positions to put in GeoJSON; export it as .csv or .parquet")
    spatial = {"geometry_name": geometry, "geometry_type": selection.geometry_type(), "crs": CRS} if geometry else {}
    other_geometries = [column for column in selection.geometries if column != geometry]
    rows = _converted_to_text(selection.rows_with_geometry(), other_geometries, _wkt_from_wkb)
    try:
        pyogrio.write_arrow(rows, path, layer=name, driver=driver, layer_options=options, **spatial)
    except RuntimeError as error:
        raise TripmillError(f"{path.name} could not be written: {error}") from error


def _wkt_from_wkb(wkb: pa.Array) -> pa.Array:
    shapes = shapely.from_wkb(wkb.to_numpy(zero_copy_only=False))
    return pa.array(shapely.to_wkt(shapes, rounding_precision=_WKT_DECIMALS), pa.string())


def _converted_to_text(
    rows: pa.RecordBatchReader, columns: list[str], convert: Callable[[pa.Array], pa.Array]
) -> pa.RecordBatchReader:
    """The rows, with some columns replaced by the text that `convert` makes of them."""
    schema = pa.schema(field.with_type(pa.string()) if field.name in columns else field for field in rows.schema)

    def converted(batch: pa.RecordBatch) -> pa.RecordBatch:
        arrays = [convert(batch[name]) if name in columns else batch[name] for name in schema.names]
        return pa.record_batch(arrays, schema)

    return pa.RecordBatchReader.from_batches(schema, map(converted, rows))


WRITERS: dict[str, Callable[[Selection, Path], None]] = {
    ".parquet": write_parquet,
    ".geoparquet": write_parquet,
    ".csv": write_csv,
    ".xlsx": write_workbook,
    ".gpkg": partial(write_layer, driver="GPKG", options={}),
    ".geojson": partial(write_layer, driver="GeoJSON", options={"RFC7946": "YES", "AUTODETECT_JSON_STRINGS": "NO"}),
}
