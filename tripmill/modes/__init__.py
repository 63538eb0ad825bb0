"""Legs: the parts of each trip, and the mode of each."""

import pandas as pd

from tripmill.arguments import checked_frame, checked_settings, checked_threads
from tripmill.checked_tables import SPAN
from tripmill.errors import UsageError
from tripmill.modes.corrected import correct_legs, correct_modes
from tripmill.modes.legs import fixed_legs, main_modes
from tripmill.modes.model import ModeModel
from tripmill.modes.pieces import TrackedTrips
from tripmill.modes.training import train
from tripmill.settings import Settings
from tripmill.transit import Transit, checked_transit

__all__ = ["ModeModel", "correct_legs", "correct_modes", "infer_modes", "main_modes", "train_modes"]


def infer_modes(
    fixes: pd.DataFrame,
    stops: pd.DataFrame | None = None,
    trips: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    transit: Transit | None = None,
    model: ModeModel | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """The legs among fixes of `subject, time, lat, lon`, as a frame like the table `legs`.

    Stops and trips are detected unless they are given. With no `model` from `train_modes`, the built-in one
    names the modes. `transit`, from `read_transit`, is evidence on them, and gives `submode` and `line`. A trip's legs
    depend only on its own fixes, the stops inside it, the lines and the model.
    """
    settings = checked_settings(settings)
    threads = checked_threads(threads)
    if model is not None and not isinstance(model, ModeModel):
        kind = type(model).__name__
        raise UsageError(f"`model` must come from train_modes or ModeModel.from_json, but it is a {kind}")
    tracked = TrackedTrips.of(fixes, stops, trips, settings, threads, checked_transit(transit))
    if settings.modes.fixed != "none":
        return fixed_legs(tracked.stops, tracked.trips, settings.modes.fixed)
    if model is None:
        model = ModeModel.built_in(settings.modes)
    return model.legs(tracked.measured(settings.modes, threads))


def train_modes(
    fixes: pd.DataFrame,
    diary: pd.DataFrame,
    stops: pd.DataFrame | None = None,
    trips: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    transit: Transit | None = None,
    threads: int | None = None,
) -> ModeModel:
    """A model for `infer_modes`, from a diary of `subject, started_at, finished_at, mode`.

    The built-in model is updated from the diary. The update is returned only if it does better on held-out people,
    or on held-out days if there is one person. The model's `figures` say whether it did, and give the scores.
    """
    settings = checked_settings(settings)
    threads = checked_threads(threads)
    checked_frame(diary, "diary", [*SPAN, "mode"])
    if settings.modes.fixed != "none":
        raise UsageError(f"every leg is {settings.modes.fixed}, so there is nothing to train; set modes.fixed to none")
    tracked = TrackedTrips.of(fixes, stops, trips, settings, threads, checked_transit(transit))
    return train(tracked.measured(settings.modes, threads), diary, settings.modes)
