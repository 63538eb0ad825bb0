"""A road map from a file, from a graph or layer in memory, or from a download."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError

import pandas as pd

from tripmill.errors import InputError
from tripmill.roads.network import Roads, prepare
from tripmill.roads.tags import ACCESS_KEYS
from tripmill.roads.ways import Ways

if TYPE_CHECKING:
    from geopandas import GeoDataFrame
    from networkx import MultiDiGraph

_OSM = (".pbf", ".osm", ".osm.gz", ".osm.bz2", ".xml", ".xml.gz", ".xml.bz2", ".o5m")


def read_roads(source: "str | PathLike[str] | MultiDiGraph | GeoDataFrame") -> Roads:
    """Prepare a road map for matching.

    `source` is an OSM file (PBF or XML), an OSMnx graph or its GraphML file, or a line layer as a GeoDataFrame or
    as a file that GeoPandas reads. The kind of a file follows its extension.
    """
    if isinstance(source, str | PathLike):
        return prepare(_file_ways(Path(source).expanduser()))
    from tripmill.roads.lines import graph_ways, layer_ways

    if isinstance(source, pd.DataFrame) and hasattr(source, "crs"):
        return prepare(layer_ways(source))
    if hasattr(source, "graph"):
        return prepare(graph_ways(source))
    raise InputError(f"roads come from a path, an OSMnx graph or a GeoDataFrame, not from a {type(source).__name__}")


def download_roads(place: str) -> Roads:
    """Ask OpenStreetMap's public servers, through OSMnx, for the roads of a place such as "Piedmont, California"."""
    import osmnx

    osmnx.settings.doh_url_template = None  # or it would also ask a name server of its own choosing
    osmnx.settings.use_cache = False  # or it would leave a folder in the working directory
    osmnx.settings.useful_tags_way = sorted({*osmnx.settings.useful_tags_way, *ACCESS_KEYS})  # it drops the rest
    try:
        graph = osmnx.graph_from_place(place, network_type="drive_service", retain_all=True, simplify=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"the roads of {place!r} could not be downloaded: {error}") from error
    return read_roads(osmnx.simplify_graph(graph, edge_attrs_differ=["osmid"]))


def _file_ways(path: Path) -> Ways:
    if not path.exists():
        raise InputError(f"there is no road map at {path}")
    if path.name.lower().endswith(_OSM):
        from tripmill.roads.osm import osm_ways

        return osm_ways(path)
    from tripmill.roads.lines import graph_ways, layer_ways

    return graph_ways(_graph(path)) if path.suffix.lower() == ".graphml" else layer_ways(_layer(path))


def _graph(path: Path) -> "MultiDiGraph":
    import networkx
    import osmnx

    try:
        return osmnx.load_graphml(path)
    except (ParseError, networkx.NetworkXError, ValueError) as error:
        raise InputError(f"{path} cannot be read as OSMnx GraphML: {error}") from error


def _layer(path: Path) -> "GeoDataFrame":
    """The file's first layer of lines: OSMnx, for one, saves its nodes before its edges."""
    import geopandas

    try:
        if path.suffix.lower() in (".parquet", ".geoparquet"):
            return geopandas.read_parquet(path)
        layers = geopandas.list_layers(path)
        of_lines = layers.name[layers.geometry_type.str.contains("LineString|Unknown", na=False)]
        return geopandas.read_file(path, layer=next(iter(of_lines), layers.name[0]))
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{path} is not an OSM file, GraphML or a line layer: {error}") from error
