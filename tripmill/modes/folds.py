"""Folds for cross-validation: which labelled pieces are held out together."""

import numpy as np
import pandas as pd

from tripmill.clock import local_days, seconds
from tripmill.kernels import Floats, Ints
from tripmill.modes.companions import parties

# These were set by judgement.
FOLDS = 4  # each fold costs a fit, and each fit sees three quarters of the labels
FEWEST_LABELS = 10.0  # fewer are too few to train on
_SAMPLES_PER_LABEL = 100  # so the folds are balanced to a hundredth of a label


def held_out_folds(pieces: pd.DataFrame, weight: Floats) -> tuple[Ints, bool]:
    """The fold of each piece, and whether the folds hold out people.

    They hold out local days instead if one party of companions has nearly all the labels.
    """
    group = parties(pieces)
    by_people = can_hold_out(group, weight)
    if not by_people:
        day = local_days(seconds(pieces.finished_at), pieces.lat.to_numpy(), pieces.lon.to_numpy())
        group = pd.factorize(day, sort=True)[0]
    labels_by_group = np.bincount(group, weight).astype(np.float64)
    return _folds_of_groups(labels_by_group)[group], by_people


def _folds_of_groups(labels_by_group: Floats) -> Ints:
    """A fold for each group, such that the folds have about equally many labels."""
    fold = np.zeros(len(labels_by_group), np.int64)
    if len(labels_by_group) < 2:
        return fold
    from sklearn.model_selection import GroupKFold

    # `GroupKFold` takes no weights, so each group gets samples in proportion to its labels, and one at least.
    sample_counts = np.rint(labels_by_group * _SAMPLES_PER_LABEL).astype(np.int64).clip(1)
    group = np.repeat(np.arange(len(labels_by_group)), sample_counts)
    splits = GroupKFold(min(FOLDS, len(labels_by_group))).split(group, groups=group)
    for number, (_, held_out) in enumerate(splits):
        fold[group[held_out]] = number
    return fold


def can_hold_out(group: Ints, weight: Floats) -> bool:
    """Whether enough labels are left to train on, whichever group of pieces is held out."""
    largest_group = np.bincount(group, weight).max()
    return bool(weight.sum() - largest_group >= FEWEST_LABELS)
