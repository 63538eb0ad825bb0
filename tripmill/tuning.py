"""Searching thresholds against diaries, and scoring the search on people whom it has not seen."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.kernels import Floats

Tally = Callable[[dict[str, Any]], pd.DataFrame]
"""For some thresholds, rows of `subject, started_at, hits, found, true` whose sums give an F1."""


class Tuned(NamedTuple):
    """What a search found. `held_out_f1` scores each group under the thresholds that are best for the rest."""

    best: dict[str, Any]
    present_f1: float
    held_out_f1: float
    groups: int
    by_people: bool
    cases: int


def search(present: dict[str, Any], grid: Mapping[str, Sequence[Any]], tally: Tally, party: pd.Series) -> Tuned | None:
    """Try every combination in the grid; ties go to the `present` thresholds. None if too little can be held out.

    Subjects with one `party` number are held out together. If the diaries are those of one party, days are held out.
    """
    first = tally(present)
    by_people = party.reindex(first.subject[first.true > 0]).nunique() > 1

    def sums(rows: pd.DataFrame) -> pd.DataFrame:
        group = party.reindex(rows.subject).to_numpy() if by_people else seconds(rows.started_at) // 86_400
        return rows[["hits", "found", "true"]].astype(float).groupby(group).sum()

    groups = sums(first).query("true > 0").index
    if len(groups) < 2:
        return None
    candidates = [present, *(dict(zip(grid, values, strict=True)) for values in product(*grid.values()))]
    counts = np.array([sums(tally(candidate)).reindex(groups, fill_value=0) for candidate in candidates])
    totals = counts.sum(axis=1)
    chosen_without = _f1(totals[:, None] - counts).argmax(axis=0)
    held_out = counts[chosen_without, np.arange(len(groups))].sum(axis=0)
    best = candidates[_f1(totals).argmax()]
    return Tuned(best, float(_f1(totals[0])), float(_f1(held_out)), len(groups), by_people, int(totals[0, 2]))


def _f1(counts: Floats) -> Floats:
    f1: Floats = 2 * counts[..., 0] / (counts[..., 1] + counts[..., 2]).clip(1)
    return f1
