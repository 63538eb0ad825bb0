"""What an export holds: a query on the warehouse, its columns, and a geometry where the rows have positions."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import shapely

from tripmill.errors import UsageError
from tripmill.warehouse import TABLES, Column, Database, Table
from tripmill.warehouse.schema import listed

BATCH_ROWS = 100_000
CRS = "EPSG:4326"
CODEBOOK = Table(
    "codebook",
    "A column of one of the tables.",
    (
        Column("table", "VARCHAR", True, "The table."),
        Column("column", "VARCHAR", True, "The column."),
        Column("type", "VARCHAR", True, "Its type in DuckDB. Times are UTC, and other units stand in the name."),
        Column("required", "BOOLEAN", True, "Whether every row has a value."),
        Column("meaning", "VARCHAR", True, "What the column holds."),
        Column("row", "VARCHAR", True, "What one row of the table is."),
    ),
)
# A table without a geometry is drawn through the first of these sets of positions that it has.
_DRAWN_THROUGH = (("",), ("origin_", "destination_"), ("home_",))
_ORDERS = (("rank",), ("file", "line"), ("subject", "time"), ("subject", "started_at", "finished_at"))
_WKB_TYPES = {"0101000000": "Point", "0102000000": "LineString", "0103000000": "Polygon"}


@dataclass(frozen=True)
class Selection:
    """The rows of `query`, whose columns `table` describes."""

    database: Database
    table: Table
    query: str

    @property
    def shapes(self) -> list[str]:
        """The columns that hold WKB."""
        return [name for name in self.table.names if name.endswith("geometry")]

    @property
    def positions(self) -> tuple[str, ...]:
        """The prefixes of the `lat` and `lon` columns from which a geometry is drawn, if the table has none."""
        return () if self.shapes else next((ends for ends in _DRAWN_THROUGH if f"{ends[-1]}lat" in self.table), ())

    @property
    def geometry(self) -> str | None:
        """The main geometry column of `rows(drawn=True)`."""
        return "geometry" if self.positions or "geometry" in self.table else next(iter(self.shapes), None)

    def geometry_type(self) -> str:
        """The main geometry's type as GDAL names it. Some programs will not open a layer of `Unknown` type."""
        if self.positions:
            return "Point" if len(self.positions) == 1 else "LineString"
        heads = f"SELECT DISTINCT hex({self.geometry}[1:5]) FROM ({self.query}) WHERE {self.geometry} IS NOT NULL"
        types = {_WKB_TYPES.get(head, "Unknown") for (head,) in self.database.connection.sql(heads).fetchall()}
        return types.pop() if len(types) == 1 else "Unknown"

    def count(self) -> int:
        return int(self.database.connection.sql(f"SELECT count(*) FROM ({self.query})").fetchall()[0][0])

    def rows(self, *, drawn: bool = False) -> pa.RecordBatchReader:
        """The rows in order, a batch at a time. With `drawn`, positions also give a column `geometry`."""
        order = next((listed(list(keys)) for keys in _ORDERS if all(key in self.table for key in keys)), "ALL")
        order = "" if self.table is CODEBOOK else f"ORDER BY {order}"
        reader = self.database.connection.sql(f"FROM ({self.query}) {order}").to_arrow_reader(BATCH_ROWS)
        if not (drawn and self.positions):
            return reader
        return pa.RecordBatchReader.from_batches(
            reader.schema.append(pa.field("geometry", pa.binary())), self._drawn(reader)
        )

    def _drawn(self, reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
        for batch in reader:
            lon, lat = (
                np.column_stack([batch[end + axis].to_numpy(zero_copy_only=False) for end in self.positions])
                for axis in ("lon", "lat")
            )
            known = np.isfinite(lon + lat).all(axis=1)
            points = np.dstack([np.unwrap(lon[known], period=360), lat[known]])  # the short way past the 180th meridian
            shapes = np.full(len(batch), None)
            shapes[known] = shapely.points(points[:, 0]) if len(self.positions) == 1 else shapely.linestrings(points)
            yield batch.append_column("geometry", pa.array(shapely.to_wkb(shapes), pa.binary()))


def table_named(name: str) -> Table:
    """A table as analysts see it, with the columns that later stages add."""
    if name == CODEBOOK.name:
        return CODEBOOK
    if name not in TABLES:
        names = [*TABLES, CODEBOOK.name]
        near = get_close_matches(name, names, n=1)
        raise UsageError(
            f"there is no table {name!r}; " + (f"did you mean {near[0]}?" if near else f"try {', '.join(names)}")
        )
    return Table(name, TABLES[name].meaning, tuple(TABLES[name].public_columns))


def select(database: Database, table: Table) -> Selection:
    """A whole table."""
    if table is CODEBOOK:
        database.lend(CODEBOOK.name, codebook([table_named(name) for name in TABLES]))
    return Selection(database, table, f"SELECT {listed(table.names)} FROM {table.name}")


def codebook(tables: list[Table]) -> pa.Table:
    """The columns of some tables, as the schema declares them."""
    rows = [(t.name, c.name, c.type, c.required, c.meaning, t.meaning) for t in tables for c in t.columns]
    return pa.table(list(zip(*rows, strict=True)), names=CODEBOOK.names)
