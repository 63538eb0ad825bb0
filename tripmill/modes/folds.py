"""Which labelled pieces are held out together."""

import numpy as np
import pandas as pd

from tripmill.clock import local_days, seconds
from tripmill.kernels import Floats, Ints
from tripmill.modes.pieces import Measured

FOLDS = 4
FEWEST_LABELS = 10.0  # fewer can neither teach nor judge
TOGETHER_SHARE, TOGETHER_CELLS = 0.05, 20  # strangers on one train meet for less of their travel, or only briefly


def held_out_folds(measured: Measured, weight: Floats) -> tuple[Ints, bool]:
    """A fold for each piece, and whether folds part people. They part days if one party keeps nearly all the labels."""
    pieces, party = measured.pieces, parties(measured)
    by_people = bool(weight.sum() - np.bincount(party, weight).max() >= FEWEST_LABELS)
    if not by_people:
        days = local_days(seconds(pieces.finished_at), pieces.lat.to_numpy(), pieces.lon.to_numpy())
        party = pd.factorize(days, sort=True)[0]
    sizes, loads = np.bincount(party, weight), np.zeros(FOLDS)
    fold = np.zeros(len(sizes), np.int64)
    for number in np.argsort(-sizes, kind="stable"):
        fold[number] = loads.argmin()
        loads[fold[number]] += sizes[number]
    return fold[party], by_people


def parties(measured: Measured) -> Ints:
    """A number for each piece that companions share: subjects who often rode through one cell in one minute."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    (subject, subjects), marks = pd.factorize(measured.pieces.subject), measured.marks
    minute, minutes = pd.factorize(marks.time_s // 60)
    moment, moments = pd.factorize(pd.factorize(marks.cell)[0] * len(minutes) + minute)
    present = csr_array((np.ones(len(moment)), (subject[marks.piece], moment)), (len(subjects), len(moments))).sign()
    met = (present @ present.T).tocoo()
    alone = met.diagonal()
    met.data = met.data >= np.maximum(TOGETHER_CELLS, TOGETHER_SHARE * np.minimum(alone[met.row], alone[met.col]))
    met.eliminate_zeros()
    party: Ints = connected_components(met, directed=False)[1][subject].astype(np.int64)
    return party
