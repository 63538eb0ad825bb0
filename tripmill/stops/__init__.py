"""Stops: where a subject stayed."""

import numpy as np
import pandas as pd

from tripmill.clock import instants
from tripmill.ids import content_ids
from tripmill.kernels import in_threads, shares
from tripmill.settings import Settings
from tripmill.stops.circles import Circles, Neighbours, circles, merged
from tripmill.stops.silences import observed_s, silent_stays
from tripmill.tracks import ordered


def detect_stops(fixes: pd.DataFrame, settings: Settings | None = None, *, threads: int | None = None) -> pd.DataFrame:
    """The stops among fixes of `subject, time, lat, lon`, as a frame like the table `stops`."""
    rules, found = (settings or Settings()).stops, ordered(fixes)
    tracks = found.tracks
    rule = Circles(*map(float, (rules.radius_m, rules.min_duration_s / 2, rules.silence_s, rules.min_duration_s / 20)))
    parts = in_threads(lambda share: circles(tracks, *share, rule), shares(tracks.bounds, threads), threads)
    stays = np.concatenate([*parts, silent_stays(tracks, rules)])
    stays = merged(
        tracks,
        stays[np.argsort(stays["first"], kind="stable")],
        Neighbours(float(rules.merge_distance_m), float(rules.merge_pause_s), 500.0),
    )
    stays = stays[stays["end_s"] - stays["start_s"] > rules.min_duration_s]
    subjects = found.subjects[stays["track"]]
    return pd.DataFrame(
        {
            "subject": subjects,
            "stop_id": content_ids("s", subjects, stays["start_s"]),
            "started_at": instants(stays["start_s"]),
            "finished_at": instants(stays["end_s"]),
            "lat": stays["lat"],
            "lon": stays["lon"],
            "radius_m": float(rules.radius_m),
            "observed_s": observed_s(tracks, stays["first"].copy(), stays["last"] + 1, float(rules.silence_s)),
            "is_transfer": False,
            "status": "complete",
            "is_added": False,
        }
    )
