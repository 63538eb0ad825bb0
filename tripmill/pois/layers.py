"""The user's own layers: known places that name and score the pois, and zones for the flows."""

from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from tripmill.errors import InputError
from tripmill.geodesy import distances_m, in_space
from tripmill.kernels import Floats, Ints
from tripmill.readers import read_table
from tripmill.readers.columns import key, recognise

_TABLES = (".csv", ".tsv", ".txt", ".xlsx")


def read_layer(path: Path, name_column: str) -> pd.DataFrame:
    """A table of positions, or GeoParquet, or any layer that GDAL reads, in the form of `as_layer`."""
    try:
        if path.suffix.lower() in _TABLES:
            return as_layer(read_table(path), name_column)
        import geopandas as gpd

        return as_layer(gpd.read_parquet(path) if path.suffix.endswith("parquet") else gpd.read_file(path), name_column)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{path.name}, given as pois.names or pois.zones, cannot be used: {error}") from error


def as_layer(rows: pd.DataFrame, name_column: str) -> pd.DataFrame:
    """A GeoDataFrame, or a frame of positions, as `name`, `shape`, and the `lat` and `lon` of a point in the shape."""
    headers = [str(header) for header in rows]
    named = next((header for header in headers if key(header) == key(name_column)), None)
    if named is None:
        raise InputError(f"it has no {name_column!r}; set pois.name_column or pois.zone_column to one of {headers}")
    axes = dict(zip(recognise(headers, {}), rows, strict=True))
    if hasattr(rows, "to_crs"):
        shapes = (rows.to_crs("OGC:CRS84") if rows.crs else rows).geometry.to_numpy()
    elif "lat" in axes and "lon" in axes:
        rows = rows.dropna(subset=[axes["lon"], axes["lat"]])
        shapes = shapely.points(rows[[axes["lon"], axes["lat"]]].to_numpy(float))
    else:
        raise InputError("a layer needs a geometry, or the columns lat and lon")
    drawn = shapely.is_geometry(shapes) & ~shapely.is_empty(shapes)
    shapes = shapely.make_valid(shapes[drawn])
    lon, lat = shapely.get_coordinates(shapely.point_on_surface(shapes)).T.copy()
    if not ((abs(lat) <= 90) & (abs(lon) <= 180)).all():
        raise InputError("its positions are not degrees of latitude and longitude; give the layer its CRS")
    return pd.DataFrame({"name": rows[named].astype("str").array[drawn], "shape": shapes, "lat": lat, "lon": lon})


def zones_at(zones: pd.DataFrame, lat: Floats, lon: Floats) -> pd.Index:
    """The name of the zone at each position, or a null. Where zones overlap, the smallest wins."""
    if (shapely.get_dimensions(zones["shape"]) < 2).any():
        raise InputError("pois.zones must hold polygons, but has points or lines")
    zone, point = shapely.STRtree(shapely.points(lon, lat)).query(zones["shape"].to_numpy(), "intersects")
    return _least(zones, len(lat), point, zone, shapely.area(zones["shape"].to_numpy())[zone])


def names_of(pois: pd.DataFrame, known: pd.DataFrame, radius_m: float) -> pd.Index:
    """Name each poi by the polygon that holds its centre, or else by the nearest place in its region or the radius."""
    poi, place = np.hstack([_near(pois, known, radius_m), _covering(pois, known["shape"].to_numpy())])
    lat, lon = pois.lat.to_numpy()[poi], pois.lon.to_numpy()[poi]
    metres = distances_m(lat, lon, known.lat.to_numpy()[place], known.lon.to_numpy()[place])
    holds_centre = shapely.contains_xy(known["shape"].to_numpy()[place], lon, lat)
    return _least(known, len(pois), poi, place, np.where(holds_centre, -1 / (1 + metres), metres))


def score_pois(pois: pd.DataFrame, known: pd.DataFrame, radius_m: float) -> dict[str, float]:
    """Precision, recall and F1 against known places, by one-to-one matching of centres and by the paper's rule.

    The paper counts every known place that some region covers, so its precision can pass 1.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    poi, place = _near(pois, known, radius_m)
    pairs = csr_array((np.ones(len(poi), bool), (poi, place)), shape=(len(pois), len(known)))
    hits = {
        "": int((maximum_bipartite_matching(pairs) >= 0).sum()),
        "paper_": len(set(_covering(pois, shapely.points(known.lon, known.lat))[1])),
    }
    counts = {"precision": len(pois), "recall": len(known), "f1": (len(pois) + len(known)) / 2}
    return {rule + name: hit / max(count, 1) for rule, hit in hits.items() for name, count in counts.items()}


def _near(pois: pd.DataFrame, known: pd.DataFrame, radius_m: float) -> Ints:
    """The pairs of poi and place whose positions are within the radius, as two rows."""
    from scipy.spatial import KDTree

    ours, theirs = (KDTree(in_space(rows.lat.to_numpy(), rows.lon.to_numpy())) for rows in (pois, known))
    pairs = ours.sparse_distance_matrix(theirs, radius_m, output_type="ndarray")
    return np.stack([pairs["i"], pairs["j"]])


def _covering(pois: pd.DataFrame, shapes: np.ndarray) -> Ints:
    """The pairs of poi and shape that meet, as two rows."""
    pairs: Ints = shapely.STRtree(shapes).query(shapely.from_wkb(pois.geometry.to_numpy(object)), "intersects")
    return pairs


def _least(layer: pd.DataFrame, length: int, asker: Ints, row: Ints, cost: Floats) -> pd.Index:
    """For each of `length` askers, the name in the layer's row that costs it least."""
    offers = pd.DataFrame({"cost": cost, "name": layer.name.array[row]}, asker).sort_values(["cost", "name"])
    return pd.Index(offers.name[~offers.index.duplicated()].reindex(range(length)))
