"""Cutting trips into pieces of one mode each, and measuring the features by which a model names them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats, in_threads
from tripmill.modes.corridors import CellEntries, find_cell_entries
from tripmill.modes.features import extended_features
from tripmill.modes.steps import Steps, StretchFixes, TripPieces, take_steps
from tripmill.modes.stretches import TripStretches
from tripmill.modes.turning_points import cut_at_turning_points, published_features
from tripmill.modes.walks import cut_at_walks
from tripmill.settings import Settings
from tripmill.settings.modes import ModeSettings
from tripmill.stops import detect_stops
from tripmill.tracks import Ordered, ordered
from tripmill.trips import detect_trips

Cutter = Callable[[Steps, ModeSettings], TripPieces]
CUTTERS: dict[str, Cutter] = {"walks": cut_at_walks, "turning_points": cut_at_turning_points}
FEATURES = {"extended": extended_features, "published": published_features}
BATCH_FIXES = 100_000  # the steps of this many fixes fit in a processor's cache


@dataclass(frozen=True)
class MeasuredPieces:
    """Pieces in order of subject and time, and the cells that they entered.

    A row of `pieces` has `subject, trip_id, distance_m, started_at, finished_at`, the `lat` and `lon` at which the
    piece ends, and its features.
    """

    pieces: pd.DataFrame
    entries: CellEntries

    @classmethod
    def joined(cls, batches: Sequence["MeasuredPieces"]) -> "MeasuredPieces":
        """The pieces of several batches, one batch after the other."""
        pieces = pd.concat([batch.pieces for batch in batches], ignore_index=True)
        piece_counts = [len(batch.pieces) for batch in batches]
        return cls(pieces, CellEntries.joined([batch.entries for batch in batches], piece_counts))

    def take(self, is_chosen: Flags) -> "MeasuredPieces":
        """Some of the pieces."""
        return MeasuredPieces(self.pieces[is_chosen].reset_index(drop=True), self.entries.of_pieces(is_chosen))


@dataclass(frozen=True)
class TrackedTrips:
    """Fixes, with their stops and trips."""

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
    ) -> "TrackedTrips":
        """From frames like the tables of the same names. Stops and trips are detected unless they are given."""
        ordered_fixes = ordered(fixes)
        if stops is None:
            stops = detect_stops(ordered_fixes.frame, settings, threads=threads)
        if trips is None:
            trips = detect_trips(ordered_fixes.frame, stops, settings, threads=threads)
        return cls(ordered_fixes, stops, trips)

    def measured(self, settings: ModeSettings, threads: int | None = None, cut: Cutter | None = None) -> MeasuredPieces:
        """Cut the trips, without their stops, into pieces. `cut` replaces the rule that `modes.cuts` names."""
        cutter = cut or CUTTERS[settings.cuts]
        stretches = TripStretches.of(self.stops, self.trips)
        first, past = self.fixes.spans(stretches.spans.frame(stretches.subjects))
        stretch_fixes = StretchFixes(stretches.trip, first, past, stretches.origin, stretches.destination)
        error_m = _stated_error_m(self.fixes.frame, settings)

        def measure(batch: slice) -> MeasuredPieces:
            steps = take_steps(self.fixes.tracks, error_m, stretch_fixes.take(batch), settings.step_s)
            pieces = cutter(steps, settings)
            columns = _extents(pieces) | FEATURES[settings.network](pieces)
            return MeasuredPieces(pd.DataFrame(columns), find_cell_entries(pieces))

        measured = MeasuredPieces.joined(in_threads(measure, _batches(stretch_fixes), threads))
        pieces = measured.pieces
        rows = stretches.parts(
            trip=pieces.trip.to_numpy(),
            start_s=pieces.start_s.to_numpy(),
            end_s=pieces.end_s.to_numpy(),
            size=pieces.length_m.to_numpy(),
        )
        positions_and_features = pieces.drop(columns=["trip", "start_s", "end_s", "length_m"])
        return MeasuredPieces(rows.join(positions_and_features), measured.entries)


def _stated_error_m(fixes: pd.DataFrame, settings: ModeSettings) -> Floats:
    """Each fix's `accuracy_m`, or 0 where it has none. With `step_s` at 0 every fix is used, so all get 0."""
    if settings.step_s == 0 or "accuracy_m" not in fixes or fixes.accuracy_m.count() == 0:
        return np.zeros(len(fixes))
    error_m: Floats = fixes.accuracy_m.to_numpy(np.float64, na_value=0, copy=True)
    return error_m


def _batches(stretches: StretchFixes) -> list[slice]:
    """Ranges of the stretches that hold whole trips, and about `BATCH_FIXES` fixes each."""
    stretch_sizes = stretches.past - stretches.first + 1  # a stretch with no fix still has one step
    trip_sizes = np.bincount(stretches.trip, stretch_sizes)
    batch_of_trip = np.cumsum(trip_sizes) // BATCH_FIXES
    batch_of_stretch = batch_of_trip[stretches.trip]
    later_starts = np.flatnonzero(np.diff(batch_of_stretch)) + 1
    bounds = [0, *later_starts, len(batch_of_stretch)]
    return [slice(first, past) for first, past in pairwise(bounds)]


def _extents(pieces: TripPieces) -> dict[str, np.ndarray]:
    """Each piece's trip, times and length, and the position at which it ends."""
    steps = pieces.steps
    return {
        "trip": pieces.trip,
        "start_s": steps.start_s[pieces.first_step],
        "end_s": steps.end_s[pieces.last_step],
        "length_m": pieces.length_m,
        "lat": steps.lat[pieces.last_step],
        "lon": steps.lon[pieces.last_step],
    }
