"""Scoring stops against the stays in a diary: by F1, and by the measure of the stop paper (Zhang et al.)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tripmill.geodesy import distances_m
from tripmill.kernels import Flags
from tripmill.spans import Spans
from tripmill.survey.diary import LONGEST_LEG_S, reported
from tripmill.survey.stays import possible_stays, with_circles
from tripmill.tracks import ordered

# The errors at which the two parts of the paper's measure fall to 0.
MAX_TIME_ERROR_S = 2500.0
MAX_PLACE_ERROR_M = 500.0
# A shorter stay need not be found. This does not follow `stops.min_duration_s`, so that scores compare across settings.
SHORTEST_STAY_S = 300.0


@dataclass(frozen=True)
class Truth:
    """What a diary says about stops.

    stays: its stays, in order, with their circles.
    scored_time: its stays and rides. In other time a stop might have gone unreported, so no stop there is scored.
    """

    subjects: pd.Index
    stays: pd.DataFrame
    scored_time: Spans

    @classmethod
    def of(cls, diary: pd.DataFrame, fixes: pd.DataFrame) -> "Truth":
        """Place the diary's `possible_stays` by the fixes in and beside them. A stay with no fix is left out."""
        subjects = pd.Index(diary.subject.astype("str").unique()).sort_values()
        stays = with_circles(possible_stays(diary), ordered(fixes))
        legs = reported(diary, "leg")
        rides = Spans.read(legs[legs["mode"] != "walk"], subjects)  # people include waits and errands in their walks
        rides = rides.take(rides.duration_s <= LONGEST_LEG_S)
        stays_and_rides = rides.plus(Spans.read(stays, subjects))
        return cls(subjects, stays, stays_and_rides.without(Spans.none()))  # which counts overlapping time once

    def tally(self, stops: pd.DataFrame) -> pd.DataFrame:
        """A row of `subject, started_at, hits, found, true` for each stay, and for each stop that is scored.

        A stop matches a stay if they share over half of their union. One that matches a very short stay is neither
        right nor wrong.
        """
        stops = self._scored(stops)
        stop_spans = Spans.read(stops, self.subjects)
        stay_spans = Spans.read(self.stays, self.subjects)
        pairs = stop_spans.overlaps(stay_spans).rename(columns={"own": "stop", "other": "stay"})
        union_s = stop_spans.duration_s[pairs.stop] + stay_spans.duration_s[pairs.stay] - pairs.seconds
        matches = pairs[pairs.seconds > union_s / 2]

        is_long = self._is_long()
        is_hit = np.isin(stops.index, matches.stop[is_long[matches.stay]])
        matches_short_stay = np.isin(stops.index, matches.stop[~is_long[matches.stay]])
        stop_rows = stops.assign(hits=is_hit, found=is_hit | ~matches_short_stay, true=False)
        stay_rows = self.stays.assign(hits=False, found=False, true=is_long)
        return pd.concat([stop_rows, stay_rows], join="inner", ignore_index=True)

    def scores(self, stops: pd.DataFrame) -> dict[str, float]:
        """Precision, recall and F1, and the paper's precision and recall. There are none if no stay is long enough."""
        hits, found, true = self.tally(stops)[["hits", "found", "true"]].sum()
        if not true:
            return {}
        accuracy = paper_accuracy(self._scored(stops), self.stays[self._is_long()])
        return {
            "true": true,
            "precision": hits / max(found, 1),
            "recall": hits / true,
            "f1": 2 * hits / (found + true),
            "paper_precision": accuracy.sum() / max(len(accuracy), 1),
            "paper_recall": accuracy.sum() / true,
        }

    def _is_long(self) -> Flags:
        """Whether each stay is long enough that it ought to be found."""
        return Spans.read(self.stays, self.subjects).duration_s >= SHORTEST_STAY_S

    def _scored(self, stops: pd.DataFrame) -> pd.DataFrame:
        """The stops that lie mostly in `scored_time`, in order."""
        stops = stops[stops.subject.isin(self.subjects)].sort_values(["subject", "started_at"])
        spans = Spans.read(stops, self.subjects)
        return stops[spans.shared_s(self.scored_time) > spans.duration_s / 2].reset_index(drop=True)


def paper_accuracy(stops: pd.DataFrame, stays: pd.DataFrame) -> pd.Series:
    """The accuracy of each stop, in order of time, against the subject's stay that starts nearest to it.

    It is 0 if the stop lies outside that stay's circle, and otherwise the mean of a time part and a place part.
    """
    stops = stops.sort_values("started_at", kind="stable")
    stays = stays.sort_values("started_at", kind="stable")
    keyed_stays = stays.add_prefix("true_").assign(
        subject=stays.subject.astype(stops.subject.dtype), started_at=stays.started_at.astype(stops.started_at.dtype)
    )
    pairs = pd.merge_asof(stops, keyed_stays, on="started_at", by="subject", direction="nearest")

    time_error = (pairs.started_at - pairs.true_started_at).abs() + (pairs.finished_at - pairs.true_finished_at).abs()
    positions = (np.array(pairs[name], np.float64) for name in ("lat", "lon", "true_lat", "true_lon"))
    place_error_m = distances_m(*positions)
    time_part = (1 - time_error.dt.total_seconds() / MAX_TIME_ERROR_S).clip(0)
    place_part = (1 - place_error_m / MAX_PLACE_ERROR_M).clip(0)
    return ((time_part + place_part) / 2).where(place_error_m <= pairs.true_radius_m, 0)
