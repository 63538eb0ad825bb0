"""The modes stage."""

from functools import partial
from typing import Any

import pandas as pd

from tripmill.modes import ModeModel, infer_modes, labelled_travel, main_modes
from tripmill.modes.pieces import Measured
from tripmill.modes.training import train
from tripmill.settings import Settings
from tripmill.tasks.batches import Frames
from tripmill.tasks.scopes import gather, per_trip
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work

_TRAVEL = ("fixes", "stops", "trips")


@Stage(reads=(*_TRAVEL, "diary"), writes=("legs", "trip_modes"), settings=("modes",), trains=True)
def modes(work: Work) -> None:
    """Cut trips into legs, and name the mode of each."""
    model = _model(work) if work.settings.modes.fixed == "none" else None
    per_trip(work, partial(_legs, settings=work.settings, model=model), *_TRAVEL)


def _model(work: Work) -> ModeModel:
    labelled = work.query("modes/labelled")
    stored = work.model("modes", float(labelled.labels.sum()), partial(_fit, work, labelled.subject))
    model = ModeModel.from_json(stored.content)
    work.metrics(model.figures)
    work.notes.append("updated from diaries" if model.figures.get("adopted") else "built in")
    return model


def _fit(work: Work, subjects: pd.Series) -> dict[str, Any]:
    if subjects.empty:
        return ModeModel.built_in(work.settings.modes).to_json()
    parts = gather(work, partial(_labelled, settings=work.settings), *_TRAVEL, "diary", subjects=subjects)
    return train(Measured.joined(parts), work.read("diary"), work.settings.modes).to_json()


def _labelled(settings: Settings, **tables: pd.DataFrame) -> Measured:
    threads = settings.run.threads
    return labelled_travel(**tables, settings=settings, threads=threads).measured(settings.modes, threads)


def _legs(settings: Settings, model: ModeModel | None, **tables: pd.DataFrame) -> Frames:
    legs = infer_modes(**tables, settings=settings, model=model, threads=settings.run.threads)
    return {"legs": legs, "trip_modes": main_modes(legs, settings)}
