"""Whether a delivery's positions lie where they should, and the likely cause when they do not."""

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats
from tripmill.quality.checks import Check, Concern
from tripmill.readers.datums import to_wgs84
from tripmill.roads import Roads

SWAP_ADVICE = "latitude and longitude look swapped; swap their names in the file's header, input.columns or input.names"
SWAPPED_ON_MAP = f"its positions lie far from the road map, but on it the other way round: {SWAP_ADVICE}"

_ON_MAP_M = 100.0
_IN_TOWN_M = 500.0  # people stay in parks and large buildings, but seldom further than this from a road
_ON_ROAD_M = 15.0  # a vehicle's fix; a position shifted at random is seldom this near a road, even in a dense town
_LEAST_ON_ROAD = 10  # fewer positions can land on a road by chance
_BETTER_FIT = 1.5  # times as many positions on a road
_LEAST_SWAPPED_SHARE = 0.25
_FAR_DEGREES = 3  # a swap moves a position further than this, except near the line where latitude equals longitude
_SHIFTED_DATUMS = {"GCJ-02": "on_road_gcj02", "BD-09": "on_road_bd09"}
_MAP_COUNTS = ["sampled", "off_map", "on_road", *_SHIFTED_DATUMS.values()]

ON_THE_MAP = Concern(
    name="on_the_map",
    description="Most positions lie on the road map.",
    table_name="raw_fixes",
    title="Most positions of a delivery are off the map",
    advice=f"Positions over {_ON_MAP_M:.0f} m from every road cannot be matched. Does `roads.path` cover the area?",
)
DATUM = Concern(
    name="datum",
    description="Positions are in the same datum as the road map.",
    table_name="raw_fixes",
    title="Positions seem to be in a shifted datum",
    advice='They fit the roads far better when read as {datum}. Set `input.crs = "{datum}"`.',
)
AXES = Concern(
    name="axes",
    description="No file lies where the others would if latitude and longitude were swapped.",
    table_name="raw_fixes",
    title="Latitude and longitude look swapped",
    advice=f"The file lies far from the project's other fixes, but among them the other way round: {SWAP_ADVICE}.",
)


def places_of(sample: pd.DataFrame, roads: Roads | None) -> pd.DataFrame:
    """From sampled `delivery_id, lat, lon`, a row for each delivery with the columns that `admissions` has on that.

    `is_swapped` marks those with no position near the map, but many once latitude and longitude are swapped.
    """
    places = sample.groupby("delivery_id").median()
    if roads is None:
        return places.assign(**dict.fromkeys(_MAP_COUNTS, np.nan), is_swapped=False).reset_index()
    lat = sample.lat.to_numpy(np.float64, copy=True)
    lon = sample.lon.to_numpy(np.float64, copy=True)
    tests = {
        "sampled": True,
        "off_map": ~_is_near(roads, lat, lon, _ON_MAP_M),
        "on_road": _is_near(roads, lat, lon, _ON_ROAD_M),
        "in_town": _is_near(roads, lat, lon, _IN_TOWN_M),
        "in_town_if_swapped": _is_near(roads, lon, lat, _IN_TOWN_M),
    }
    for datum, column in _SHIFTED_DATUMS.items():
        tests[column] = _is_near(roads, *to_wgs84(lat, lon, datum, on_grid=False), _ON_ROAD_M)
    counts = pd.DataFrame(tests).groupby(sample.delivery_id.to_numpy()).sum()
    is_swapped = (counts.in_town == 0) & (counts.in_town_if_swapped >= _LEAST_SWAPPED_SHARE * counts.sampled)
    return places.join(counts[_MAP_COUNTS]).assign(is_swapped=is_swapped).reset_index()


def map_checks(deliveries: pd.DataFrame, max_off_map_share: float) -> list[Check]:
    """Checks on rows of `admissions` joined to `files`. One file's sample is small, so a night's are pooled."""
    deliveries = deliveries.dropna(subset="sampled")
    if deliveries.empty:
        return []
    night = deliveries.groupby("arrived_run")[_MAP_COUNTS].transform("sum")
    is_off_map = (night.off_map > max_off_map_share * night.sampled) & (
        deliveries.off_map > max_off_map_share * deliveries.sampled
    )
    best_datum = max(_SHIFTED_DATUMS, key=lambda datum: deliveries[_SHIFTED_DATUMS[datum]].sum())
    shifted = _SHIFTED_DATUMS[best_datum]
    is_shifted = (night[shifted] >= _BETTER_FIT * night.on_road + _LEAST_ON_ROAD) & (
        deliveries[shifted] > deliveries.on_road
    )
    return [
        ON_THE_MAP.check(deliveries.loc[is_off_map, ["file"]], len(deliveries)),
        DATUM.check(deliveries.loc[is_shifted, ["file"]], len(deliveries), DATUM.advice.format(datum=best_datum)),
    ]


def axes_check(deliveries: pd.DataFrame) -> Check:
    """Name the files whose mirror image has at least as many of the project's records around it as they have."""
    deliveries = deliveries.dropna(subset="lat")
    row = deliveries.lat.round().astype(int)
    column = deliveries.lon.round().astype(int)
    records_by_cell = deliveries.records.groupby([row, column]).sum()

    def records_around(row: pd.Series, column: pd.Series) -> Floats:
        cells = (pd.MultiIndex.from_arrays([row + up, column + right]) for up in (-1, 0, 1) for right in (-1, 0, 1))
        return np.nansum([records_by_cell.reindex(cell).to_numpy(float) for cell in cells], axis=0)  # type: ignore[no-any-return]

    is_mirrored = (records_around(column, row) >= records_around(row, column)) & ((row - column).abs() > _FAR_DEGREES)
    return AXES.check(deliveries.loc[is_mirrored, ["file"]], len(deliveries))


def _is_near(roads: Roads, lat: Floats, lon: Floats, within_m: float) -> Flags:
    is_near: Flags = np.abs(lat) <= 90  # a swapped position may not be on Earth
    is_near[is_near] = np.isfinite(roads.distances_m(lat[is_near], lon[is_near], within_m))
    return is_near
