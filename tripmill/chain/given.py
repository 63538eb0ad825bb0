"""What each step of the chain is handed."""

from dataclasses import dataclass

import pandas as pd

from tripmill.roads import Roads
from tripmill.settings import Settings
from tripmill.transit import Transit

Frames = dict[str, pd.DataFrame]


@dataclass(frozen=True, kw_only=True)
class Given:
    """The arguments of `process`."""

    fixes: pd.DataFrame
    settings: Settings
    diary: pd.DataFrame | None
    subjects: pd.DataFrame | None
    roads: Roads | None
    transit: Transit | None
    features: pd.DataFrame
    corrections: pd.DataFrame
    verdicts: pd.DataFrame | None
    weights: pd.Series | None
    names: pd.DataFrame | None
    zones: pd.DataFrame | None
    land: pd.DataFrame | None
    threads: int | None


class Tables(Frames):
    """Frames like the tables of their names. `tables.trips` is `tables["trips"]`."""

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in self:
            raise AttributeError(f"there is no table {name}; there are {', '.join(self)}")
        return self[name]

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {len(rows):,} rows" for name, rows in self.items())
