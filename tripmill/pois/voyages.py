"""Port calls, and the voyages between them."""

import numpy as np
import pandas as pd

from tripmill.checked_tables import TRIP_ENDS
from tripmill.clock import seconds
from tripmill.geodesy import distances_m
from tripmill.ids import content_ids
from tripmill.spans import Spans

# The longest move between two berths of one call, set by judgement. In more time the ship may have been to sea unheard.
LONGEST_BERTH_SHIFT_S = 6 * 3600


def calls_and_voyages(
    visits: pd.DataFrame, trips: pd.DataFrame, port_width_m: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Frames like `calls` and `voyages`, from visits that are in order. The voyages also have `TRIP_ENDS`.

    Two successive stops in one port are one call if the move between them was only a shift of berth.
    """
    stops = visits[visits.kind == "stop"].reset_index(drop=True)
    moves = _with_trips(_moves_between(stops), trips)
    is_shift = _is_berth_shift(moves, port_width_m)
    begins_call = ~stops.index.isin(moves.index[is_shift])
    calls = stops.groupby(np.cumsum(begins_call)).agg(
        subject=("subject", "first"),
        poi_id=("poi_id", "first"),
        started_at=("started_at", "first"),
        finished_at=("finished_at", "last"),
        stops=("subject", "size"),
    )
    calls.insert(calls.columns.get_loc("stops"), "duration_s", seconds(calls.finished_at) - seconds(calls.started_at))
    return _with_ids(calls, "call_id", letter="c"), _with_ids(moves[~is_shift], "voyage_id", letter="v")


def _moves_between(stops: pd.DataFrame) -> pd.DataFrame:
    """The move to each stop from the same ship's stop before it. A move has the index of the stop that it leads to."""
    previous = stops.shift()
    moves = stops[["subject"]].assign(
        origin_poi_id=previous.poi_id,
        destination_poi_id=stops.poi_id,
        started_at=previous.finished_at,
        finished_at=stops.started_at,
        origin_lat=previous.lat,
        origin_lon=previous.lon,
        destination_lat=stops.lat,
        destination_lon=stops.lon,
    )
    return moves[previous.subject == stops.subject]


def _with_trips(moves: pd.DataFrame, trips: pd.DataFrame) -> pd.DataFrame:
    """The moves with the number of `trips` whose middle lies in each, and the `distance_m` of those trips."""
    subjects = pd.Index(moves.subject.unique())
    trips = trips.sort_values(["subject", "started_at"])
    trip_spans = Spans.read(trips, subjects)
    move = Spans.read(moves, subjects).holding((trip_spans.start + trip_spans.end) / 2)
    is_in_move = move >= 0
    distance_m = np.bincount(move[is_in_move], trips.distance_m.to_numpy()[is_in_move], len(moves))
    return moves.assign(distance_m=distance_m, trips=np.bincount(move[is_in_move], minlength=len(moves)))


def _is_berth_shift(moves: pd.DataFrame, port_width_m: float) -> pd.Series:
    """Whether each move is brief, ends in the port where it began, and goes at most a port's width out of its way."""
    is_brief = seconds(moves.finished_at) - seconds(moves.started_at) <= LONGEST_BERTH_SHIFT_S
    straight_m = distances_m(*(np.array(moves[name]) for name in TRIP_ENDS))
    is_direct = moves.distance_m <= straight_m + port_width_m
    return (moves.origin_poi_id == moves.destination_poi_id) & is_brief & is_direct


def _with_ids(rows: pd.DataFrame, column: str, letter: str) -> pd.DataFrame:
    """The rows with a column of ids after `subject`."""
    rows = rows.reset_index(drop=True)
    rows.insert(1, column, content_ids(letter, rows.subject, seconds(rows.started_at)))
    return rows
