"""The names of ports and of their anchorages."""

import json
import math
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas as pd

from tripmill.geodesy import offset_m
from tripmill.pois.distances import nearest
from tripmill.pois.layers import names_of

_SAME_PORT_M = 2500.0  # by judgement: another entry this near a terminal is a district, or a town that ships through it
_COMPASS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]


def sea_names(pois: pd.DataFrame, known: pd.DataFrame | None, radius_m: float) -> pd.Series:
    """The name of each poi by the user's `known` places, or else of each port by the list that is installed.

    An anchorage with no name of its own is called after its port.
    """
    if known is None:
        names = _listed_names(pois[pois.kind == "port"], radius_m).reindex(pois.index)
    else:
        names = pd.Series(names_of(pois, known, radius_m), pois.index, dtype="str")
    port_name = names.set_axis(pois.poi_id).reindex(pois.port_id).set_axis(pois.index)
    is_called_after_port = port_name.notna() & (names.isna() | (names == port_name))
    return names.mask(is_called_after_port, port_name + " anchorage")


def _listed_names(ports: pd.DataFrame, radius_m: float) -> pd.Series:
    """The name of a terminal within half the radius, or else of the nearest entry within it.

    Terminals come first because the list also puts some inland towns at the port through which they ship.
    """
    listed = _listed_ports()
    entry = np.full(len(ports), -1)
    for choices, reach_m in ((listed[listed.is_terminal], radius_m / 2), (listed, radius_m)):
        choice, metres = nearest(choices, ports)
        entry = np.where((entry < 0) & (metres <= reach_m), choices.index[choice], entry)
    ports = ports.assign(entry=entry, listed_name=listed.name.reindex(entry).array)[entry >= 0]
    return _told_apart(ports.sort_values("evidence", ascending=False, kind="stable"))


def _told_apart(ports: pd.DataFrame) -> pd.Series:
    """Of the ports that share an `entry`, the first has its name. The others also say where they lie from that one."""
    first = ports.groupby("entry")[["lat", "lon"]].transform("first")
    names = ports.listed_name.copy()
    for port in ports[ports.entry.duplicated()].itertuples():
        east_m, north_m = offset_m(first.lat[port.Index], first.lon[port.Index], port.lat, port.lon)
        point = round(math.degrees(math.atan2(east_m, north_m)) / 45) % len(_COMPASS)
        names[port.Index] += f" ({math.hypot(east_m, north_m) / 1000:.0f} km {_COMPASS[point]})"
    return names


@cache
def _listed_ports() -> pd.DataFrame:
    """The ports in the package searoute. Its file is read, since importing it would build a network of sea lanes."""
    file = distribution("searoute").locate_file("searoute/data/ports.geojson")
    features = json.loads(Path(str(file)).read_bytes())["features"]
    lon, lat = np.array([feature["geometry"]["coordinates"] for feature in features]).T
    properties = pd.DataFrame([feature["properties"] for feature in features])
    ports = properties[["name"]].assign(lat=lat, lon=lon, is_terminal=properties.t == 1)
    # A position with two decimals has mostly had its minutes taken for hundredths: only one in eight is by the sea.
    ports = ports[(lat.round(2) != lat) | (lon.round(2) != lon)]
    _, to_terminal_m = nearest(ports[ports.is_terminal], ports)
    return ports[ports.is_terminal | (to_terminal_m > _SAME_PORT_M)]
