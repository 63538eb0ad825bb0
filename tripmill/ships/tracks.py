"""All that is measured in ships' fixes, as small tables. Each row depends on one stop, trip or day."""

from typing import NamedTuple

import pandas as pd

from tripmill.settings.ships import ShipSettings
from tripmill.ships.coast import Coast
from tripmill.ships.moorings import find_moorings
from tripmill.ships.passages import cut_trips
from tripmill.ships.silences import find_heard_spans
from tripmill.tracks import Ordered


class ShipTracks(NamedTuple):
    """Frames like the tables of the same names."""

    moorings: pd.DataFrame
    passages: pd.DataFrame
    turnarounds: pd.DataFrame
    heard_spans: pd.DataFrame

    @classmethod
    def of(
        cls, fixes: Ordered, stops: pd.DataFrame, trips: pd.DataFrame, coast: Coast, settings: ShipSettings
    ) -> "ShipTracks":
        passages, turnarounds = cut_trips(fixes, stops, trips, coast, settings)
        return cls(find_moorings(fixes, stops, coast), passages, turnarounds, find_heard_spans(fixes, coast, settings))
