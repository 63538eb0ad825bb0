"""The result of matching, as frames that are built when they are first read."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.clock import instants
from tripmill.geodesy import distances_m
from tripmill.kernels import Ints
from tripmill.matching.lattice import STATUSES
from tripmill.roads import Roads
from tripmill.roads.shapes import Stretches, lines, positions_at
from tripmill.roads.ways import NO_WAY
from tripmill.tracks import Tracks

Share = dict[str, np.ndarray]
"""Columns of the routes and of the passages of some tracks."""


def share_of(roads: Roads, routes: np.ndarray, passages: np.ndarray) -> Share:
    """Do in each thread what can be done there, so that little is left but to join the shares."""
    edge = passages["edge"].copy()
    return {
        **{name: routes[name].copy() for name in ("track", "passages", "confidence")},
        **{name: passages[name].copy() for name in ("from_m", "to_m", "partial")},
        **{f"{name}_at": np.rint(passages[f"{name}_s"] * 1e6).astype(np.int64) for name in ("entered", "left")},
        **{name: getattr(roads, name)[edge] for name in ("edge_id", "way_id", "wrong_way")},
        "edge": edge,
    }


class Labels(NamedTuple):
    """Each track's subject and trip. As categories they cost a few bytes a row."""

    subject: pd.Categorical
    trip_id: pd.Categorical

    @classmethod
    def of(cls, *columns: pd.Series | pd.Index) -> "Labels":
        """From the two columns as they are given."""
        return cls(*(pd.Categorical(column.astype("str")) for column in columns))


@dataclass(frozen=True, repr=False, eq=False)
class Matched:
    """`routes`, `traversals` and `matched_fixes` are frames like the tables of those names."""

    _roads: Roads
    _labels: Labels
    _tracks: Tracks
    _marks: np.ndarray
    _shares: list[Share]

    def __repr__(self) -> str:
        return f"Matched({len(self._pieces):,} routes, {self._bounds[-1]:,} traversals, {len(self._marks):,} fixes)"

    @cached_property
    def routes(self) -> pd.DataFrame:
        """One row for each unbroken matched piece of a trip."""
        stretches = Stretches(self._bounds, *map(self._column, ("edge", "from_m", "to_m")))
        first, length_m = self._bounds[:-1], stretches.to_m - stretches.from_m
        return self._frame(
            self._column("track"),
            piece=self._pieces,
            started_at=self._times("entered_at")[first],
            finished_at=self._times("left_at")[self._bounds[1:] - 1],
            length_m=np.add.reduceat(length_m, first),
            wrong_way_m=np.add.reduceat(length_m * self._column("wrong_way"), first),
            confidence=self._column("confidence"),
            geometry=lines(self._roads.shapes, stretches),
        )

    @cached_property
    def traversals(self) -> pd.DataFrame:
        """One row for each passage over a directed edge, in the order driven."""
        sizes, offset_m, way_id = self._column("passages"), self._column("from_m"), self._column("way_id")
        trip_start = self._bounds[np.arange(len(sizes)) - self._pieces].astype(np.int32)
        return self._frame(
            self._column("track").repeat(sizes),
            piece=self._pieces.repeat(sizes),
            sequence=np.arange(len(way_id), dtype=np.int32) - trip_start.repeat(sizes),
            edge_id=self._column("edge_id"),
            way_id=pd.arrays.IntegerArray(way_id, way_id == NO_WAY),
            entered_at=self._times("entered_at"),
            left_at=self._times("left_at"),
            offset_m=offset_m,
            length_m=self._column("to_m") - offset_m,
            partial=self._column("partial"),
            wrong_way=self._column("wrong_way"),
        )

    @cached_property
    def matched_fixes(self) -> pd.DataFrame:
        """One row for each fix of a trip, with its status and its place on the road."""
        tracks, edge = self._tracks, self._marks["edge"]
        offset_m = np.where(edge >= 0, self._marks["offset_m"], np.nan)
        lat, lon = positions_at(self._roads.shapes, edge, offset_m)
        return self._frame(
            np.arange(len(tracks.bounds) - 1).repeat(np.diff(tracks.bounds)),
            time=instants(tracks.time_s),
            status=pd.Categorical.from_codes(self._marks["status"].copy(), STATUSES),
            edge_id=pd.arrays.IntegerArray(self._roads.edge_id[edge], edge < 0),
            offset_m=offset_m,
            lat=lat,
            lon=lon,
            error_m=np.where(edge >= 0, distances_m(tracks.lat, tracks.lon, lat, lon), np.nan),
        )

    @cached_property
    def _bounds(self) -> Ints:
        """Route `k` is the passages `bounds[k]` up to `bounds[k + 1]`."""
        return np.append(0, np.cumsum(self._column("passages")))

    @cached_property
    def _pieces(self) -> np.ndarray:
        """The place of each route in its trip, which may have been matched as several legs."""
        subject, trip_id = (label.codes[self._column("track")] for label in self._labels)
        place = np.arange(len(trip_id), dtype=np.int32)
        begins = (np.diff(subject, prepend=-1) != 0) | (np.diff(trip_id, prepend=-1) != 0)
        pieces: np.ndarray = place - np.maximum.accumulate(place * begins)
        return pieces

    def _column(self, name: str) -> np.ndarray:
        return np.concatenate([share[name] for share in self._shares])

    def _times(self, name: str) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self._column(name), dtype="datetime64[us, UTC]", copy=False)

    def _frame(self, track: Ints, **columns: object) -> pd.DataFrame:
        labels = {name: label[track] for name, label in self._labels._asdict().items()}
        return pd.DataFrame(labels | columns, copy=False)
