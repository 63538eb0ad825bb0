"""The user's own layers: known places that name and score the pois, and zones for the flows."""

from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from tripmill.errors import InputError
from tripmill.geodesy import distances_m
from tripmill.kernels import Floats, Ints
from tripmill.pois.distances import pairs_within
from tripmill.readers import read_places
from tripmill.readers.columns import comparable, recognise
from tripmill.readers.side_files import BadLines
from tripmill.settings.input import InputSettings

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


def read_layer(
    path: Path, name_column: str | None, settings: InputSettings | None = None, bad_lines: BadLines | None = None
) -> pd.DataFrame:
    """Read a table of positions, GeoParquet, or any layer that GDAL reads, into the form that `as_layer` gives.

    A table's lines that cannot be read are added to `bad_lines`. Without that, they are an error.
    """
    try:
        is_table = path.suffix.lower() in _TABLE_SUFFIXES
        return as_layer(read_places(path, settings, bad_lines) if is_table else _read_shapes(path), name_column)
    except (OSError, RuntimeError, ValueError) as error:
        given_as = "pois.names or pois.zones" if name_column else "ships.land"
        raise InputError(f"{path.name}, given as {given_as}, cannot be used: {error}") from error


def _read_shapes(path: Path) -> pd.DataFrame:
    import geopandas as gpd

    return gpd.read_parquet(path) if path.suffix.endswith("parquet") else gpd.read_file(path)


def checked_layer(rows: object, name: str, name_column: str | None) -> pd.DataFrame | None:
    """The library's argument called `name`, in the form that `as_layer` gives. None stands for no layer."""
    if rows is None:
        return None
    if not isinstance(rows, pd.DataFrame):
        kind = type(rows).__name__
        raise InputError(f"`{name}` must be a frame, such as geopandas.read_file gives, but it is a {kind}")
    try:
        return as_layer(rows, name_column)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` cannot be used: {error}") from error


def as_layer(rows: pd.DataFrame, name_column: str | None) -> pd.DataFrame:
    """A GeoDataFrame, or a frame of positions, as `name`, `shape`, and the `lat` and `lon` of a point in the shape.

    Rows with no shape or no position are left out. With no `name_column`, the names are empty.
    """
    names = pd.Series(None, rows.index, "str") if name_column is None else _names(rows, name_column)
    shapes = _shapes(rows)
    has_shape = shapely.is_geometry(shapes) & ~shapely.is_empty(shapes)
    shapes = shapely.make_valid(shapes[has_shape])
    lon, lat = shapely.get_coordinates(shapely.point_on_surface(shapes)).T.copy()
    if not ((abs(lat) <= 90) & (abs(lon) <= 180)).all():
        raise InputError("its positions are not degrees of latitude and longitude; give the layer its CRS")
    return pd.DataFrame({"name": names.array[has_shape], "shape": shapes, "lat": lat, "lon": lon})


def _names(rows: pd.DataFrame, name_column: str) -> pd.Series:
    """The column of that name, however its header is spaced or capitalised."""
    for header in rows:
        if comparable(str(header)) == comparable(name_column):
            return rows[header].astype("str")
    headers = [str(header) for header in rows]
    raise InputError(f"it has no {name_column!r}; set pois.name_column or pois.zone_column to one of {headers}")


def _shapes(rows: pd.DataFrame) -> np.ndarray:
    """Each row's geometry in degrees, or else its position as a point, or else None."""
    if hasattr(rows, "to_crs"):
        in_degrees = rows.to_crs("OGC:CRS84") if rows.crs else rows
        return np.asarray(in_degrees.geometry.to_numpy())
    meanings = recognise([str(header) for header in rows], {})
    header_of = dict(zip(meanings, rows.columns, strict=True))
    if "lat" not in header_of or "lon" not in header_of:
        raise InputError("a layer needs a geometry, or the columns lat and lon")
    positions = rows[[header_of["lon"], header_of["lat"]]]
    has_position = positions.notna().all(axis=1).to_numpy()
    points = np.full(len(rows), None, object)
    points[has_position] = shapely.points(positions[has_position].to_numpy(float))
    return points


def zones_at(zones: pd.DataFrame, lat: Floats, lon: Floats) -> pd.Index:
    """The name of the zone at each position, or a null. Where zones overlap, the smallest wins."""
    polygons = zones["shape"].to_numpy()
    if (shapely.get_dimensions(polygons) < 2).any():
        raise InputError("pois.zones must hold polygons, but has points or lines")
    zone, position = shapely.STRtree(shapely.points(lon, lat)).query(polygons, "intersects")
    candidates = pd.DataFrame({"name": zones.name.array[zone], "cost": shapely.area(polygons)[zone]}, index=position)
    return _cheapest_names(candidates, len(lat))


def names_of(pois: pd.DataFrame, known: pd.DataFrame, radius_m: float) -> pd.Index:
    """Name each poi by the polygon that holds its centre, or else by the nearest place in its region or the radius."""
    shapes = known["shape"].to_numpy()
    poi, place = np.hstack([_pairs_within(pois, known, radius_m), _pairs_that_meet(pois, shapes)])
    lat, lon = pois.lat.to_numpy()[poi], pois.lon.to_numpy()[poi]
    apart_m = distances_m(lat, lon, known.lat.to_numpy()[place], known.lon.to_numpy()[place])
    holds_centre = shapely.contains_xy(shapes[place], lon, lat)
    # A polygon that holds the centre has a cost below 0, so it beats every other place. Among those, the nearer wins.
    cost = np.where(holds_centre, -1 / (1 + apart_m), apart_m)
    candidates = pd.DataFrame({"name": known.name.array[place], "cost": cost}, index=poi)
    return _cheapest_names(candidates, len(pois))


def score_pois(pois: pd.DataFrame, known: pd.DataFrame, radius_m: float) -> dict[str, float]:
    """Precision, recall and F1 against known places, by two rules.

    The first matches centres with places one to one. The paper's counts every known place that some region covers,
    so its precision can be over 1.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    poi, place = _pairs_within(pois, known, radius_m)
    is_near = csr_array((np.ones(len(poi), bool), (poi, place)), shape=(len(pois), len(known)))
    matched = int((maximum_bipartite_matching(is_near) >= 0).sum())
    _, covered_place = _pairs_that_meet(pois, shapely.points(known.lon, known.lat))
    covered = len(set(covered_place))

    scores = {}
    for prefix, hits in (("", matched), ("paper_", covered)):
        scores[f"{prefix}precision"] = hits / max(len(pois), 1)
        scores[f"{prefix}recall"] = hits / max(len(known), 1)
        scores[f"{prefix}f1"] = 2 * hits / max(len(pois) + len(known), 1)
    return scores


def _pairs_within(pois: pd.DataFrame, known: pd.DataFrame, radius_m: float) -> Ints:
    """The pairs of a poi and a known place that lie within the radius, as a row of pois above a row of places."""
    pairs: Ints = pairs_within(pois, known, radius_m)[["row", "other"]].to_numpy().T
    return pairs


def _pairs_that_meet(pois: pd.DataFrame, shapes: np.ndarray) -> Ints:
    """The pairs of a poi and a shape that meets its outline, as a row of pois above a row of shapes."""
    outlines = shapely.from_wkb(pois.geometry.to_numpy(object))
    pairs: Ints = shapely.STRtree(shapes).query(outlines, "intersects")
    return pairs


def _cheapest_names(candidates: pd.DataFrame, count: int) -> pd.Index:
    """For each number below `count`, the `name` with the least `cost` among the rows of that index, or a null."""
    cheapest_first = candidates.sort_values(["cost", "name"])
    cheapest = cheapest_first.name[~cheapest_first.index.duplicated()]
    return pd.Index(cheapest.reindex(range(count)))
