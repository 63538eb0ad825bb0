"""The anomalies stage."""

from functools import partial
from types import SimpleNamespace

import pandas as pd

from tripmill.detours import RoadCosts, score_detours
from tripmill.roads import Roads
from tripmill.settings import Settings
from tripmill.tasks.batches import Frames
from tripmill.tasks.models import stored_model
from tripmill.tasks.roads import roads_of
from tripmill.tasks.scopes import per_trip
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work

Z_95 = 1.959964  # standard errors that hold 95% of a normal distribution
_RIDE_TABLES = ("fixes", "trips", "routes", "traversals", "matched_fixes")


@stage(
    version=1,
    reads=(*_RIDE_TABLES, "coverage"),
    rebuilds_on=("road_map",),
    writes=("anomalies", "vehicle_rates"),
    settings=("detours",),
    consults=("detours.verdicts",),
    models=("costs",),
)
def anomalies(work: Work) -> Result:
    """Judge each trip against the best route, and rate the vehicles."""
    settings = work.settings.detours
    roads = roads_of(work)
    model = stored_model(work, "costs")
    if roads is None or model is None:
        return Result(skipped="no road map")
    if not settings.judge:
        return Result(skipped="detours.judge is off")

    costs = RoadCosts.from_json(model.content)
    rows = per_trip(work, partial(_judged, roads, costs, work.settings), *_RIDE_TABLES)
    roads.derived.clear()  # the routers of a large map take much memory
    work.replace("vehicle_rates", work.query("anomalies/rates", z=Z_95))
    shares = work.record("anomalies/figures", gamma=settings.gamma, published=not settings.benefit_of_doubt)
    return Result(rows=rows, figures=shares | work.figures("anomalies/reasons"))


def _judged(
    roads: Roads,
    costs: RoadCosts,
    settings: Settings,
    fixes: pd.DataFrame,
    trips: pd.DataFrame,
    routes: pd.DataFrame,
    traversals: pd.DataFrame,
    matched_fixes: pd.DataFrame,
) -> Frames:
    matched = SimpleNamespace(routes=routes, traversals=traversals, matched_fixes=matched_fixes)
    judged = score_detours(fixes, roads, trips, settings, matched=matched, costs=costs, threads=settings.run.threads)
    return {"anomalies": judged}
