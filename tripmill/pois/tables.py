"""What the search for pois is given besides the tracks, and what it gives."""

from typing import NamedTuple

import pandas as pd

from tripmill.warehouse.schema import TABLES


class UserLayers(NamedTuple):
    """The user's known places and zones, each as `as_layer` gives it, or None."""

    names: pd.DataFrame | None
    zones: pd.DataFrame | None


class PoiTables(NamedTuple):
    """Frames like the tables of the same names. Those that the profile does not ask for are empty."""

    pois: pd.DataFrame
    visits: pd.DataFrame
    calls: pd.DataFrame
    voyages: pd.DataFrame
    anchors: pd.DataFrame
    flows: pd.DataFrame
    stop_kinds: pd.DataFrame
    port_days: pd.DataFrame
    port_times: pd.DataFrame
    silences: pd.DataFrame

    @classmethod
    def of(cls, **frames: pd.DataFrame) -> "PoiTables":
        """The frames with just their tables' columns, in order. A table that is not given is empty."""
        tables = []
        for name in cls._fields:
            columns = TABLES[name].names
            rows = frames.get(name, pd.DataFrame(columns=columns))
            tables.append(rows[[column for column in columns if column in rows]].reset_index(drop=True))
        return cls._make(tables)
