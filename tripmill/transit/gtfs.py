"""Lines and stops from a GTFS feed. The timetable is not read."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

Folder = Path | zipfile.Path

# The values of `route_type`, basic and extended. Lifts, taxis and flights have no place here.
_ROUTE_TYPES = {
    "tram": [0, 5, 7, *range(900, 1000), *range(1400, 1500)],
    "metro": [1, 12, *range(400, 700)],
    "train": [2, *range(100, 200), *range(300, 400)],
    "bus": [3, 11, *range(200, 300), *range(700, 900)],
    "ferry": [4, *range(1000, 1100), *range(1200, 1300)],
}
_MODE_OF_ROUTE_TYPE = {number: mode for mode, numbers in _ROUTE_TYPES.items() for number in numbers}
_ROWS_PER_CHUNK = 500_000  # a country's stop_times.txt does not fit in memory


def is_gtfs(path: Path) -> bool:
    """Whether a zip or a folder holds any of the files of a feed."""
    return _feed_folder(path) is not None


def gtfs_shapes(path: Path) -> pd.DataFrame:
    """A frame of `mode, name, geometry`, with a line for each shape of each route, and a point for each stop in use.

    A trip with no shape runs straight from each of its stops to the next.
    """
    feed = _feed_folder(path) or path
    try:
        trips = _read(feed, "trips.txt", ["route_id", "trip_id"], ["shape_id"]).merge(_routes(feed))
        stops = _positions(_read(feed, "stops.txt", ["stop_id", "stop_lat", "stop_lon"], ["stop_name"]), "stop_")
        shapes = _shapes(feed)
        is_drawn = trips.shape_id.isin(shapes.index)
        drawn = trips[is_drawn].drop_duplicates(["route_id", "shape_id"])
        calls, served = _calls(feed, trips, trips.trip_id[~is_drawn])
    except zipfile.BadZipFile as error:
        raise ValueError(f"the zip is damaged: {error}") from error

    undrawn = trips.merge(_lines(calls.merge(stops), "trip_id", "stop_sequence"), left_on="trip_id", right_index=True)
    drawn = drawn.merge(shapes, left_on="shape_id", right_index=True)
    served = served.merge(stops)
    served = served.assign(name=served.stop_name, geometry=shapely.points(served.lon, served.lat))
    return pd.concat([rows[["mode", "name", "geometry"]] for rows in (drawn, undrawn, served)])


def _feed_folder(path: Path) -> Folder | None:
    """Where the feed's files lie. Someone who zips a feed often zips the folder that holds it."""
    if not (path.is_dir() or zipfile.is_zipfile(path)):
        return None
    top: Folder = path if path.is_dir() else zipfile.Path(path)
    for folder in (top, *(inner for inner in top.iterdir() if inner.is_dir())):
        if any((folder / name).exists() for name in ("routes.txt", "trips.txt", "stops.txt")):
            return folder
    return None


def _routes(feed: Folder) -> pd.DataFrame:
    routes = _read(feed, "routes.txt", ["route_id", "route_type"], ["route_short_name", "route_long_name"])
    mode = pd.to_numeric(routes.route_type, errors="coerce").map(_MODE_OF_ROUTE_TYPE)
    name = routes.route_short_name.fillna(routes.route_long_name).fillna(routes.route_id)
    return pd.DataFrame({"route_id": routes.route_id, "mode": mode, "name": name}).dropna(subset="mode")


def _shapes(feed: Folder) -> pd.DataFrame:
    """The `geometry` of each shape, by its id. A feed need not have any."""
    if not (feed / "shapes.txt").exists():
        return pd.DataFrame({"geometry": []}, index=pd.Index([], dtype="str"))
    points = _read(feed, "shapes.txt", ["shape_id", "shape_pt_lat", "shape_pt_lon", "shape_pt_sequence"])
    return _lines(_positions(points, "shape_pt_"), "shape_id", "shape_pt_sequence")


def _calls(feed: Folder, trips: pd.DataFrame, wanted_trips: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of stop_times.txt for some trips, and each pair of a `stop_id` and a `mode` that calls there."""
    calls = []
    served = []
    for chunk in _chunks(feed, "stop_times.txt", ["trip_id", "stop_id", "stop_sequence"], []):
        calls.append(chunk[chunk.trip_id.isin(wanted_trips)])
        served.append(chunk.merge(trips[["trip_id", "mode"]])[["stop_id", "mode"]].drop_duplicates())
    return pd.concat(calls), pd.concat(served).drop_duplicates()


def _lines(points: pd.DataFrame, key: str, sequence: str) -> pd.DataFrame:
    """The `geometry` through the points of each key, by that key."""
    points = points[points.duplicated(key, keep=False)].dropna(subset=key)
    points = points.assign(order=pd.to_numeric(points[sequence])).sort_values([key, "order"])
    line, keys = pd.factorize(points[key])
    geometry = shapely.linestrings(points[["lon", "lat"]].to_numpy(), indices=line) if len(keys) else []
    return pd.DataFrame({"geometry": geometry}, index=keys)


def _positions(rows: pd.DataFrame, prefix: str) -> pd.DataFrame:
    """The rows that have a position, as `lat` and `lon`. Feeds write 0, 0 for a stop that has none."""
    lat = rows[f"{prefix}lat"].astype(np.float64)
    lon = rows[f"{prefix}lon"].astype(np.float64)
    if (lat.abs() > 90).any() or (lon.abs() > 180).any():
        raise ValueError(f"some {prefix}lat and {prefix}lon are not degrees of latitude and longitude")
    return rows.assign(lat=lat, lon=lon)[lat.notna() & lon.notna() & ((lat != 0) | (lon != 0))]


def _read(feed: Folder, name: str, required: list[str], optional: list[str] | None = None) -> pd.DataFrame:
    return pd.concat(_chunks(feed, name, required, optional or []))


def _chunks(feed: Folder, name: str, required: list[str], optional: list[str]) -> Iterator[pd.DataFrame]:
    """Some columns of one of the feed's files, as text."""
    if not (feed / name).exists():
        raise ValueError(f"the GTFS feed has no {name}")
    columns = [*required, *optional]
    with (feed / name).open("rb") as file:
        chunks = pd.read_csv(
            file,
            usecols=lambda header: header.strip() in columns,
            dtype="str",
            keep_default_na=False,
            na_values=[""],
            skipinitialspace=True,
            index_col=False,
            encoding_errors="replace",
            chunksize=_ROWS_PER_CHUNK,
        )
        for chunk in chunks:
            rows = chunk.rename(columns=str.strip)
            if missing := [column for column in required if column not in rows]:
                raise ValueError(f"its {name} has no column {', '.join(missing)}")
            yield rows.reindex(columns=columns).astype("str")
