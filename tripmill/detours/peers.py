"""The peers' model: the rides that a fleet has made, which other rides are set beside. It needs no map."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from tripmill.arguments import checked_settings, checked_threads
from tripmill.clock import DAY_S, local_seconds
from tripmill.detours.courses import Courses, TracedRides, trace_rides
from tripmill.detours.exclusions import unpaid_reasons
from tripmill.detours.kinds import SHORTEST_ARM_M, TURN_BACK_DEGREES, measure_excursions, sharpest_turns
from tripmill.digests import model_version
from tripmill.geodesy import distances_m, in_space
from tripmill.kernels import Floats, Ints
from tripmill.matching.selection import checked_trips, detect_travel
from tripmill.settings import Settings
from tripmill.tracks import Ordered, ordered

if TYPE_CHECKING:
    from scipy.spatial import KDTree

MOST_RIDES = 500_000
"""The model holds at most this many rides, the newest, which bounds the time and memory of a night."""
SHORTEST_STRAIGHT_M = 500.0
"""By judgement: a ride whose ends are nearer than this has no direction, so it has no peers and is nobody's peer."""

# These values are judgements.
_INDIRECT_CIRCUITY = 1.5  # a course's length over the straight line; a street grid alone gives up to 1.41
_HOUR_PRIOR_RIDES = 20  # an hour with this many rides lies halfway between its own pace and the fleet's
_ENOUGH_TURN_BACKS = 50  # with fewer, a turn back is taken for a call, as it is in most fleets
_LEAST_CALL_SHARE = 0.05  # of turn backs; the cabs of San Francisco and of Shanghai stand at about a fifth of theirs
_DENSE_POINTS = 40  # a course with more points is simplified before it is stored
_TOLERANCE_DEGREES = 1e-4  # about ten metres

_HOURS = 48  # those of a working day, and then those of a day of the weekend
_WEEKDAY_AT_EPOCH = 3  # Monday is 0, and 1970 began on a Thursday
_MEASURES = ["origin_lat", "origin_lon", "destination_lat", "destination_lon", "distance_m", "duration_s"]


@dataclass(frozen=True, eq=False, repr=False)
class Peers:
    """A frozen model of a fleet's rides."""

    rides: pd.DataFrame
    """A frame like the table `peer_rides`, in order of subject and time."""
    slowness: Floats
    """How many times as long as usual a ride takes in each hour of a working day, and then of a weekend day."""
    turn_backs: int
    """How many rides turned back on themselves."""
    calls_at_turn_backs: int
    """How many of those were seen to stand still there."""

    def __repr__(self) -> str:
        return f"Peers({len(self.rides):,} rides, version {self.version})"

    @classmethod
    def from_json(cls, content: dict[str, Any], rides: pd.DataFrame) -> "Peers":
        """The model that `to_json` gave, with its rides."""
        return cls(rides, np.array(content["slowness"]), content["turn_backs"], content["calls_at_turn_backs"])

    def to_json(self) -> dict[str, Any]:
        """The model as plain values. The rides are too many to hold here, so a digest stands for them."""
        measures = np.ascontiguousarray(self.rides[_MEASURES].to_numpy(np.float64))
        return {
            "rides": len(self.rides),
            "digest": blake2b(measures.tobytes() + self.vehicles[0].tobytes(), digest_size=8).hexdigest(),
            "slowness": self.slowness.tolist(),
            "turn_backs": self.turn_backs,
            "calls_at_turn_backs": self.calls_at_turn_backs,
        }

    @cached_property
    def version(self) -> str:
        """A digest of the content."""
        return model_version(self.to_json())

    @property
    def turns_are_calls(self) -> bool:
        """Whether a ride that turns back without a halt has probably set someone down between two fixes.

        Longer calls show as halts. Where a fleet's rides often turn back and next to never halt there, it makes none.
        """
        return self.turn_backs < _ENOUGH_TURN_BACKS or self.calls_at_turn_backs >= _LEAST_CALL_SHARE * self.turn_backs

    @cached_property
    def vehicles(self) -> tuple[Ints, pd.Index]:
        """A number for the vehicle of each ride, and the subjects that those numbers stand for."""
        vehicle, subjects = pd.factorize(self.rides.subject)
        return vehicle.astype(np.int64), subjects

    @cached_property
    def straight_m(self) -> Floats:
        """The distance between the ends of each ride."""
        return distances_m(*self._ends)

    @cached_property
    def tree(self) -> "KDTree":
        """The rides by their `both_ends`."""
        from scipy.spatial import KDTree

        return KDTree(both_ends(*self._ends), leafsize=32, balanced_tree=False)

    @property
    def _ends(self) -> list[Floats]:
        return [np.array(self.rides[name], np.float64) for name in _MEASURES[:4]]


def both_ends(origin_lat: Floats, origin_lon: Floats, destination_lat: Floats, destination_lon: Floats) -> Floats:
    """Each ride as a point in six dimensions. Two such points are near if both the origins and the destinations are."""
    return np.hstack([in_space(origin_lat, origin_lon), in_space(destination_lat, destination_lon)])


def starting_hours(courses: Courses) -> Ints:
    """The place in `Peers.slowness` of the local hour at which each course begins."""
    first = courses.first
    local_s = local_seconds(courses.time_s[first], courses.lat[first], courses.lon[first])
    is_weekend = (local_s // DAY_S + _WEEKDAY_AT_EPOCH) % 7 >= 5
    return np.asarray(local_s % DAY_S // 3600 + 24 * is_weekend, np.int64)


def learn_peers(
    fixes: pd.DataFrame,
    trips: pd.DataFrame | None = None,
    settings: Settings | None = None,
    *,
    threads: int | None = None,
) -> Peers:
    """Learn what a fleet's rides are usually like. As in a run, only the newest 500,000 count."""
    ordered_fixes = ordered(fixes)
    settings = checked_settings(settings)
    threads = checked_threads(threads)
    trips = detect_travel(ordered_fixes, settings, threads)[0] if trips is None else checked_trips(trips)
    return fit_peers(summarise_rides(paid_rides(ordered_fixes, trips), settings.detours.min_halt_s))


def paid_rides(fixes: Ordered, trips: pd.DataFrame) -> TracedRides:
    """The trips that are rides to judge, or to judge by."""
    return trace_rides(fixes, trips[unpaid_reasons(trips) == ""])


def summarise_rides(rides: TracedRides, min_halt_s: float) -> pd.DataFrame:
    """What `fit_peers` needs of each ride. A ride's row depends on no other ride."""
    rides = rides.take(np.flatnonzero(rides.courses.straight_m >= SHORTEST_STRAIGHT_M))
    courses = rides.courses
    indirect = np.flatnonzero(courses.length_m > _INDIRECT_CIRCUITY * courses.straight_m)
    indirect_courses = courses.take(indirect)
    turns_back = np.zeros(len(rides.trips), bool)
    turns_back[indirect] = sharpest_turns(indirect_courses, np.full(len(indirect), SHORTEST_ARM_M)) > TURN_BACK_DEGREES
    calls = np.zeros(len(rides.trips), bool)
    calls[indirect] = measure_excursions(indirect_courses).farthest_halt_s >= min_halt_s

    lines = courses.lines()
    is_dense = np.diff(courses.bounds) > _DENSE_POINTS
    lines[is_dense] = shapely.simplify(lines[is_dense], _TOLERANCE_DEGREES, preserve_topology=False)
    return (
        rides.trips[["subject", "trip_id", "started_at"]]
        .astype({"subject": "str", "trip_id": "str"})
        .assign(
            origin_lat=courses.lat[courses.first],
            origin_lon=courses.lon[courses.first],
            destination_lat=courses.lat[courses.last],
            destination_lon=courses.lon[courses.last],
            distance_m=courses.length_m.round(1),
            duration_s=np.maximum(rides.taken_s, 1),
            geometry=pd.array(shapely.to_wkb(lines), pd.ArrowDtype(pa.large_binary())),
            hour=starting_hours(courses),
            turns_back=turns_back,
            calls=calls,
        )
    )


def fit_peers(summaries: pd.DataFrame) -> Peers:
    """The model, from rows of `summarise_rides` in any order. A ride that called somewhere is nobody's peer."""
    if len(summaries) > MOST_RIDES:
        summaries = summaries.sort_values(["started_at", "subject"]).tail(MOST_RIDES)
    rides = summaries[~summaries.calls].sort_values(["subject", "started_at"], ignore_index=True)
    slowness = _slowness_by_hour(rides)
    usual_s = rides.duration_s / slowness[rides.hour]
    return Peers(
        rides=rides.drop(columns=["hour", "turns_back", "calls"]).assign(usual_s=usual_s.round(1)),
        slowness=slowness,
        turn_backs=int(summaries.turns_back.sum()),
        calls_at_turn_backs=int((summaries.turns_back & summaries.calls).sum()),
    )


def _slowness_by_hour(rides: pd.DataFrame) -> Floats:
    """The median of each hour's paces, each set against that of rides of about the same length at all hours."""
    log_pace = np.log(rides.duration_s / rides.distance_m)
    length_band = np.floor(2 * np.log2(rides.distance_m))
    relative = log_pace - log_pace.groupby(length_band).transform("median")
    by_hour = relative.groupby(rides.hour).agg(["median", "size"]).reindex(range(_HOURS), fill_value=0)
    weight = by_hour["size"] / (by_hour["size"] + _HOUR_PRIOR_RIDES)
    return np.asarray(np.exp(weight * by_hour["median"]).round(3), np.float64)
