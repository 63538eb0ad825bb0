"""Scoring legs against labels: how well the modes were named, and how well the trips were cut."""

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints
from tripmill.modes.labels import mode_numbers, seconds_by_mode
from tripmill.settings.modes import MODES
from tripmill.spans import Spans

CHANGE_TOLERANCE_S = 120.0  # people remember when they changed modes to about this
CONFIDENCE_CLASSES = 10  # as is usual for the expected calibration error


def score_legs(legs: pd.DataFrame, labels: pd.DataFrame) -> dict[str, float]:
    """The accuracy, F1 and confusion of the modes, and the F1 of the cuts. Both frames must be in order.

    Only the labels that legs cover for half of their time are scored.
    """
    labels, predicted = _covered_labels(labels, legs)
    if labels.empty:
        return {"labels": 0.0}
    confusion = np.zeros((len(MODES), len(MODES)))
    np.add.at(confusion, (mode_numbers(labels), predicted), 1)
    scores = _scores_of_modes(confusion)
    hits, found, true = tally_changes(legs, labels)[["hits", "found", "true"]].sum()
    if true:
        scores["change_f1"] = float(2 * hits / (found + true))
    return scores


def tally_changes(legs: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """The paper's measure of the cuts: a row of `hits, found, true` for each change of mode in the legs or labels.

    A change in the legs is a hit if it is the first within the tolerance of a change in the labels. One that is no
    hit counts as found only where labels run on both sides of it. Both frames must be in order.
    """
    subjects = pd.Index(legs.subject.unique())
    labels, _ = _covered_labels(labels, legs)
    found = _changes_of_mode(legs, subjects)
    true = _changes_of_mode(labels, subjects)
    true = true.take(true.duration_s <= CHANGE_TOLERANCE_S)  # across a longer pause, the labels do not say when

    windows = true.widened(CHANGE_TOLERANCE_S)
    candidate = np.searchsorted(found.end, windows.start)
    candidate_start = np.append(found.start, np.inf)[candidate]  # a window after the last change has no candidate
    is_hit = np.zeros(len(found.start), bool)
    is_hit[candidate[candidate_start <= windows.end]] = True

    label_spans = Spans.read(labels, subjects)
    surroundings = found.widened(CHANGE_TOLERANCE_S / 2)
    is_amid_labels = label_spans.cover(surroundings.start) & label_spans.cover(surroundings.end)

    found_rows = found.frame(subjects).assign(hits=is_hit, found=True, true=False)
    true_rows = true.frame(subjects).assign(hits=False, found=False, true=True)
    return pd.concat([found_rows[is_hit | is_amid_labels], true_rows], ignore_index=True)


def calibration_error(confidence: Floats, right: Floats, weight: Floats) -> float:
    """The expected calibration error: over classes of confidence, its mean gap from the share that was right.

    Each confidence was put to `weight` labels, and was borne out by `right` of them.
    """
    confidence_class = (confidence * CONFIDENCE_CLASSES).astype(np.int64)
    gaps = np.bincount(confidence_class, right - weight * confidence)
    return float(np.abs(gaps).sum() / weight.sum())


def _scores_of_modes(confusion: Floats) -> dict[str, float]:
    """`confusion[true, predicted]` is a count of labels."""
    true_counts = confusion.sum(axis=1)
    predicted_counts = confusion.sum(axis=0)
    f1 = {
        f"f1_{MODES[mode]}": 2 * confusion[mode, mode] / (true_counts[mode] + predicted_counts[mode])
        for mode in np.flatnonzero(true_counts)
    }
    counts = {
        f"{MODES[true]}_named_{MODES[predicted]}": confusion[true, predicted]
        for true, predicted in np.argwhere(confusion)
    }
    overall = {
        "labels": true_counts.sum(),
        "accuracy": confusion.trace() / true_counts.sum(),
        "macro_f1": np.mean(list(f1.values())),
    }
    return {name: float(score) for name, score in (overall | f1 | counts).items()}


def _covered_labels(labels: pd.DataFrame, legs: pd.DataFrame) -> tuple[pd.DataFrame, Ints]:
    """The labels that legs cover for half of their time, and the mode of legs that covers most of each."""
    subjects = pd.Index(legs.subject.unique())
    label_spans = Spans.read(labels, subjects)
    shared_s = seconds_by_mode(label_spans, Spans.read(legs, subjects), mode_numbers(legs))
    is_covered = shared_s.sum(axis=1) >= label_spans.duration_s / 2
    return labels[is_covered], shared_s[is_covered].argmax(axis=1)


def _changes_of_mode(rows: pd.DataFrame, subjects: pd.Index) -> Spans:
    """The time from the end of each row to the start of the subject's next, where their modes differ."""
    spans = Spans.read(rows, subjects)
    pauses = Spans(spans.end[:-1], spans.start[1:])
    mode_changes = np.diff(mode_numbers(rows)) != 0
    same_subject = np.diff(spans.track) == 0
    return pauses.take(mode_changes & same_subject)
