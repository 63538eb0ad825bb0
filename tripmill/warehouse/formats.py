"""The warehouse's format: making the tables and their views, and bringing an older file up to date."""

from duckdb import ConstantExpression, DuckDBPyConnection

from tripmill.errors import TripmillError
from tripmill.warehouse.schema import SQL, TABLES, Table

FORMAT = 1
"""A change to the schema raises this, and adds `sql/migrations/<FORMAT>.sql` to bring the last format up to it."""


def create(connection: DuckDBPyConnection) -> None:
    """Lay out an empty warehouse."""
    tables = [_history_of(table) for table in TABLES.values()]
    version = f"CREATE TABLE history.format AS SELECT {FORMAT} AS version"
    _atomically(connection, ["CREATE SCHEMA history", version, *tables, *_views()])


def migrate(connection: DuckDBPyConnection) -> None:
    """Bring a warehouse of any earlier format up to this one."""
    steps = [(SQL / f"migrations/{step}.sql").read_text("utf-8") for step in range(_stored(connection) + 1, FORMAT + 1)]
    if steps:
        _atomically(connection, [*steps, f"UPDATE history.format SET version = {FORMAT}", *_views()])


def require_current(connection: DuckDBPyConnection) -> None:
    """Refuse a file that only a run, which may write, can bring up to date."""
    if _stored(connection) < FORMAT:
        raise TripmillError("the warehouse is in an earlier format; `tripmill run` brings it up to date")


def _stored(connection: DuckDBPyConnection) -> int:
    if not connection.execute(
        "FROM duckdb_tables() WHERE schema_name = 'history' AND table_name = 'format'"
    ).fetchall():
        raise TripmillError("warehouse.duckdb was not written by tripmill; move it out of the project")
    version = int(connection.execute("SELECT version FROM history.format").fetchall()[0][0])
    if version > FORMAT:
        raise TripmillError(f"the warehouse has format {version}, from a later tripmill; upgrade to open it")
    return version


def _history_of(table: Table) -> str:
    """Required columns are left to the suites, which explain a fault better than a constraint does."""
    columns = ", ".join(f'"{column.name}" {column.type}' for column in table.columns)
    return f"CREATE TABLE history.{table.name} ({columns}, added_run INTEGER NOT NULL, retired_run INTEGER)"


def _views() -> list[str]:
    statements = []
    for table in TABLES.values():
        statements.append(f"CREATE OR REPLACE VIEW {table.name} AS {table.select()}")
        statements.append(f"COMMENT ON VIEW {table.name} IS {ConstantExpression(table.meaning)}")
        for column in table.public_columns:
            statements.append(f'COMMENT ON COLUMN {table.name}."{column.name}" IS {ConstantExpression(column.meaning)}')
    return statements


def _atomically(connection: DuckDBPyConnection, statements: list[str]) -> None:
    connection.execute(";\n".join(["BEGIN", *statements, "COMMIT"]))
