"""Spans of many subjects' time, laid on one axis so that NumPy can compare them all at once.

A moment is a subject's number and a time. It is stored as a complex number, because NumPy sorts and searches those
by their real part and then by their imaginary part: here, by subject and then by time. Other modules may sort and
compare moments, but make them and take them apart only through this one.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tripmill.clock import instants, seconds
from tripmill.kernels import Flags, Floats, Ints
from tripmill.tracks import Tracks, fixes_between, numbered, ranges

Moments = NDArray[np.complex128]

_FOREVER_S = 1e12  # 30,000 years, which is beyond any time in the data
_TICK_S = 1e-6  # times are stored to the microsecond


def moments_of(track: Ints, time_s: Floats) -> Moments:
    """The moments made of each subject's number and a time."""
    moments = np.empty(np.broadcast(track, time_s).shape, np.complex128)
    moments.real = track
    moments.imag = time_s
    return moments


def track_of(moments: Moments) -> Ints:
    """The number of each moment's subject."""
    return moments.real.astype(np.int64)


def seconds_of(moments: Moments) -> Floats:
    """The time of each moment, in seconds since 1970."""
    return moments.imag


class Spans(NamedTuple):
    """Intervals of time, each of one subject."""

    start: Moments
    end: Moments

    @classmethod
    def of(cls, track: Ints, start_s: Floats, end_s: Floats) -> "Spans":
        """The spans made of each subject's number and two times, in seconds since 1970."""
        return cls(moments_of(track, start_s), moments_of(track, end_s))

    @classmethod
    def none(cls) -> "Spans":
        """No spans."""
        return cls(np.empty(0, complex), np.empty(0, complex))

    @classmethod
    def read(cls, rows: pd.DataFrame, subjects: pd.Index) -> "Spans":
        """The spans of a frame's `subject, started_at, finished_at`, with subjects numbered as in `subjects`."""
        if rows.empty:
            return cls.none()
        return cls.of(numbered(rows.subject, subjects), seconds(rows.started_at), seconds(rows.finished_at))

    @property
    def track(self) -> Ints:
        """The number of each span's subject."""
        return track_of(self.start)

    @property
    def start_s(self) -> Floats:
        """When each span starts, in seconds since 1970."""
        return seconds_of(self.start)

    @property
    def end_s(self) -> Floats:
        """When each span ends, in seconds since 1970."""
        return seconds_of(self.end)

    @property
    def duration_s(self) -> Floats:
        """How long each span lasts."""
        return self.end_s - self.start_s

    def frame(self, subjects: pd.Index) -> pd.DataFrame:
        """The spans as a frame of `subject, started_at, finished_at`."""
        times = {"started_at": instants(self.start_s), "finished_at": instants(self.end_s)}
        return pd.DataFrame({"subject": subjects[self.track], **times})

    def fixes(self, tracks: Tracks) -> tuple[Ints, Ints]:
        """The fixes `first` up to `past` that lie in each span, ends included."""
        return fixes_between(tracks, self.track, self.start_s.copy(), self.end_s.copy())

    def order(self) -> Ints:
        """The rows that put the spans in order of subject and start."""
        return np.argsort(self.start, kind="stable")

    def widened(self, by_s: Floats | float) -> "Spans":
        """The spans with this much more time at each end."""
        return Spans(self.start - 1j * by_s, self.end + 1j * by_s)

    def clipped(self, limits: "Spans") -> "Spans":
        """The part of each span that lies within the span in the same row of `limits`."""
        return Spans(np.maximum(self.start, limits.start), np.minimum(self.end, limits.end))

    def take(self, which: Ints | Flags | slice) -> "Spans":
        """Some of the spans."""
        return Spans(self.start[which], self.end[which])

    def plus(self, others: "Spans") -> "Spans":
        """These spans, followed by the others."""
        return Spans(np.concatenate([self.start, others.start]), np.concatenate([self.end, others.end]))

    def cover(self, moments: Moments) -> Flags:
        """Whether each moment lies in some span. A span holds its start, but not its end."""
        begun = np.searchsorted(_sorted(self.start), moments, "right")
        ended = np.searchsorted(_sorted(self.end), moments, "right")
        return begun > ended

    def meet(self, others: "Spans", *, ends: bool = False) -> Flags:
        """Whether each of the others shares time with one of these spans. With `ends`, touching is enough."""
        begun_by_its_end = np.searchsorted(_sorted(self.start), others.end, "right" if ends else "left")
        ended_by_its_start = np.searchsorted(_sorted(self.end), others.start, "left" if ends else "right")
        return begun_by_its_end > ended_by_its_start

    def around(self, others: "Spans") -> "Spans":
        """For each of the others, the time from the end of the span before it to the start of the span after it.

        Where its subject has no such span, the time reaches beyond all data.
        """
        ends = _sorted(self.end)
        previous_end = np.append(-np.inf, ends)[np.searchsorted(ends, others.start, "right")]
        starts = _sorted(self.start)
        next_start = np.append(starts, np.inf)[np.searchsorted(starts, others.end)]
        forever_s = np.full(len(others.start), _FOREVER_S)
        own_subject = Spans.of(others.track, -forever_s, forever_s)
        return Spans(previous_end, next_start).clipped(own_subject)

    def without(self, holes: "Spans") -> "Spans":
        """What is left of the spans, in order, when the holes are cut out."""
        edges = _sorted(np.concatenate([self.start, self.end, holes.start, holes.end]))
        pieces = Spans(edges[:-1], edges[1:])
        remains = self.cover(pieces.start) & ~holes.cover(pieces.start)
        return pieces.take(remains & (pieces.duration_s > _TICK_S))

    def joined(self, longest_hole_s: float) -> "Spans":
        """The time that the spans cover, in order, with each hole filled that lasts no longer than this."""
        start = _sorted(self.start)
        end = _sorted(self.end)
        follows_hole = np.ones(len(start), bool)
        follows_hole[1:] = (np.diff(track_of(start)) != 0) | (seconds_of(start[1:] - end[:-1]) > longest_hole_s)
        return Spans(start[follows_hole], end[np.roll(follows_hole, -1)])

    def overlaps(self, others: "Spans") -> pd.DataFrame:
        """A row for each pair that shares time: the row of the `own` span, that of the `other`, and the `seconds`.

        These spans must be in order and must not overlap each other.
        """
        first = np.searchsorted(self.end, others.start, "right")
        count = (np.searchsorted(self.start, others.end) - first).clip(0)
        own = ranges(first, first + count)
        other = np.repeat(np.arange(len(count)), count)
        shared = self.take(own).clipped(others.take(other))
        return pd.DataFrame({"own": own, "other": other, "seconds": shared.duration_s})

    def shared_s(self, others: "Spans") -> Floats:
        """The time that each of these spans shares with the others. These must be in order and must not overlap."""
        pairs = self.overlaps(others)
        return np.bincount(pairs.own, pairs.seconds, len(self.start)).astype(np.float64)

    def holding(self, moments: Moments) -> Ints:
        """The row of the span that holds each moment, ends included, or -1. They must be in order and not overlap."""
        last_begun = np.searchsorted(self.start, moments, "right") - 1
        its_end = np.append(self.end, -np.inf)[last_begun]
        return np.where(moments <= its_end, last_begun, -1)


def status(start_seen: Flags, end_seen: Flags) -> pd.Index:
    """The `status` of each stop or trip, from whether the data shows its start and its end."""
    words = pd.Index(["partial", "unfinished", "start_unseen", "complete"])
    return words[start_seen + 2 * end_seen]


def _sorted(moments: Moments) -> Moments:
    """Moments mostly come in order already, and NumPy's stable sort is the one that gains from that."""
    return np.sort(moments, kind="stable")
