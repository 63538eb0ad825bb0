"""Spans of many subjects' time, laid on one axis so that NumPy can compare them all at once."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tripmill.clock import instants, seconds
from tripmill.kernels import Flags, Floats, Ints
from tripmill.tracks import Tracks, fixes_between, numbered, ranges

Moments = NDArray[np.complex128]
"""A subject's number as the real part and seconds as the imaginary: NumPy orders these by subject, then by time."""
_EVER = 1e12j


def moments_of(track: Ints, time_s: Floats) -> Moments:
    """From each subject's number and a time."""
    return track + 1j * time_s


def track_of(moments: Moments) -> Ints:
    """The number of each moment's subject."""
    return moments.real.astype(np.int64)


def seconds_of(moments: Moments) -> Floats:
    """The time of each moment, in seconds since 1970."""
    return moments.imag


class Spans(NamedTuple):
    """Stretches of time, each of one subject."""

    start: Moments
    end: Moments

    @classmethod
    def of(cls, track: Ints, start_s: Floats, end_s: Floats) -> "Spans":
        """From each subject's number and the two times."""
        return cls(track + 1j * start_s, track + 1j * end_s)

    @classmethod
    def read(cls, rows: pd.DataFrame, subjects: pd.Index) -> "Spans":
        """From a frame's `subject, started_at, finished_at`, with subjects numbered as in `subjects`."""
        if rows.empty:
            return cls(np.empty(0, complex), np.empty(0, complex))
        return cls.of(numbered(rows.subject, subjects), seconds(rows.started_at), seconds(rows.finished_at))

    @property
    def track(self) -> Ints:
        """The number of each span's subject."""
        return self.start.real.astype(np.int64)

    @property
    def start_s(self) -> Floats:
        """When each starts, in seconds since 1970."""
        return self.start.imag

    @property
    def end_s(self) -> Floats:
        """When each ends, in seconds since 1970."""
        return self.end.imag

    @property
    def duration_s(self) -> Floats:
        """How long each lasts."""
        return self.end.imag - self.start.imag

    def frame(self, subjects: pd.Index) -> pd.DataFrame:
        """As `subject, started_at, finished_at`."""
        times = {"started_at": instants(self.start.imag), "finished_at": instants(self.end.imag)}
        return pd.DataFrame({"subject": subjects[self.track], **times})

    def fixes(self, tracks: Tracks) -> tuple[Ints, Ints]:
        """The fixes `first` up to `past` that lie in each span, ends included."""
        return fixes_between(tracks, self.track, self.start.imag.copy(), self.end.imag.copy())

    def widened(self, by_s: Floats | float) -> "Spans":
        """With this much more time at each end."""
        return Spans(self.start - 1j * by_s, self.end + 1j * by_s)

    def take(self, which: Ints | Flags | slice) -> "Spans":
        """Some of the spans."""
        return Spans(self.start[which], self.end[which])

    def plus(self, others: "Spans") -> "Spans":
        """These, followed by the others."""
        return Spans(np.concatenate([self.start, others.start]), np.concatenate([self.end, others.end]))

    def cover(self, moments: Moments) -> Flags:
        """Whether the instant just after each moment lies in some span."""
        begun, ended = (np.searchsorted(np.sort(edge, kind="stable"), moments, "right") for edge in self)
        return begun > ended

    def meet(self, others: "Spans", *, ends: bool = False) -> Flags:
        """Whether each of the others shares time with some span, or with `ends` at least an instant."""
        begun = np.searchsorted(np.sort(self.start, kind="stable"), others.end, "right" if ends else "left")
        return begun > np.searchsorted(np.sort(self.end, kind="stable"), others.start, "left" if ends else "right")

    def around(self, others: "Spans") -> "Spans":
        """The time around each of the others, from the end of the span before it to the start of the span after."""
        ends, starts = np.sort(self.end, kind="stable"), np.sort(self.start, kind="stable")
        before = np.append(-np.inf, ends)[np.searchsorted(ends, others.start, "right")]
        after = np.append(starts, np.inf)[np.searchsorted(starts, others.end)]
        return Spans(np.maximum(before, others.track - _EVER), np.minimum(after, others.track + _EVER))

    def without(self, holes: "Spans") -> "Spans":
        """What is left, in order, when the holes are cut out."""
        edges = np.sort(np.concatenate([*self, *holes]), kind="stable")
        pieces = Spans(edges[:-1], edges[1:])
        return pieces.take(self.cover(pieces.start) & ~holes.cover(pieces.start) & (pieces.duration_s > 1e-6))

    def overlaps(self, others: "Spans") -> pd.DataFrame:
        """Each `own` span and `other` that share time, with its `seconds`. These must be in order and not overlap."""
        first = np.searchsorted(self.end, others.start, "right")
        count = (np.searchsorted(self.start, others.end) - first).clip(0)
        other = np.repeat(np.arange(len(count)), count)
        own = ranges(first, first + count)
        shared = np.minimum(self.end[own], others.end[other]) - np.maximum(self.start[own], others.start[other])
        return pd.DataFrame({"own": own, "other": other, "seconds": shared.imag})

    def shared_s(self, others: "Spans") -> Floats:
        """The time that each of these shares with the others. These must be in order and not overlap."""
        pairs = self.overlaps(others)
        return np.bincount(pairs.own, pairs.seconds, len(self.start)).astype(np.float64)

    def holding(self, moments: Moments) -> Ints:
        """The span that each moment lies in, ends included, or -1. The spans must be in order and not overlap."""
        row = np.searchsorted(self.start, moments, "right") - 1
        return np.where(moments <= np.append(self.end, -np.inf)[row], row, -1)


def status(start_seen: Flags, end_seen: Flags) -> pd.Index:
    """The word for a stop or journey whose ends may be missing from the data."""
    return pd.Index(["partial", "unfinished", "start_unseen", "complete"])[start_seen + 2 * end_seen]
