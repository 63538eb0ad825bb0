"""Each ship's halts in order, and the stretches of time in which it was followed without a break."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Floats
from tripmill.pois.distances import apart_m
from tripmill.settings import Settings
from tripmill.ships.kinds import own_kinds, with_known_quays
from tripmill.spans import Moments, Spans, status

_WINDING_FACTOR = 1.5  # by judgement: the fairway from a roadstead to a berth is at most this times the straight line


class Timeline(NamedTuple):
    """What the ships did.

    stops: every stop, with the columns of `moorings` and the `kind` that they and the known quays give.
    halts: the stops and the turnarounds, in order. Each has its `status`, `stretch` and `odometer_m`. A stop
        is cut where the track breaks off, so it may have several rows or none.
    stretches: the spans with no gap and no long silence in them, other than where a ship switched off at a berth.
    passages: a frame like that table, in order.
    """

    subjects: pd.Index
    stops: pd.DataFrame
    halts: pd.DataFrame
    stretches: Spans
    passages: pd.DataFrame

    @classmethod
    def of(
        cls,
        stops: pd.DataFrame,
        turnarounds: pd.DataFrame,
        passages: pd.DataFrame,
        silences: pd.DataFrame,
        settings: Settings,
    ) -> "Timeline":
        """`stops` must have the columns of `moorings`, and each long silence says if it `is_in_outage`."""
        subjects = pd.Index(pd.concat([stops.subject, turnarounds.subject, passages.subject]).unique(), dtype="str")
        subjects = subjects.sort_values()
        stops = _in_order(stops)
        stops["duration_s"] = Spans.read(stops, subjects).duration_s
        stops["kind"] = own_kinds(stops, settings.ships)
        stops["kind"] = with_known_quays(stops, settings.ships)
        passages = _in_order(passages)

        # Many ships switch off at a berth. Anywhere else, a ship that is heard again nearby may have been far away.
        heard_at_berth = _without(stops[stops.kind == "berth"], silences[silences.is_in_outage], subjects)
        heard_elsewhere = _without(stops[stops.kind != "berth"], silences, subjects)
        halts = _in_order(pd.concat([heard_at_berth, heard_elsewhere, turnarounds.assign(kind="berth")]))
        spans = Spans.read(halts, subjects)

        longest_hole_s = min(settings.stops.silence_s, settings.ships.max_silence_s)  # any gap is longer
        stretches = spans.plus(Spans.read(passages, subjects)).joined(longest_hole_s)
        timeline = cls(subjects, stops, halts, stretches, passages)
        halts["duration_s"] = spans.duration_s
        halts["stretch"] = stretches.holding(spans.start)
        own_stretches = stretches.take(halts.stretch.to_numpy())
        halts["status"] = status(spans.start > own_stretches.start, spans.end < own_stretches.end)
        halts["odometer_m"] = timeline.odometer_m(spans.start)
        return timeline

    def odometer_m(self, moments: Moments) -> Floats:
        """The length of all the passages that began before each moment. Only its differences have a meaning."""
        passages_begun = np.searchsorted(Spans.read(self.passages, self.subjects).start, moments)
        running_total_m: Floats = np.append(0, np.cumsum(self.passages.distance_m.to_numpy(float)))
        return running_total_m[passages_begun]


def neighbours(halts: pd.DataFrame, is_wanted: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each halt, the last wanted one before it and the first after it, in its stretch. Nulls stand for none."""
    wanted_row = pd.Series(halts.index, halts.index).where(is_wanted)
    before = wanted_row.groupby(halts.stretch).shift(1).groupby(halts.stretch).ffill()
    after = wanted_row.groupby(halts.stretch).shift(-1).groupby(halts.stretch).bfill()

    def at(rows: pd.Series) -> pd.DataFrame:
        return halts.reindex(rows.fillna(-1).astype(np.int64)).set_axis(halts.index)

    return at(before), at(after)


def as_visits(halts: pd.DataFrame) -> pd.DataFrame:
    """The halts with the `kind` that a visit has."""
    return halts.assign(kind=pd.Index(["turnaround", "stop"])[halts.stop_id.notna().to_numpy(int)])


def is_direct(halts: pd.DataFrame, others: pd.DataFrame, port_width_m: float) -> pd.Series:
    """Whether the ship sailed between each two halts without going more than a port's width out of its way."""
    sailed_m = (halts.odometer_m - others.odometer_m).abs()
    return sailed_m <= _WINDING_FACTOR * apart_m(halts, others) + port_width_m


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values(["subject", "started_at", "finished_at"], ignore_index=True)


def _without(stops: pd.DataFrame, silences: pd.DataFrame, subjects: pd.Index) -> pd.DataFrame:
    """A row for each part of a stop that lies in none of the silences. The stops must be in order."""
    spans = Spans.read(stops, subjects)
    parts = spans.without(Spans.read(silences, subjects))
    times = parts.frame(subjects)
    rows = stops.iloc[spans.holding(parts.start)]
    return rows.assign(started_at=times.started_at.array, finished_at=times.finished_at.array)
