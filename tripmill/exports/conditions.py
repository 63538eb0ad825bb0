"""`--where`: the analyst's own SQL, which may choose rows and do nothing else.

It is parsed as one expression, and refused if it names anything but the warehouse's tables. It then runs on a
connection that has the warehouse read-only, and can open no other file.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb

from tripmill.errors import UsageError
from tripmill.exports.selection import Selection
from tripmill.warehouse import TABLES, Database
from tripmill.warehouse.connection import connect

_EXAMPLE = "\"main_mode = 'bus' AND distance_m > 500\""
_HARMLESS_SOURCES = ("EMPTY", "EXPRESSION_LIST", "JOIN", "SUBQUERY")  # DuckDB's types of what may follow FROM


def checked_condition(where: object, *, is_release: bool) -> str:
    """The condition as one SQL expression. That of a release may look only at the released row."""
    if not isinstance(where, str) or not where.strip():
        raise UsageError(f"--where takes one condition in SQL, such as {_EXAMPLE}")
    with connect() as connection:
        # The condition is parsed alone, and then in brackets. Only one whole expression is valid in both places.
        _parsed(connection, f"SELECT 1 WHERE {where}\n")
        statement = _parsed(connection, f"SELECT 1 WHERE ({where}\n)")
    for source in _sources(statement["node"]["where_clause"]):
        if is_release:
            raise UsageError("with --anonymise, --where can use only the released columns, and no other query")
        is_table = source["type"] == "BASE_TABLE" and source["table_name"].lower() in TABLES
        if not is_table and source["type"] not in _HARMLESS_SOURCES:
            raise UsageError("a query in --where can read only the project's tables, and no file or table function")
    return f"({where}\n)"


def _parsed(connection: duckdb.DuckDBPyConnection, query: str) -> Any:
    [(as_json,)] = connection.execute("SELECT json_serialize_sql(?)", [query]).fetchall()
    tree = json.loads(as_json)
    if tree["error"] or len(tree["statements"]) != 1:
        cause = f" ({tree['error_message']})" if tree.get("error_type") == "parser" else ""
        raise UsageError(f"--where takes one condition in SQL, such as {_EXAMPLE}{cause}")
    return tree["statements"][0]


def _sources(node: Any) -> Iterator[dict[str, Any]]:
    """Everything that a part of a parsed query reads from. Only those nodes have both an alias and a sample."""
    if isinstance(node, dict):
        if "alias" in node and "sample" in node:
            yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _sources(child)


def narrowed(selection: Selection, condition: str) -> Selection:
    """The rows that meet a checked condition. From now on the selection's connection can open no file."""
    connection = selection.database.connection
    connection.execute("SET enable_external_access = false; SET lock_configuration = true")
    table = selection.table
    chosen = replace(selection, query=f"FROM ({selection.query}) AS {table.name} WHERE {condition}")
    try:
        chosen.count()
    except duckdb.Error as error:
        cause = str(error).splitlines()[0]
        raise UsageError(f"--where cannot be applied ({cause}). The columns are {', '.join(table.names)}") from None
    return chosen


@contextmanager
def set_apart(selection: Selection, file: Path) -> Iterator[Selection]:
    """The same rows in a new database that holds nothing else, so that a condition cannot ask about what is hidden."""
    with connect(file) as connection:
        database = Database(connection)
        database.register("given_rows", selection.rows())
        connection.execute(f"CREATE TABLE {selection.table.name} AS FROM given_rows")
        yield Selection(database, selection.table, f"FROM {selection.table.name}")
