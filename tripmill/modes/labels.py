"""What diaries can teach: the labels that can be trusted, and the pieces that they name."""

import numpy as np
import pandas as pd

from tripmill.errors import InputError
from tripmill.kernels import Flags, Floats, Ints
from tripmill.modes.moving import in_order
from tripmill.settings.modes import MODES, ModeSettings
from tripmill.spans import Spans

ROUNDING_S = 60.0  # people write times to the minute, so labels may overlap by this much and not conflict
PURITY = 0.6  # a piece teaches a mode only if so much of it has that label


def sift_labels(diary: pd.DataFrame, settings: ModeSettings) -> tuple[pd.DataFrame, dict[str, float]]:
    """The diary's legs less those that are day-long or conflict with another, and the count of each kind."""
    labels = in_order(diary, "diary", ["mode"]).dropna(subset="mode").drop_duplicates()
    if unknown := sorted(map(str, set(labels["mode"]) - set(MODES))):
        raise InputError(
            f"the diary's modes must be {', '.join(MODES)}, not {unknown[0]!r}; read_diary maps such words"
        )
    labels = labels[labels.finished_at > labels.started_at]
    subjects = pd.Index(labels.subject.unique())
    is_long = Spans.read(labels, subjects).duration_s > settings.max_label_s
    labels = labels[~is_long]
    spans, mode = Spans.read(labels, subjects), mode_numbers(labels)
    rivals_s = np.where(mode[:, None] == np.arange(len(MODES)), 0, seconds_by_mode(spans, spans, mode)).sum(axis=1)
    conflicts = rivals_s > np.minimum(ROUNDING_S, spans.duration_s / 2)
    counts = {"day_long": is_long.sum(), "conflicting": conflicts.sum(), "usable": (~conflicts).sum()}
    return labels[~conflicts].reset_index(drop=True), {f"labels_{kind}": float(n) for kind, n in counts.items()}


def lessons(pieces: pd.DataFrame, labels: pd.DataFrame) -> tuple[Ints, Floats]:
    """Each piece's mode by the labels, or -1, and its weight, which is its share of its label's time.

    So each label counts about once, and the walk to a station inside a label `rail` counts for little.
    """
    subjects = pd.Index(labels.subject.unique())
    spans, labelled = Spans.read(pieces, subjects), Spans.read(labels, subjects)
    shared = seconds_by_mode(spans, labelled, mode_numbers(labels))
    label = labelled.holding((spans.start + spans.end) / 2)
    is_pure = (label >= 0) & (shared.max(axis=1) >= PURITY * spans.duration_s)
    weight = np.minimum(shared.max(axis=1) / np.append(labelled.duration_s, np.inf)[label], 1)
    return np.where(is_pure, shared.argmax(axis=1), -1), weight * is_pure


def touching(rows: pd.DataFrame, others: pd.DataFrame) -> Flags:
    """Whether each row shares some time with one of the others."""
    subjects = pd.Index(others.subject.unique())
    return Spans.read(others, subjects).meet(Spans.read(rows, subjects))


def mode_numbers(rows: pd.DataFrame) -> Ints:
    """The place in `MODES` of each row's `mode`."""
    numbers: Ints = pd.Index(MODES).get_indexer(rows["mode"])
    return numbers


def seconds_by_mode(spans: Spans, others: Spans, mode: Ints) -> Floats:
    """For each span, a row of the seconds that it shares with the others of each mode. Any of them may overlap."""
    shared, nothing = np.zeros((len(spans.start), len(MODES))), others.take(mode[:0])
    for number in np.unique(mode):
        pairs = others.take(mode == number).without(nothing).overlaps(spans)
        shared[:, number] = np.bincount(pairs.other, pairs.seconds, len(shared))
    return shared
