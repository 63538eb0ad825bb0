"""The list of ports in the package searoute, without the entries that would give a port a wrong name."""

import json
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas as pd

from tripmill.pois.distances import nearest

_SAME_PORT_M = 2500.0  # by judgement: another entry this near a terminal is a district of it
# The list puts these towns of the United States at a distant port through which they ship. They are model-labelled.
_MISPLACED_TOWNS = [
    *("Allegan", "Atlanta", "Avon Park", "Birmingham", "Buras", "Chattanooga", "Chicago Heights", "Columbus"),
    *("Crossett", "Cumming", "Dallas", "Denver", "Des Moines", "Des Plaines", "Fairburn", "Fargo", "Fort Worth"),
    *("Gallup", "Garfield", "Great Lakes", "Grove City", "Hardwick", "High Point", "Houlton", "Howey In The Hills"),
    *("Indianapolis", "Kane", "Kings Mountain", "Landis", "Madill", "Millersville", "Morrow", "North Prairie"),
    *("Odessa", "Orlando", "Oslo", "Palmdale", "Parlier", "Pasadena", "Phoenix", "Richardton", "Salt Lake City"),
    *("San Antonio", "Seagoville", "Stafford", "Stamps", "Streator", "Sulligent", "Winston Salem", "Yuma"),
]


@cache
def listed_ports() -> pd.DataFrame:
    """Rows of `name, lat, lon`. The package's file is read, since importing it would build a network of sea lanes."""
    file = Path(str(distribution("searoute").locate_file("searoute/data/ports.geojson")))
    features = json.loads(file.read_bytes())["features"]
    lon, lat = np.array([feature["geometry"]["coordinates"] for feature in features]).T
    ports = pd.DataFrame([feature["properties"] for feature in features]).assign(lat=lat, lon=lon)

    # A position with two decimals has mostly had its minutes taken for hundredths: only one in eight is by the sea.
    has_two_decimals = (lat.round(2) == lat) & (lon.round(2) == lon)
    is_misplaced_town = (ports.cty == "United_states") & ports.name.isin(_MISPLACED_TOWNS)
    ports = ports[~has_two_decimals & ~is_misplaced_town]

    is_terminal = ports.t == 1
    _, to_terminal_m = nearest(ports[is_terminal], ports)
    return ports.loc[is_terminal | (to_terminal_m > _SAME_PORT_M), ["name", "lat", "lon"]]
