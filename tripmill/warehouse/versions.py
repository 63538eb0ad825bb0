"""Writing rows so that every run can be read back, and an unchanged row is stored once."""

from dataclasses import dataclass
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from tripmill.warehouse.connection import Database
from tripmill.warehouse.schema import TABLES, Table, listed

Rows: TypeAlias = pd.DataFrame | pa.Table | str
"""A frame, an Arrow table, or the name of a temporary table or view."""


@dataclass
class Writer(Database):
    """One run's hand on the tables.

    Rows may have columns that the table lacks, which are dropped, and may lack optional ones.
    `within` limits a change to some of a table's rows. With the columns `subject, since, until` it
    means the rows that start in those windows, ends included. Any other columns, such as `trip_id`,
    mean the rows that have those values.
    """

    run_id: int

    def append(self, table: str, rows: Rows) -> int:
        """Add rows, and count them. A log's `run_id` is filled in."""
        typed = self._typed(TABLES[table], rows)
        count = self._count(f"INSERT INTO history.{table} SELECT *, $run, NULL FROM ({typed})")
        self.wrote(table, count)
        return count

    def retire(self, table: str, within: Rows | None = None) -> int:
        """End the life of rows, and count them."""
        standing = f"SELECT own.rowid {self._standing(TABLES[table], within)}"
        return self._count(f"UPDATE history.{table} SET retired_run = $run WHERE rowid IN ({standing})")

    def replace(self, table: str, rows: Rows, within: Rows | None = None) -> None:
        """Make `rows` the table's rows, or those `within`. Only the difference is written."""
        schema = TABLES[table]
        stored = f"SELECT own.rowid AS row_id, own.* {self._standing(schema, within)}"
        before = self.connection.execute(f"CREATE OR REPLACE TEMP TABLE stored_rows AS {stored}").fetchall()[0][0]
        if not before:
            self.append(table, rows)
            return
        fresh = f"({self._typed(schema, rows)}) AS fresh"
        same = " AND ".join(f'stored_rows."{name}" IS NOT DISTINCT FROM fresh."{name}"' for name in schema.names)
        gone = f"SELECT row_id FROM stored_rows ANTI JOIN {fresh} ON {same}"
        retired = self._count(f"UPDATE history.{table} SET retired_run = $run WHERE rowid IN ({gone})")
        new = f"SELECT *, $run, NULL FROM {fresh} ANTI JOIN stored_rows ON {same}"
        self.wrote(table, before - retired + self._count(f"INSERT INTO history.{table} {new}"))

    def wrote(self, table: str, rows: int) -> None:
        """Hears of the rows handed in for a table, whether or not they were stored already."""

    def changes(self, table: str) -> str:
        """A query for the rows that this run has added to a table or retired from it."""
        select = f"SELECT {listed(TABLES[table].names)} FROM history.{table}"
        return f"{select} WHERE added_run = {self.run_id:d} UNION ALL {select} WHERE retired_run = {self.run_id:d}"

    def changed(self, *tables: str) -> bool:
        """Whether this run has changed any of the tables."""
        return any(self.connection.execute(f"FROM ({self.changes(table)}) LIMIT 1").fetchall() for table in tables)

    def _count(self, statement: str) -> int:
        return int(self.connection.execute(statement, {"run": self.run_id}).fetchall()[0][0])

    def _named(self, rows: Rows, name: str) -> tuple[str, list[str]]:
        """The name under which SQL reads the rows, and their columns."""
        if isinstance(rows, str):
            return rows, [column[0] for column in self.connection.execute(f"DESCRIBE {rows}").fetchall()]
        self.lend(name, rows)
        return name, list(rows.columns if isinstance(rows, pd.DataFrame) else rows.column_names)

    def _typed(self, table: Table, rows: Rows) -> str:
        """A query for the rows in the table's columns and types."""
        if isinstance(rows, pd.DataFrame):
            rows = plain(rows[[name for name in table.names if name in rows]])
        source, given = self._named(rows, "given_rows")
        values = {"run_id": str(self.run_id)} | {name: f'"{name}"' for name in given}
        if lacking := [column.name for column in table.columns if column.required and column.name not in values]:
            raise KeyError(f"the rows for {table.name} have no {', '.join(lacking)}")
        casts = (f'CAST({values.get(c.name, "NULL")} AS {c.type}) AS "{c.name}"' for c in table.columns)
        return f"SELECT {', '.join(casts)} FROM {source}"

    def _standing(self, table: Table, within: Rows | None) -> str:
        """The FROM and WHERE of a query for the table's present rows, as `own`."""
        if within is None:
            return f"FROM history.{table.name} AS own WHERE own.retired_run IS NULL"
        source, keys = self._named(within, "given_limits")
        match = [f'own."{key}" = limits."{key}"' for key in keys if key not in ("since", "until")]
        bounds = ["own.retired_run IS NULL"]
        if "since" in keys and table.span:
            match.append(f"own.{table.span[0]} BETWEEN limits.since AND limits.until")
            bounds.append(f"own.{table.span[0]} >= (SELECT min(since) FROM {source})")  # lets DuckDB skip old nights
        join = f"SEMI JOIN {source} AS limits ON {' AND '.join(match)}"
        return f"FROM history.{table.name} AS own {join} WHERE {' AND '.join(bounds)}"


def plain(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with any Shapely geometry as WKB."""
    shapes = [name for name in frame if name.endswith("geometry") and _holds_shapes(frame[name])]
    if not shapes:
        return pd.DataFrame(frame)
    import shapely

    return pd.DataFrame(frame).assign(**{name: shapely.to_wkb(frame[name].to_numpy()) for name in shapes})


def _holds_shapes(column: pd.Series) -> bool:
    present = column.dropna()
    return column.dtype.name == "geometry" or (len(present) > 0 and not isinstance(present.iloc[0], bytes))
