"""Training labels: the legs of a diary that can be relied on, and the mode that they give each piece."""

import numpy as np
import pandas as pd

from tripmill.checked_tables import SPAN, checked_diary, require_words
from tripmill.kernels import Flags, Floats, Ints
from tripmill.settings.modes import MODES, ModeSettings
from tripmill.spans import Spans

ROUNDING_S = 60.0  # people write times to the minute, so a written time may be wrong by this much
LEAST_LABELLED_SHARE = 0.6  # a piece takes the mode of its labels only if they cover a clear majority of its time


def usable_labels(diary: pd.DataFrame, settings: ModeSettings) -> tuple[pd.DataFrame, dict[str, float]]:
    """The diary's legs in order, without those that last all day or conflict with another; and a count of each kind."""
    labels = checked_diary(diary, ["mode"])[[*SPAN, "mode"]].dropna(subset="mode")
    labels = labels.drop_duplicates().sort_values(SPAN)
    require_words(labels["mode"], MODES, "the diary's modes", advice="; read_diary maps such words")
    labels = labels[labels.finished_at > labels.started_at]
    subjects = pd.Index(labels.subject.unique())
    is_day_long = Spans.read(labels, subjects).duration_s > settings.max_label_s
    labels = labels[~is_day_long]
    conflicts = _conflicts(Spans.read(labels, subjects), mode_numbers(labels))
    counts = {
        "labels_day_long": float(is_day_long.sum()),
        "labels_conflicting": float(conflicts.sum()),
        "labels_usable": float((~conflicts).sum()),
    }
    return labels[~conflicts].reset_index(drop=True), counts


def _conflicts(labels: Spans, mode: Ints) -> Flags:
    """Whether labels of other modes overlap each label by over a minute, or by over half of its time."""
    shared_s = seconds_by_mode(labels, labels, mode)
    is_own_mode = mode[:, None] == np.arange(len(MODES))
    other_modes_s = np.where(is_own_mode, 0, shared_s).sum(axis=1)
    conflicts: Flags = other_modes_s > np.minimum(ROUNDING_S, labels.duration_s / 2)
    return conflicts


def labelled_modes(pieces: pd.DataFrame, labels: pd.DataFrame) -> tuple[Ints, Floats]:
    """Each piece's mode by the labels, as a place in `MODES` or -1, and its weight in training.

    The weight is the piece's share of its label's time. So each label counts about once in all, and the walk to a
    station inside a label `rail` counts for little.
    """
    subjects = pd.Index(labels.subject.unique())
    piece_spans = Spans.read(pieces, subjects)
    label_spans = Spans.read(labels, subjects)
    shared_s = seconds_by_mode(piece_spans, label_spans, mode_numbers(labels))
    mode = shared_s.argmax(axis=1)
    labelled_s = shared_s.max(axis=1)

    label = label_spans.holding((piece_spans.start + piece_spans.end) / 2)
    is_labelled = (label >= 0) & (labelled_s >= LEAST_LABELLED_SHARE * piece_spans.duration_s)
    weight = np.zeros(len(pieces))
    weight[is_labelled] = np.minimum(labelled_s[is_labelled] / label_spans.duration_s[label[is_labelled]], 1)
    return np.where(is_labelled, mode, -1), weight


def labels_met(pieces: pd.DataFrame, labels: pd.DataFrame) -> Floats:
    """For each piece, a row of how many labels of each of `MODES` it holds. A part of a label counts as that part.

    The pieces must be in order.
    """
    subjects = pd.Index(pieces.subject.unique())
    label_spans = Spans.read(labels, subjects)
    pairs = Spans.read(pieces, subjects).overlaps(label_spans)
    met = np.zeros((len(pieces), len(MODES)))
    np.add.at(met, (pairs.own, mode_numbers(labels)[pairs.other]), pairs.seconds / label_spans.duration_s[pairs.other])
    return met


def overlaps_any(rows: pd.DataFrame, others: pd.DataFrame) -> Flags:
    """Whether each row shares some time with one of the others that has the same subject."""
    subjects = pd.Index(others.subject.unique())
    return Spans.read(others, subjects).meet(Spans.read(rows, subjects))


def mode_numbers(rows: pd.DataFrame) -> Ints:
    """The place in `MODES` of each row's `mode`."""
    numbers: Ints = pd.Index(MODES).get_indexer(rows["mode"])
    return numbers


def seconds_by_mode(spans: Spans, others: Spans, others_mode: Ints) -> Floats:
    """For each span, a row of the seconds that it shares with the others of each mode.

    Any of them may overlap. Time that several others of one mode cover is counted once.
    """
    shared_s = np.zeros((len(spans.start), len(MODES)))
    for mode in np.unique(others_mode):
        of_mode = others.take(others_mode == mode)
        covered = of_mode.without(Spans.none())  # even with no holes, `without` sorts spans and removes their overlap
        pairs = covered.overlaps(spans)
        shared_s[:, mode] = np.bincount(pairs.other, pairs.seconds, len(shared_s))
    return shared_s
