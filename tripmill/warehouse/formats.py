"""The warehouse's format: making the tables and their views, and bringing an older file up to date."""

from typing import TYPE_CHECKING

from duckdb import ConstantExpression, DuckDBPyConnection

from tripmill.errors import TripmillError
from tripmill.warehouse.schema import SQL, TABLES, Column, Table
from tripmill.warehouse.subjects import attribute_columns, select_subjects

if TYPE_CHECKING:
    from tripmill.warehouse.connection import Database

FORMAT = 2
"""The first change to the schema after a release raises this.

A migration adds new tables and columns by itself. Any other change needs a step in `sql/migrations/<FORMAT>/`.
"""

OWN_TABLES = ("format", "added_columns")
"""The tables in the schema `history` that describe the file itself."""

_ADDED_COLUMNS = """
    CREATE TABLE IF NOT EXISTS history.added_columns (table_name VARCHAR, column_name VARCHAR, first_run INTEGER)
"""
_STORED_COLUMNS = """
    SELECT table_name, column_name FROM duckdb_columns()
    WHERE database_name = current_database() AND schema_name = 'history'
"""


def create(connection: DuckDBPyConnection) -> None:
    """Lay out an empty warehouse."""
    format_table = f"CREATE TABLE history.format AS SELECT {FORMAT} AS version"
    tables = [_create_table(table) for table in TABLES.values()]
    _execute_all(connection, ["CREATE SCHEMA history", format_table, _ADDED_COLUMNS, *tables, *_views()])


def migrate(connection: DuckDBPyConnection) -> None:
    """Bring a warehouse of any earlier format up to this one.

    The steps can read the variable `first_run`: the lowest number that a run in the new format can have.
    """
    stored = stored_format(connection)
    if stored == FORMAT:
        return
    connection.execute("SET VARIABLE first_run = (SELECT coalesce(max(run_id), 0) + 1 FROM history.runs)")
    steps = [step for number in range(stored + 1, FORMAT + 1) for step in _steps_to(number)]
    new_format = f"UPDATE history.format SET version = {FORMAT}"
    _execute_all(connection, [_ADDED_COLUMNS, *_additions(connection)])
    _execute_all(connection, [*steps, new_format, *_views()])


def renew_subjects_view(connection: DuckDBPyConnection) -> None:
    """Give the view `subjects` a column for each attribute that there is now."""
    table = TABLES["subjects"]
    columns = [*table.public_columns, *attribute_columns(connection)]
    _execute_all(connection, _view(table, select_subjects(connection), columns))


def stored_format(connection: DuckDBPyConnection) -> int:
    """The format of an open warehouse. A file that tripmill cannot read is refused."""
    if ("format", "version") not in connection.execute(_STORED_COLUMNS).fetchall():
        raise TripmillError("warehouse.duckdb was not written by tripmill; move it out of the project")
    version = int(connection.execute("SELECT version FROM history.format").fetchall()[0][0])
    if version > FORMAT:
        raise TripmillError(f"the warehouse has format {version}, from a later tripmill; upgrade to open it")
    return version


def columns_of_run(database: "Database", table: str, run: int) -> list[str]:
    """The public columns of a table, less those that were added to it after a run."""
    query = "SELECT column_name FROM history.added_columns WHERE table_name = ? AND first_run > ?"
    added_later = {name for (name,) in database.connection.execute(query, [table, run]).fetchall()}
    return [column.name for column in TABLES[table].public_columns if column.name not in added_later]


def _additions(connection: DuckDBPyConnection) -> list[str]:
    """Statements that add the tables and columns which the file lacks, and note since when it has them."""
    stored_columns = set(connection.execute(_STORED_COLUMNS).fetchall())
    stored_tables = {table for table, _ in stored_columns}
    statements = []
    for table in TABLES.values():
        is_new = table.name not in stored_tables
        if is_new:
            statements.append(_create_table(table))
        else:
            for column, sql_type in _first_columns(table).items():
                if (table.name, column) not in stored_columns:
                    statements.append(f'ALTER TABLE history.{table.name} ADD COLUMN "{column}" {sql_type}')
        for column in table.names:
            if (table.name, column) in stored_columns:
                continue
            if not is_new:
                statements.append(_note_added(table.name, column))
            if table.extends and column not in TABLES[table.extends.table]:
                statements.append(_note_added(table.extends.table, column))
    return statements


def _note_added(table: str, column: str) -> str:
    return f"INSERT INTO history.added_columns VALUES ('{table}', '{column}', getvariable('first_run'))"


def _steps_to(number: int) -> list[str]:
    files = sorted((SQL / f"migrations/{number}").iterdir(), key=lambda file: file.name)
    return [file.read_text("utf-8") for file in files]


def _create_table(table: Table) -> str:
    """Required columns are left to the suites, which explain a fault better than a constraint does."""
    columns = ", ".join(f'"{column}" {sql_type}' for column, sql_type in _first_columns(table).items())
    return f"CREATE TABLE history.{table.name} ({columns}, added_run INTEGER NOT NULL, retired_run INTEGER)"


def _first_columns(table: Table) -> dict[str, str]:
    """The types of the stored columns that a table has from the start."""
    sparse = {column.name for column in table.sparse_columns}
    return {name: sql_type for name, sql_type in table.stored_types.items() if name not in sparse}


def _views() -> list[str]:
    return [statement for table in TABLES.values() for statement in _view(table, table.select(), table.public_columns)]


def _view(table: Table, query: str, columns: list[Column]) -> list[str]:
    statements = [
        f"CREATE OR REPLACE VIEW {table.name} AS {query}",
        f"COMMENT ON VIEW {table.name} IS {ConstantExpression(table.meaning)}",
    ]
    for column in columns:
        statements.append(f'COMMENT ON COLUMN {table.name}."{column.name}" IS {ConstantExpression(column.meaning)}')
    return statements


def _execute_all(connection: DuckDBPyConnection, statements: list[str]) -> None:
    """Execute the statements in one transaction."""
    connection.execute(";\n".join(["BEGIN", *statements, "COMMIT"]))
