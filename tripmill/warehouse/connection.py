"""Opening DuckDB, and running the named steps in `sql/`."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from tripmill.errors import TripmillError, UsageError
from tripmill.project import Project
from tripmill.warehouse import formats
from tripmill.warehouse.schema import SQL, TABLES
from tripmill.warehouse.subjects import select_subjects

Connection = duckdb.DuckDBPyConnection
Relation = duckdb.DuckDBPyRelation


def connect(path: Path | str = ":memory:") -> Connection:
    """A connection that counts in UTC, downloads nothing, and writes files that DuckDB 1.0 can read."""
    connection = duckdb.connect(
        path,
        config={
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
            "storage_compatibility_version": "v1.0.0",
            "disabled_optimizers": "type_pushdown",  # it makes TRY_CAST over read_csv raise
        },
    )
    return connection.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")


@dataclass
class Database:
    """Runs `sql/<step>.sql`, binding each `$name` in it. A frame among the values becomes a table of its name."""

    connection: Connection

    def execute(self, step: str, **values: Any) -> Relation:
        """Run a step of one or more statements. The result of the last is ready to fetch."""
        for name, value in values.items():
            if isinstance(value, pd.DataFrame):
                self.register(name, value)
        text = (SQL / f"{step}.sql").read_text("utf-8")
        try:
            for statement in self.connection.extract_statements(text):
                bound = {name: values[name] for name in statement.named_parameters}
                result = self.connection.sql(statement, params=bound or None)
        except duckdb.Error as error:
            error.add_note(f"in sql/{step}.sql:\n{text}")
            raise
        return result

    def query(self, step: str, **values: Any) -> pd.DataFrame:
        """The rows of a step."""
        return fetched(self.execute(step, **values))

    def records(self, step: str, **values: Any) -> list[dict[str, Any]]:
        """The rows of a step as plain values, by column name."""
        return list(self.execute(step, **values).to_arrow_table().to_pylist())

    def record(self, step: str, **values: Any) -> dict[str, Any]:
        """The first row of a step by column name. The dictionary is empty if there is no row."""
        return next(iter(self.records(step, **values)), {})

    def figures(self, step: str, **values: Any) -> dict[str, float | None]:
        """The rows of a step that gives a name and a value in each."""
        return dict(self.execute(step, **values).fetchall())

    def read(self, table: str) -> pd.DataFrame:
        """A whole table, in an order that does not depend on how it was loaded."""
        return fetched(self.connection.sql(f"FROM {TABLES[table].name} ORDER BY ALL"))

    def count(self, table: str) -> int:
        """The rows in a table."""
        return int(self.connection.execute(f"SELECT count(*) FROM {TABLES[table].name}").fetchall()[0][0])

    def register(self, name: str, rows: Any) -> None:
        """Let SQL read a frame or an Arrow table under a name."""
        arrow = pa.Table.from_pandas(rows, preserve_index=False, nthreads=1) if isinstance(rows, pd.DataFrame) else rows
        self.connection.complete()  # DuckDB refuses to register while an earlier result is unfetched
        self.connection.register(name, arrow)


def query_frames(step: str, **values: Any) -> pd.DataFrame:
    """The rows of a step that reads only the frames among the values. So the library runs the pipeline's own SQL."""
    with connect() as connection:
        return Database(connection).query(step, **values)


def fetched(result: Relation) -> pd.DataFrame:
    """A result as a frame."""
    return as_frame(result.to_arrow_table())


def as_frame(table: pa.Table) -> pd.DataFrame:
    """Text as `str`, flags as nullable booleans, dates as `datetime64`."""
    return table.to_pandas(date_as_object=False, split_blocks=True, types_mapper={pa.bool_(): pd.BooleanDtype()}.get)


@contextmanager
def reading(project: Project | Path | str, run: int | None = None) -> Iterator[Database]:
    """The published warehouse, read-only, with its tables as they stood after a run or as they stand now.

    Only a run may write to the warehouse. So until the first run after an upgrade, this reads a migrated copy.
    """
    path = Project.at(project).warehouse
    if not path.exists():
        raise TripmillError(f"{path.parent} has no warehouse yet; `tripmill run` makes it")
    with ExitStack() as stack:
        connection = stack.enter_context(_read_only(path))
        if formats.stored_format(connection) < formats.FORMAT:
            copy = stack.enter_context(migrated_copy(path))
            connection = stack.enter_context(_read_only(copy))
        if run is not None:
            _show_tables_after(connection, run)
        yield Database(connection)


@contextmanager
def migrated_copy(path: Path) -> Iterator[Path]:
    """A private, temporary copy of a warehouse, in the present format."""
    with TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        shutil.copyfile(path, copy)
        with connect(copy) as connection:
            formats.migrate(connection)
        yield copy


def _read_only(path: Path) -> Connection:
    connection = connect()
    attach(connection, path, "warehouse")
    return connection.execute("USE warehouse")


def attach(connection: Connection, path: Path, name: str) -> None:
    """Add a file to a connection, read-only."""
    try:
        connection.execute(f"ATTACH {duckdb.ConstantExpression(str(path))} AS {name} (READ_ONLY)")
    except duckdb.IOException as error:
        advice = "If a program has it open for writing, close it or open it read-only"
        raise TripmillError(f"{path} cannot be opened. {advice}. ({error})") from None


def _show_tables_after(connection: Connection, run: int) -> None:
    if not connection.execute("FROM runs WHERE run_id = ?", [run]).fetchall():
        raise UsageError(f"there is no run {run}; `tripmill runs` lists those that are kept")
    for table in TABLES.values():
        rows = select_subjects(connection, run) if table.name == "subjects" else table.select(run)
        connection.execute(f"CREATE TEMP VIEW {table.name} AS {rows}")
