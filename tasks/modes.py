"""The modes stage."""

from functools import partial
from typing import Any

import pandas as pd

from tripmill.modes import ModeModel, correct_modes, infer_modes, main_modes
from tripmill.modes.pieces import Measured, Travel
from tripmill.modes.training import train
from tripmill.settings import Settings
from tripmill.tasks.batches import Frames
from tripmill.tasks.scopes import gather, per_trip
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work

_TRAVEL = ("fixes", "stops", "trips")


@Stage(reads=(*_TRAVEL, "diary", "corrections"), writes=("legs", "trip_modes"), settings=("modes",), trains=True)
def modes(work: Work) -> None:
    """Cut trips into legs, and name the mode of each."""
    model = _model(work) if work.settings.modes.fixed == "none" else None
    per_trip(work, partial(_legs, settings=work.settings, model=model), *_TRAVEL, "corrections")


def _model(work: Work) -> ModeModel:
    labels = work.record("modes/labels")["labels"]
    stored = work.model("modes", labels, partial(_fit, work, labels))
    model = ModeModel.from_json(stored.content)
    work.metrics(model.figures)
    work.notes.append("updated from diaries" if model.figures.get("adopted") else "built in")
    return model


def _fit(work: Work, labels: int) -> dict[str, Any]:
    if not labels:
        return ModeModel.built_in(work.settings.modes).to_json()
    parts = gather(work, partial(_measured, settings=work.settings), *_TRAVEL)
    return train(Measured.joined(parts), work.read("diary"), work.settings.modes).to_json()


def _measured(settings: Settings, **tables: pd.DataFrame) -> Measured:
    threads = settings.run.threads
    return Travel.of(**tables, settings=settings, threads=threads).measured(settings.modes, threads)


def _legs(settings: Settings, model: ModeModel | None, corrections: pd.DataFrame, **tables: pd.DataFrame) -> Frames:
    legs = correct_modes(
        infer_modes(**tables, settings=settings, model=model, threads=settings.run.threads), corrections
    )
    return {"legs": legs, "trip_modes": main_modes(legs, settings)}
