"""The speeds stage."""

from functools import partial

import pandas as pd

from tripmill.fleet.speeds import find_passages, summarise_passages
from tripmill.roads import Roads
from tripmill.tasks.batches import Frames
from tripmill.tasks.roads import roads_of
from tripmill.tasks.scopes import per_trip
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work


@stage(
    version=1,
    reads=("traversals", "trips", "coverage"),
    rebuilds_on=("road_map",),
    writes=("road_passages", "road_speeds"),
    settings=("fleet.tabulate",),
)
def speeds(work: Work) -> Result:
    """Find each trip's passages along named roads, and sum up the hours of the week whose passages have changed."""
    if not work.settings.fleet.tabulate:
        return Result(skipped="fleet.tabulate is off")
    roads = roads_of(work)
    if roads is None:
        return Result(skipped="no road map")
    if not roads.names:
        return Result(skipped="the map names no road")

    rows = per_trip(work, partial(_passages, roads), "traversals")
    work.connection.execute(f"CREATE TEMP VIEW changed_passages AS {work.changes('road_passages')}")
    hours = work.query("speeds/touched_hours", all=work.rebuild)
    for _, of_one_day in hours.groupby(hours.hour_of_week // 24):
        work.replace("road_speeds", summarise_passages(work.query("speeds/passages", hours=of_one_day)), of_one_day)
    return Result(rows=rows, figures={"road_hours": work.count("road_speeds")})


def _passages(roads: Roads, traversals: pd.DataFrame) -> Frames:
    return {"road_passages": find_passages(traversals, roads)}
