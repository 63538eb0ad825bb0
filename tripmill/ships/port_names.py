"""The names of ports and of their anchorages."""

import math

import pandas as pd

from tripmill.geodesy import offset_m
from tripmill.pois.distances import nearest
from tripmill.pois.layers import names_of
from tripmill.ships.listed_ports import listed_ports

_NEAR_RADII = 5  # a port with no entry of its own is described by one within so many times the radius of names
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
    """Each entry gives its name to the greatest of the ports within the radius whose nearest entry it is.

    Any other port is described by its nearest entry, as in `Near Seattle (9 km NW)`.
    """
    listed = listed_ports()
    ports = ports.sort_values("evidence", ascending=False, kind="stable")
    entries, distances_m = nearest(listed, ports)
    names = {}
    used = set()
    for port, entry, metres in zip(ports.itertuples(), listed.iloc[entries].itertuples(), distances_m, strict=True):
        if metres <= radius_m and entry.Index not in used:
            names[port.Index] = entry.name
            used.add(entry.Index)
        elif metres <= _NEAR_RADII * radius_m:
            east_m, north_m = offset_m(entry.lat, entry.lon, port.lat, port.lon)
            point = round(math.degrees(math.atan2(east_m, north_m)) / 45) % len(_COMPASS)
            names[port.Index] = f"Near {entry.name} ({metres / 1000:.0f} km {_COMPASS[point]})"
    return _numbered_if_alike(pd.Series(names, ports.index, dtype="str"))


def _numbered_if_alike(names: pd.Series) -> pd.Series:
    """The second and later of each name get a number, so that a table of flows can be read by its names alone."""
    number = names.groupby(names, dropna=False).cumcount() + 1
    return names.mask(number > 1, names + " " + number.astype("str"))
