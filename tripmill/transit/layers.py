"""Lines and stops from a layer whose column `mode` says what runs there."""

from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from tripmill.transit.grid import LINE_MODES

_OTHER_WORDS = {
    "bus": ("coach", "trolleybus", "trolley bus"),
    "tram": ("tramway", "streetcar", "light rail"),
    "metro": ("subway", "underground"),
    "rail": ("railway",),
    "ferry": ("boat",),
}
_MODE_OF_WORD = {word: mode for mode in LINE_MODES for word in (mode, *_OTHER_WORDS.get(mode, ()))}


def read_layer_shapes(path: Path) -> pd.DataFrame:
    """The shapes of a file's layers that have a `mode`. One may hold the lines, and another the stops."""
    import geopandas

    if path.suffix.lower().endswith("parquet"):
        return layer_shapes(geopandas.read_parquet(path))
    layers = [geopandas.read_file(path, layer=name) for name in geopandas.list_layers(path).name]
    with_modes = [layer for layer in layers if _column(layer, "mode") is not None]
    return pd.concat([layer_shapes(layer) for layer in with_modes or layers])


def layer_shapes(layer: pd.DataFrame) -> pd.DataFrame:
    """A GeoDataFrame as `mode, name, geometry` in degrees. An area, such as a station's, becomes a stop within it."""
    if not hasattr(layer, "to_crs"):
        raise ValueError("it has no geometry; give a GTFS feed, an OSM file, or a layer of lines and points")
    layer = layer[shapely.get_num_coordinates(np.asarray(layer.geometry)) > 0]
    mode = _modes(layer)
    name = _column(layer, "name")
    shapes = np.array((layer.to_crs("OGC:CRS84") if layer.crs else layer).geometry, object)
    if not (np.abs(shapely.get_coordinates(shapes)) <= (180, 90)).all():
        raise ValueError("its positions are not degrees of longitude and latitude; give the layer its CRS")
    is_area = shapely.get_dimensions(shapes) == 2
    shapes[is_area] = shapely.point_on_surface(shapes[is_area])
    return pd.DataFrame({"mode": mode, "name": None if name is None else _as_text(name), "geometry": shapes})


def _modes(layer: pd.DataFrame) -> pd.Series:
    words = _column(layer, "mode")
    if words is None:
        raise ValueError(f"it has no column `mode`; add one that holds {', '.join(LINE_MODES)}")
    mode = words.astype("str").str.strip().str.lower().str.replace("_", " ").map(_MODE_OF_WORD)
    if mode.hasnans:
        unknown = ", ".join(map(repr, words[mode.isna()].unique()[:5].tolist()))
        raise ValueError(f"its column `mode` holds {unknown}; use {', '.join(LINE_MODES)}")
    return mode


def _column(layer: pd.DataFrame, name: str) -> pd.Series | None:
    """The column of that name, in capitals or not."""
    return next((layer[header] for header in layer if str(header).strip().lower() == name), None)


def _as_text(names: pd.Series) -> pd.Series:
    """Line numbers become floats when one of them is missing, and are written as whole numbers again."""
    return names.convert_dtypes().astype("str")
