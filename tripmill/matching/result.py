"""The result of matching, as frames that are built when they are first read."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tripmill.clock import instants
from tripmill.geodesy import DEGREE_DECIMALS, distances_m
from tripmill.kernels import Flags, Ints, Records
from tripmill.matching.batches import BatchColumns, in_track_order
from tripmill.matching.job import STATUSES
from tripmill.matching.workers import FixesToMatch
from tripmill.ragged import bounds_of, group_of_items
from tripmill.roads import Roads
from tripmill.roads.access import MODE_BITS
from tripmill.roads.classes import MAIN_ROADS, PATHS, is_among
from tripmill.roads.edges import NONE
from tripmill.roads.network import nullable_way_ids
from tripmill.roads.paths import EdgePaths
from tripmill.roads.shapes import positions_at
from tripmill.roads.wkb import paths_as_wkb
from tripmill.tracks import Tracks

_LINE_TOLERANCE_M = 0.5  # less than any map's own error; in a street grid it halves the points of a route
_METRE_DECIMALS = 2  # further digits would be noise, and take most of a number's room in the warehouse


class TrackLabels(NamedTuple):
    """The ids of each track. As categories, they take only a few bytes in each row of a result."""

    subject: pd.Categorical
    trip_id: pd.Categorical
    leg_id: pd.Categorical

    @classmethod
    def of(cls, spans: pd.DataFrame) -> "TrackLabels":
        """From columns of any type. Whole trips have no `leg_id`."""
        columns = spans.reindex(columns=cls._fields)
        return cls._make(pd.Categorical(columns[name].astype("str")) for name in cls._fields)

    def starts_trip(self, track: Ints) -> Flags:
        """Whether each of these tracks belongs to another trip than the one listed before it."""
        other_subject = np.diff(self.subject.codes[track], prepend=-1) != 0
        other_trip_id = np.diff(self.trip_id.codes[track], prepend=-1) != 0
        return np.asarray(other_subject | other_trip_id)


@dataclass(frozen=True, repr=False, eq=False)
class Matched:
    """`routes`, `traversals` and `matched_fixes` are frames like the tables of those names."""

    trip_mode: str
    """The mode of the trips that were matched whole."""
    _roads: Roads
    _labels: TrackLabels
    _modes: pd.Categorical
    _tracks: Tracks
    _fix_results: Records
    _columns: BatchColumns

    @classmethod
    def of(
        cls,
        roads: Roads,
        labels: TrackLabels,
        modes: pd.Categorical,
        fixes: FixesToMatch,
        batches: list[BatchColumns],
        trip_mode: str,
    ) -> "Matched":
        """From the matched batches, in any order."""
        return cls(trip_mode, roads, labels, modes, fixes.tracks, fixes.results, in_track_order(batches))

    def __repr__(self) -> str:
        route_count = len(self._route_bounds) - 1
        traversal_count = self._route_bounds[-1]
        return f"Matched({route_count:,} routes, {traversal_count:,} traversals, {len(self._fix_results):,} fixes)"

    @cached_property
    def routes(self) -> pd.DataFrame:
        """One row for each unbroken matched piece of a trip."""
        paths = EdgePaths(self._route_bounds, self._columns["edge"], self._columns["from_m"], self._columns["to_m"])
        first_traversal = paths.bounds[:-1]
        last_traversal = paths.bounds[1:] - 1
        length_m = paths.to_m - paths.from_m
        road_class = self._roads.road_class
        is_path = is_among(road_class, PATHS)

        def metres_on(is_counted: Flags) -> np.ndarray:
            return np.add.reduceat(length_m * is_counted[paths.edge], first_traversal)

        track = self._columns["track"]
        return self._labelled_frame(
            track,
            piece=self._pieces,
            leg_id=self._labels.leg_id[track],
            started_at=instants(self._columns["entered_s"][first_traversal]),
            finished_at=instants(self._columns["left_s"][last_traversal]),
            length_m=np.add.reduceat(length_m, first_traversal),
            wrong_way_m=np.add.reduceat(length_m * self._wrong_way, first_traversal),
            cycleway_m=metres_on(is_path & self._roads.for_cycling),
            footway_m=metres_on(is_path & ~self._roads.for_cycling),
            main_road_m=metres_on(is_among(road_class, MAIN_ROADS)),
            confidence=self._columns["confidence"],
            geometry=paths_as_wkb(self._roads.shapes, paths, _LINE_TOLERANCE_M),
        )

    @cached_property
    def traversals(self) -> pd.DataFrame:
        """One row for each traversal of a directed edge, in the order driven."""
        sizes = self._columns["traversal_count"]
        edge = self._columns["edge"]
        from_m = self._columns["from_m"]
        first_route_of_trip = np.arange(len(sizes)) - self._pieces
        first_traversal_of_trip = self._route_bounds[first_route_of_trip].astype(np.int32)
        return self._labelled_frame(
            self._columns["track"].repeat(sizes),
            piece=self._pieces.repeat(sizes),
            sequence=np.arange(len(from_m), dtype=np.int32) - first_traversal_of_trip.repeat(sizes),
            edge_id=self._roads.edge_id[edge],
            way_id=nullable_way_ids(self._roads.way_id[edge]),
            entered_at=instants(self._columns["entered_s"]),
            left_at=instants(self._columns["left_s"]),
            offset_m=from_m.round(_METRE_DECIMALS),
            length_m=(self._columns["to_m"] - from_m).round(_METRE_DECIMALS),
            partial=self._columns["partial"],
            wrong_way=self._wrong_way,
        )

    @cached_property
    def matched_fixes(self) -> pd.DataFrame:
        """One row for each fix of a trip, with its status and its position on the roads."""
        tracks = self._tracks
        edge = self._fix_results["edge"]
        is_on_route = edge != NONE
        offset_m = np.where(is_on_route, self._fix_results["offset_m"], np.nan)
        lat, lon = positions_at(self._roads.shapes, edge, offset_m)
        error_m = np.where(is_on_route, distances_m(tracks.lat, tracks.lon, lat, lon), np.nan)
        frame = self._labelled_frame(
            group_of_items(tracks.bounds),
            time=instants(tracks.time_s),
            status=pd.Categorical.from_codes(self._fix_results["status"].copy(), STATUSES),
            edge_id=pd.arrays.IntegerArray(self._roads.edge_id[edge], ~is_on_route),
            offset_m=offset_m.round(_METRE_DECIMALS),
            lat=lat.round(DEGREE_DECIMALS),
            lon=lon.round(DEGREE_DECIMALS),
            error_m=error_m.round(_METRE_DECIMALS),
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
        return bounds_of(self._columns["traversal_count"])

    @cached_property
    def _pieces(self) -> NDArray[np.int32]:
        """The number of each route within its trip. It runs on through the trip's legs, where those were matched."""
        starts_trip = self._labels.starts_trip(self._columns["track"])
        route = np.arange(len(starts_trip), dtype=np.int32)
        first_route_of_trip = np.maximum.accumulate(np.where(starts_trip, route, 0))
        return np.asarray(route - first_route_of_trip)

    @cached_property
    def _wrong_way(self) -> Flags:
        """Whether each traversal runs against the one-way rule for its own mode."""
        mode_bit = np.array([MODE_BITS.get(mode, MODE_BITS["car"]) for mode in self._modes.categories], np.uint8)
        traversal_mode = mode_bit[self._modes.codes[self._columns["track"]]].repeat(self._columns["traversal_count"])
        return np.asarray(self._roads.access.wrong_way[self._columns["edge"]] & traversal_mode != 0)

    def _labelled_frame(self, track: Ints, **columns: object) -> pd.DataFrame:
        """The subject, the trip and the mode of each row's track, followed by the columns."""
        labels = {
            "subject": self._labels.subject[track],
            "trip_id": self._labels.trip_id[track],
            "mode": self._modes[track],
        }
        return pd.DataFrame(labels | columns, copy=False)
