"""The modes stage."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from tripmill.modes import ModeModel, correct_modes, infer_modes, main_modes
from tripmill.modes.legs import fixed_legs
from tripmill.modes.pieces import Measured, Travel
from tripmill.modes.training import train
from tripmill.settings import Settings
from tripmill.tasks.batches import Frames
from tripmill.tasks.scopes import gather, per_trip
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work

_TRAVEL: tuple[str, ...] = ("fixes", "stops", "trips")


@Stage(reads=(*_TRAVEL, "diary", "corrections"), writes=("legs", "trip_modes"), settings=("modes",), trains=True)
def modes(work: Work) -> None:
    """Cut trips into legs, and name the mode of each."""
    if (fixed := work.settings.modes.fixed) != "none":
        name, tables = partial(fixed_legs, mode=fixed), _TRAVEL[1:]
    else:
        name, tables = partial(infer_modes, settings=work.settings, model=_model(work), threads=work.threads), _TRAVEL
    per_trip(work, partial(_tables, name, work.settings), *tables, "corrections")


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


def _tables(name: Callable[..., pd.DataFrame], settings: Settings, **tables: pd.DataFrame) -> Frames:
    corrections = tables.pop("corrections")
    legs = correct_modes(name(**tables), corrections)
    return {"legs": legs, "trip_modes": main_modes(legs, settings)}
