"""Sparse columns, which most projects never fill, and which a stored table gains only when a row does.

DuckDB takes as long to write an empty column as a full one. The views show every column all the same.
"""

from duckdb import DuckDBPyConnection

from tripmill.warehouse.schema import TABLES, Table, listed


def make_room(connection: DuckDBPyConnection, stored: str, table: Table, query: str) -> list[str]:
    """Add the sparse columns that a query fills to the table `stored`, and list the columns that it then has."""
    absent = _absent_columns(connection, stored, table)
    if absent:
        [counts] = connection.execute(
            f"SELECT count(COLUMNS(*)) FROM (SELECT {listed(absent)} FROM ({query}))"
        ).fetchall()
        filled = [name for name, count in zip(absent, counts, strict=True) if count]
        _add_columns(connection, stored, table, filled)
        absent = [name for name in absent if name not in filled]
    return [name for name in table.stored_types if name not in absent]


def add_columns_of(connection: DuckDBPyConnection, database: str) -> None:
    """Add the sparse columns that an attached warehouse has, so that its rows can be copied."""
    for table in TABLES.values():
        own = f"history.{table.name}"
        absent_there = _absent_columns(connection, f"{database}.{own}", table)
        wanted = [name for name in _absent_columns(connection, own, table) if name not in absent_there]
        _add_columns(connection, own, table, wanted)


def _absent_columns(connection: DuckDBPyConnection, stored: str, table: Table) -> list[str]:
    if not table.sparse_columns:
        return []
    present = connection.sql(f"FROM {stored}").columns
    return [column.name for column in table.sparse_columns if column.name not in present]


def _add_columns(connection: DuckDBPyConnection, stored: str, table: Table, names: list[str]) -> None:
    for name in names:
        connection.execute(f'ALTER TABLE {stored} ADD COLUMN "{name}" {table.stored_types[name]}')
