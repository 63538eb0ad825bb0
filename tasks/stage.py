"""What a stage declares, and what it hands back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tripmill.quality.checks import Check

if TYPE_CHECKING:
    from tripmill.tasks.models import FrozenModel
    from tripmill.tasks.work import Work


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a stage returns. Its figures and checks describe the whole warehouse, and stand until it runs again."""

    rows: int = 0
    """How many rows of its main table it computed."""
    figures: Mapping[str, float | None] = field(default_factory=dict)
    notes: Sequence[str] = ()
    checks: Sequence[Check] = ()
    """Each one that failed becomes rows of `findings`, or stops the run if its severity is `error`."""
    models: Sequence["FrozenModel"] = ()
    skipped: str | None = None
    """Why there was nothing to do. The stage's tables are then emptied."""


@dataclass(frozen=True, kw_only=True)
class Stage:
    """A step of the pipeline. It can reach no table, model or setting that it does not declare here.

    When all its stored rows are *stale*, it is computed whole, which its body sees as `work.rebuild`.
    """

    name: str
    body: Callable[["Work"], Result]
    version: int
    """Raise this when the same input would give another output. The stage is then computed whole."""
    reads: tuple[str, ...] = ()
    """Tables. A change in them runs the stage, which may attend to just that change."""
    rebuilds_on: tuple[str, ...] = ()
    """More tables that it reads. A change in these makes all its rows stale."""
    writes: tuple[str, ...] = ()
    """Tables, its main one first. It may read them too."""
    settings: tuple[str, ...] = ()
    """Groups of settings, or single ones such as `input.timezone`. A change in them makes all its rows stale."""
    consults: tuple[str, ...] = ()
    """Settings that it may read, but whose change leaves its rows valid, even if their group is in `settings`."""
    files: tuple[str, ...] = ()
    """Settings that name a file. A change in the file's content makes all its rows stale."""
    uses_suites: bool = False
    """Whether it runs the project's own suites of expectations."""
    models: tuple[str, ...] = ()
    """Earlier stages' models. A refit of them makes all its rows stale."""
    fits: tuple[str, ...] = ()
    """Its own models."""
    always: bool = False
    """Whether it runs every time, because it looks outside the warehouse."""

    @property
    def inputs(self) -> tuple[str, ...]:
        """All the tables that it reads, other than its own."""
        return (*self.reads, *self.rebuilds_on)


def stage(**declared: Any) -> Callable[[Callable[["Work"], Result]], Stage]:
    """Make a function the body of a `Stage` of its name."""
    return lambda body: Stage(name=body.__name__, body=body, **declared)
