"""The stages as a graph. Its edges follow from the tables and models that each stage declares."""

from dataclasses import dataclass

from tripmill.errors import UsageError
from tripmill.tasks.stage import Stage

_GIVEN_TABLES = {"forgotten"}  # written by `tripmill forget` before any stage runs


@dataclass(frozen=True)
class StageGraph:
    """Stages in the order in which they run. None may need what only a later one makes."""

    stages: tuple[Stage, ...]

    def __post_init__(self) -> None:
        made = set(_GIVEN_TABLES)
        for stage in self.stages:
            unmade = _needs(stage) - made
            if unmade:
                raise ValueError(f"no stage before {stage.name} makes {', '.join(sorted(unmade))}")
            made |= _makes(stage)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(stage.name for stage in self.stages)

    def position(self, name: str) -> int:
        """A stage's place in the order, from 0. Publishing comes after them all."""
        if name == "publish":
            return len(self.stages)
        if name not in self.names:
            raise UsageError(f"there is no stage {name}; --from takes {', '.join(self.names)}")
        return self.names.index(name)

    def parents(self, stage: Stage) -> list[Stage]:
        """The earlier stages that make something that this one needs."""
        earlier = self.stages[: self.position(stage.name)]
        return [other for other in earlier if _makes(other) & _needs(stage)]

    def ancestors(self, stage: Stage) -> list[Stage]:
        """Its parents, their parents and so on, in order."""
        found = {stage.name}
        for other in reversed(self.stages):
            if other.name in found:
                found |= {parent.name for parent in self.parents(other)}
        return [other for other in self.stages if other.name in found and other is not stage]


def _needs(stage: Stage) -> set[str]:
    return {*stage.inputs, *(f"the {name} model" for name in stage.models)}


def _makes(stage: Stage) -> set[str]:
    return {*stage.writes, *(f"the {name} model" for name in stage.fits)}
