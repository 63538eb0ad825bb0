"""Legs against labels."""

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats
from tripmill.modes.labels import mode_numbers, seconds_by_mode
from tripmill.settings.modes import MODES
from tripmill.spans import Spans

TOLERANCE_S = 120.0  # how well people remember when they changed
CONFIDENCE_CLASSES = 10


def score_legs(legs: pd.DataFrame, labels: pd.DataFrame) -> dict[str, float]:
    """Each label that legs cover for half its time gets the mode that covers most. Both frames are in order."""
    subjects = pd.Index(legs.subject.unique())
    labels = labels[labels.subject.isin(subjects)]
    found, told = Spans.read(legs, subjects), Spans.read(labels, subjects)
    shared = seconds_by_mode(told, found, mode_numbers(legs))
    judged = shared.sum(axis=1) >= told.duration_s / 2
    if not judged.any():
        return {"labels": 0.0}
    confusion = np.zeros((len(MODES), len(MODES)))
    np.add.at(confusion, (mode_numbers(labels)[judged], shared[judged].argmax(axis=1)), 1)
    return _naming(confusion) | _cutting(found, mode_numbers(legs), told.take(judged), mode_numbers(labels)[judged])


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


def _cutting(found: Spans, found_mode: np.ndarray, told: Spans, told_mode: np.ndarray) -> dict[str, float]:
    """The paper's measure, of the cuts. A change of mode is judged where labels run on both sides of it."""
    true, claimed = _changes(told, told_mode), _changes(found, found_mode)
    true = true.take(true.duration_s <= TOLERANCE_S)
    near = Spans(true.start - 1j * TOLERANCE_S, true.end + 1j * TOLERANCE_S)
    first = np.searchsorted(claimed.end, near.start)
    hits = np.unique(first[np.append(claimed.start, np.inf)[first] <= near.end])
    is_judged = told.cover(claimed.start - 1j * TOLERANCE_S / 2) & told.cover(claimed.end + 1j * TOLERANCE_S / 2)
    is_judged[hits] = True
    cases = is_judged.sum() + len(true.start)
    return {"change_f1": float(2 * len(hits) / cases)} if cases else {}


def _changes(spans: Spans, mode: np.ndarray) -> Spans:
    """From the end of one span to the start of the subject's next, where the mode differs."""
    return Spans(spans.end[:-1], spans.start[1:]).take((np.diff(mode) != 0) & (np.diff(spans.track) == 0))
