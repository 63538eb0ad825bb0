"""What a stage has at hand: the run's tables, its settings, its models and its figures."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from tripmill.project import Project
from tripmill.settings import Settings
from tripmill.tasks.run import Run, StageName, digest
from tripmill.warehouse import Writer

REFIT_GROWTH = 1.25


class Model(NamedTuple):
    """A frozen model. `refitted` says whether this run fitted it."""

    content: Any
    version: str
    refitted: bool = False


@dataclass
class Work(Writer):
    """One stage's turn in one run.

    `rebuild` says that the stage's stored output no longer stands, so it must be computed whole.
    Otherwise only what this run has changed in the tables that it `reads` needs attention.
    """

    run: Run
    stage: StageName
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    lineage: str
    rebuild: bool = False
    rows: int = 0
    skipped: bool = False
    notes: list[str] = field(default_factory=list)
    figures: dict[str, float | None] = field(default_factory=dict)

    @property
    def project(self) -> Project:
        return self.run.project

    @property
    def settings(self) -> Settings:
        return self.run.settings

    @property
    def threads(self) -> int | None:
        return self.settings.run.threads

    @property
    def scratch(self) -> Path:
        """A private folder that goes when the run ends."""
        folder = self.project.scratch / self.stage
        folder.mkdir(exist_ok=True)
        return folder

    def wrote(self, table: str, rows: int) -> None:
        """A stage's `rows` are those of the first table that it writes."""
        if self.writes[:1] == (table,):
            self.rows += rows

    def metric(self, name: str, value: float | None) -> None:
        """Record a figure. It should describe the whole warehouse: a run that reuses the stage repeats it."""
        self.figures[name] = None if pd.isna(value) or value is None else float(value)

    def metrics(self, figures: Mapping[str, float | None]) -> None:
        for name, value in figures.items():
            self.metric(name, value)

    def skip(self, reason: str) -> None:
        """Say that the stage's input is absent, and empty its tables."""
        self.skipped = True
        self.notes.append(reason)
        for table in self.writes:
            self.retire(table)

    def model(self, name: str, training_size: float, fit: Callable[[], Any]) -> Model:
        """The stored model, or the plain JSON that `fit` returns if a refit is due.

        One is due on request, when the training data has grown by a quarter, and when a setting
        behind that data has changed. A model that comes out different sets `rebuild`.
        """
        stored = self.record("warehouse/model", name=name)
        grown = stored and training_size > 0 and training_size >= REFIT_GROWTH * stored["training_size"]
        if self.run.retrain or grown or stored.get("lineage") != self.lineage:
            text = json.dumps(fit(), sort_keys=True)
            model = Model(json.loads(text), digest(text), refitted=True)
            row = {"version": model.version, "training_size": training_size, "lineage": self.lineage, "content": text}
            self.replace("models", pd.DataFrame([{"name": name, **row}]), within=pd.DataFrame({"name": [name]}))
            self.rebuild |= model.version != stored.get("version")
        else:
            model = Model(json.loads(stored["content"]), stored["version"])
        self.notes.append(f"{name} model {model.version}")
        self.metric(f"{name}_model_training_size", training_size if model.refitted else stored["training_size"])
        return model

    def stored_model(self, name: str) -> Model | None:
        """The model that an earlier stage keeps."""
        stored = self.record("warehouse/model", name=name)
        return Model(json.loads(stored["content"]), stored["version"]) if stored else None
