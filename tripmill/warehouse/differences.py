"""What changed between two runs."""

import json
from typing import Any, NamedTuple

import pandas as pd

from tripmill.errors import UsageError
from tripmill.project import as_toml, flattened
from tripmill.warehouse.connection import Database, fetched
from tripmill.warehouse.schema import TABLES, standing


class Differences(NamedTuple):
    """Only what differs is listed."""

    settings: pd.DataFrame
    """`setting, before, after`, as they are written in the settings file."""
    rows: pd.DataFrame
    """`table, added, retired`."""
    metrics: pd.DataFrame
    """`stage, name, before, after`, other than what the stages cost."""


def compare(database: Database, before: int, after: int) -> Differences:
    """How the warehouse after one run differs from the warehouse after another."""
    return Differences(
        settings=_changed_settings(database, before, after),
        rows=_changed_rows(database, before, after),
        metrics=database.query("warehouse/moved_metrics", before=before, after=after),
    )


def _changed_settings(database: Database, before: int, after: int) -> pd.DataFrame:
    old = _settings(database, before)
    new = _settings(database, after)
    changed = [name for name in old | new if old.get(name) != new.get(name)]
    rows = [(name, as_toml(old.get(name)), as_toml(new.get(name))) for name in changed]
    return pd.DataFrame(rows, columns=["setting", "before", "after"])


def _changed_rows(database: Database, before: int, after: int) -> pd.DataFrame:
    added = f"count(*) FILTER ({standing(after)} AND NOT ({standing(before)})) AS added"
    retired = f"count(*) FILTER ({standing(before)} AND NOT ({standing(after)})) AS retired"
    names = [table.name for table in TABLES.values() if not table.is_log]
    since = min(before, after)
    counts = [f"""SELECT '{name}' AS "table", {added}, {retired} FROM {_recent(name, since)}""" for name in names]
    query = f"FROM ({' UNION ALL '.join(counts)}) WHERE added + retired > 0 ORDER BY ALL"
    return fetched(database.connection.sql(query))


def _recent(table: str, run: int) -> str:
    """The rows that were added or retired after a run. Each half lets DuckDB pass over older nights."""
    rows = f"SELECT added_run, retired_run FROM history.{table}"
    return f"({rows} WHERE added_run > {run:d} UNION ALL {rows} WHERE retired_run > {run:d} AND added_run <= {run:d})"


def _settings(database: Database, run: int) -> dict[str, Any]:
    if not (record := database.record("warehouse/run", run=run)):
        raise UsageError(f"there is no run {run}; `tripmill runs` lists those that are kept")
    return flattened(json.loads(record["settings"]))
