"""A road map from a file, from a graph or layer in memory, or from a download."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError

from tripmill.errors import InputError
from tripmill.osm_files import is_osm_file
from tripmill.roads.access import ALL_MODE_KEYS
from tripmill.roads.network import Roads, prepare
from tripmill.roads.tags import WAY_KEYS
from tripmill.roads.ways import Ways

if TYPE_CHECKING:
    from geopandas import GeoDataFrame
    from networkx import MultiDiGraph

_EVERY_HIGHWAY = '["highway"]["area"!="yes"]'  # in the query language of Overpass


def read_roads(source: "str | PathLike[str] | MultiDiGraph | GeoDataFrame", *, paths: bool = True) -> Roads:
    """Prepare a road map for matching.

    `source` is an OSM file (PBF or XML), an OSMnx graph or its GraphML file, or a line layer as a GeoDataFrame or
    as a file that GeoPandas reads. The kind of a file follows its extension.

    `paths=False` leaves out the ways that are only for walking or cycling, which saves time and memory.
    """
    if isinstance(source, str | PathLike):
        ways = _file_ways(Path(source).expanduser(), paths=paths)
    else:
        ways = _object_ways(source)
    return prepare(ways if paths else ways.without_paths())


def download_roads(place: str, *, paths: bool = True) -> Roads:
    """Ask OpenStreetMap's public servers, through OSMnx, for the roads of a place such as "Piedmont, California"."""
    return read_roads(download_graph(place), paths=paths)


def download_graph(place: str) -> "MultiDiGraph":
    """The roads and paths of a place, with the tags and barriers that bear on their rules."""
    import osmnx

    settings = osmnx.settings
    settings.doh_url_template = None  # or it would also ask a name server of its own choosing
    settings.use_cache = False  # or it would leave a folder in the working directory
    settings.useful_tags_way = sorted({*settings.useful_tags_way, *WAY_KEYS})  # it drops any other tag
    settings.useful_tags_node = sorted({*settings.useful_tags_node, *ALL_MODE_KEYS, "barrier", "access", "locked"})
    try:
        graph = osmnx.graph_from_place(place, custom_filter=_EVERY_HIGHWAY, retain_all=True, simplify=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"the roads of {place!r} could not be downloaded: {error}") from error
    return osmnx.simplify_graph(graph, node_attrs_include=["barrier"], edge_attrs_differ=["osmid"])


def _object_ways(source: object) -> Ways:
    import geopandas
    import networkx

    from tripmill.roads.lines import graph_ways, layer_ways

    if isinstance(source, geopandas.GeoDataFrame):
        return layer_ways(source)
    if isinstance(source, networkx.MultiGraph):
        return graph_ways(source)
    raise InputError(f"`source` must be a path, an OSMnx graph or a GeoDataFrame, but it is a {type(source).__name__}")


def _file_ways(path: Path, *, paths: bool) -> Ways:
    """Each kind of file needs other libraries, which are slow to import, so only its own are imported."""
    if not path.exists():
        raise InputError(f"there is no road map at {path}")
    if is_osm_file(path):
        from tripmill.roads.osm import osm_ways

        return osm_ways(path, paths=paths)
    from tripmill.roads.lines import graph_ways, layer_ways, point_barriers

    if path.suffix.lower() == ".graphml":
        return graph_ways(_read_graphml(path))
    lines, points = _read_layers(path)
    return layer_ways(lines)._replace(barriers=() if points is None else point_barriers(points))


def _read_graphml(path: Path) -> "MultiDiGraph":
    import networkx
    import osmnx

    try:
        return osmnx.load_graphml(path, edge_dtypes={"oneway": str})  # it may hold OSM's own words
    except (ParseError, networkx.NetworkXError, OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as OSMnx GraphML: {error}") from error


def _read_layers(path: Path) -> tuple["GeoDataFrame", "GeoDataFrame | None"]:
    """The file's first layer that may hold lines, and the layer `points` if it is the one that GDAL makes of OSM.

    OSMnx, for one, saves a layer of nodes before its edges.
    """
    import geopandas

    try:
        if path.suffix.lower() in (".parquet", ".geoparquet"):
            return geopandas.read_parquet(path), None
        layers = geopandas.list_layers(path)
        line_layers = layers.name[layers.geometry_type.str.contains("LineString|Unknown", na=False)]
        if line_layers.empty:
            raise ValueError("it has no layer of lines")
        lines = geopandas.read_file(path, layer=line_layers.iloc[0])
        points = geopandas.read_file(path, layer="points") if "points" in set(layers.name) else None
        return lines, points if points is not None and "barrier" in points else None
    except (RuntimeError, OSError, ValueError) as error:
        raise InputError(f"{path} is not an OSM file, GraphML or a line layer: {error}") from error
