"""Cutting trips into pieces of one mode each, and measuring the features by which a model names them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from tripmill.columns import booleans
from tripmill.kernels import Flags, Floats, Ints, in_threads
from tripmill.modes.features import extended_features
from tripmill.modes.line_features import LINE_FEATURES, line_features
from tripmill.modes.line_names import line_names
from tripmill.modes.on_lines import on_lines
from tripmill.modes.steps import Steps, StretchFixes, TripPieces, take_steps
from tripmill.modes.stretches import TripStretches
from tripmill.modes.turning_points import cut_at_turning_points, published_features
from tripmill.modes.walks import cut_at_walks
from tripmill.settings import Settings
from tripmill.settings.modes import ModeSettings
from tripmill.stops import detect_stops
from tripmill.tracks import Ordered, ordered
from tripmill.transit import Transit
from tripmill.trips import detect_trips

Cutter = Callable[[Steps, ModeSettings, Transit | None], TripPieces]
CUTTERS: dict[str, Cutter] = {"walks": cut_at_walks, "turning_points": cut_at_turning_points}
FEATURES = {"extended": extended_features, "published": published_features}
BATCH_FIXES = 250_000  # the steps of this many fixes fit in a processor's cache
SLOWEST_RIDE_MPS = 1.5  # a slower piece is a walk, and is not laid on the map


@dataclass(frozen=True)
class TrackedTrips:
    """Fixes, with their stops and trips, and the transit lines if there are any."""

    fixes: Ordered
    stops: pd.DataFrame
    trips: pd.DataFrame
    transit: Transit | None = None

    @classmethod
    def of(
        cls,
        fixes: pd.DataFrame,
        stops: pd.DataFrame | None,
        trips: pd.DataFrame | None,
        settings: Settings,
        threads: int | None,
        transit: Transit | None = None,
    ) -> "TrackedTrips":
        """From frames like the tables of the same names. Stops and trips are detected unless they are given."""
        ordered_fixes = ordered(fixes)
        if stops is None:
            stops = detect_stops(ordered_fixes.frame, settings, transit=transit, threads=threads)
        if trips is None:
            trips = detect_trips(ordered_fixes.frame, stops, settings, threads=threads)
        return cls(ordered_fixes, stops, trips, transit)

    def measured(self, settings: ModeSettings, threads: int | None = None, cut: Cutter | None = None) -> pd.DataFrame:
        """Cut the trips, without their stops, into pieces. `cut` replaces the rule that `modes.cuts` names.

        The pieces are in order of subject and time. Each has `subject, trip_id, distance_m, started_at, finished_at`,
        the `lat` and `lon` at which it ends, its features, the names that the map would give it, and whether its trip
        `is_added` by the analyst.
        """
        cutter = cut or CUTTERS[settings.cuts]
        stretches = TripStretches.of(self.stops, self.trips)
        first, past = self.fixes.spans(stretches.spans.frame(stretches.subjects))
        stretch_fixes = StretchFixes(stretches.trip, first, past, stretches.origin, stretches.destination)
        error_m = _stated_error_m(self.fixes.frame, settings)

        transit = self.transit if settings.network == "extended" else None
        if transit is not None:
            transit.build_indexes()

        def measure(batch: slice) -> pd.DataFrame:
            steps = take_steps(self.fixes.tracks, error_m, stretch_fixes.take(batch), settings.step_s)
            pieces = cutter(steps, settings, transit)
            return pd.DataFrame(_extents(pieces) | FEATURES[settings.network](pieces) | _on_the_map(pieces, transit))

        pieces = pd.concat(in_threads(measure, _batches(stretch_fixes), threads), ignore_index=True)
        if "access_m" in pieces:
            pieces.loc[_is_at_unseen_end(pieces.trip.to_numpy(), stretches.trips), "access_m"] = np.nan
        rows = stretches.parts(
            trip=pieces.trip.to_numpy(),
            start_s=pieces.start_s.to_numpy(),
            end_s=pieces.end_s.to_numpy(),
            size=pieces.length_m.to_numpy(),
        )
        positions_and_features = pieces.drop(columns=["trip", "start_s", "end_s", "length_m"])
        is_added = booleans(stretches.trips, "is_added").to_numpy(bool, na_value=False)[pieces.trip]
        return rows.assign(is_added=is_added).join(positions_and_features)


def _on_the_map(pieces: TripPieces, transit: Transit | None) -> dict[str, np.ndarray]:
    """The features and names that the lines give. Without lines, all the features are unknown."""
    if transit is None:
        return dict.fromkeys(LINE_FEATURES, np.full(len(pieces), np.nan))
    lines = on_lines(pieces, pieces.speed_mps > SLOWEST_RIDE_MPS, transit)
    return line_features(pieces, lines, transit) | line_names(lines, transit)


def _is_at_unseen_end(trip: Ints, trips: pd.DataFrame) -> Flags:
    """Whether each piece begins or ends a trip where the data do, so that a walk beside it may have been missed."""
    status = trips.get("status", pd.Series("complete", trips.index))
    is_start_seen = status.isin(["complete", "unfinished"]).to_numpy()[trip]
    is_end_seen = status.isin(["complete", "start_unseen"]).to_numpy()[trip]
    begins_trip = np.diff(trip, prepend=-1) != 0
    ends_trip = np.diff(trip, append=-1) != 0
    is_unseen: Flags = (begins_trip & ~is_start_seen) | (ends_trip & ~is_end_seen)
    return is_unseen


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
    """Each piece's trip, times and length, how densely it was seen, and the position at which it ends."""
    steps = pieces.steps
    return {
        "trip": pieces.trip,
        "start_s": steps.start_s[pieces.first_step],
        "end_s": steps.end_s[pieces.last_step],
        "length_m": pieces.length_m,
        "step_s": steps.usual_step_s[pieces.first_step],
        "unseen_s": pieces.mean(steps.duration_s, steps.duration_s),  # the step in which a random moment lies
        "step_count": np.diff(pieces.bounds),
        "silent_share": pieces.mean(steps.is_silent, steps.length_m),
        "lat": steps.lat[pieces.last_step],
        "lon": steps.lon[pieces.last_step],
    }
