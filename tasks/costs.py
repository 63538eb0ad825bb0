"""The costs stage."""

from typing import Any

from tripmill.detours.costs import RoadCosts, fit_costs
from tripmill.tasks.roads import roads_of
from tripmill.tasks.run import digest
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work

MOST_TRAVERSALS = 5_000_000  # about 1 GB while they are learned from


@Stage(reads=("traversals", "routes"), writes=("road_costs",), settings=("costs",), models=("roads",), trains=True)
def costs(work: Work) -> None:
    """Learn what each edge costs in each period of the week, when a refit is due."""
    if (roads := roads_of(work)) is None:
        work.skip("no road map")
        return
    traversals = work.count("traversals")

    def fit() -> dict[str, Any]:
        training = work.query("costs/training", most=MOST_TRAVERSALS, all=traversals <= MOST_TRAVERSALS)
        return fit_costs(training, roads, work.settings.costs).to_json()

    work.lineage = digest(work.lineage, roads.version)  # a new map calls for a refit
    model = work.model("costs", traversals, fit)
    if work.rebuild:
        work.replace("road_costs", RoadCosts.from_json(model.content).frame(roads))
    work.metrics(work.record("costs/figures"))
