"""Whether a ship that has stopped is at a berth, at anchor or offshore.

A ship at a berth lies by the shore and does not move. One at anchor swings with the wind and the tide. What the crew
reports decides where the fixes leave room for doubt, but crews forget to change it.
"""

import numpy as np
import pandas as pd

from tripmill.pois.distances import nearest
from tripmill.settings.ships import ShipSettings

# On a day in US waters and an hour in New York, most ships at a quay swing by under 5 m, and hardly any by over 30 m.
_HELD_FAST_M = 5.0
_SWINGING_M = 30.0
# These were set by judgement, for the reasons beside them.
_QUAY_M = 150.0  # the coastline is drawn to about this, and no ship has room to swing nearer to it
_INLAND_M = 1000.0  # farther inside the coastline than this, a ship is on a river or a lake, whose banks are unknown
JETTY_M = 1000.0  # the coastline leaves out most piers, and few are longer
_LONGEST_JETTY_M = 3000.0
_JETTY_S = 3 * 3600  # near the shore, a ship at anchor shows some swing in this time
_TIDE_S = 12.4 * 3600  # in this time the stream runs both ways, and any ship at anchor swings
_SHELTERED_M = 5556.0  # three nautical miles: within this, ships anchor between two jobs in one port
# The types of ship that do not wait for a berth in the open sea.
_SMALL_OR_WORKING = ["fishing", "dredger", "high_speed", "pilot", "rescue", "pleasure", "sailing"]


def own_kinds(stops: pd.DataFrame, settings: ShipSettings) -> pd.Series:
    """The kind of each stop by its own evidence: `duration_s`, and the columns of `moorings`."""
    shore_m = stops.shore_m
    says_moored = stops.nav_status == "moored"
    says_anchored = stops.nav_status == "at_anchor"
    is_swinging = stops.swing_m > _SWINGING_M
    is_held_fast = stops.swing_m < _HELD_FAST_M

    is_at_quay = shore_m.between(-_INLAND_M, min(_QUAY_M, settings.berth_m))
    is_by_shore = shore_m <= settings.berth_m
    is_at_jetty = is_held_fast & (shore_m <= JETTY_M) & (stops.duration_s >= _JETTY_S)
    went_unheard_into_port = stops.swing_m.isna() & (shore_m <= JETTY_M)
    first_that_applies = [
        (is_at_quay & ~(says_anchored & is_swinging), "berth"),
        (says_anchored, "anchorage"),
        (says_moored & (is_by_shore | ((shore_m <= _LONGEST_JETTY_M) & ~is_swinging)), "berth"),
        ((is_by_shore & ~is_swinging) | is_at_jetty | went_unheard_into_port, "berth"),
        (shore_m > settings.anchorage_m, "offshore"),
    ]
    conditions, kinds = zip(*first_that_applies, strict=True)
    return pd.Series(np.select(conditions, kinds, "anchorage"), stops.index, dtype="str")


def with_known_quays(stops: pd.DataFrame, settings: ShipSettings) -> pd.Series:
    """The stops' own `kind`, but `berth` for a ship that moved about by the shore beside a known berth.

    A tug that works along a quay seems to swing. In a dock or on a river, only the other ships show where the quay is.
    """
    in_doubt = stops[(stops.kind == "anchorage") & (stops.shore_m <= settings.berth_m) & stops.nav_status.isna()]
    _, metres = nearest(stops[stops.kind == "berth"], in_doubt)
    return stops.kind.mask(stops.index.isin(in_doubt.index[metres <= settings.berth_m]), "berth")


def is_at_work(halts: pd.DataFrame, is_round_trip: pd.Series, is_bound_for_berth: pd.Series) -> pd.Series:
    """Whether a ship that seems to be at anchor is rather at a rig, a wind farm or a fishing ground.

    Such a ship goes out to sea from a port and back to the same one. Or it is made fast to something, and is not just
    waiting for a berth. Or its `ship_type` gives it away.
    """
    is_held_through_a_tide = (halts.swing_m < _HELD_FAST_M) & (halts.duration_s >= _TIDE_S)
    is_moored = (halts.nav_status == "moored") & ~(halts.swing_m > _SWINGING_M)
    is_made_fast = (is_held_through_a_tide | is_moored) & ~is_bound_for_berth
    is_beyond_shelter = halts.shore_m > _SHELTERED_M
    seems_at_work = is_round_trip | is_made_fast | halts.ship_type.str.lower().isin(_SMALL_OR_WORKING)
    return seems_at_work & is_beyond_shelter & (halts.nav_status != "at_anchor")
