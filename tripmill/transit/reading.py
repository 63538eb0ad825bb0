"""Lines and stops from files of any kind."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from tripmill.errors import InputError
from tripmill.osm_files import is_osm_file
from tripmill.transit.gtfs import gtfs_shapes, is_gtfs
from tripmill.transit.layers import layer_shapes, read_layer_shapes
from tripmill.transit.transit import Transit

Source: TypeAlias = str | PathLike[str] | pd.DataFrame


def read_transit(paths: Source | Iterable[Source]) -> Transit:
    """The lines and stops of one source or several, for the argument `transit` of other functions.

    A source is a GTFS feed as a zip or a folder, an OSM file, or a layer of lines and stop points. A layer is a
    GeoDataFrame or a file that GeoPandas reads, with a column `mode` and perhaps a column `name`.
    """
    sources = paths if isinstance(paths, Iterable) and not isinstance(paths, str | pd.DataFrame) else [paths]
    return Transit.of_shapes([_shapes(source) for source in sources])


def _shapes(source: object) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        try:
            return layer_shapes(source)
        except ValueError as error:
            raise InputError(f"the layer of transit lines cannot be used: {error}") from error
    if not isinstance(source, str | PathLike):
        raise InputError(f"`paths` must hold paths or GeoDataFrames, but it has a {type(source).__name__}")
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"there are no transit lines at {path}")
    try:
        return _file_shapes(path)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{path.name} cannot be read as transit lines: {error}") from error


def _file_shapes(path: Path) -> pd.DataFrame:
    if is_osm_file(path):
        from tripmill.transit.osm import osm_shapes

        return osm_shapes(path)
    if is_gtfs(path):
        return gtfs_shapes(path)
    return read_layer_shapes(path)
