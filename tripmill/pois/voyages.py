"""Port calls, and the voyages between them."""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.geodesy import distances_m
from tripmill.ids import content_ids
from tripmill.spans import Spans

LONGEST_SHIFT_S = 6 * 3600  # between two berths of one call; after longer, the ship may have been to sea unheard


def calls_and_voyages(visits: pd.DataFrame, trips: pd.DataFrame, port_m: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Frames like `calls` and `voyages`, the latter with the positions of its ends. `visits` must be in order.

    Two stops in one port are one call unless the ship went more than `port_m` out of its way between them.
    """
    stops = visits[visits.kind == "stop"].reset_index(drop=True)
    moves = _moves(stops, trips)
    ends = (np.array(moves[f"{end}_{axis}"]) for end in ("origin", "destination") for axis in ("lat", "lon"))
    is_shift = (
        (moves.origin_poi_id == moves.destination_poi_id)
        & (moves.distance_m <= distances_m(*ends) + port_m)
        & (seconds(moves.finished_at) - seconds(moves.started_at) <= LONGEST_SHIFT_S)
    )
    calls = stops.groupby(np.cumsum(~stops.index.isin(moves.index[is_shift]))).agg(
        subject=("subject", "first"),
        poi_id=("poi_id", "first"),
        started_at=("started_at", "first"),
        finished_at=("finished_at", "last"),
        stops=("subject", "size"),
    )
    calls.insert(4, "duration_s", seconds(calls.finished_at) - seconds(calls.started_at))
    return _with_ids(calls, "call_id"), _with_ids(moves[~is_shift], "voyage_id")


def _moves(stops: pd.DataFrame, trips: pd.DataFrame) -> pd.DataFrame:
    """The time between each stop at a poi and the ship's one before, under the index of the later stop."""
    before = stops.shift()
    moves = stops[["subject"]].assign(
        origin_poi_id=before.poi_id,
        destination_poi_id=stops.poi_id,
        started_at=before.finished_at,
        finished_at=stops.started_at,
        origin_lat=before.lat,
        origin_lon=before.lon,
        destination_lat=stops.lat,
        destination_lon=stops.lon,
    )[before.subject == stops.subject]
    subjects, trips = pd.Index(moves.subject.unique()), trips.sort_values(["subject", "started_at"])
    sailed = Spans.read(trips, subjects)
    move = Spans.read(moves, subjects).holding((sailed.start + sailed.end) / 2)
    metres, move = trips.distance_m.to_numpy()[move >= 0], move[move >= 0]
    return moves.assign(distance_m=np.bincount(move, metres, len(moves)), trips=np.bincount(move, minlength=len(moves)))


def _with_ids(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    rows = rows.reset_index(drop=True)
    rows.insert(1, name, content_ids(name[0], rows.subject, seconds(rows.started_at)))
    return rows
