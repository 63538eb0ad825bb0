"""Stops: where a subject stayed."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.settings import Settings
from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans
from tripmill.stops.circles import Stays, in_order, spans
from tripmill.stops.corrected import added_stays, overrule
from tripmill.stops.describe import described, listed
from tripmill.stops.mended import VAGUE_RADII, mended_stops
from tripmill.stops.published import published_stops
from tripmill.stops.silences import Silences, find_silences
from tripmill.tracks import Ordered, ordered


class CorrectedStops(NamedTuple):
    """Frames like the tables of the same names."""

    stops: pd.DataFrame
    overruled_stops: pd.DataFrame


def detect_stops(fixes: pd.DataFrame, settings: Settings | None = None, *, threads: int | None = None) -> pd.DataFrame:
    """The stops among fixes of `subject, time, lat, lon` (and `accuracy_m`), as a frame like the table `stops`."""
    rules, found = (settings or Settings()).stops, ordered(fixes)
    silences, stays = _inferred(found, rules, threads)
    return described(found, silences, stays, spans(stays[:0]), rules)


def detect_corrected_stops(
    fixes: pd.DataFrame, corrections: pd.DataFrame, settings: Settings | None = None, *, threads: int | None = None
) -> CorrectedStops:
    """The stops after a frame like the table `corrections`, and the inferred stops that these set aside."""
    rules, found = (settings or Settings()).stops, ordered(fixes)
    silences, stays = _inferred(found, rules, threads)
    added = added_stays(found, corrections)
    removed = Spans.read(corrections[corrections.action == "remove_stop"], found.subjects)
    kept, gone = overrule(stays, removed, spans(added), rules.min_duration_s)
    stops = described(found, silences, in_order(kept, added), spans(added), rules)
    return CorrectedStops(stops, listed(gone, found.subjects))


def _inferred(fixes: Ordered, rules: StopSettings, threads: int | None) -> tuple[Silences, Stays]:
    silences = find_silences(fixes.tracks, rules.silence_s)
    if rules.method == "published":
        return silences, published_stops(fixes.tracks, rules, threads)
    accuracy_m = fixes.frame.get("accuracy_m", pd.Series([np.nan])).to_numpy(np.float32, na_value=np.nan)
    return silences, mended_stops(fixes.tracks, silences, accuracy_m > VAGUE_RADII * rules.radius_m, rules, threads)
