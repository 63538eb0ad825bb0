"""The costs stage."""

from typing import Any

from tripmill.detours.costs import MOST_TRAVERSALS, RoadCosts, fit_costs_by_mode
from tripmill.matching.selection import trip_mode
from tripmill.tasks.models import frozen_model
from tripmill.tasks.roads import roads_of
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work


@stage(
    version=2,
    reads=("traversals", "routes"),
    rebuilds_on=("road_map",),
    writes=("road_costs",),
    settings=("costs", "match.vehicle", "modes.fixed"),
    fits=("costs",),
)
def costs(work: Work) -> Result:
    """Learn what each edge costs in each mode and each period of the week, when a refit is due."""
    roads = roads_of(work)
    if roads is None:
        return Result(skipped="no road map")
    traversal_count = work.count("traversals")

    def fit() -> dict[str, Any]:
        training = work.query("costs/training", most=MOST_TRAVERSALS, all=traversal_count <= MOST_TRAVERSALS)
        return fit_costs_by_mode(training, roads, work.settings.costs, trip_mode(work.settings)).to_json()

    model = frozen_model(work, "costs", traversal_count, fit, is_stale=work.changed("road_map"))
    rows = 0
    if work.rebuild or model.changed:
        rows = work.replace("road_costs", RoadCosts.from_json(model.content).frame(roads))
    return Result(rows=rows, figures=work.record("costs/figures"), models=[model])
