"""The evaluate stage: figures that need a diary, a list of places or reviewers' verdicts."""

from tripmill.tasks.evaluate import detours, pois, stops
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work

_FOR_STOPS = ("diary", "fixes", "stops", "overruled_stops")
_FOR_DETOURS = ("road_map", "routes", "traversals", "anomalies", "verdicts")


@stage(
    version=3,
    reads=(*_FOR_STOPS, "pois", *_FOR_DETOURS),
    settings=("pois", "costs", "match.vehicle", "modes.fixed", "input.encoding"),
    files=("pois.names",),
)
def evaluate(work: Work) -> Result:
    """Score the results against whatever truth the project has."""
    return Result(figures=stops.figures(work) | pois.figures(work) | detours.figures(work))
