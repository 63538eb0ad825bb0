"""Where the records of deliveries are kept. Each is in a raw table, or else in the retained table beside it."""

import json
from typing import NamedTuple

from tripmill.readers.sources import Role
from tripmill.settings.input import InputSettings
from tripmill.warehouse import Database


class RecordTables(NamedTuple):
    """Where the records of one role are, by their names in SQL."""

    raw: str
    """The table of the records that the clean stage reads."""
    retained: str
    """The table of those that are set aside, because they are replaced or their delivery is out of use."""
    kept: str
    """The temporary view of both together."""


RECORD_TABLES: dict[Role, RecordTables] = {
    "gps": RecordTables("raw_fixes", "retained_fixes", "kept_fixes"),
    "diary": RecordTables("raw_diary", "retained_diary", "kept_diary"),
}
RAW = tuple(tables.raw for tables in RECORD_TABLES.values())
RETAINED = tuple(tables.retained for tables in RECORD_TABLES.values())


def make_kept_views(database: Database) -> None:
    """Let SQL read all the records of each delivery, whether or not they count."""
    for raw, retained, kept in RECORD_TABLES.values():
        both = f"FROM {raw} UNION ALL SELECT * EXCLUDE (replaced_by) FROM {retained}"
        database.connection.execute(f"CREATE OR REPLACE TEMP VIEW {kept} AS {both}")


def changed_settings(settings_used: str, present: InputSettings) -> dict[str, str | None]:
    """Those of a delivery's `settings_used` that now have another value, with the values that they had."""
    return {name: value for name, value in json.loads(settings_used).items() if value != getattr(present, name)}
