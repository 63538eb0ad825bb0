"""Legs, made from pieces that have a mode, and the main mode of each trip."""

import numpy as np
import pandas as pd

from tripmill.arguments import checked_settings
from tripmill.clock import seconds
from tripmill.ids import content_ids
from tripmill.kernels import Floats, Ints
from tripmill.modes.line_names import named_by_map
from tripmill.modes.stretches import TripStretches
from tripmill.settings import Settings
from tripmill.settings.modes import MODES, Mode


def joined_legs(pieces: pd.DataFrame, mode: Ints, confidence: Floats) -> pd.DataFrame:
    """A frame like `legs`. Pieces that touch, and have the same trip and mode, become one leg.

    `mode` is a place in `MODES`. A leg's confidence is the mean of its pieces', weighted by their time. It has
    a submode or a line if all its pieces have the same.
    """
    start_s = seconds(pieces.started_at)
    end_s = seconds(pieces.finished_at)
    has_same_trip = (pieces.trip_id == pieces.trip_id.shift()).to_numpy(bool)
    has_same_mode = mode == np.roll(mode, 1)
    touches_previous = start_s == np.roll(end_s, 1)
    begins_leg = ~(has_same_trip & has_same_mode & touches_previous)
    first = np.flatnonzero(begins_leg)
    last = np.flatnonzero(np.roll(begins_leg, -1))

    duration_s = end_s - start_s
    weighted_confidence = np.minimum(confidence, 1) * duration_s
    subjects = pieces.subject.array.take(first)
    mode_names = pd.Index(MODES)[mode[first]]

    def common_name(column: str) -> pd.Series:
        names = named_by_map(pieces, pd.Index(MODES)[mode], column)
        code = pd.factorize(names)[0]
        is_common = np.minimum.reduceat(code, first) == np.maximum.reduceat(code, first)
        return names.take(first).where(is_common).reset_index(drop=True)

    return pd.DataFrame(
        {
            "subject": subjects,
            "trip_id": pieces.trip_id.array.take(first),
            "leg_id": content_ids("l", pd.Index(subjects), start_s[first]),
            "started_at": pieces.started_at.array.take(first),
            "finished_at": pieces.finished_at.array.take(last),
            "distance_m": np.add.reduceat(pieces.distance_m.to_numpy(), first),
            "mode": mode_names,
            "inferred_mode": mode_names,
            "confidence": np.add.reduceat(weighted_confidence, first) / np.add.reduceat(duration_s, first),
            "submode": common_name("submode"),
            "line": common_name("line"),
        }
    )


def fixed_legs(stops: pd.DataFrame, trips: pd.DataFrame, mode: Mode) -> pd.DataFrame:
    """Legs of a mode that is known beforehand. No fix is read, so a trip's legs share its distance by their time."""
    stretches = TripStretches.of(stops, trips)
    spans = stretches.spans
    pieces = stretches.parts(stretches.trip, spans.start_s, spans.end_s, size=spans.duration_s)
    return joined_legs(pieces, mode=np.full(len(pieces), MODES.index(mode)), confidence=np.ones(len(pieces)))


def main_modes(legs: pd.DataFrame, settings: Settings | None = None) -> pd.DataFrame:
    """A frame like `trip_modes`: each trip's main mode, by the rule that `modes.main_mode` names."""
    rules = checked_settings(settings).modes
    modes_by_priority = pd.Index([*rules.priority, *MODES]).unique()
    if rules.main_mode == "distance":
        amount = legs.distance_m.to_numpy()
    elif rules.main_mode == "duration":
        amount = seconds(legs.finished_at) - seconds(legs.started_at)
    else:
        amount = np.zeros(len(legs))  # all the modes of a trip tie, so their priority decides

    trip, trip_ids = pd.factorize(legs.trip_id)
    mode = modes_by_priority.get_indexer(legs["mode"])
    totals = np.full((len(trip_ids), len(modes_by_priority)), -np.inf)  # a mode that a trip lacks never wins
    totals[trip, mode] = 0
    np.add.at(totals, (trip, mode), amount)
    main_mode = modes_by_priority[totals.argmax(axis=1)]  # of equal totals, this takes the first

    _, first_leg = np.unique(trip, return_index=True)
    return pd.DataFrame({"subject": legs.subject.array.take(first_leg), "trip_id": trip_ids, "main_mode": main_mode})
