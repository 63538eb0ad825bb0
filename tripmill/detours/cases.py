"""The rows of `anomalies`: from the evidence on each ride to its reason, its score and, for a case, its particulars."""

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from tripmill.detours.by_peers import PeerComparison
from tripmill.detours.case_lines import joined_to_ends, lines_beside_peers, lines_on_roads
from tripmill.detours.comparison import length_ratio
from tripmill.detours.courses import TracedRides
from tripmill.detours.evidence import Evidence
from tripmill.detours.explanations import bearing_words, explain_case, explain_multi_stop, streets_driven_at
from tripmill.detours.fares import excess_fares
from tripmill.detours.kinds import direct_distances_m, multi_stop_patterns, via_points
from tripmill.detours.peers import Peers
from tripmill.detours.strength import case_scores, strengths
from tripmill.kernels import Floats, Ints
from tripmill.roads import Roads
from tripmill.settings import Settings
from tripmill.settings.detours import DetourSettings
from tripmill.settings.tariff import TariffSettings

_DELAY_RATIO = 1.5  # by judgement: a delayed ride took at least this many times its usual time
_UNSCORED_PATTERNS = ["round_trip", "errand"]  # the direct way between its ends is no measure of such a ride

_TRIP_COLUMNS = ["subject", "trip_id", "started_at", "finished_at"]
_WKB = pd.ArrowDtype(pa.large_binary())
_RESULT_TYPES = {
    "period": "str",
    "detour_score": float,
    "is_detour": bool,
    "reason": "str",
    "explanation": "str",
    **dict.fromkeys(["driven_m", "reference_m", "excess_m", "expected_s", "excess_s"], float),
    **dict.fromkeys(["shortest_m", "excess_over_shortest_m"], float),
    **dict.fromkeys(["parts_lat", "parts_lon", "rejoins_lat", "rejoins_lon", "via_lat", "via_lon"], float),
    "driven_geometry": _WKB,
    "reference_geometry": _WKB,
    "map_version": "str",
    "model_version": "str",
    "driver": "str",
    "basis": "str",
    "pattern": "str",
    "strength": float,
    "excess_fare": float,
    "peers": "Int32",
    "peers_as_far": "Int32",
    "peer_distance_m": float,
    "peer_time_s": float,
    "peers_version": "str",
}


def as_anomalies(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with every column of the table, in its order, and of its type even where a column is wholly empty."""
    return rows.reindex(columns=[*_TRIP_COLUMNS, *_RESULT_TYPES]).astype(_RESULT_TYPES)


def judge_rides(
    rides: TracedRides,
    evidence: Evidence,
    by_peers: PeerComparison,
    peers: Peers,
    roads: Roads | None,
    settings: Settings,
) -> pd.DataFrame:
    """A row for each ride. Its `reason` is missing if there is no evidence on it."""
    gamma = settings.detours.gamma
    rows = with_excess(evidence.measures, settings.tariff)
    rows["peers"] = by_peers.peers
    of_peers = {"peers_as_far": by_peers.as_far, "peer_distance_m": by_peers.distance_m, "peer_time_s": by_peers.time_s}
    rows = rows.join(pd.DataFrame(of_peers)[by_peers.has_enough].round(1))
    rows["pattern"] = _patterns(rides, rows, peers, settings.detours)
    applies = {
        "multi_stop": rows.pattern.notna(),
        "detour": rows.is_too_long & (rows.excess_fare > 0),
        "delay": rides.taken_s > _delayed_from_s(rows.expected_s.to_numpy(), settings.detours),
        "direct": rows.basis.notna(),
    }
    rows["reason"] = pd.array(np.select(list(applies.values()), list(applies), default=""), "str")
    rows["detour_score"] = rows.ratio.clip(upper=gamma).mask(rows.pattern.isin(_UNSCORED_PATTERNS)).round(4)

    case = np.flatnonzero(rows.reason == "detour")
    cases = _with_lines(rows.iloc[case], rides.take(case), evidence, by_peers.typical[case], peers, roads)
    cases = with_excess(cases, settings.tariff)
    cases["strength"] = strengths(rides.take(case), cases, by_peers.take(case), settings.detours).round(3)
    cases["detour_score"] = case_scores(cases.ratio.to_numpy(), cases.strength.to_numpy(), gamma).round(4)
    cases = _with_via_points(cases, rides.take(case), evidence, roads)
    cases["explanation"] = [explain_case(each, settings.tariff) for each in cases.to_dict("records")]

    multi_stop = np.flatnonzero(rows.reason == "multi_stop")
    multi_stops = _described_multi_stops(rows.iloc[multi_stop], rides.take(multi_stop), settings.tariff)
    others = rows.drop([*case, *multi_stop])
    return pd.concat([others, cases, multi_stops]).sort_index().replace({"reason": {"": None}})


def with_excess(measures: pd.DataFrame, tariff: TariffSettings) -> pd.DataFrame:
    """The measures rounded, with the columns that follow from them. A ride shorter than its reference has no excess."""
    rows = measures.round(dict.fromkeys(["driven_m", "reference_m", "expected_s", "excess_s", "shortest_m"], 1))
    excess_fare = excess_fares(rows.driven_m.to_numpy(), rows.reference_m.to_numpy(), rows.excess_s.to_numpy(), tariff)
    return rows.assign(
        excess_m=(rows.driven_m - rows.reference_m).clip(lower=0).round(1),
        excess_over_shortest_m=(rows.driven_m - rows.shortest_m).round(1),
        excess_fare=excess_fare.round(2),
    )


def _patterns(rides: TracedRides, rows: pd.DataFrame, peers: Peers, settings: DetourSettings) -> pd.Series:
    """The pattern of each ride that had several stops, among those that are too long by any measure."""
    reference_m = rows.reference_m.to_numpy()
    longest_direct_m = direct_distances_m(rides.courses, np.full(len(rows), np.nan))
    is_plainly_long = length_ratio(rides.courses.length_m, longest_direct_m, settings) > settings.gamma
    long = np.flatnonzero(rows.is_too_long | (rows.basis.isna() & is_plainly_long))
    patterns = multi_stop_patterns(
        rides.courses.take(long), reference_m[long], settings.min_halt_s, turns_are_calls=peers.turns_are_calls
    )
    return pd.Series(patterns, long, "str")[patterns != ""].reindex(rows.index)


def _delayed_from_s(expected_s: Floats, settings: DetourSettings) -> Floats:
    return np.maximum(_DELAY_RATIO * expected_s, expected_s + settings.min_delay_s)


def _with_lines(
    cases: pd.DataFrame, rides: TracedRides, evidence: Evidence, typical_peer: Ints, peers: Peers, roads: Roads | None
) -> pd.DataFrame:
    """The cases with their two lines, and with distances that are the lengths of those lines."""
    parts = [cases[:0]]
    off_map = np.flatnonzero(cases.basis == "peers")
    if len(off_map):
        lines = lines_beside_peers(rides.courses.take(off_map), peers.rides.geometry.iloc[typical_peer[off_map]])
        parts.append(cases.iloc[off_map].drop(columns="reference_m").join(lines.set_axis(cases.index[off_map])))

    on_map = np.flatnonzero(cases.basis != "peers")
    if roads is not None and evidence.routes is not None and len(on_map):
        driven, best, _ = evidence.routes.take(np.searchsorted(evidence.on_map, cases.index[on_map]))
        lines = joined_to_ends(lines_on_roads(driven.paths, best.paths, roads), rides.courses.take(on_map))
        rows = cases.iloc[on_map].join(lines.set_axis(cases.index[on_map]))
        for distance in ("driven_m", "reference_m", "shortest_m"):
            rows[distance] += rows.joined_m
        parts.append(rows)
    return pd.concat(parts).sort_index()


def _with_via_points(cases: pd.DataFrame, rides: TracedRides, evidence: Evidence, roads: Roads | None) -> pd.DataFrame:
    """The cases with the one point that would explain each, if there is one, and with words for that point."""
    courses = rides.courses
    lat, lon = via_points(courses)
    words = pd.Series(None, cases.index, object)
    for case in np.flatnonzero(np.isfinite(lat)):
        origin = courses.first[case]
        words.iloc[case] = bearing_words(courses.lat[origin], courses.lon[origin], lat[case], lon[case])

    on_map = np.flatnonzero(np.isfinite(lat) & (cases.basis != "peers"))
    if roads is not None and evidence.routes is not None:
        paths = evidence.routes.driven.paths.take(np.searchsorted(evidence.on_map, cases.index[on_map]))
        streets = streets_driven_at(paths, lat[on_map], lon[on_map], roads)
        words.update(pd.Series(streets, cases.index[on_map], object))
    return cases.assign(via_lat=lat, via_lon=lon, via_words=words)


def _described_multi_stops(rows: pd.DataFrame, rides: TracedRides, tariff: TariffSettings) -> pd.DataFrame:
    """Such a ride is measured along its fixes, since the review of a route may cut a call short."""
    length_m = rides.courses.length_m
    rows = with_excess(rows.assign(driven_m=length_m, shortest_m=np.nan), tariff)
    rows["driven_geometry"] = shapely.to_wkb(rides.courses.lines())
    return rows.assign(explanation=[explain_multi_stop(ride) for ride in rows.to_dict("records")])
