"""How near to a line or a stop is near enough."""

import numpy as np

from tripmill.kernels import Floats
from tripmill.transit.transit import Transit

# These were set by judgement, from the sizes of streets and stations and the error of a phone.
LINE_REACH_M = 40.0
STOP_REACH_M = 250.0
STATION_REACH_M = 450.0  # a station has several entrances, and a receiver takes a while to wake outside


def distances_to_stops_m(transit: Transit, lat: Floats, lon: Floats, reach_m: float) -> Floats:
    """For each position, a row of the distance to a stop of each of `LINE_MODES`. Out of reach is infinite.

    Where the map has a mode's lines but none of its stops, any place on those lines may be a stop.
    """
    stop_m = transit.stop_grid.distances_m(lat, lon, reach_m)
    lacks_stops = transit.line_grid.covers(lat, lon) & ~transit.stop_grid.covers(lat, lon)
    some = lacks_stops.any(axis=1)
    line_m = transit.line_grid.distances_m(lat[some], lon[some], reach_m)
    stop_m[some] = np.where(lacks_stops[some], line_m, stop_m[some])
    return stop_m
