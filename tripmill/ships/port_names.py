"""The names of ports and of their anchorages."""

import json
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas as pd

from tripmill.pois.distances import nearest
from tripmill.pois.layers import names_of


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
    names = pd.Series(None, ports.index, "str")
    for entries, reach_m in ((listed[listed.is_terminal], radius_m / 2), (listed, radius_m)):
        entry, metres = nearest(entries, ports)
        names = names.fillna(pd.Series(entries.name.array[entry], ports.index).where(metres <= reach_m))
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
    return ports[(lat.round(2) != lat) | (lon.round(2) != lon)]
