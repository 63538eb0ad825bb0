"""The tables, read from `sql/schema`, where each column is declared once with its type and meaning."""

import re
from dataclasses import dataclass
from importlib.resources import files

SQL = files("tripmill.sql")
_COLUMN = re.compile(r'^\s+"?(\w+)"? (\w+)( NOT NULL)?,?\s+-- (.+)$', re.MULTILINE)
_EXTENDS = re.compile(r"^-- extends (\w+) by (\w+)\n", re.MULTILINE)


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    required: bool
    meaning: str


@dataclass(frozen=True)
class Table:
    """`extends` is the table, and the key, to whose public view this one adds its columns."""

    name: str
    meaning: str
    columns: tuple[Column, ...]
    extends: tuple[str, str] | None = None

    def __contains__(self, column: str) -> bool:
        return column in self.names

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def is_log(self) -> bool:
        """Whether the table tells of runs. Its rows are never retired, and a failed run keeps them."""
        return "run_id" in self

    @property
    def span(self) -> tuple[str, str] | None:
        """The columns at which a row starts and ends in time."""
        spans = (("time", "time"), ("started_at", "finished_at"), ("entered_at", "left_at"))
        return next((span for span in spans if all(column in self for column in span)), None)

    @property
    def extensions(self) -> list[tuple["Table", list[Column]]]:
        """The tables of later stages that add to this one's public view, each with the columns that it adds."""
        later = [table for table in TABLES.values() if table.extends and table.extends[0] == self.name]
        return [(table, [column for column in table.columns if column.name not in self]) for table in later]

    @property
    def public_columns(self) -> list[Column]:
        """The columns that analysts see."""
        return [*self.columns, *(column for _, columns in self.extensions for column in columns)]

    def select(self, run: int | None = None, *, public: bool = True) -> str:
        """A query for the rows as they stood after a run, or as they stand now."""
        own = f"SELECT {listed(self.names)} FROM history.{self.name} WHERE {standing(run)}"
        if not (public and self.extensions):
            return own
        added = [f'{table.name}."{column.name}"' for table, columns in self.extensions for column in columns]
        keys = {table: table.extends[1] for table, _ in self.extensions if table.extends}
        joins = [f"LEFT JOIN ({t.select(run)}) AS {t.name} ON {t.name}.{key} = own.{key}" for t, key in keys.items()]
        return f"SELECT own.*, {', '.join(added)} FROM ({own}) AS own {' '.join(joins)}"


def standing(run: int | None = None) -> str:
    """The condition on a stored row that it stood after a run, or stands now."""
    if run is None:
        return "retired_run IS NULL"
    return f"added_run <= {run:d} AND (retired_run IS NULL OR retired_run > {run:d})"


def listed(columns: list[str]) -> str:
    """Names from the schema as a list in SQL."""
    return ", ".join(f'"{column}"' for column in columns)


def _parse(name: str, text: str) -> Table:
    extends = _EXTENDS.search(text)
    head, body = _EXTENDS.sub("", text).split("CREATE TABLE")
    columns = (Column(name, kind, bool(required), meaning) for name, kind, required, meaning in _COLUMN.findall(body))
    meaning = " ".join(line.removeprefix("-- ") for line in head.splitlines())
    return Table(name, meaning, tuple(columns), (extends[1], extends[2]) if extends else None)


TABLES = {
    file.name.removesuffix(".sql"): _parse(file.name.removesuffix(".sql"), file.read_text("utf-8"))
    for file in sorted((SQL / "schema").iterdir(), key=lambda file: file.name)
    if file.name.endswith(".sql")
}
