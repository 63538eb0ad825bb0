"""Searching thresholds against diaries, and scoring the search on people whom it has not seen."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.kernels import Floats

_DAY_S = 86_400
_COUNTS = ["hits", "found", "true"]

Tally = Callable[[dict[str, Any]], pd.DataFrame]
"""Takes thresholds, and gives rows of `subject, started_at, hits, found, true` whose sums make an F1."""


class Tuned(NamedTuple):
    """What a search found.

    best: the thresholds that score best on all the diaries.
    present_f1: the score of the present thresholds.
    held_out_f1: the score when each group gets the thresholds that are best for the other groups.
    groups: how many groups were held out in turn.
    by_people: whether those were parties of people, or else days.
    cases: how many stays or changes of mode the diaries have.
    """

    best: dict[str, Any]
    present_f1: float
    held_out_f1: float
    groups: int
    by_people: bool
    cases: int


def search(present: dict[str, Any], grid: Mapping[str, Sequence[Any]], tally: Tally, party: pd.Series) -> Tuned | None:
    """Try every combination in the grid. Ties go to the `present` thresholds.

    Subjects with the same number in `party` are held out together. If all the diaries are those of one party, days
    are held out. With fewer than two groups to hold out, the result is None.
    """
    present_rows = tally(present)
    diarists = present_rows.subject[present_rows.true > 0]
    by_people = party.reindex(diarists).nunique() > 1

    def counts_by_group(rows: pd.DataFrame) -> pd.DataFrame:
        group = party.reindex(rows.subject).to_numpy() if by_people else seconds(rows.started_at) // _DAY_S
        return rows[_COUNTS].astype(float).groupby(group).sum()

    groups = counts_by_group(present_rows).query("true > 0").index
    if len(groups) < 2:
        return None

    combinations = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    candidates = [present, *combinations]
    # The axes are the candidate, the group, and the three counts.
    counts = np.array([counts_by_group(tally(candidate)).reindex(groups, fill_value=0) for candidate in candidates])
    totals = counts.sum(axis=1)

    counts_of_other_groups = totals[:, None] - counts
    best_for_other_groups = _f1(counts_of_other_groups).argmax(axis=0)
    held_out_counts = counts[best_for_other_groups, np.arange(len(groups))]
    return Tuned(
        best=candidates[_f1(totals).argmax()],
        present_f1=float(_f1(totals[0])),
        held_out_f1=float(_f1(held_out_counts.sum(axis=0))),
        groups=len(groups),
        by_people=by_people,
        cases=int(present_rows.true.sum()),
    )


def _f1(counts: Floats) -> Floats:
    """The F1 of counts whose last axis is hits, found and true."""
    hits, found, true = np.moveaxis(counts, -1, 0)
    f1: Floats = 2 * hits / (found + true).clip(1)
    return f1
