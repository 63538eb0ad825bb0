"""The result of matching, as frames that are built when they are first read."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tripmill.clock import instants
from tripmill.geodesy import distances_m
from tripmill.kernels import Flags, Ints, Records
from tripmill.matching.job import STATUSES
from tripmill.ragged import bounds_of, group_of_items
from tripmill.roads import Roads
from tripmill.roads.edges import NONE
from tripmill.roads.network import nullable_way_ids
from tripmill.roads.paths import EdgePaths
from tripmill.roads.shapes import positions_at
from tripmill.roads.wkb import paths_as_wkb
from tripmill.tracks import Tracks

BatchColumns = dict[str, np.ndarray]
"""The columns of the routes and of the traversals of one batch of tracks."""


def batch_columns(roads: Roads, routes: Records, traversals: Records) -> BatchColumns:
    """Copy a batch out of its thread's working memory, which the next batch will overwrite."""
    edge = traversals["edge"].copy()
    return {
        # A row for each route:
        "track": routes["track"].copy(),
        "traversal_count": routes["traversal_count"].copy(),
        "confidence": routes["confidence"].copy(),
        # A row for each traversal:
        "edge": edge,
        "edge_id": roads.edge_id[edge],
        "way_id": roads.way_id[edge],
        "wrong_way": roads.wrong_way[edge],
        "from_m": traversals["from_m"].copy(),
        "to_m": traversals["to_m"].copy(),
        "partial": traversals["partial"].copy(),
        "entered_us": np.rint(traversals["entered_s"] * 1e6).astype(np.int64),
        "left_us": np.rint(traversals["left_s"] * 1e6).astype(np.int64),
    }


class TrackLabels(NamedTuple):
    """The subject and the trip of each track. As categories, they take only a few bytes in each row of a result."""

    subject: pd.Categorical
    trip_id: pd.Categorical

    @classmethod
    def of(cls, subject: pd.Series | pd.Index, trip_id: pd.Series | pd.Index) -> "TrackLabels":
        """From two columns of any type."""
        return cls(pd.Categorical(subject.astype("str")), pd.Categorical(trip_id.astype("str")))

    def starts_trip(self, track: Ints) -> Flags:
        """Whether each of these tracks belongs to another trip than the one listed before it."""
        other_subject = np.diff(self.subject.codes[track], prepend=-1) != 0
        other_trip_id = np.diff(self.trip_id.codes[track], prepend=-1) != 0
        return np.asarray(other_subject | other_trip_id)


@dataclass(frozen=True, repr=False, eq=False)
class Matched:
    """`routes`, `traversals` and `matched_fixes` are frames like the tables of those names."""

    _roads: Roads
    _labels: TrackLabels
    _tracks: Tracks
    _fix_results: Records
    _batches: list[BatchColumns]

    def __repr__(self) -> str:
        route_count = len(self._route_bounds) - 1
        traversal_count = self._route_bounds[-1]
        return f"Matched({route_count:,} routes, {traversal_count:,} traversals, {len(self._fix_results):,} fixes)"

    @cached_property
    def routes(self) -> pd.DataFrame:
        """One row for each unbroken matched piece of a trip."""
        paths = EdgePaths(self._route_bounds, self._column("edge"), self._column("from_m"), self._column("to_m"))
        first_traversal = paths.bounds[:-1]
        last_traversal = paths.bounds[1:] - 1
        length_m = paths.to_m - paths.from_m
        return self._labelled_frame(
            self._column("track"),
            piece=self._pieces,
            started_at=self._times("entered_us")[first_traversal],
            finished_at=self._times("left_us")[last_traversal],
            length_m=np.add.reduceat(length_m, first_traversal),
            wrong_way_m=np.add.reduceat(length_m * self._column("wrong_way"), first_traversal),
            confidence=self._column("confidence"),
            geometry=paths_as_wkb(self._roads.shapes, paths),
        )

    @cached_property
    def traversals(self) -> pd.DataFrame:
        """One row for each traversal of a directed edge, in the order driven."""
        sizes = self._column("traversal_count")
        from_m = self._column("from_m")
        first_route_of_trip = np.arange(len(sizes)) - self._pieces
        first_traversal_of_trip = self._route_bounds[first_route_of_trip].astype(np.int32)
        return self._labelled_frame(
            self._column("track").repeat(sizes),
            piece=self._pieces.repeat(sizes),
            sequence=np.arange(len(from_m), dtype=np.int32) - first_traversal_of_trip.repeat(sizes),
            edge_id=self._column("edge_id"),
            way_id=nullable_way_ids(self._column("way_id")),
            entered_at=self._times("entered_us"),
            left_at=self._times("left_us"),
            offset_m=from_m,
            length_m=self._column("to_m") - from_m,
            partial=self._column("partial"),
            wrong_way=self._column("wrong_way"),
        )

    @cached_property
    def matched_fixes(self) -> pd.DataFrame:
        """One row for each fix of a trip, with its status and its position on the roads."""
        tracks = self._tracks
        edge = self._fix_results["edge"]
        is_on_route = edge != NONE
        offset_m = np.where(is_on_route, self._fix_results["offset_m"], np.nan)
        lat, lon = positions_at(self._roads.shapes, edge, offset_m)
        frame = self._labelled_frame(
            group_of_items(tracks.bounds),
            time=instants(tracks.time_s),
            status=pd.Categorical.from_codes(self._fix_results["status"].copy(), STATUSES),
            edge_id=pd.arrays.IntegerArray(self._roads.edge_id[edge], ~is_on_route),
            offset_m=offset_m,
            lat=lat,
            lon=lon,
            error_m=np.where(is_on_route, distances_m(tracks.lat, tracks.lon, lat, lon), np.nan),
        )
        repeated = self._fixes_shared_with_previous_leg()
        return frame.drop(index=repeated).reset_index(drop=True) if len(repeated) else frame

    def _fixes_shared_with_previous_leg(self) -> Ints:
        """The rows of the fixes that begin one leg of a trip, and are already listed as the end of the leg before."""
        track = np.flatnonzero(np.diff(self._tracks.bounds) > 0)
        continues_trip = ~self._labels.starts_trip(track)
        first_fix = self._tracks.bounds[track[continues_trip]]
        is_shared = self._tracks.time_s[first_fix] == self._tracks.time_s[first_fix - 1]
        return np.asarray(first_fix[is_shared])

    @cached_property
    def _route_bounds(self) -> Ints:
        """Route `k` is the traversals `bounds[k]` up to `bounds[k + 1]`."""
        return bounds_of(self._column("traversal_count"))

    @cached_property
    def _pieces(self) -> NDArray[np.int32]:
        """The number of each route within its trip. It runs on through the trip's legs, where those were matched."""
        starts_trip = self._labels.starts_trip(self._column("track"))
        route = np.arange(len(starts_trip), dtype=np.int32)
        first_route_of_trip = np.maximum.accumulate(np.where(starts_trip, route, 0))
        return np.asarray(route - first_route_of_trip)

    def _column(self, name: str) -> np.ndarray:
        return np.concatenate([batch[name] for batch in self._batches])

    def _times(self, name: str) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self._column(name), dtype="datetime64[us, UTC]", copy=False)

    def _labelled_frame(self, track: Ints, **columns: object) -> pd.DataFrame:
        """The subject and the trip of each row's track, followed by the columns."""
        labels = {"subject": self._labels.subject[track], "trip_id": self._labels.trip_id[track]}
        return pd.DataFrame(labels | columns, copy=False)
