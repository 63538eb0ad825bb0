"""Writing rows so that every run can be read back, and an unchanged row is stored once."""

from dataclasses import dataclass
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from tripmill.warehouse.connection import Database
from tripmill.warehouse.lines import with_packed_lines
from tripmill.warehouse.schema import TABLES, Table, listed
from tripmill.warehouse.sparse import make_room

Rows: TypeAlias = pd.DataFrame | pa.Table | str
"""A frame, an Arrow table, or the name of a temporary table or view."""


@dataclass
class Writer(Database):
    """Adds and retires rows on behalf of one run.

    The given rows may have columns that the table lacks, which are dropped, and may lack optional ones.

    `within` limits a change to some of a table's rows. With the columns `subject, since, until` it means the rows that
    start in those windows, ends included. With other columns, such as `trip_id`, it means the rows with those values.
    """

    run_id: int

    def append(self, table: str, rows: Rows) -> int:
        """Add rows, and count them. A log's `run_id` is filled in."""
        query, _ = self._storable(table, rows)
        return self._insert(table, query)

    def retire(self, table: str, within: Rows | None = None) -> int:
        """Retire all of a table's rows, or those `within`, and count them."""
        return self._retire(table, f"SELECT own.rowid {self._standing(TABLES[table], within)}")

    def replace(self, table: str, rows: Rows, within: Rows | None = None) -> int:
        """Make `rows` the table's rows, or those `within`, and count them. Only the difference is written."""
        query, columns = self._storable(table, rows)
        standing_rows = f"SELECT own.rowid AS row_id, own.* {self._standing(TABLES[table], within)}"
        stored_count = self._changed_rows(f"CREATE OR REPLACE TEMP TABLE stored_rows AS {standing_rows}")
        if not stored_count:
            return self._insert(table, query)

        # Most of a night's rows start after all that they replace. Those need no comparing.
        is_later = self._starts_after_stored_rows(TABLES[table])
        fresh = f"(FROM ({query}) WHERE NOT {is_later}) AS fresh"
        is_same = " AND ".join(f'stored_rows."{name}" IS NOT DISTINCT FROM fresh."{name}"' for name in columns)
        only_stored = f"SELECT row_id FROM stored_rows ANTI JOIN {fresh} ON {is_same}"
        only_fresh = f"FROM {fresh} ANTI JOIN stored_rows ON {is_same}"
        retired_count = self._retire(table, only_stored)
        added_count = self._insert(table, f"{only_fresh} UNION ALL FROM ({query}) WHERE {is_later}")
        return stored_count - retired_count + added_count

    def changes(self, table: str) -> str:
        """A query for the rows that this run has added to a table or retired from it."""
        select = TABLES[table].stored_rows
        return f"{select} WHERE added_run = {self.run_id:d} UNION ALL {select} WHERE retired_run = {self.run_id:d}"

    def changed(self, *tables: str) -> bool:
        """Whether this run has changed any of the tables."""
        return any(self.connection.execute(f"FROM ({self.changes(table)}) LIMIT 1").fetchall() for table in tables)

    def storage_of(self, table: str) -> str:
        """The name in SQL of the table in which rows are written."""
        return f"history.{table}"

    def _starts_after_stored_rows(self, table: Table) -> str:
        """The condition that a row starts later than all of `stored_rows`."""
        if not table.span:
            return "false"
        start = table.span[0]
        return f"coalesce({start} > (SELECT max({start}) FROM stored_rows), false)"

    def _storable(self, table: str, rows: Rows) -> tuple[str, list[str]]:
        """A query for the rows in the columns that the stored table has, and those columns."""
        typed = self.typed_query(TABLES[table], rows)
        columns = make_room(self.connection, self.storage_of(table), TABLES[table], typed)
        return f"SELECT {listed(columns)} FROM ({typed})", columns

    def _insert(self, table: str, query: str) -> int:
        stamped = f"SELECT *, {self.run_id:d} AS added_run FROM ({query})"
        return self._changed_rows(f"INSERT INTO {self.storage_of(table)} BY NAME {stamped}")

    def _retire(self, table: str, row_ids: str) -> int:
        update = f"UPDATE {self.storage_of(table)} SET retired_run = {self.run_id:d}"
        return self._changed_rows(f"{update} WHERE rowid IN ({row_ids})")

    def _changed_rows(self, statement: str) -> int:
        """Execute a statement, and give the number of rows that it wrote."""
        return int(self.connection.execute(statement).fetchall()[0][0])

    def _source(self, rows: Rows, name: str) -> tuple[str, list[str]]:
        """The name under which SQL reads the rows, and their columns. A frame is registered as `name`."""
        if isinstance(rows, str):
            described = self.connection.execute(f"DESCRIBE {rows}").fetchall()
            return rows, [column for column, *_ in described]
        self.register(name, rows)
        return name, list(rows.columns if isinstance(rows, pd.DataFrame) else rows.column_names)

    def typed_query(self, table: Table, rows: Rows) -> str:
        """A query for the rows in the table's stored columns and types."""
        if isinstance(rows, pd.DataFrame):
            own_columns = [name for name in table.names if name in rows]
            rows = with_packed_lines(with_wkb(rows[own_columns]), table.packed_columns)
        source, given_columns = self._source(rows, "given_rows")
        values = {"run_id": str(self.run_id)} | {name: f'"{name}"' for name in given_columns}
        lacking = [
            column.name
            for column in table.columns
            if column.required and values.keys().isdisjoint([column.name, *column.lists])
        ]
        if lacking:
            raise KeyError(f"the rows for {table.name} have no {', '.join(lacking)}")
        casts = [
            f'CAST({values.get(name, "NULL")} AS {sql_type}) AS "{name}"'
            for name, sql_type in table.stored_types.items()
        ]
        return f"SELECT {', '.join(casts)} FROM {source}"

    def _standing(self, table: Table, within: Rows | None) -> str:
        """The FROM and WHERE of a query for the table's present rows, under the name `own`."""
        stored = f"{self.storage_of(table.name)} AS own"
        if within is None:
            return f"FROM {stored} WHERE own.retired_run IS NULL"
        scope, scope_columns = self._source(within, "given_scope")
        on = [f'own."{key}" = scope."{key}"' for key in scope_columns if key not in ("since", "until")]
        where = ["own.retired_run IS NULL"]
        if "since" in scope_columns and table.span:
            start = f"own.{table.span[0]}"
            on.append(f"{start} BETWEEN scope.since AND scope.until")
            where.append(f"{start} >= (SELECT min(since) FROM {scope})")  # lets DuckDB skip old nights
        return f"FROM {stored} SEMI JOIN {scope} AS scope ON {' AND '.join(on)} WHERE {' AND '.join(where)}"


def with_wkb(frame: pd.DataFrame) -> pd.DataFrame:
    """A plain pandas frame in which any Shapely geometry has become WKB."""
    shape_columns = [name for name in frame if name.endswith("geometry") and _holds_shapes(frame[name])]
    if not shape_columns:
        return pd.DataFrame(frame)
    import shapely

    return pd.DataFrame(frame).assign(**{name: shapely.to_wkb(frame[name].to_numpy()) for name in shape_columns})


def _holds_shapes(column: pd.Series) -> bool:
    if column.dtype.name == "geometry":
        return True
    values = column.dropna()
    return len(values) > 0 and not isinstance(values.iloc[0], bytes)
