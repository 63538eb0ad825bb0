"""From frames of fixes, stops and trips to pieces of one mode each, measured but not yet named."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from tripmill.clock import instants
from tripmill.errors import InputError
from tripmill.kernels import Flags, Floats, in_threads
from tripmill.modes.corridors import Marks, find_marks
from tripmill.modes.features import leg_features
from tripmill.modes.steps import Pieces, Steps, Stretches, take_steps
from tripmill.modes.turning_points import cut_at_turning_points, four_features
from tripmill.modes.walks import cut_at_walks
from tripmill.settings import Settings
from tripmill.settings.modes import ModeSettings
from tripmill.spans import Spans
from tripmill.stops import detect_stops
from tripmill.tracks import Ordered, ordered
from tripmill.trips import detect_trips

Cutter = Callable[[Steps, ModeSettings], Pieces]
CUTTERS: dict[str, Cutter] = {"walks": cut_at_walks, "turning_points": cut_at_turning_points}
BATCH_FIXES = 100_000  # the steps of so many fit in a processor's cache
SPAN = ["subject", "started_at", "finished_at"]
ENDS = ["origin_lat", "origin_lon", "destination_lat", "destination_lon"]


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
        stops = in_order(stops, "stops", ["lat", "lon"])
        return cls(found, stops, in_order(trips, "trips", ["trip_id", "distance_m", *ENDS]))

    def measured(self, settings: ModeSettings, threads: int | None = None, cut: Cutter | None = None) -> Measured:
        """Cut the trips, less their stops, into pieces. `cut` replaces the rule that the settings name."""
        stretches = self._stretches()
        error_m = _error_m(self.fixes.frame, settings)

        def measure(batch: slice) -> tuple[dict[str, np.ndarray], Marks]:
            steps = take_steps(self.fixes.tracks, error_m, stretches.take(batch), settings.step_s)
            return _measure(steps, settings, cut or CUTTERS[settings.cuts])

        parts, marks = zip(*in_threads(measure, _batches(stretches), threads), strict=True)
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return Measured(self._frame(columns), Marks.joined(marks, [len(part["trip"]) for part in parts]))

    def _stretches(self) -> Stretches:
        """What is left of the trips without their stops. Each stretch knows its row of `trips`."""
        subjects = pd.Index(self.trips.subject.unique())
        stops = self.stops[subjects.get_indexer(self.stops.subject) >= 0]
        journeys, stays = Spans.read(self.trips, subjects), Spans.read(stops, subjects)
        moving = journeys.without(stays)
        trip = journeys.holding(moving.start)
        trip_ends = self.trips[ENDS].to_numpy(np.float64)[trip]
        ends = np.column_stack([moving.start.imag, trip_ends[:, :2], moving.end.imag, trip_ends[:, 2:]])
        origin, destination = ends[:, :3].copy(), ends[:, 3:].copy()
        for end, moment, trip_moment in zip((origin, destination), moving, journeys.take(trip), strict=True):
            at_stop = moment != trip_moment
            end[at_stop, 1:] = stops[["lat", "lon"]].to_numpy()[stays.holding(moment[at_stop])]
        return Stretches(trip, *self.fixes.spans(moving.frame(subjects)), origin, destination)

    def _frame(self, columns: dict[str, np.ndarray]) -> pd.DataFrame:
        """A trip's distance is shared among its pieces, so that totals by leg and by trip agree."""
        trip, length_m = columns.pop("trip"), columns.pop("length_m") + 1e-6
        share = length_m / np.bincount(trip, length_m)[trip]
        times = {"started_at": instants(columns.pop("start_s")), "finished_at": instants(columns.pop("end_s"))}
        trips = self.trips[["subject", "trip_id", "distance_m"]].take(trip).reset_index(drop=True)
        return pd.DataFrame({**trips, "distance_m": trips.distance_m * share, **times, **columns}, copy=False)


def in_order(rows: pd.DataFrame, table: str, columns: list[str]) -> pd.DataFrame:
    """The spans and some more columns of a frame like the table, in order of subject and time."""
    if missing := [name for name in SPAN + columns if name not in rows]:
        raise InputError(f"`{table}` has no column {', '.join(missing)}; give a frame like the table of that name")
    if len(rows) and not all(isinstance(rows[name].dtype, pd.DatetimeTZDtype) for name in SPAN[1:]):
        raise InputError(f"started_at and finished_at of `{table}` must be times with a zone; see pandas.to_datetime")
    rows = rows[SPAN + columns].dropna(subset=SPAN).astype({"subject": "str"})
    return rows.sort_values(SPAN, ignore_index=True)


def _error_m(fixes: pd.DataFrame, settings: ModeSettings) -> Floats:
    if "accuracy_m" not in fixes or not settings.step_s or not fixes.accuracy_m.count():
        return np.zeros(len(fixes))
    error_m: Floats = fixes.accuracy_m.to_numpy(np.float64, na_value=0, copy=True)
    return error_m


def _batches(stretches: Stretches) -> list[slice]:
    """Runs of whole trips."""
    number = np.cumsum(np.bincount(stretches.trip, stretches.past - stretches.first + 1))[stretches.trip] // BATCH_FIXES
    return [slice(*limits) for limits in pairwise([0, *(np.flatnonzero(np.diff(number)) + 1), len(number)])]


def _measure(steps: Steps, settings: ModeSettings, cut: Cutter) -> tuple[dict[str, np.ndarray], Marks]:
    is_inferred = settings.fixed == "none"
    pieces = cut(steps, settings) if is_inferred else Pieces(steps, steps.bounds)
    first, last = pieces.bounds[:-1], pieces.bounds[1:] - 1
    columns = {"trip": steps.trip[pieces.stretch], "start_s": steps.start_s[first], "end_s": steps.end_s[last]}
    columns |= {"length_m": pieces.length_m, "lat": steps.lat[last], "lon": steps.lon[last]}
    if not is_inferred:
        return columns, Marks.none()
    return columns | (four_features if settings.network == "published" else leg_features)(pieces), find_marks(pieces)
