"""The grid and the route search, each against a slow statement of its rule."""

import geopandas
import numpy as np
import pytest
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from tripmill import read_roads
from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.roads import search
from tripmill.roads.edges import NONE
from tripmill.roads.grid import NEAREST_POINT, find_streets_near


def degrees(points_m, lat, lon):
    east, north = np.moveaxis(points_m, -1, 0) / METRES_PER_DEGREE
    return np.stack([(lon + east / np.cos(np.radians(lat)) + 180) % 360 - 180, lat + north], axis=-1)


def tangle(rng, lat=48.0, lon=11.0):
    """Random bent lines between random junctions: the map, and its lines in metres."""
    junctions = rng.uniform(-800, 800, (30, 2))
    ends = junctions[np.array([rng.choice(30, 2, replace=False) for _ in range(50)])]
    lines_m = np.stack([ends[:, 0], ends.mean(axis=1) + rng.normal(0, 50, (50, 2)), ends[:, 1]], axis=1)
    layer = geopandas.GeoDataFrame(geometry=shapely.linestrings(degrees(lines_m, lat, lon)), crs=4326)
    return read_roads(layer), shapely.linestrings(lines_m)


@pytest.mark.parametrize("at", [(0.0, 0.0), (69.0, 19.0), (-17.0, 180.0), (-45.0, -179.999)])
def test_the_grid_finds_the_nearest_streets_anywhere(at):
    rng = np.random.default_rng(0)
    roads, lines = tangle(rng, *at)
    points = rng.uniform(-1000, 1000, (200, 2))
    expected = np.sort(shapely.distance(shapely.points(points)[:, None], lines))
    lon, lat = degrees(points, *at).T
    assert np.minimum(roads.distances_m(lat, lon, 120), 120) == pytest.approx(expected[:, 0].clip(max=120), abs=0.1)
    near = np.empty(4, NEAREST_POINT)
    for k in range(len(points)):
        count = find_streets_near(roads.shapes, roads.grid, lat[k], lon[k], 120.0, near)
        found = np.append(near["distance_m"][:count], [120] * (4 - count))
        assert found == pytest.approx(expected[k, :4].clip(max=120), abs=0.1)


def test_positions_far_from_any_road_are_infinitely_far():
    roads, _ = tangle(np.random.default_rng(0))
    assert np.isinf(roads.distances_m(np.array([90, -90, 0, np.nan]), np.array([180, -180, 0, 0]))).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_search_settles_edges_at_their_least_cost(seed):
    rng = np.random.default_rng(seed)
    roads, _ = tangle(rng)
    turns = roads.turns
    size = len(roads.length_m)
    limit = 3000.0
    turn_cost = rng.choice([0, 50, 500, np.inf], len(turns.onto)).astype(np.float32)
    graph = csr_array((roads.length_m[turns.origins()] + turn_cost, (turns.origins(), turns.onto)), (size, size))
    memory = search.new_search(turns)
    for start in range(10):
        found = np.full(size, np.inf)
        search.restart(memory)
        search.offer(memory, start, 0.0, NONE)
        while (edge := search.settle_next(memory, limit)) != NONE:
            found[edge] = memory.labels["cost"][edge]
            search.relax(memory, turns, turn_cost, edge, found[edge] + roads.length_m[edge])
        assert found == pytest.approx(dijkstra(graph, indices=start, limit=limit), rel=1e-5)
