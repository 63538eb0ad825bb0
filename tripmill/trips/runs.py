"""Runs of fixes that say the same about their trip: one `trip` value, or one state of a taxi's meter."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.columns import booleans
from tripmill.kernels import Ints
from tripmill.settings import Settings
from tripmill.spans import Spans
from tripmill.stops.silences import find_gaps, find_silences, fixes_after
from tripmill.tracks import Ordered, Tracks, track_holding


class TripMark(IntEnum):
    """What a fix says of its trip. A fix with a `trip` value is `LABELLED`, whatever its meter says."""

    NOTHING = -1
    VACANT = 0
    OCCUPIED = 1
    LABELLED = 2


class RunsOfFixes(NamedTuple):
    """Run `r` is the fixes `first[r]` to `last[r]` of one track, which are all of the `TripMark` `kind[r]`."""

    kind: Ints
    first: Ints
    last: Ints

    def spans(self, tracks: Tracks) -> Spans:
        """The time of each run, from its first fix to its last."""
        return Spans.of(track_holding(tracks, self.first), tracks.time_s[self.first], tracks.time_s[self.last])

    def cut_before(self, fixes: Ints) -> "RunsOfFixes":
        """The same runs, with a new one beginning at each of these fixes."""
        first = np.union1d(self.first, fixes)
        last = np.concatenate([first[1:] - 1, self.last[-1:]])
        original_run = np.searchsorted(self.first, first, "right") - 1
        return RunsOfFixes(self.kind[original_run], first, last)


def meter_states(fixes: pd.DataFrame) -> np.ndarray:
    """The `TripMark` of each fix by its meter alone: `VACANT`, `OCCUPIED` or `NOTHING`."""
    if "occupied" not in fixes:
        return np.full(len(fixes), TripMark.NOTHING, np.int8)
    states: np.ndarray = booleans(fixes, "occupied").to_numpy(np.int8, na_value=TripMark.NOTHING)
    return states


def find_runs(fixes: Ordered, settings: Settings) -> RunsOfFixes:
    """The runs, which together hold every fix. No run is too short: a single vacant fix parts two fares."""
    state = meter_states(fixes.frame)
    reuses = np.empty(0, np.int64)
    if "trip" in fixes.frame and fixes.frame.trip.count():
        label, _ = pd.factorize(fixes.frame.trip)
        state = np.where(label >= 0, TripMark.LABELLED + label, state)  # each `trip` value is a state of its own
        reuses = _reuses_of_labels(fixes.tracks, label, settings)
    changes = np.flatnonzero(state[1:] != state[:-1]) + 1
    bounds = np.union1d(fixes.tracks.bounds, np.append(changes, reuses))
    first = bounds[:-1]
    kind = np.minimum(state[first], TripMark.LABELLED).astype(np.int64)
    return RunsOfFixes(kind, first, bounds[1:] - 1)


def _reuses_of_labels(tracks: Tracks, label: Ints, settings: Settings) -> Ints:
    """The fixes with a `trip` value that follow a silence which is too long to lie within one trip."""
    long_silences = find_silences(tracks, settings.trips.max_silence_s)
    not_travel = find_gaps(long_silences, Spans.none(), settings.stops)
    after = fixes_after(tracks, not_travel.spans)
    return after[label[after] >= 0]
