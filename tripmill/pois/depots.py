"""Telling a fleet's depots from its hot spots. Taxis stand long at both, but at a depot no passengers come."""

import numpy as np
import pandas as pd

from tripmill.kernels import Flags

# These values are judgements. San Francisco's depot has one pick-up for every eight parked stays.
_PARKED_S = 7200.0  # nine in ten waits in the queue at its airport last about half of this or less
_LEAST_PARKED_SHARE = 0.5  # of the time that vehicles stand there
_MOST_PICK_UPS_PER_STAY = 2.0  # a meter may be tried as a shift begins


def are_depots(pois: pd.DataFrame, visits: pd.DataFrame) -> Flags:
    """Whether vehicles mostly come to each poi to park, and not for fares. A visit's `region` is its poi's row."""
    stops = visits[visits.kind == "stop"]
    parked = stops[stops.duration_s >= _PARKED_S]
    standing_s = np.bincount(stops.region, stops.duration_s, len(pois))
    parked_s = np.bincount(parked.region, parked.duration_s, len(pois))
    parked_stays = np.bincount(parked.region, minlength=len(pois))
    has_few_pick_ups = pois.pick_ups.to_numpy() < _MOST_PICK_UPS_PER_STAY * parked_stays
    return np.asarray((parked_s > _LEAST_PARKED_SHARE * standing_s) & has_few_pick_ups)
