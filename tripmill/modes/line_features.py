"""The features of a piece that the map's lines and stops give. A feature is NaN where the map can say nothing."""

import numpy as np

from tripmill.kernels import Flags, Floats
from tripmill.modes.on_lines import RAILWAYS, OnLines
from tripmill.modes.steps import TripPieces
from tripmill.transit import Transit
from tripmill.transit.grid import LINE_MODES, mode_columns
from tripmill.transit.nearness import LINE_REACH_M, STATION_REACH_M, distances_to_stops_m

LINE_FEATURES = (
    *("railway_share", "tramway_share", "bus_route_share", "ferry_share", "motorway_share"),
    *("to_station_m", "to_kerb_stop_m", "speed_at_stops"),
)
NO_SUCH_LINES = -1.0
"""A share in a district where the map has public transport, but not of this kind. Perhaps it was left out."""

_BUS, _TRAM, _FERRY, _MOTORWAY = mode_columns("bus", "tram", "ferry", "motorway")
_AT_THE_KERB = [_BUS, _TRAM]
_PUBLIC = [column for column in range(len(LINE_MODES)) if column != _MOTORWAY]


def line_features(pieces: TripPieces, lines: OnLines, transit: Transit) -> dict[str, Floats]:
    """The features by the names of their nodes. Pieces that were not laid on the map get none."""
    is_mapped = np.asarray(lines.is_mapped[:, _PUBLIC].any(axis=1))

    def where_mapped(share: Floats, columns: list[int]) -> Floats:
        has_such_lines = lines.is_mapped[:, columns].any(axis=1)
        return np.select([has_such_lines, is_mapped], [share, NO_SUCH_LINES], np.nan)

    return {
        "railway_share": where_mapped(lines.railway_share, RAILWAYS),
        "tramway_share": np.where(lines.is_seen, where_mapped(lines.share[:, _TRAM], [_TRAM]), np.nan),
        "bus_route_share": np.where(lines.is_seen, where_mapped(lines.route_share[:, _BUS], [_BUS]), np.nan),
        "ferry_share": np.where(lines.is_mapped[:, _FERRY], lines.share[:, _FERRY], np.nan),
        "motorway_share": np.where(lines.is_mapped[:, _MOTORWAY], lines.share[:, _MOTORWAY], np.nan),
        **_ends_near_stops(pieces, lines, transit),
        "speed_at_stops": _speed_at_stops(pieces, is_mapped, transit),
    }


def _ends_near_stops(pieces: TripPieces, lines: OnLines, transit: Transit) -> dict[str, Floats]:
    """How far the farther end of each piece lies from a station, and from a stop of buses or trams."""
    steps = pieces.steps
    some = lines.is_mapped.any(axis=1)
    first = pieces.first_step[some]
    last = pieces.last_step[some]
    start_m = distances_to_stops_m(transit, steps.start_lat[first], steps.start_lon[first], STATION_REACH_M)
    end_m = distances_to_stops_m(transit, steps.lat[last], steps.lon[last], STATION_REACH_M)
    has_stops = transit.stop_grid.covers(steps.lat[last], steps.lon[last])

    def farther_end_m(columns: list[int], is_known: Flags) -> Floats:
        distance_m = np.full(len(pieces), np.nan)
        farther_m = np.maximum(start_m[:, columns].min(axis=1), end_m[:, columns].min(axis=1))
        distance_m[some] = np.where(is_known[:, columns].any(axis=1), farther_m, np.nan)
        return distance_m

    return {
        "to_station_m": farther_end_m(RAILWAYS, lines.is_mapped[some]),
        "to_kerb_stop_m": farther_end_m(_AT_THE_KERB, has_stops),
    }


def _speed_at_stops(pieces: TripPieces, is_wanted: Flags, transit: Transit) -> Floats:
    """The speed while passing the stops of buses and trams, over the speed elsewhere."""
    steps = pieces.steps
    is_used = pieces.at_steps(is_wanted) & steps.is_detailed
    is_at_stop = np.zeros(len(is_used), np.bool_)
    stop_m = transit.stop_grid.distances_m(steps.lat[is_used], steps.lon[is_used], LINE_REACH_M)
    is_at_stop[is_used] = np.isfinite(stop_m[:, _AT_THE_KERB]).any(axis=1)
    at_stops_mps = pieces.mean(steps.speed_mps, is_at_stop)
    elsewhere_mps = pieces.mean(steps.speed_mps, is_used & ~is_at_stop)
    return at_stops_mps / np.maximum(elsewhere_mps, 0.1)
