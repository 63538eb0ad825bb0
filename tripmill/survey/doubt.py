"""Which days to look at first, and why.

Each sign of trouble gives a leg some chance of being wrong, and the signs are taken as independent. Travel that seems
to be missing counts as one more leg. A day's doubt is the mean over its legs.
"""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.modes.corrected import corrected_legs
from tripmill.spans import Spans
from tripmill.survey.ids import is_among

# These were set by judgement, with the sets of `benchmarks/survey.py` in view. There the model's confidence tells far
# more than any other sign in the tracks, so those signs share one small chance.
CHANCE_WITH_WEAK_SIGN = 0.1
CHANCE_WITH_UNTRACKED_MOVE = 0.5
CHANCE_AGAINST_DIARY = 0.8
SURE_LEGS_ADDED = 1  # to each day's mean, so that one doubtful leg does not outrank several
LEAST_MOVE_M = 1000.0  # a phone often wakes a few hundred metres down the road, and no trip is lost by that
BRIEF_STOP_S = 600.0
SHORT_TRIP_M = 300.0
UNSURE_BELOW = 0.75  # the confidence under which `unsure_mode` is named as a reason


def with_doubt(
    days: pd.DataFrame,
    stops: pd.DataFrame,
    trips: pd.DataFrame,
    legs: pd.DataFrame,
    *,
    moves: Spans,
    reconciliation: pd.DataFrame,
    corrections: pd.DataFrame,
    subjects: pd.Index,
) -> pd.DataFrame:
    """The days with `doubt` and `doubt_reasons`. `moves` is the untracked time in which someone went `LEAST_MOVE_M`.

    The trips must be classified, and each row of the reconciliation must have its `day_row`.
    """
    trips = trips[(trips.scope != "none") & (trips.day_row >= 0) & ~trips.is_added].set_index("trip_id")
    legs = legs[is_among(legs.trip_id, trips.index)]
    signs = pd.concat(
        [
            _signs_of_legs(legs, trips, stops, reconciliation, corrections),
            _untracked_moves(Spans.read(days, subjects), moves),
            _reported_only(reconciliation),
        ]
    ).fillna(0)
    signs = signs[signs.index.isin(days.index[~days.status.isin(["excluded", "no_data"])])]

    count = signs.pop("count")
    chance = 1 - (1 - signs).prod(axis=1)
    doubt = (chance * count).groupby(level=0).sum() / (count.groupby(level=0).sum() + SURE_LEGS_ADDED)
    return days.assign(doubt=doubt.reindex(days.index, fill_value=0).round(3), doubt_reasons=_reasons(signs))


def _signs_of_legs(
    legs: pd.DataFrame,
    trips: pd.DataFrame,
    stops: pd.DataFrame,
    reconciliation: pd.DataFrame,
    corrections: pd.DataFrame,
) -> pd.DataFrame:
    """The chance that each sign gives each leg, indexed by the row of its day. A mode that the analyst set is right."""
    signs = _signs_of_trips(trips, stops, reconciliation).reindex(legs.trip_id)
    signs["unsure_mode"] = 1 - legs.confidence.fillna(1).to_numpy()
    stated = corrections[corrections.action.isin(["set_mode", "split_leg"]) & corrections.value.notna()]
    if len(stated):
        is_stated = np.isin(np.arange(len(legs)), corrected_legs(legs, stated).leg)
        signs.loc[is_stated, ["unsure_mode", "diary_mode"]] = 0.0
    return signs.assign(count=1.0).set_axis(trips.day_row.reindex(legs.trip_id).to_numpy())


def _signs_of_trips(trips: pd.DataFrame, stops: pd.DataFrame, reconciliation: pd.DataFrame) -> pd.DataFrame:
    duration_s = seconds(trips.finished_at) - seconds(trips.started_at)
    brief_stop_ids = stops.stop_id[(stops.duration_s < BRIEF_STOP_S) & ~stops.is_added]
    in_tracks = {
        "few_fixes": (1 - trips.observed_s / duration_s.clip(1)).clip(0, 1).fillna(0),
        "unseen_end": trips.status.isin(["start_unseen", "unfinished", "partial"]),
        "brief_stop": is_among(trips.origin_stop_id, brief_stop_ids)
        | is_among(trips.destination_stop_id, brief_stop_ids),
        "short_trip": trips.distance_m < SHORT_TRIP_M,
    }
    is_other_trip = reconciliation.outcome.isin(["gps_only", "split", "merged"])
    is_comparable = (reconciliation.outcome == "matched") & reconciliation.diary_mode.notna()
    has_other_mode = is_comparable & (reconciliation.diary_mode != reconciliation.gps_mode)
    against_diary = {
        "diary_trips": is_among(trips.index.to_series(), reconciliation.trip_id[is_other_trip]),
        "diary_mode": is_among(trips.index.to_series(), reconciliation.trip_id[has_other_mode]),
    }
    chances = {name: CHANCE_WITH_WEAK_SIGN * sign for name, sign in in_tracks.items()}
    chances |= {name: CHANCE_AGAINST_DIARY * sign for name, sign in against_diary.items()}
    return pd.DataFrame(chances, trips.index, dtype=np.float64)


def _untracked_moves(days: Spans, moves: Spans) -> pd.DataFrame:
    """Nothing shows when a move was made, so it counts for each day by that day's share of its time."""
    pairs = days.overlaps(moves)
    share = pairs.seconds.to_numpy() / moves.duration_s[pairs.other]
    return pd.DataFrame({"untracked_move": CHANCE_WITH_UNTRACKED_MOVE, "count": share}, pairs.own.to_numpy())


def _reported_only(reconciliation: pd.DataFrame) -> pd.DataFrame:
    day_rows = reconciliation.day_row[reconciliation.trip_id.isna()].to_numpy(np.int64)
    return pd.DataFrame({"diary_only": CHANCE_AGAINST_DIARY, "count": 1.0}, day_rows)


def _reasons(signs: pd.DataFrame) -> pd.Series:
    """For each day's row, its reasons as one text, with the weightiest first. A faint sign is not named."""
    is_named = signs >= CHANCE_WITH_WEAK_SIGN / 2
    is_named["unsure_mode"] = signs.unsure_mode > 1 - UNSURE_BELOW
    weights = signs.where(is_named, 0).groupby(level=0).sum()
    values = weights.to_numpy(np.float64)
    names = weights.columns.to_numpy()[np.argsort(-values, axis=1, kind="stable")]
    counts = (values > 0).sum(axis=1)
    texts = [", ".join(row[:count]) or None for row, count in zip(names, counts, strict=True)]
    return pd.Series(texts, weights.index, "str")
