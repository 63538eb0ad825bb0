"""Which days to look at first, and why.

Each sign of trouble gives a trip some chance of being wrong, and the signs are taken as independent. A trip that seems
to be missing has a chance too. A day's doubt is the mean over its trips, found or missing.
"""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.modes.corrected import corrected_legs
from tripmill.spans import Spans

# These chances were set by judgement. `benchmarks/survey.py` measures how well they rank days.
CHANCE_WITH_UNSEEN_END = 0.3
CHANCE_IF_ALL_SILENT = 0.5
CHANCE_BESIDE_BRIEF_STOP = 0.2  # the stop may be a wait, and the two trips one
CHANCE_WITH_TRANSFER = 0.2  # the transfer may be an errand, and the trip two
CHANCE_IF_SHORT = 0.3  # the position of a phone at rest can wander this far
CHANCE_AGAINST_DIARY = 0.8
CHANCE_OF_MISSING_TRIP = 0.8

BRIEF_STOP_S = 600.0
SHORT_TRIP_M = 300.0
LEAST_NAMED_CHANCE = 0.15  # a reason is named if it gives some trip at least this chance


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
    """The days with `doubt` and `doubt_reasons`. `moves` is the untracked time in which someone changed place.

    The trips must be classified, and each row of the reconciliation must have its `day_row`.
    """
    trips = trips[(trips.scope != "none") & (trips.day_row >= 0)].set_index("trip_id")
    of_found = _chances_of_found(trips, stops, legs, corrections, subjects).join(_against_diary(trips, reconciliation))
    of_found = of_found.mul(~trips.is_added, axis=0).set_axis(trips.day_row)

    untracked = pd.DataFrame({"untracked_move": CHANCE_OF_MISSING_TRIP}, Spans.read(days, subjects).overlaps(moves).own)
    is_reported_only = reconciliation.trip_id.isna() & (reconciliation.day_row >= 0)
    reported = pd.DataFrame({"diary_only": CHANCE_AGAINST_DIARY}, reconciliation.day_row[is_reported_only])
    chances = pd.concat([of_found, untracked, reported]).fillna(0)
    chances = chances[~chances.index.isin(days.index[days.status.isin(["excluded", "no_data"])])]

    doubt = (1 - (1 - chances).prod(axis=1)).groupby(level=0).mean()
    return days.assign(doubt=doubt.reindex(days.index, fill_value=0).round(3), doubt_reasons=_reasons(chances))


def _chances_of_found(
    trips: pd.DataFrame, stops: pd.DataFrame, legs: pd.DataFrame, corrections: pd.DataFrame, subjects: pd.Index
) -> pd.DataFrame:
    """For each trip, the chance that each sign in the tracks gives it."""
    duration_s = seconds(trips.finished_at) - seconds(trips.started_at)
    silent_share = (1 - trips.observed_s / duration_s.clip(1)).clip(0, 1).fillna(0)
    is_brief = (stops.duration_s < BRIEF_STOP_S) & ~stops.is_added
    brief_stop_ids = stops.stop_id[is_brief]
    is_beside_brief_stop = trips.origin_stop_id.isin(brief_stop_ids) | trips.destination_stop_id.isin(brief_stop_ids)
    has_transfer = Spans.read(stops[stops.is_transfer], subjects).meet(Spans.read(trips, subjects))
    return pd.DataFrame(
        {
            "unsure_mode": _chance_of_wrong_mode(legs, corrections).reindex(trips.index, fill_value=0),
            "unseen_end": CHANCE_WITH_UNSEEN_END * trips.status.isin(["start_unseen", "unfinished", "partial"]),
            "few_fixes": CHANCE_IF_ALL_SILENT * silent_share,
            "brief_stop": CHANCE_BESIDE_BRIEF_STOP * is_beside_brief_stop,
            "transfer": CHANCE_WITH_TRANSFER * has_transfer,
            "short_trip": CHANCE_IF_SHORT * (trips.distance_m < SHORT_TRIP_M),
        },
        trips.index,
    )


def _chance_of_wrong_mode(legs: pd.DataFrame, corrections: pd.DataFrame) -> pd.Series:
    """For each trip id, the mean chance that a leg's mode is wrong. A mode that the analyst has set is right."""
    chance = 1 - legs.confidence.fillna(1).to_numpy()
    stated = corrections[corrections.action.isin(["set_mode", "split_leg"]) & corrections.value.notna()]
    if len(stated):
        chance[corrected_legs(legs, stated).leg] = 0
    return pd.Series(chance, legs.index).groupby(legs.trip_id).mean()


def _against_diary(trips: pd.DataFrame, reconciliation: pd.DataFrame) -> pd.DataFrame:
    """For each trip, the chance that the diary's disagreements give it."""
    is_other_trip = reconciliation.outcome.isin(["gps_only", "split", "merged"])
    has_other_mode = (reconciliation.outcome == "matched") & reconciliation.diary_mode.notna()
    has_other_mode &= reconciliation.diary_mode != reconciliation.gps_mode
    return pd.DataFrame(
        {
            "diary_trips": CHANCE_AGAINST_DIARY * trips.index.isin(reconciliation.trip_id[is_other_trip]),
            "diary_mode": CHANCE_AGAINST_DIARY * trips.index.isin(reconciliation.trip_id[has_other_mode]),
        },
        trips.index,
    )


def _reasons(chances: pd.DataFrame) -> pd.Series:
    """For each day's row, its reasons as one text, with the weightiest first."""
    weights = chances.where(chances >= LEAST_NAMED_CHANCE, 0).groupby(level=0).sum()
    values = weights.to_numpy(np.float64)
    order = np.argsort(-values, axis=1, kind="stable")
    names = weights.columns.to_numpy()[order]
    counts = (values > 0).sum(axis=1)
    texts = [", ".join(row[:count]) or None for row, count in zip(names, counts, strict=True)]
    return pd.Series(texts, weights.index, "str")
