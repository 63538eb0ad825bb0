"""Whether positions lie on the road map, and the likely cause when they do not."""

import numpy as np
import pandas as pd

from tripmill.kernels import Floats
from tripmill.quality.checks import Check
from tripmill.readers.datums import to_wgs84
from tripmill.roads import Roads

_ON_MAP_M = 100.0
_IN_TOWN_M = 500.0  # people stay in parks and large buildings, but seldom further than this from a road
_ON_ROAD_M = 15.0  # a vehicle's fix; a position shifted at random is seldom this near a road, even in a dense town
_LEAST_ON_ROAD = 10  # fewer positions can land on a road by chance
_SHIFTED_DATUMS = ("GCJ-02", "BD-09")


def swapped(sample: pd.DataFrame, roads: Roads) -> pd.Index:
    """The deliveries that have no position near the map, but a quarter or more with latitude and longitude swapped."""
    lat, lon = _positions(sample)
    near = pd.DataFrame({"given": _near(roads, lat, lon, _IN_TOWN_M), "swapped": _near(roads, lon, lat, _IN_TOWN_M)})
    shares = near.groupby(sample.delivery_id.to_numpy()).mean()
    return shares.index[(shares.given == 0) & (shares.swapped >= 0.25)]


def on_the_map(sample: pd.DataFrame, roads: Roads, max_off_share: float) -> Check:
    """Whether enough of a sample of positions is near a road."""
    off = int((~_near(roads, *_positions(sample), _ON_MAP_M)).sum())
    passed = off <= max_off_share * len(sample)
    advice = None
    if not passed:
        advice = (
            f"{off / len(sample):.0%} of a sample of positions is over {_ON_MAP_M:.0f} m from every road, and cannot "
            "be matched. Check that `roads.path` covers the area."
        )
    return Check(
        "on_the_map", "Most positions lie on the road map.", "raw_fixes", "warning", passed, len(sample), off, advice
    )


def datum(sample: pd.DataFrame, roads: Roads) -> Check:
    """Whether positions fit the roads as they are, rather than when read as one of China's shifted datums."""
    lat, lon = _positions(sample)
    as_given = _near(roads, lat, lon, _ON_ROAD_M).sum()
    fits = {name: _near(roads, *to_wgs84(lat, lon, name, on_grid=False), _ON_ROAD_M).sum() for name in _SHIFTED_DATUMS}
    best = max(fits, key=lambda name: fits[name])
    passed = bool(fits[best] < 1.5 * as_given + _LEAST_ON_ROAD)
    advice = None
    if not passed:
        advice = (
            f"The positions are probably in {best}: read so, {fits[best] / len(lat):.0%} of a sample lies on a road, "
            f'against {as_given / len(lat):.0%} as they are. Set `input.crs = "{best}"`.'
        )
    description = "Positions are in the same datum as the road map."
    return Check("datum", description, "raw_fixes", "warning", passed, len(sample), None, advice)


def _positions(sample: pd.DataFrame) -> tuple[Floats, Floats]:
    return sample.lat.to_numpy(np.float64, copy=True), sample.lon.to_numpy(np.float64, copy=True)


def _near(roads: Roads, lat: Floats, lon: Floats, within_m: float) -> np.ndarray:
    near = (np.abs(lat) <= 90) & (np.abs(lon) <= 180)
    near[near] = np.isfinite(roads.distances_m(lat[near], lon[near], within_m))
    return near
