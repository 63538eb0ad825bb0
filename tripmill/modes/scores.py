"""Legs against labels."""

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats, Ints
from tripmill.modes.labels import mode_numbers, seconds_by_mode
from tripmill.settings.modes import MODES
from tripmill.spans import Spans

TOLERANCE_S = 120.0  # how well people remember when they changed
CONFIDENCE_CLASSES = 10


def score_legs(legs: pd.DataFrame, labels: pd.DataFrame) -> dict[str, float]:
    """Accuracy, F1 and confusion of the labels that legs cover for half their time, and the F1 of the cuts."""
    labels, named = _judged(labels, legs)
    if labels.empty:
        return {"labels": 0.0}
    confusion = np.zeros((len(MODES), len(MODES)))
    np.add.at(confusion, (mode_numbers(labels), named), 1)
    hits, found, true = tally_changes(legs, labels)[["hits", "found", "true"]].sum()
    return _naming(confusion) | ({"change_f1": float(2 * hits / (found + true))} if true else {})


def tally_changes(legs: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """The paper's measure, of the cuts: a row of `hits, found, true` for each change of mode in the legs or labels.

    A change in the legs is judged where labels run on both sides of it. Both frames are in order.
    """
    subjects, labels = pd.Index(legs.subject.unique()), _judged(labels, legs)[0]
    told, found, true = Spans.read(labels, subjects), _changes(legs, subjects), _changes(labels, subjects)
    true = true.take(true.duration_s <= TOLERANCE_S)
    first = np.searchsorted(found.end, true.start - 1j * TOLERANCE_S)
    is_hit = np.isin(
        np.arange(len(found.start)), first[np.append(found.start, np.inf)[first] <= true.end + 1j * TOLERANCE_S]
    )
    is_judged = is_hit | (told.cover(found.start - 1j * TOLERANCE_S / 2) & told.cover(found.end + 1j * TOLERANCE_S / 2))
    claims = found.frame(subjects).assign(hits=is_hit, found=True, true=False)[is_judged]
    return pd.concat([claims, true.frame(subjects).assign(hits=False, found=False, true=True)], ignore_index=True)


def calibration_error(confidence: Floats, right: Flags, weight: Floats) -> float:
    """The mean gap between confidence and the share that was right, over classes of confidence."""
    gaps = np.bincount((confidence * CONFIDENCE_CLASSES).astype(np.int64), weight * (right - confidence))
    return float(np.abs(gaps).sum() / weight.sum())


def _naming(confusion: Floats) -> dict[str, float]:
    told, named = confusion.sum(axis=1), confusion.sum(axis=0)
    f1 = {f"f1_{MODES[m]}": 2 * confusion[m, m] / (told[m] + named[m]) for m in np.flatnonzero(told)}
    pairs = {f"{MODES[m]}_named_{MODES[n]}": confusion[m, n] for m, n in np.argwhere(confusion)}
    whole = {"labels": told.sum(), "accuracy": confusion.trace() / told.sum(), "macro_f1": np.mean(list(f1.values()))}
    return {name: float(value) for name, value in (whole | f1 | pairs).items()}


def _judged(labels: pd.DataFrame, legs: pd.DataFrame) -> tuple[pd.DataFrame, Ints]:
    """The labels that legs cover for half their time, and the mode that covers most of each."""
    subjects = pd.Index(legs.subject.unique())
    told = Spans.read(labels, subjects)
    shared = seconds_by_mode(told, Spans.read(legs, subjects), mode_numbers(legs))
    judged = shared.sum(axis=1) >= told.duration_s / 2
    return labels[judged], shared[judged].argmax(axis=1)


def _changes(rows: pd.DataFrame, subjects: pd.Index) -> Spans:
    """From the end of one row to the start of the subject's next, where the mode differs."""
    spans = Spans.read(rows, subjects)
    return Spans(spans.end[:-1], spans.start[1:]).take((np.diff(mode_numbers(rows)) != 0) & (np.diff(spans.track) == 0))
