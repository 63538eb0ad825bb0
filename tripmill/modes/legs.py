"""Named pieces as legs, the analyst's corrections to them, and the main mode of each trip."""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.ids import content_ids
from tripmill.kernels import Floats, Ints
from tripmill.modes.moving import Moving
from tripmill.settings import Settings
from tripmill.settings.modes import MODES, Mode
from tripmill.spans import Spans


def joined_legs(pieces: pd.DataFrame, mode: Ints, confidence: Floats) -> pd.DataFrame:
    """A frame like `legs`, in which pieces that touch and share a trip and a mode are one row."""
    start_s, end_s = seconds(pieces.started_at), seconds(pieces.finished_at)
    same_trip = (pieces.trip_id == pieces.trip_id.shift()).to_numpy(bool)
    begins = ~(same_trip & (mode == np.roll(mode, 1)) & (start_s == np.roll(end_s, 1)))
    first, last, duration_s = np.flatnonzero(begins), np.flatnonzero(np.roll(begins, -1)), end_s - start_s
    subjects, names = pieces.subject.array.take(first), pd.Index(MODES)[mode[first]]
    sure_s = np.add.reduceat(np.minimum(confidence, 1) * duration_s, first)
    return pd.DataFrame(
        {
            "subject": subjects,
            "trip_id": pieces.trip_id.array.take(first),
            "leg_id": content_ids("l", pd.Index(subjects), start_s[first]),
            "started_at": pieces.started_at.array.take(first),
            "finished_at": pieces.finished_at.array.take(last),
            "distance_m": np.add.reduceat(pieces.distance_m.to_numpy(), first),
            "mode": names,
            "inferred_mode": names,
            "confidence": sure_s / np.add.reduceat(duration_s, first),
        }
    )


def fixed_legs(stops: pd.DataFrame, trips: pd.DataFrame, mode: Mode) -> pd.DataFrame:
    """Legs of a mode that is known beforehand. No fix is read: a trip's distance is shared by time on the move."""
    moving = Moving.of(stops, trips)
    pieces = moving.parts(moving.trip, moving.spans.start.imag, moving.spans.end.imag, moving.spans.duration_s)
    return joined_legs(pieces, np.full(len(pieces), MODES.index(mode)), np.ones(len(pieces)))


def correct_modes(legs: pd.DataFrame, corrections: pd.DataFrame) -> pd.DataFrame:
    """The legs, which are in order, with `mode` as the `set_mode` rows of a frame like `corrections` have it.

    A row holds for each leg whose middle lies in it. A row that lies in one leg, or is an instant, holds for that leg.
    Where several hold, the shortest wins.
    """
    rows = corrections[corrections.action == "set_mode"]
    subjects = pd.Index(rows.subject.unique())
    legs_of = np.flatnonzero(subjects.get_indexer(legs.subject) >= 0)
    own, told = Spans.read(legs.iloc[legs_of], subjects), Spans.read(rows, subjects)
    middles, around = (own.start + own.end) / 2, own.holding((told.start + told.end) / 2)
    first, past = np.searchsorted(middles, told.start), np.searchsorted(middles, told.end, "right")
    is_inside = (first == past) & (around >= 0)
    first[is_inside], past[is_inside] = around[is_inside], around[is_inside] + 1
    mode, values = legs["mode"].to_numpy(object, copy=True), rows.value.to_numpy(str)
    for row in np.lexsort((values, told.start.imag, -told.duration_s)):
        mode[legs_of[first[row] : past[row]]] = str(values[row])
    return legs.assign(mode=pd.array(mode, "str"))


def main_modes(legs: pd.DataFrame, settings: Settings | None = None) -> pd.DataFrame:
    """A frame like `trip_modes`: each trip's main mode, by the rule in `modes.main_mode`."""
    rules = (settings or Settings()).modes
    order = pd.Index(list(dict.fromkeys([*rules.priority, *MODES])))
    trip, trip_ids = pd.factorize(legs.trip_id)
    amounts = {
        "distance": legs.distance_m,
        "duration": seconds(legs.finished_at) - seconds(legs.started_at),
        "priority": 0,
    }
    totals = np.full((len(trip_ids), len(order)), -1.0)
    cells = trip, order.get_indexer(legs["mode"])
    totals[cells] = 0
    np.add.at(totals, cells, np.asarray(amounts[rules.main_mode]))
    subjects = legs.subject.array.take(np.unique(trip, return_index=True)[1])
    return pd.DataFrame({"subject": subjects, "trip_id": trip_ids, "main_mode": order[totals.argmax(axis=1)]})
