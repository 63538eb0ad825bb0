"""People's tracks from many cities, each with its lines and labelled legs, for measuring on a city that is held out."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import pandas as pd

from tripmill import Settings, clean_fixes, read_fixes, read_transit
from tripmill.clock import seconds
from tripmill.modes.labels import overlaps_any
from tripmill.modes.pieces import TrackedTrips
from tripmill.transit import Transit

LONGEST_WALK_BETWEEN_RIDES = pd.Timedelta(minutes=30)


@dataclass(frozen=True, eq=False)
class LabelledSet:
    """Cleaned fixes, the lines if there are any, and the true legs, each with its `city`."""

    name: str
    fixes: pd.DataFrame
    transit: Transit | None
    labels: pd.DataFrame

    def thinned(self, every_s: float) -> "LabelledSet":
        """The set with only the first fix of each period on the clock."""
        period = self.fixes.assign(period=seconds(self.fixes.time) // every_s)[["subject", "period"]]
        return replace(self, fixes=self.fixes[~period.duplicated()].reset_index(drop=True))

    def with_lines(self, transit: Transit | None) -> "LabelledSet":
        """The set with other lines, or none."""
        return replace(self, transit=transit)

    @cached_property
    def tracked(self) -> TrackedTrips:
        """The fixes with their stops and trips."""
        return TrackedTrips.of(self.fixes, None, None, Settings(), None, self.transit)

    @cached_property
    def pieces(self) -> pd.DataFrame:
        """The measured pieces of the trips that have labels, each with the `city` of the nearest label."""
        trips = self.tracked.trips
        pieces = replace(self.tracked, trips=trips[overlaps_any(trips, self.labels)]).measured(Settings().modes)
        labels = self.labels[["subject", "started_at", "city"]].sort_values("started_at")
        by_time = pieces[["subject", "started_at"]].sort_values("started_at")
        nearest = pd.merge_asof(by_time, labels, on="started_at", by="subject", direction="nearest")
        return pieces.assign(city=nearest.city.set_axis(by_time.index))


@cache
def labelled_set(data: Path, name: str) -> LabelledSet:
    """One of geolife, bayarea, toronto, helsinki and cities. Only the last holds more than one city."""
    folder = data / name
    files = [folder / "labelled.zip", folder / "unlabelled.zip"] if name == "geolife" else [folder / "gps.csv.gz"]
    fixes = clean_fixes(pd.concat(map(read_fixes, files), ignore_index=True)).fixes
    transit = read_transit(folder / "transit.parquet") if (folder / "transit.parquet").exists() else None
    labels = pd.read_csv(folder / "truth/legs.csv", dtype={"subject": "str"})
    for column in ("started_at", "finished_at"):
        labels[column] = pd.to_datetime(labels[column], format="ISO8601").dt.as_unit("us")
    labels = labels.assign(city=labels.get("city", name)).sort_values(["subject", "started_at"])
    if name == "helsinki":
        labels = _with_walks_between(labels)
    return LabelledSet(name, fixes, transit, labels)


def _with_walks_between(rides: pd.DataFrame) -> pd.DataFrame:
    """Helsinki's participants logged only their rides, and went on foot from each to the next."""
    next_start = rides.groupby("subject").started_at.shift(-1)
    walks = rides.assign(started_at=rides.finished_at, finished_at=next_start, mode="walk")
    is_walk = (walks.finished_at - walks.started_at).between(pd.Timedelta(seconds=1), LONGEST_WALK_BETWEEN_RIDES)
    return pd.concat([rides, walks[is_walk]]).sort_values(["subject", "started_at"])
