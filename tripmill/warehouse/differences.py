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
    old, new = (_settings(database, run) for run in (before, after))
    changed = [name for name in old | new if old.get(name) != new.get(name)]
    settings = [(name, as_toml(old.get(name)), as_toml(new.get(name))) for name in changed]
    then, now = standing(before), standing(after)
    counts = " UNION ALL ".join(
        f"""SELECT '{table.name}' AS "table", count(*) FILTER ({now} AND NOT ({then})) AS added,
        count(*) FILTER ({then} AND NOT ({now})) AS retired FROM history.{table.name}"""
        for table in TABLES.values()
        if not table.is_log
    )
    return Differences(
        pd.DataFrame(settings, columns=["setting", "before", "after"]),
        fetched(database.connection.sql(f"FROM ({counts}) WHERE added + retired > 0 ORDER BY ALL")),
        database.query("warehouse/moved_metrics", before=before, after=after),
    )


def _settings(database: Database, run: int) -> dict[str, Any]:
    if not (record := database.record("warehouse/run", run=run)):
        raise UsageError(f"there is no run {run}; `tripmill runs` lists those that are kept")
    return flattened(json.loads(record["settings"]))
