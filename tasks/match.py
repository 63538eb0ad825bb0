"""The match stage."""

from functools import partial

import pandas as pd

from tripmill import matching
from tripmill.roads import Roads
from tripmill.settings import Settings
from tripmill.settings.match import MatchSettings
from tripmill.tasks.batches import Frames
from tripmill.tasks.roads import roads_of
from tripmill.tasks.scopes import per_trip
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work


@Stage(
    reads=("fixes", "trips", "legs"),
    writes=("routes", "traversals", "matched_fixes"),
    settings=tuple(f"match.{name}" for name in MatchSettings.model_fields if name != "tables_mb"),
    models=("roads",),
)
def match(work: Work) -> None:
    """Match trips, or their legs by car, to the roads."""
    if (roads := roads_of(work)) is None:
        work.skip("no road map")
        return
    legs = ("legs",) if work.settings.match.modes else ()
    per_trip(work, partial(_matched, roads=roads, settings=work.settings), "fixes", "trips", *legs)
    roads.derived.clear()  # later stages have no use for the distance tables
    work.metrics(work.record("match/figures"))


def _matched(
    roads: Roads, settings: Settings, fixes: pd.DataFrame, trips: pd.DataFrame, legs: pd.DataFrame | None = None
) -> Frames:
    wanted = trips if legs is None else legs[legs["mode"].isin(settings.match.modes)]
    found = matching.match(fixes, roads, wanted, settings, threads=settings.run.threads)
    marked = found.matched_fixes
    if legs is not None:  # two legs in a row share a fix
        marked = marked.drop_duplicates(["subject", "trip_id", "time"])
    return {"routes": found.routes, "traversals": found.traversals, "matched_fixes": marked}
