"""Reading the frames that `tripmill.match` gives, or the tables of the same names."""

from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Protocol

import numpy as np
import pandas as pd

from tripmill.arguments import checked_frame
from tripmill.errors import InputError
from tripmill.kernels import Ints
from tripmill.roads import Roads
from tripmill.roads.paths import EdgePaths

MIN_CONFIDENCE = 0.4  # by judgement: the edges of a route with a lower confidence may not be the ones that were driven


class MatchedFrames(Protocol):
    """The result of `tripmill.match`, or anything else that has its frames."""

    @property
    def routes(self) -> pd.DataFrame: ...
    @property
    def traversals(self) -> pd.DataFrame: ...
    @property
    def matched_fixes(self) -> pd.DataFrame: ...


def check_matched(matched: object, columns_by_frame: Mapping[str, Sequence[str]]) -> None:
    """Refuse the argument `matched` of a public function, unless it has these frames with these columns."""
    for name, columns in columns_by_frame.items():
        if not hasattr(matched, name):
            raise InputError(f"`matched` must be the result of tripmill.match, but it is a {type(matched).__name__}")
        checked_frame(getattr(matched, name), f"matched.{name}", ["subject", "trip_id", *columns])


def in_mode(matched: MatchedFrames, mode: str) -> MatchedFrames:
    """What was matched in one mode, such as the legs by car of people's trips."""

    def own_rows(frame: pd.DataFrame) -> pd.DataFrame:
        is_own = frame["mode"] == mode
        return frame if is_own.all() else frame[is_own]

    return SimpleNamespace(
        routes=own_rows(matched.routes),
        traversals=own_rows(matched.traversals),
        matched_fixes=own_rows(matched.matched_fixes),
    )


def edge_rows(roads: Roads, edge_ids: pd.Series) -> Ints:
    """The map's row for the edge of each traversal."""
    edge = roads.rows_of(edge_ids)
    if (edge < 0).any():
        raise InputError("the trips were matched to another map; pass the roads that tripmill.match was given")
    return edge


def trip_rows(trips: pd.DataFrame, frame: pd.DataFrame) -> Ints:
    """The row of `trips` that each row of a frame belongs to, by `subject` and `trip_id`, or -1.

    The frame may have millions of rows, but a trip's rows mostly follow each other. So one of each run is looked up.
    """
    keys = ["subject", "trip_id"]
    begins_run = np.arange(len(frame)) == 0
    for key in keys:
        values = frame[key].array
        begins_run[1:] |= np.asarray(values[1:] != values[:-1], bool)
    first = np.flatnonzero(begins_run)
    numbered_trips = trips[keys].astype("str").assign(row=np.arange(len(trips))).drop_duplicates(keys, keep="last")
    runs = frame.loc[begins_run, keys].astype("str").merge(numbered_trips, how="left", on=keys)
    return np.repeat(runs.row.fillna(-1).to_numpy(np.int64), np.diff(first, append=len(frame)))


def matched_paths(trips: pd.DataFrame, traversals: pd.DataFrame, roads: Roads) -> EdgePaths:
    """The traversals of each trip, as one path."""
    trip = trip_rows(trips, traversals)
    rows = np.flatnonzero(trip >= 0)
    sequence = traversals.sequence.to_numpy()[rows]
    trip_then_sequence = (trip[rows] << 32) | sequence  # one sort key, with the trip in its upper 32 bits
    rows = rows[np.argsort(trip_then_sequence, kind="stable")]
    from_m = traversals.offset_m.to_numpy()[rows]
    return EdgePaths(
        bounds=np.searchsorted(trip[rows], np.arange(len(trips) + 1)),
        edge=edge_rows(roads, traversals.edge_id.take(rows)),
        from_m=from_m,
        to_m=from_m + traversals.length_m.to_numpy()[rows],
    )
