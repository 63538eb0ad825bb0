"""What a run was asked to do."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from tripmill.project import Project, flattened
from tripmill.settings import Settings


class Withdrawal(NamedTuple):
    """A file, as `files` names it, whose records are to be taken out: those of one revision, or else of all."""

    file: str
    revision: int | None = None

    def covers(self, file: str, revision: int) -> bool:
        """Whether a delivery is meant. The name of an archive or a folder stands for everything in it."""
        is_named = file == self.file or file.startswith(f"{self.file}/")
        return is_named and self.revision in (None, revision)


@dataclass(frozen=True)
class Request:
    """What the user asked for, beyond bringing the warehouse up to date."""

    changes: tuple[str, ...] = ()
    """Settings for this run only, each as `group.name=value`."""
    start: str | None = None
    """The stage from which to recompute everything."""
    retrain: bool = False
    """Whether to refit every model."""
    withdrawal: Withdrawal | None = None
    forgetting: str | None = None
    """The subject to erase."""


@dataclass(frozen=True)
class Run:
    """One run of a project."""

    project: Project
    run_id: int
    started_at: datetime
    settings: Settings
    request: Request

    @cached_property
    def flat_settings(self) -> dict[str, Any]:
        """The settings as JSON, under the names that `--set` takes."""
        return flattened(self.settings.model_dump(mode="json"))
