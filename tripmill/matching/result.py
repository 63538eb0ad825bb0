"""The result of matching, as frames that are built when they are first read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tripmill.clock import instants
from tripmill.geodesy import distances_m
from tripmill.kernels import Ints
from tripmill.matching.lattice import STATUSES
from tripmill.roads import Roads
from tripmill.roads.shapes import Stretches, lines, positions_at
from tripmill.tracks import Tracks


@dataclass(frozen=True, repr=False, eq=False)
class Matched:
    """`routes`, `traversals` and `matched_fixes` are frames like the tables of those names."""

    _roads: Roads
    _trips: pd.DataFrame
    _tracks: Tracks
    _marks: np.ndarray
    _routes: np.ndarray
    _passages: np.ndarray

    def __repr__(self) -> str:
        return f"Matched({len(self._routes):,} routes, {len(self._passages):,} traversals, {len(self._marks):,} fixes)"

    @cached_property
    def routes(self) -> pd.DataFrame:
        """One row for each unbroken matched piece of a trip."""
        passages, bounds = self._passages, self._bounds
        length_m = passages["to_m"] - passages["from_m"]
        return self._frame(
            self._routes["track"],
            piece=self._pieces,
            started_at=instants(passages["entered_s"][bounds[:-1]]),
            finished_at=instants(passages["left_s"][bounds[1:] - 1]),
            length_m=np.add.reduceat(length_m, bounds[:-1]),
            wrong_way_m=np.add.reduceat(length_m * self._roads.wrong_way[passages["edge"]], bounds[:-1]),
            confidence=self._routes["confidence"].copy(),
            geometry=lines(self._roads.shapes, Stretches(bounds, *(passages[name] for name in Stretches._fields[1:]))),
        )

    @cached_property
    def traversals(self) -> pd.DataFrame:
        """One row for each passage over a directed edge, in the order driven."""
        roads, passages, sizes = self._roads, self._passages, self._routes["passages"]
        edge, length_m = passages["edge"].copy(), passages["to_m"] - passages["from_m"]
        trip_start = self._bounds[np.arange(len(sizes)) - self._pieces]
        return self._frame(
            np.repeat(self._routes["track"], sizes),
            piece=np.repeat(self._pieces, sizes),
            sequence=(np.arange(len(edge)) - np.repeat(trip_start, sizes)).astype(np.int32),
            edge_id=roads.edge_id[edge],
            way_id=roads.way_ids(edge),
            entered_at=instants(passages["entered_s"]),
            left_at=instants(passages["left_s"]),
            offset_m=passages["from_m"].copy(),
            length_m=length_m,
            partial=length_m < roads.length_m[edge],
            wrong_way=roads.wrong_way[edge],
        )

    @cached_property
    def matched_fixes(self) -> pd.DataFrame:
        """One row for each fix of a trip, with its status and its place on the road."""
        tracks, edge = self._tracks, self._marks["edge"]
        offset_m = np.where(edge >= 0, self._marks["offset_m"], np.nan)
        lat, lon = positions_at(self._roads.shapes, edge, offset_m)
        return self._frame(
            np.repeat(np.arange(len(self._trips)), np.diff(tracks.bounds)),
            time=instants(tracks.time_s),
            status=pd.Categorical.from_codes(self._marks["status"], STATUSES),
            edge_id=pd.arrays.IntegerArray(self._roads.edge_id[edge], edge < 0),
            offset_m=offset_m,
            lat=lat,
            lon=lon,
            error_m=np.where(edge >= 0, distances_m(tracks.lat, tracks.lon, lat, lon), np.nan),
        )

    @cached_property
    def _bounds(self) -> Ints:
        """Route `k` is the passages `bounds[k]` up to `bounds[k + 1]`."""
        return np.concatenate([[0], np.cumsum(self._routes["passages"])])

    @cached_property
    def _pieces(self) -> np.ndarray:
        """The place of each route in its trip, which may have been matched as several legs."""
        subject, trip_id = (label.codes[self._routes["track"]] for label in self._labels.values())
        place = np.arange(len(trip_id), dtype=np.int32)
        begins = (np.diff(subject, prepend=-1) != 0) | (np.diff(trip_id, prepend=-1) != 0)
        return place - np.maximum.accumulate(place * begins)

    @cached_property
    def _labels(self) -> dict[str, pd.Categorical]:
        """Each track's subject and trip. As categories they cost a few bytes a row."""
        codes = {name: pd.factorize(self._trips[name].astype("str")) for name in ("subject", "trip_id")}
        return {name: pd.Categorical.from_codes(*each, validate=False) for name, each in codes.items()}

    def _frame(self, track: Ints, **columns: object) -> pd.DataFrame:
        return pd.DataFrame({name: label[track] for name, label in self._labels.items()} | columns, copy=False)
