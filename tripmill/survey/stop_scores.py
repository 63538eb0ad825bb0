"""Stops against the stays in a diary: by the paper's measure, and by F1."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tripmill.geodesy import distances_m
from tripmill.kernels import Flags
from tripmill.spans import Spans
from tripmill.survey.diary import LONGEST_LEG_S, reported
from tripmill.survey.stays import possible_stays, with_circles
from tripmill.tracks import ordered

MAX_TIME_ERROR_S, MAX_PLACE_ERROR_M = 2500.0, 500.0  # the paper's
SHORTEST_STAY_S = 300.0  # the same for all settings, so that their scores compare


@dataclass(frozen=True)
class Truth:
    """A diary's `stays` with their circles, and the time in which it would have reported a stop."""

    subjects: pd.Index
    stays: pd.DataFrame
    judged: Spans

    @classmethod
    def of(cls, diary: pd.DataFrame, fixes: pd.DataFrame) -> "Truth":
        """Only the fixes in and beside the `possible_stays` matter. A stay with none is left out."""
        subjects = pd.Index(diary.subject.astype("str").unique()).sort_values()
        stays, legs = with_circles(possible_stays(diary), ordered(fixes)), reported(diary, "leg")
        rides = Spans.read(legs[legs["mode"] != "walk"], subjects)  # people fold waits and errands into their walks
        judged = rides.take(rides.duration_s <= LONGEST_LEG_S).plus(Spans.read(stays, subjects))
        return cls(subjects, stays, judged.without(judged.take(slice(0))))

    def tally(self, stops: pd.DataFrame) -> pd.DataFrame:
        """A row of `subject, started_at, hits, found, true` for each stay and each stop that is judged.

        A stop is right if it shares with a stay over half of their union. A very short stay counts neither way.
        """
        stops, true = self._judged(stops), Spans.read(self.stays, self.subjects)
        found = Spans.read(stops, self.subjects)
        pairs = found.overlaps(true)
        pairs = pairs[3 * pairs.seconds > found.duration_s[pairs.own] + true.duration_s[pairs.other]]
        wanted = self._wanted()
        hit, excused = (np.isin(stops.index, pairs.own[which[pairs.other]]) for which in (wanted, ~wanted))
        rows = (
            stops.assign(hits=hit, found=hit | ~excused, true=False),
            self.stays.assign(hits=False, found=False, true=wanted),
        )
        return pd.concat(rows, join="inner", ignore_index=True)

    def scores(self, stops: pd.DataFrame) -> dict[str, float]:
        """Precision, recall and F1, and the same two by the paper's measure; nothing if no stay is wanted."""
        hits, found, true = self.tally(stops)[["hits", "found", "true"]].sum()
        if not true:
            return {}
        accuracy = paper_accuracy(self._judged(stops), self.stays[self._wanted()])
        return {
            "true": true,
            "precision": hits / max(found, 1),
            "recall": hits / true,
            "f1": 2 * hits / (found + true),
            "paper_precision": accuracy.sum() / max(len(accuracy), 1),
            "paper_recall": accuracy.sum() / true,
        }

    def _wanted(self) -> Flags:
        return Spans.read(self.stays, self.subjects).duration_s >= SHORTEST_STAY_S

    def _judged(self, stops: pd.DataFrame) -> pd.DataFrame:
        stops = stops[stops.subject.isin(self.subjects)].sort_values(["subject", "started_at"])
        found = Spans.read(stops, self.subjects)
        return stops[found.shared_s(self.judged) > found.duration_s / 2].reset_index(drop=True)


def paper_accuracy(stops: pd.DataFrame, stays: pd.DataFrame) -> pd.Series:
    """Each stop against the stay that starts nearest: 0 outside its circle, else a mean of time and place parts."""
    stops, stays = (rows.sort_values("started_at", kind="stable") for rows in (stops, stays))
    stays = stays.add_prefix("true_").assign(subject=stays.subject, started_at=stays.started_at)
    pairs = pd.merge_asof(
        stops,
        stays.astype(stops.dtypes[["subject", "started_at"]].to_dict()),
        "started_at",
        by="subject",
        direction="nearest",
    )
    late = (pairs.started_at - pairs.true_started_at).abs() + (pairs.finished_at - pairs.true_finished_at).abs()
    off_m = distances_m(*(np.array(pairs[name], np.float64) for name in ("lat", "lon", "true_lat", "true_lon")))
    parts = (1 - late.dt.total_seconds() / MAX_TIME_ERROR_S).clip(0) + (1 - off_m / MAX_PLACE_ERROR_M).clip(0)
    return (parts / 2).where(off_m <= pairs.true_radius_m, 0)
