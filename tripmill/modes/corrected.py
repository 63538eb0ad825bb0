"""The analyst's `set_mode` corrections.

Whether a correction applies to a leg depends on that leg and that correction alone. A night corrects only the legs of
the trips that changed, and must still give what a rebuild gives.
"""

import numpy as np
import pandas as pd

from tripmill.modes.labels import ROUNDING_S
from tripmill.spans import Spans
from tripmill.tracks import numbered, ranges


def correct_modes(legs: pd.DataFrame, corrections: pd.DataFrame) -> pd.DataFrame:
    """The legs with `mode` as the `set_mode` rows of a frame like `corrections` have it.

    Where several corrections apply to a leg, the shortest wins, and of equally short ones the latest.
    """
    corrections = corrections[corrections.action == "set_mode"]
    if corrections.empty:
        return legs
    corrections = corrections.assign(duration=corrections.finished_at - corrections.started_at)
    winners_last = corrections.sort_values(["duration", "started_at", "value"], ascending=[False, True, True])
    pairs = corrected_legs(legs, winners_last).sort_values("correction").drop_duplicates("leg", keep="last")
    mode = legs["mode"].to_numpy(object, copy=True)
    mode[pairs.leg] = winners_last.value.to_numpy(object)[pairs.correction]
    return legs.assign(mode=pd.array(mode, "str"))


def corrected_legs(legs: pd.DataFrame, corrections: pd.DataFrame) -> pd.DataFrame:
    """A row for each `correction` and each `leg` that it applies to. Both are given as places in their frames.

    A correction applies to every leg whose middle lies in it. It also applies to the leg that it lies in itself,
    though its ends may be a minute outside. A leg holds the instant of its start, but not that of its end.
    """
    subjects = pd.Index(corrections.subject.unique())
    correction_spans = Spans.read(corrections, subjects)
    leg_rows = np.flatnonzero(numbered(legs.subject, subjects) >= 0)
    leg_spans = Spans.read(legs.iloc[leg_rows], subjects)
    order = leg_spans.order()
    leg_spans = leg_spans.take(order)
    covering = _pairs_with_middle_in_correction(leg_spans, correction_spans)
    inside = _pairs_with_correction_in_leg(leg_spans, correction_spans)
    pairs = pd.concat([covering, inside])
    return pairs.assign(leg=leg_rows[order][pairs.leg]).drop_duplicates(ignore_index=True)


def _pairs_with_middle_in_correction(legs: Spans, corrections: Spans) -> pd.DataFrame:
    middles = (legs.start + legs.end) / 2
    first = np.searchsorted(middles, corrections.start, "left")
    past = np.searchsorted(middles, corrections.end, "right")
    return pd.DataFrame({"correction": np.repeat(np.arange(len(first)), past - first), "leg": ranges(first, past)})


def _pairs_with_correction_in_leg(legs: Spans, corrections: Spans) -> pd.DataFrame:
    middles = (corrections.start + corrections.end) / 2
    correction = np.flatnonzero(legs.cover(middles))
    leg = legs.holding(middles[correction])
    limits = legs.take(leg).widened(ROUNDING_S)
    is_inside = (corrections.start[correction] >= limits.start) & (corrections.end[correction] <= limits.end)
    return pd.DataFrame({"correction": correction[is_inside], "leg": leg[is_inside]})
