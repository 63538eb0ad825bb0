"""The small handles that tasks pass to each other."""

import json
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Literal, get_args

import tripmill
from tripmill.project import Project
from tripmill.settings import Settings

StageName = Literal[
    "ingest", "roads", "quality", "clean", "corrections", "stops", "trips", "modes", "pois",
    "match", "costs", "anomalies", "survey", "evaluate", "audit", "publish",
]  # fmt: skip
STAGES: tuple[StageName, ...] = get_args(StageName)
Outcome = Literal["computed", "updated", "reused", "skipped"]


@dataclass(frozen=True)
class Run:
    """One run of a project. `start` is the stage from which it recomputes everything."""

    project: Project
    run_id: int
    started_at: datetime
    settings: Settings
    start: StageName | None = None
    retrain: bool = False

    def forces(self, stage: StageName) -> bool:
        return self.start is not None and STAGES.index(stage) >= STAGES.index(self.start)


@dataclass(frozen=True)
class Done:
    """A stage's tables are ready in the run's copy of the warehouse."""

    stage: StageName
    outcome: Outcome
    rows: int
    seconds: float


def digest(*values: object) -> str:
    """A short name for plain values."""
    return blake2b(json.dumps(values, sort_keys=True, default=str).encode(), digest_size=8).hexdigest()


@cache
def code_version() -> str:
    """A digest of the installed source, so that an upgrade recomputes what it may have changed."""
    beside = (Path(__file__).parent.with_name(name) for name in ("tasks", "sql", "expectations"))
    folders, kinds = [Path(tripmill.__file__).parent, *beside], ("*.py", "*.sql", "*.json")
    files = {file.resolve() for folder in folders for kind in kinds for file in folder.rglob(kind)}
    return digest(sorted(blake2b(file.read_bytes()).hexdigest() for file in files))
