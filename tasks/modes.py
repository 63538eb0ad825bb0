"""The modes stage."""

from functools import partial
from typing import Any

import pandas as pd

from tripmill.modes import ModeModel, correct_legs, infer_modes, main_modes
from tripmill.modes.legs import fixed_legs
from tripmill.modes.pieces import TrackedTrips
from tripmill.modes.training import train
from tripmill.settings import Settings
from tripmill.settings.modes import Mode
from tripmill.tasks.batches import Frames
from tripmill.tasks.models import frozen_model
from tripmill.tasks.scopes import gather, per_trip
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.transit import TRANSIT_TABLES, transit_of
from tripmill.tasks.work import Work
from tripmill.transit import Transit, checked_transit


@stage(
    version=4,
    reads=("fixes", "coverage", "stops", "trips", "diary", "corrections"),
    rebuilds_on=TRANSIT_TABLES,
    writes=("legs", "trip_modes"),
    settings=("modes",),
    fits=("modes",),
)
def modes(work: Work) -> Result:
    """Cut trips into legs, and name the mode of each."""
    fixed_mode = work.settings.modes.fixed
    if fixed_mode != "none":
        compute = partial(_with_fixed_mode, mode=fixed_mode, settings=work.settings)
        return Result(rows=per_trip(work, compute, "stops", "trips", "corrections"))

    label_count = work.record("modes/labels")["labels"]
    has_mended_labels = work.record("modes/mended_labels", run=work.run_id)["any"]
    transit = checked_transit(transit_of(work))
    fit = partial(_fit, work, label_count, transit)
    stored = frozen_model(work, "modes", label_count, fit, is_stale=has_mended_labels or work.changed(*TRANSIT_TABLES))
    model = ModeModel.from_json(stored.content)
    infer = partial(_with_inferred_modes, model=model, transit=transit, settings=work.settings)
    rows = per_trip(work.rebuilding_if(stored.changed), infer, "fixes", "stops", "trips", "corrections")
    origin = "updated from diaries" if model.figures.get("adopted") else "built in"
    return Result(rows=rows, figures=model.figures, models=[stored], notes=[origin])


def _fit(work: Work, label_count: int, transit: Transit | None) -> dict[str, Any]:
    if not label_count:
        return ModeModel.built_in(work.settings.modes).to_json()
    measure = partial(_measure, transit=transit, settings=work.settings)
    batches = gather(work, measure, "fixes", "stops", "trips", of="diary")
    return train(pd.concat(batches, ignore_index=True), work.read("diary"), work.settings.modes).to_json()


def _measure(
    fixes: pd.DataFrame, stops: pd.DataFrame, trips: pd.DataFrame, transit: Transit | None, settings: Settings
) -> pd.DataFrame:
    threads = settings.run.threads
    return TrackedTrips.of(fixes, stops, trips, settings, threads, transit).measured(settings.modes, threads)


def _with_fixed_mode(
    stops: pd.DataFrame, trips: pd.DataFrame, corrections: pd.DataFrame, mode: Mode, settings: Settings
) -> Frames:
    return _with_main_modes(correct_legs(fixed_legs(stops, trips, mode), trips, corrections), settings)


def _with_inferred_modes(
    fixes: pd.DataFrame,
    stops: pd.DataFrame,
    trips: pd.DataFrame,
    corrections: pd.DataFrame,
    model: ModeModel,
    transit: Transit | None,
    settings: Settings,
) -> Frames:
    legs = infer_modes(fixes, stops, trips, settings, transit=transit, model=model, threads=settings.run.threads)
    return _with_main_modes(correct_legs(legs, trips, corrections, fixes), settings)


def _with_main_modes(legs: pd.DataFrame, settings: Settings) -> Frames:
    return {"legs": legs, "trip_modes": main_modes(legs, settings)}
