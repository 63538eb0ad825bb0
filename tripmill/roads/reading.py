"""A road map from a file, from a graph or layer in memory, or from a download."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError

from tripmill.errors import InputError
from tripmill.roads.network import Roads, prepare
from tripmill.roads.tags import ACCESS_KEYS
from tripmill.roads.ways import Ways

if TYPE_CHECKING:
    from geopandas import GeoDataFrame
    from networkx import MultiDiGraph

_OSM_SUFFIXES = (".pbf", ".osm", ".osm.gz", ".osm.bz2", ".xml", ".xml.gz", ".xml.bz2", ".o5m")


def read_roads(source: "str | PathLike[str] | MultiDiGraph | GeoDataFrame") -> Roads:
    """Prepare a road map for matching.

    `source` is an OSM file (PBF or XML), an OSMnx graph or its GraphML file, or a line layer as a GeoDataFrame or
    as a file that GeoPandas reads. The kind of a file follows its extension.
    """
    if isinstance(source, str | PathLike):
        return prepare(_file_ways(Path(source).expanduser()))
    return prepare(_object_ways(source))


def download_roads(place: str) -> Roads:
    """Ask OpenStreetMap's public servers, through OSMnx, for the roads of a place such as "Piedmont, California"."""
    import osmnx

    osmnx.settings.doh_url_template = None  # or it would also ask a name server of its own choosing
    osmnx.settings.use_cache = False  # or it would leave a folder in the working directory
    kept_tags = {*osmnx.settings.useful_tags_way, *ACCESS_KEYS}
    osmnx.settings.useful_tags_way = sorted(kept_tags)  # it drops any other tag
    try:
        graph = osmnx.graph_from_place(place, network_type="drive_service", retain_all=True, simplify=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"the roads of {place!r} could not be downloaded: {error}") from error
    return read_roads(osmnx.simplify_graph(graph, edge_attrs_differ=["osmid"]))


def _object_ways(source: object) -> Ways:
    import geopandas
    import networkx

    from tripmill.roads.lines import graph_ways, layer_ways

    if isinstance(source, geopandas.GeoDataFrame):
        return layer_ways(source)
    if isinstance(source, networkx.MultiGraph):
        return graph_ways(source)
    raise InputError(f"`source` must be a path, an OSMnx graph or a GeoDataFrame, but it is a {type(source).__name__}")


def _file_ways(path: Path) -> Ways:
    """Each kind of file needs other libraries, which are slow to import, so only its own are imported."""
    if not path.exists():
        raise InputError(f"there is no road map at {path}")
    if path.name.lower().endswith(_OSM_SUFFIXES):
        from tripmill.roads.osm import osm_ways

        return osm_ways(path)
    from tripmill.roads.lines import graph_ways, layer_ways

    if path.suffix.lower() == ".graphml":
        return graph_ways(_read_graphml(path))
    return layer_ways(_read_line_layer(path))


def _read_graphml(path: Path) -> "MultiDiGraph":
    import networkx
    import osmnx

    try:
        return osmnx.load_graphml(path)
    except (ParseError, networkx.NetworkXError, OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as OSMnx GraphML: {error}") from error


def _read_line_layer(path: Path) -> "GeoDataFrame":
    """The file's first layer that may hold lines. OSMnx, for one, saves a layer of nodes before its edges."""
    import geopandas

    try:
        if path.suffix.lower() in (".parquet", ".geoparquet"):
            return geopandas.read_parquet(path)
        layers = geopandas.list_layers(path)
        line_layers = layers.name[layers.geometry_type.str.contains("LineString|Unknown", na=False)]
        if line_layers.empty:
            raise ValueError("it has no layer of lines")
        return geopandas.read_file(path, layer=line_layers.iloc[0])
    except (RuntimeError, OSError, ValueError) as error:
        raise InputError(f"{path} is not an OSM file, GraphML or a line layer: {error}") from error
