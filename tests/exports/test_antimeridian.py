import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from tests.exports.conftest import write
from tests.projects import Sandbox
from tripmill import detect_stops, detect_trips
from tripmill.exports import antimeridian, export


@pytest.fixture(scope="module")
def crossing(tmp_path_factory):
    """Two subjects go east, and one of them passes the 180th meridian."""
    minutes = np.arange(180)
    time = pd.Timestamp("2024-03-15", tz="UTC") + pd.to_timedelta(minutes, "min")
    tracks = []
    for subject, start in (("over", 179.8), ("short", 179.2)):
        lon = np.interp(minutes, [60, 120], [start, start + 0.6])
        tracks.append(pd.DataFrame({"subject": subject, "time": time, "lat": -16.8, "lon": (lon + 180) % 360 - 180}))
    fixes = pd.concat(tracks, ignore_index=True)
    project = Sandbox(tmp_path_factory.mktemp("antimeridian") / "project")
    write(project, 1, trips=detect_trips(fixes, detect_stops(fixes)))
    return project


@pytest.mark.parametrize("extension", ["parquet", "gpkg", "geojson"])
def test_an_exported_trip_is_split_at_180(crossing, extension):
    file = crossing.folder / f"trips.{extension}"
    export(crossing.folder, "trips", file)
    over, short = (gpd.read_parquet if extension == "parquet" else gpd.read_file)(file).geometry
    assert [part.coords.xy[0].tolist() for part in over.geoms] == [
        pytest.approx([179.8, 180], abs=0.01),
        pytest.approx([-180, -179.6], abs=0.01),
    ]
    assert short.geom_type == "LineString"


def test_a_westward_line_keeps_its_direction_and_a_polygon_its_area():
    shapes = shapely.from_wkt(["LINESTRING (-179 0, 179 2)", "POLYGON ((179 0, 181 0, 181 1, 179 1, 179 0))"])
    assert antimeridian.crosses(np.append(shapes, [shapely.box(-180, 0, 180, 1), None])).tolist() == [1, 1, 0, 0]
    line, polygon = map(antimeridian.cut, shapes)
    assert line.wkt == "MULTILINESTRING ((-179 0, -180 1), (180 1, 179 2))"
    assert (polygon.area, polygon.bounds) == (2, (-180, 0, 180, 1))
