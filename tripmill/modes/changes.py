"""Changes of vehicle that only the map shows: a pause at a station, with the railway on one side of it only."""

import numpy as np

from tripmill.kernels import Flags
from tripmill.modes.on_lines import RAILWAYS, on_lines
from tripmill.modes.steps import Steps
from tripmill.transit import Transit
from tripmill.transit.nearness import STOP_REACH_M, distances_to_stops_m

# These were set by judgement.
SHORTEST_RAIL_RIDE_M = 500.0  # stations are seldom nearer to each other
_PAUSED_MPS = 2.4  # a hurried walk, with the receiver's noise added
_SHORTEST_CHANGE_S = 90.0  # a train's own halt is briefer, and so are most red lights
_ON_RAILS = 0.7  # the share of a ride along a railway above which it ran on it
_OFF_RAILS = 0.5


def changes_at_stations(steps: Steps, is_riding: Flags, transit: Transit) -> Flags:
    """The steps within rides that are a change between a train and a vehicle in the street."""
    is_paused = is_riding & (steps.smoothed_speed_mps < _PAUSED_MPS)
    spells = steps.runs(is_paused)
    pauses = np.flatnonzero(is_paused[spells.first_step] & (spells.duration_s > _SHORTEST_CHANGE_S))
    last = spells.last_step[pauses]
    station_m = distances_to_stops_m(transit, steps.lat[last], steps.lon[last], STOP_REACH_M)[:, RAILWAYS]
    is_at_station = np.zeros(len(spells), np.bool_)
    is_at_station[pauses] = np.isfinite(station_m).any(axis=1)
    may_be_change = spells.at_steps(is_at_station)

    parts = steps.runs(2 * is_riding + may_be_change)
    is_pause = may_be_change[parts.first_step]
    is_ride = is_riding[parts.first_step] & ~is_pause & (parts.reach_m > SHORTEST_RAIL_RIDE_M)
    is_inner = ~np.isin(parts.bounds[:-1], steps.bounds) & ~np.isin(parts.bounds[1:], steps.bounds)
    parts_two_rides = is_pause & is_inner & np.roll(is_ride, 1) & np.roll(is_ride, -1)
    share = on_lines(parts, np.roll(parts_two_rides, 1) | np.roll(parts_two_rides, -1), transit).railway_share
    greater = np.maximum(np.roll(share, 1), np.roll(share, -1))
    lesser = np.minimum(np.roll(share, 1), np.roll(share, -1))
    return parts.at_steps(parts_two_rides & (greater > _ON_RAILS) & (lesser < _OFF_RAILS))
