"""The evaluate stage: figures that need a diary, a list of places or reviewers' verdicts."""

from importlib import import_module
from pkgutil import iter_modules

from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work
from tripmill.warehouse import TABLES

_READS = ("diary", "stops", "trips", "legs", "pois", "traversals", "road_costs", "anomalies", "verdicts")


@Stage(
    reads=tuple(name for name in _READS if name in TABLES),
    settings=("stops", "modes", "pois", "costs", "detours"),
    files=("pois.names",),
)
def evaluate(work: Work) -> None:
    """Score the results against whatever truth the project has."""
    for module in iter_modules(__path__):
        work.metrics(import_module(f"{__name__}.{module.name}").figures(work))
