"""Runs of fixes that say the same about their trip: one `trip` value, or one state of the meter."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Ints
from tripmill.spans import Spans
from tripmill.tracks import Ordered, Tracks


class Kind(IntEnum):
    """What a fix says of its trip. A `trip` value wins over the meter."""

    NOTHING = -1
    VACANT = 0
    OCCUPIED = 1
    LABELLED = 2


class Runs(NamedTuple):
    """The fixes `first` to `last` of a track."""

    kind: Ints
    first: Ints
    last: Ints

    def spans(self, tracks: Tracks) -> Spans:
        """The time of each run."""
        track = np.searchsorted(tracks.bounds, self.first, "right") - 1
        return Spans.of(track, tracks.time_s[self.first], tracks.time_s[self.last])

    def cut(self, firsts: Ints) -> "Runs":
        """The same, with a new run beginning at each of these fixes."""
        first = np.union1d(self.first, firsts)
        kind = self.kind[np.searchsorted(self.first, first, "right") - 1]
        return Runs(kind, first, np.concatenate([first[1:] - 1, self.last[-1:]]))


def meter(fixes: pd.DataFrame) -> np.ndarray:
    """Whether each fix is vacant, occupied or says nothing."""
    if "occupied" not in fixes:
        return np.full(len(fixes), Kind.NOTHING, np.int8)
    states: np.ndarray = fixes.occupied.astype("boolean").to_numpy(np.int8, na_value=Kind.NOTHING)
    return states


def find_runs(fixes: Ordered) -> Runs:
    """Every fix in one run. Nothing is bridged: a single vacant fix parts two fares."""
    frame, bounds = fixes.frame, fixes.tracks.bounds
    says = meter(frame)
    if "trip" in frame and frame.trip.count():
        label = pd.factorize(frame.trip)[0]
        says = np.where(label >= 0, label + Kind.LABELLED, says)
    edges = np.union1d(bounds, np.flatnonzero(says[1:] != says[:-1]) + 1)
    return Runs(np.minimum(says[edges[:-1]], Kind.LABELLED).astype(np.int64), edges[:-1], edges[1:] - 1)
