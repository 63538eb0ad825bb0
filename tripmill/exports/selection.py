"""What an export holds: a query on the warehouse, its columns, and a geometry where the rows have positions."""

from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import shapely

from tripmill.errors import UsageError
from tripmill.exports import antimeridian
from tripmill.exports.codebook import CODEBOOK, codebook_of
from tripmill.kernels import Floats
from tripmill.warehouse import TABLES, Database, Table
from tripmill.warehouse.formats import columns_of_run
from tripmill.warehouse.schema import listed
from tripmill.warehouse.subjects import attribute_columns

BATCH_ROWS = 100_000
CRS = "EPSG:4326"
# A table that stores no geometry gets one from the first of these sets of `lat` and `lon` prefixes that it has.
_POSITION_PREFIXES = (("",), ("origin_", "destination_"), ("home_",))
# Rows are sorted by the first of these sets of columns that the table has, or else by all its columns.
_SORT_KEYS = (("rank",), ("file", "line"), ("subject", "time"), ("subject", "started_at", "finished_at"))
# The first five bytes of WKB, in hex, give the byte order and the type.
_TYPE_OF_WKB_HEADER = {"0101000000": "Point", "0102000000": "LineString", "0103000000": "Polygon"}


@dataclass(frozen=True)
class Selection:
    """The rows of `query`, whose columns `table` describes."""

    database: Database
    table: Table
    query: str

    @property
    def stored_geometries(self) -> list[str]:
        """The table's own columns that hold WKB."""
        return [name for name in self.table.names if name.endswith("geometry")]

    @property
    def position_prefixes(self) -> tuple[str, ...]:
        """The prefixes of the `lat` and `lon` columns from which a geometry is made, if the table stores none."""
        if self.stored_geometries:
            return ()
        for prefixes in _POSITION_PREFIXES:
            if all(f"{prefix}lat" in self.table for prefix in prefixes):
                return prefixes
        return ()

    @property
    def geometries(self) -> list[str]:
        """The columns of `rows_with_geometry` that hold WKB."""
        return ["geometry"] if self.position_prefixes else self.stored_geometries

    @property
    def main_geometry(self) -> str | None:
        """The one of `geometries` that a map shows."""
        if "geometry" in self.geometries:
            return "geometry"
        return self.geometries[0] if self.geometries else None

    def geometry_type(self) -> str:
        """The main geometry's type as GDAL names it. Some programs will not open a layer of `Unknown` type."""
        if len(self.position_prefixes) == 1:
            return "Point"
        column = self.main_geometry
        if any(antimeridian.crosses(_shapes(batch[column])).any() for batch in self._uncut_rows_with_geometry()):
            return "Unknown"  # those shapes come in several parts, and the others in one
        if self.position_prefixes:
            return "LineString"
        query = f"SELECT DISTINCT hex({column}[1:5]) FROM ({self.query}) WHERE {column} IS NOT NULL"
        headers = self.database.connection.sql(query).fetchall()
        types = {_TYPE_OF_WKB_HEADER.get(header, "Unknown") for (header,) in headers}
        return types.pop() if len(types) == 1 else "Unknown"

    def count(self) -> int:
        """The number of rows."""
        [(count,)] = self.database.connection.sql(f"SELECT count(*) FROM ({self.query})").fetchall()
        return int(count)

    def rows(self) -> pa.RecordBatchReader:
        """The rows in order, a batch at a time."""
        return self.database.connection.sql(f"FROM ({self.query}) {self._order_by()}").to_arrow_reader(BATCH_ROWS)

    def rows_with_geometry(self) -> pa.RecordBatchReader:
        """The same, with a column `geometry` added to a table that has positions and stores no geometry.

        Lines and polygons are cut where they cross the 180th meridian.
        """
        rows = self._uncut_rows_with_geometry()
        if len(self.position_prefixes) == 1:
            return rows
        return pa.RecordBatchReader.from_batches(rows.schema, (_cut(batch, self.geometries) for batch in rows))

    def _uncut_rows_with_geometry(self) -> pa.RecordBatchReader:
        rows = self.rows()
        if not self.position_prefixes:
            return rows
        schema = rows.schema.append(pa.field("geometry", pa.binary()))
        batches = (batch.append_column("geometry", _geometry_of(batch, self.position_prefixes)) for batch in rows)
        return pa.RecordBatchReader.from_batches(schema, batches)

    def _order_by(self) -> str:
        if self.table is CODEBOOK:  # it keeps the order of the schema
            return ""
        for keys in _SORT_KEYS:
            if all(key in self.table for key in keys):
                return f"ORDER BY {listed(list(keys))}"
        return "ORDER BY ALL"


def _geometry_of(batch: pa.RecordBatch, prefixes: tuple[str, ...]) -> pa.Array:
    """Each row's point, or the line through its positions, as WKB. A row that lacks a position has none."""
    lon = _side_by_side(batch, [f"{prefix}lon" for prefix in prefixes])
    lat = _side_by_side(batch, [f"{prefix}lat" for prefix in prefixes])
    is_complete = (np.isfinite(lon) & np.isfinite(lat)).all(axis=1)
    points = np.dstack([lon[is_complete], lat[is_complete]])
    shapes = np.full(len(batch), None)
    shapes[is_complete] = shapely.points(points[:, 0]) if len(prefixes) == 1 else shapely.linestrings(points)
    return pa.array(shapely.to_wkb(shapes), pa.binary())


def _cut(batch: pa.RecordBatch, geometries: list[str]) -> pa.RecordBatch:
    for name in geometries:
        shapes = _shapes(batch[name])
        crossing = np.flatnonzero(antimeridian.crosses(shapes))
        if len(crossing):
            shapes[crossing] = [antimeridian.cut(shape) for shape in shapes[crossing]]
            wkb = pa.array(shapely.to_wkb(shapes), batch[name].type)
            batch = batch.set_column(batch.schema.get_field_index(name), batch.schema.field(name), wkb)
    return batch


def _shapes(wkb: pa.Array) -> np.ndarray:
    return np.asarray(shapely.from_wkb(wkb.to_numpy(zero_copy_only=False)))


def _side_by_side(batch: pa.RecordBatch, columns: list[str]) -> Floats:
    return np.column_stack([batch[column].to_numpy(zero_copy_only=False) for column in columns])


def table_named(name: object) -> Table:
    """A table as analysts see it, with the columns that later stages add."""
    if not isinstance(name, str):
        raise UsageError(f'`table` must be the name of a table, such as "stops", but it is a {type(name).__name__}')
    if name == CODEBOOK.name:
        return CODEBOOK
    if name not in TABLES:
        names = [*TABLES, CODEBOOK.name]
        similar = get_close_matches(name.lower(), names, n=1)
        advice = f"did you mean {similar[0]}?" if similar else f"try {', '.join(names)}"
        raise UsageError(f"there is no table {name!r}; {advice}")
    stored = TABLES[name]
    return Table(name, stored.meaning, tuple(stored.public_columns))


def table_in_run(database: Database, table: Table, run: int | None) -> Table:
    """The table with the columns that it had in a run, or has now. Upgrades add columns, and so do attributes."""
    columns = list(table.columns)
    if run is not None:
        names = columns_of_run(database, table.name, run)
        columns = [column for column in columns if column.name in names]
    if table.name == "subjects":
        columns += attribute_columns(database.connection, run)
    return replace(table, columns=tuple(columns))


def select_table(database: Database, table: Table, run: int | None) -> Selection:
    """A whole table, from a database that shows the tables as they stood after `run`."""
    if table is CODEBOOK:
        described = [table_in_run(database, table_named(name), run) for name in TABLES]
        database.register(CODEBOOK.name, codebook_of(described))
    else:
        table = table_in_run(database, table, run)
    return Selection(database, table, f"SELECT {listed(table.names)} FROM {table.name}")
