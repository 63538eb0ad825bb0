"""From frames of fixes, stops and trips to pieces of one mode each, measured but not yet named."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats, in_threads
from tripmill.modes.corridors import Marks, find_marks
from tripmill.modes.features import leg_features
from tripmill.modes.moving import Moving
from tripmill.modes.steps import Pieces, Steps, Stretches, take_steps
from tripmill.modes.turning_points import cut_at_turning_points, four_features
from tripmill.modes.walks import cut_at_walks
from tripmill.settings import Settings
from tripmill.settings.modes import ModeSettings
from tripmill.stops import detect_stops
from tripmill.tracks import Ordered, ordered
from tripmill.trips import detect_trips

Cutter = Callable[[Steps, ModeSettings], Pieces]
CUTTERS: dict[str, Cutter] = {"walks": cut_at_walks, "turning_points": cut_at_turning_points}
FEATURES = {"extended": leg_features, "published": four_features}
BATCH_FIXES = 100_000  # the steps of so many fit in a processor's cache


@dataclass(frozen=True)
class Measured:
    """Pieces in order of subject and time: their spans, `trip_id`, `distance_m`, last position and features."""

    pieces: pd.DataFrame
    marks: Marks

    @classmethod
    def joined(cls, parts: Sequence["Measured"]) -> "Measured":
        """One after the other."""
        marks = Marks.joined([part.marks for part in parts], [len(part.pieces) for part in parts])
        return cls(pd.concat([part.pieces for part in parts], ignore_index=True), marks)

    def take(self, chosen: Flags) -> "Measured":
        """Some of the pieces."""
        return Measured(self.pieces[chosen].reset_index(drop=True), self.marks.of(chosen))


@dataclass(frozen=True)
class Travel:
    """Fixes with their stops and trips."""

    fixes: Ordered
    stops: pd.DataFrame
    trips: pd.DataFrame

    @classmethod
    def of(
        cls,
        fixes: pd.DataFrame,
        stops: pd.DataFrame | None,
        trips: pd.DataFrame | None,
        settings: Settings,
        threads: int | None,
    ) -> "Travel":
        """From frames like the tables. Stops and trips are detected unless they are given."""
        found = ordered(fixes)
        stops = detect_stops(found.frame, settings, threads=threads) if stops is None else stops
        trips = detect_trips(found.frame, stops, settings, threads=threads) if trips is None else trips
        return cls(found, stops, trips)

    def measured(self, settings: ModeSettings, threads: int | None = None, cut: Cutter | None = None) -> Measured:
        """Cut the trips, less their stops, into pieces. `cut` replaces the rule that the settings name."""
        moving, error_m = Moving.of(self.stops, self.trips), _error_m(self.fixes.frame, settings)
        first, past = self.fixes.spans(moving.spans.frame(moving.subjects))
        stretches = Stretches(moving.trip, first, past, moving.origin, moving.destination)

        def measure(batch: slice) -> tuple[dict[str, np.ndarray], Marks]:
            steps = take_steps(self.fixes.tracks, error_m, stretches.take(batch), settings.step_s)
            pieces = (cut or CUTTERS[settings.cuts])(steps, settings)
            return _outline(pieces) | FEATURES[settings.network](pieces), find_marks(pieces)

        parts, marks = zip(*in_threads(measure, _batches(stretches), threads), strict=True)
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        rows = moving.parts(*map(columns.pop, ("trip", "start_s", "end_s", "length_m")))
        return Measured(rows.join(pd.DataFrame(columns)), Marks.joined(marks, [len(part["trip"]) for part in parts]))


def _error_m(fixes: pd.DataFrame, settings: ModeSettings) -> Floats:
    if "accuracy_m" not in fixes or not settings.step_s or not fixes.accuracy_m.count():
        return np.zeros(len(fixes))
    error_m: Floats = fixes.accuracy_m.to_numpy(np.float64, na_value=0, copy=True)
    return error_m


def _batches(stretches: Stretches) -> list[slice]:
    """Runs of whole trips."""
    number = np.cumsum(np.bincount(stretches.trip, stretches.past - stretches.first + 1))[stretches.trip] // BATCH_FIXES
    return [slice(*limits) for limits in pairwise([0, *(np.flatnonzero(np.diff(number)) + 1), len(number)])]


def _outline(pieces: Pieces) -> dict[str, np.ndarray]:
    steps, first, last = pieces.steps, pieces.bounds[:-1], pieces.bounds[1:] - 1
    span = {"trip": steps.trip[pieces.stretch], "start_s": steps.start_s[first], "end_s": steps.end_s[last]}
    return span | {"length_m": pieces.length_m, "lat": steps.lat[last], "lon": steps.lon[last]}
