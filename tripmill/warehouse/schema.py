"""The tables, read from `sql/schema`, where each column is declared once with its type and meaning."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple

SQL = files("tripmill.sql")
# Lines such as `    lat DOUBLE NOT NULL,  -- Degrees north.`, `-- extends trips by trip_id`, `-- packed: geometry` and
# `-- sparse: hdop, satellites`.
_COLUMN = re.compile(r'^\s+"?(\w+)"? (\w+)( NOT NULL)?,?\s+-- (.+)$', re.MULTILINE)
_EXTENDS = re.compile(r"^-- extends (\w+) by (\w+)\n", re.MULTILINE)
_STORAGE = re.compile(r"^-- (packed|sparse): (.+)\n", re.MULTILINE)
_LINE_AS_WKB = (SQL / "warehouse/line_as_wkb.sql").read_text("utf-8")
_SPAN_COLUMNS = (("time", "time"), ("started_at", "finished_at"), ("entered_at", "left_at"))


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    required: bool
    meaning: str
    is_packed: bool = False
    """Whether it holds line strings that are stored as two `lists`. Rows of format 1 have their WKB in the column."""
    is_sparse: bool = False
    """Whether the stored table lacks it until some row has a value."""

    @property
    def lists(self) -> tuple[str, ...]:
        """The stored columns of a packed column's longitudes and latitudes."""
        return (f"{self.name}_lons", f"{self.name}_lats") if self.is_packed else ()

    @property
    def value(self) -> str:
        """The SQL that gives the column from a stored row."""
        if not self.is_packed:
            return f'"{self.name}"'
        lons, lats = self.lists
        return f'coalesce("{self.name}", {_LINE_AS_WKB.format(lons=lons, lats=lats)}) AS "{self.name}"'


class Extension(NamedTuple):
    """A later stage's table can add its columns to the public view of an earlier `table`, joined by `key`.

    A column that the earlier table has too, and may leave empty, fills its empty cells.
    """

    table: str
    key: str


@dataclass(frozen=True)
class Table:
    """A table as its file in `sql/schema` declares it. `name in table` asks whether it has that column."""

    name: str
    meaning: str
    columns: tuple[Column, ...]
    extends: Extension | None = None

    def __contains__(self, column: str) -> bool:
        return column in self.names

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def packed_columns(self) -> list[Column]:
        return [column for column in self.columns if column.is_packed]

    @property
    def sparse_columns(self) -> list[Column]:
        return [column for column in self.columns if column.is_sparse]

    @property
    def stored_types(self) -> dict[str, str]:
        """The types of the columns that `history.<name>` may have, other than `added_run` and `retired_run`."""
        lists = {name: "DOUBLE[]" for column in self.columns for name in column.lists}
        return {column.name: column.type for column in self.columns} | lists

    @property
    def stored_rows(self) -> str:
        """A query for every stored row, in the table's own columns. A WHERE may follow, and may name the runs."""
        stored = f"history.{self.name}"
        if self.sparse_columns:
            empty_columns = ", ".join(f'NULL::{column.type} AS "{column.name}"' for column in self.sparse_columns)
            stored = f"(FROM {stored} UNION ALL BY NAME SELECT {empty_columns} WHERE false)"
        return f"SELECT {', '.join(column.value for column in self.columns)} FROM {stored}"

    @property
    def is_log(self) -> bool:
        """Whether the table tells of runs. Its rows are never retired, and a failed run keeps them."""
        return "run_id" in self

    @property
    def span(self) -> tuple[str, str] | None:
        """The columns at which a row starts and ends in time."""
        for start, end in _SPAN_COLUMNS:
            if start in self and end in self:
                return start, end
        return None

    @property
    def extensions(self) -> list[tuple["Table", list[Column]]]:
        """The tables of later stages that add to this one's public view, each with the columns that it adds."""
        later = [table for table in TABLES.values() if table.extends and table.extends.table == self.name]
        return [(table, [column for column in table.columns if column.name not in self]) for table in later]

    @property
    def public_columns(self) -> list[Column]:
        """The columns that analysts see."""
        added = [column for _, columns in self.extensions for column in columns]
        return [*self.columns, *added]

    def select(self, run: int | None = None, *, public: bool = True) -> str:
        """A query for the rows as they stood after a run, or as they stand now.

        If it is `public`, it joins on the columns of the table's `extensions`.
        """
        own_rows = f"{self.stored_rows} WHERE {standing(run)}"
        if not (public and self.extensions):
            return own_rows
        values = {column.name: f'own."{column.name}"' for column in self.columns}
        optional = {column.name for column in self.columns if not column.required}
        joins = []
        for table, columns in self.extensions:
            assert table.extends
            key = table.extends.key
            for name in optional.intersection(table.names):
                values[name] = f'coalesce({values[name]}, {table.name}."{name}")'
            values |= {column.name: f'{table.name}."{column.name}"' for column in columns}
            joins.append(f"LEFT JOIN ({table.select(run)}) AS {table.name} ON {table.name}.{key} = own.{key}")
        selected = ", ".join(f'{value} AS "{name}"' for name, value in values.items())
        return f"SELECT {selected} FROM ({own_rows}) AS own {' '.join(joins)}"


def standing(run: int | None = None) -> str:
    """The condition on a stored row that it stood after a run, or stands now."""
    if run is None:
        return "retired_run IS NULL"
    return f"added_run <= {run:d} AND (retired_run IS NULL OR retired_run > {run:d})"


def listed(columns: Iterable[str]) -> str:
    """Names from the schema as a list in SQL."""
    return ", ".join(f'"{column}"' for column in columns)


def _parse(name: str, text: str) -> Table:
    extends = _EXTENDS.search(text)
    storage = {name: kind for kind, names in _STORAGE.findall(text) for name in names.split(", ")}
    comment, body = _STORAGE.sub("", _EXTENDS.sub("", text)).split("CREATE TABLE")
    meaning = " ".join(line.removeprefix("-- ") for line in comment.splitlines())
    columns = tuple(
        Column(
            name=column,
            type=sql_type,
            required=bool(not_null),
            meaning=column_meaning,
            is_packed=storage.get(column) == "packed",
            is_sparse=storage.get(column) == "sparse",
        )
        for column, sql_type, not_null, column_meaning in _COLUMN.findall(body)
    )
    return Table(name, meaning, columns, Extension(*extends.groups()) if extends else None)


def _read_schema() -> dict[str, Table]:
    tables = {}
    for file in sorted((SQL / "schema").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".sql"):
            name = file.name.removesuffix(".sql")
            tables[name] = _parse(name, file.read_text("utf-8"))
    return tables


TABLES = _read_schema()
