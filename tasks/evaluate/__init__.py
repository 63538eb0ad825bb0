"""The evaluate stage: figures that need a diary, a list of places or reviewers' verdicts."""

from tripmill.tasks.evaluate import detours, pois, stops
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work


@Stage(
    reads=("diary", "stops", "trips", "legs", "pois", "traversals", "road_costs", "anomalies", "verdicts"),
    settings=("stops", "modes", "pois", "costs", "detours"),
    files=("pois.names",),
)
def evaluate(work: Work) -> None:
    """Score the results against whatever truth the project has."""
    for area in (stops, pois, detours):
        work.metrics(area.figures(work))
