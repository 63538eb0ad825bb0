"""The analyst's corrections of legs.

Whether a correction applies to a leg depends on that leg and that correction alone. A night corrects only the legs of
the trips that changed, and must still give what a rebuild gives.
"""

import numpy as np
import pandas as pd

from tripmill.columns import numbers
from tripmill.modes.added import split_legs, with_added_legs
from tripmill.modes.labels import ROUNDING_S
from tripmill.spans import Spans
from tripmill.tracks import numbered, ranges
from tripmill.typed_times import as_shown, precisions_s


def correct_legs(
    legs: pd.DataFrame, trips: pd.DataFrame, corrections: pd.DataFrame, fixes: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The inferred legs after every row of a frame like `corrections`. The trips must be corrected already."""
    legs = with_added_legs(legs, trips, corrections)
    legs = split_legs(legs, corrections, fixes)
    return correct_modes(legs, corrections)


def correct_modes(legs: pd.DataFrame, corrections: pd.DataFrame) -> pd.DataFrame:
    """The legs with `mode` as the `set_mode` rows of a frame like `corrections` have it.

    A `split_leg` with a value sets the mode of the leg that begins there. Where several corrections apply to a leg, the
    shortest wins, and of equally short ones the later `line`, or else the later time.
    """
    corrections = corrections[corrections.action.isin(["set_mode", "split_leg"]) & corrections.value.notna()]
    if corrections.empty:
        return legs
    duration = corrections.finished_at - corrections.started_at
    corrections = corrections.assign(duration=duration, line=numbers(corrections, "line"))
    order = ["duration", "line", "started_at", "value"]
    winners_last = corrections.sort_values(order, ascending=[False, True, True, True])
    pairs = corrected_legs(legs, winners_last).sort_values("correction").drop_duplicates("leg", keep="last")
    mode = legs["mode"].to_numpy(object, copy=True)
    mode[pairs.leg] = winners_last.value.to_numpy(object)[pairs.correction]
    is_changed = mode != legs["mode"].to_numpy(object)
    of_inferred_mode = {name: legs[name].mask(is_changed) for name in ("submode", "line") if name in legs}
    return legs.assign(mode=pd.array(mode, "str"), **of_inferred_mode)


def corrected_legs(legs: pd.DataFrame, corrections: pd.DataFrame) -> pd.DataFrame:
    """A row for each `correction` and each `leg` that it applies to. Both are given as places in their frames.

    A correction applies to every leg whose middle lies in it. It also applies to the leg that it lies in itself,
    though its ends may be a minute outside. A leg holds the instant of its start, but not that of its end. For a
    correction that is typed to the minute, the leg's times are those that a page shows.
    """
    subjects = pd.Index(corrections.subject.unique())
    correction_spans = Spans.read(corrections, subjects)
    leg_rows = np.flatnonzero(numbered(legs.subject, subjects) >= 0)
    leg_spans = Spans.read(legs.iloc[leg_rows], subjects)
    order = leg_spans.order()
    leg_spans = leg_spans.take(order)
    precision_s = precisions_s(correction_spans)
    found = []
    for precision in np.unique([0, *precision_s]):
        rows = np.flatnonzero(precision_s == precision)
        shown_legs = as_shown(leg_spans, precision)
        for pairing in (_pairs_with_middle_in_correction, _pairs_with_correction_in_leg):
            pairs = pairing(shown_legs, correction_spans.take(rows))
            found.append(pairs.assign(correction=rows[pairs.correction]))
    pairs = pd.concat(found)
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
