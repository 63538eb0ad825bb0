"""The coast: the world's, the user's own, and none."""

import subprocess
import sys
from importlib.metadata import PackageNotFoundError
from types import SimpleNamespace

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from pytest import approx

from tests.ships.strait import LAND, WEST, Ship
from tripmill import Settings, TripmillError, find_pois
from tripmill.pois.layers import as_layer
from tripmill.settings.ships import ShipSettings
from tripmill.ships import outlines, world_coast
from tripmill.ships.coast import FARTHEST_M, Coast
from tripmill.ships.port_names import sea_names
from tripmill.ships.shore_index import ShoreIndex


def coast_of(*polygons):
    return Coast(ShipSettings(), as_layer(gpd.GeoDataFrame(geometry=list(polygons), crs=4326), None))


@pytest.mark.parametrize("seed", range(4))
def test_distances_and_sides_agree_with_shapely(seed):
    rng = np.random.default_rng(seed)
    blobs = shapely.buffer(shapely.points(rng.uniform(-0.5, 0.5, (30, 2))), rng.uniform(0.01, 0.2, 30), quad_segs=2)
    land = shapely.union_all(blobs[5:]).difference(shapely.union_all(blobs[:5]))
    lon, lat = rng.uniform(-0.8, 0.8, (2, 300))
    expected_m = 111_195 * shapely.distance(land.boundary, shapely.points(lon, lat))
    expected_m[shapely.contains_xy(land, lon, lat)] *= -1
    assert coast_of(land).shore_m(lat, lon) == approx(expected_m, abs=1, rel=1e-3)


def test_the_shore_is_found_across_the_180th_meridian_and_far_north():
    coast = coast_of(shapely.box(179.5, 79, 179.99, 81))
    metres = coast.shore_m(np.array([80.0, 80.0, 0.0]), np.array([-179.9, 179.9, 0.0]))
    assert metres == approx([0.11 * 19_309, -0.09 * 19_309, FARTHEST_M], abs=2)


def test_the_worlds_coast_knows_seas_harbours_and_lakes():
    spots = {"North Sea": (56, 3), "Caspian": (42, 50.5), "Lake Michigan": (44, -87), "Gedser": (54.573, 11.925)}
    north_sea, caspian, lake, harbour = Coast(ShipSettings()).shore_m(*np.array(list(spots.values())).T)
    assert (north_sea, caspian, lake) == (FARTHEST_M, FARTHEST_M, -FARTHEST_M)
    assert abs(harbour) < 300


def test_the_map_has_the_land_in_detail_at_the_pois_and_stays_small():
    pois = pd.DataFrame({"lat": [54.573, 40.69, 60.4], "lon": [11.925, -74.02, 5.3]})
    land = shapely.from_wkb(outlines.land_around(world_coast.world_coast(), pois).geometry)
    assert shapely.get_num_coordinates(land).sum() < 1.25 * outlines.MOST_VERTICES
    governors_island, upper_bay, kansas = (-74.018, 40.689), (-74.045, 40.665), (-98, 38)
    is_land = [shapely.contains_xy(land, *spot).any() for spot in (governors_island, upper_bay, kansas)]
    assert is_land == [True, False, True]


def test_ports_get_their_listed_names_and_nothing_else_does():
    rows = [
        ("port", 54.573, 11.925, None, "Gedser"),
        ("anchorage", 54.56, 11.9, "0", "Gedser anchorage"),
        ("offshore", 54.58, 11.9, None, ""),
        ("port", 54.575, 11.97, None, "Near Gedser (3 km E)"),
        ("port", 54.66, 11.93, None, "Near Gedser (9 km N)"),
        ("port", 54.659, 11.93, None, "Near Gedser (9 km N) 2"),
        ("port", 40.26, -74.07, None, ""),  # where the list misplaces Keansburg
        ("port", 32.805, -79.93, None, "Charleston"),  # where it puts Chattanooga
    ]
    pois = pd.DataFrame(rows, columns=["kind", "lat", "lon", "port_id", "expected"])
    names = sea_names(pois.assign(poi_id=pois.index.astype("str"), evidence=1), None, 5000)
    assert list(names.fillna("")) == list(pois.expected)


@pytest.fixture
def fresh_cache(tmp_path, monkeypatch):
    """An empty cache, for which one small island stands in for the world. Gives the list of folders indexed."""
    indexed = []

    def run(command, **_):
        indexed.append(command[-1])
        ShoreIndex.of(np.array([shapely.box(0, 0, 1, 1)])).save(tmp_path / command[-1])
        return SimpleNamespace(returncode=0)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(world_coast, "subprocess", SimpleNamespace(run=run))
    return indexed


def test_the_coast_is_indexed_once_and_again_if_the_cache_is_damaged(fresh_cache, tmp_path):
    load = world_coast.world_coast.__wrapped__
    vertices = load().vertices.copy()
    load()
    assert len(fresh_cache) == 1
    file = next(tmp_path.glob("tripmill/*/vertices.npy"))
    file.write_bytes(file.read_bytes()[:200])
    assert (load().vertices == vertices).all()
    assert len(fresh_cache) == 2


def test_with_nowhere_to_keep_it_the_coast_still_serves(fresh_cache, tmp_path, caplog):
    (tmp_path / "tripmill").write_text("a file is in the way")
    assert len(world_coast.world_coast.__wrapped__().ring_boxes) == 1
    assert "XDG_CACHE_HOME" in caplog.text


def test_without_the_package_the_message_names_the_other_ways(monkeypatch):
    def version(name):
        raise PackageNotFoundError(name)

    monkeypatch.setattr(world_coast, "version", version)
    with pytest.raises(TripmillError, match=r"roaring-landmask.*ships\.coast=false"):
        world_coast.world_coast.__wrapped__()


def test_with_no_coast_a_ship_that_lies_still_is_in_port_and_land_must_be_polygons():
    fixes = Ship("a", WEST + 30_000).lie(5).fixes()
    settings = Settings(profile="ships", ships={"coast": False})
    assert list(find_pois(fixes, settings=settings).pois.kind) == ["port"]
    with pytest.raises(TripmillError, match="must hold polygons"):
        find_pois(fixes, settings=settings, land=LAND.set_geometry(LAND.boundary))


def test_the_pipeline_imports_nothing_for_ships_until_it_meets_them():
    script = "import sys, tripmill.tasks.pois, tripmill.tasks.ships; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "tripmill.tasks.ships" in modules
    assert not [name for name in modules if name.startswith(("tripmill.ships", "roaring_landmask", "searoute"))]
