"""The grid and the route search, each against a slow statement of its rule."""

import geopandas
import numpy as np
import pytest
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from tests.streets import DrawnTown
from tripmill import read_roads
from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.roads.graph import build_graph
from tripmill.roads.grid import NEAREST_POINT, find_streets_near
from tripmill.roads.landmarks import place_landmarks
from tripmill.roads.paths import EdgePositions
from tripmill.roads.routing import cheapest_paths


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


@pytest.mark.parametrize("has_landmarks", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_the_least_cost_within_its_limit(seed, has_landmarks):
    rng = np.random.default_rng(seed)
    roads, _ = tangle(rng)
    size = len(roads.length_m)
    from_edge = roads.turns.from_edges()
    onto_edge = roads.turns.onto_edges()
    least_edge_cost = roads.length_m * rng.lognormal(0, 0.5, size)
    edge_cost = least_edge_cost * rng.choice([1, 1, 1, 2, np.inf], size)
    turn_cost = rng.choice([1, 50, 500, np.inf], len(onto_edge), p=[0.5, 0.2, 0.2, 0.1])
    graph = build_graph(roads, np.ones(size, bool), edge_cost, turn_cost)
    if has_landmarks:
        graph = graph._replace(landmark_ticks=place_landmarks(roads, least_edge_cost, hub=0))
    origin, goal = rng.choice(np.flatnonzero(np.isfinite(edge_cost)), (2, 200))
    origins = EdgePositions(origin, np.zeros(200))
    goals = EdgePositions(goal, np.zeros(200))

    paths = cheapest_paths(graph, roads.length_m, origins, goals, np.full(200, 3000.0), threads=2)

    steps = csr_array((edge_cost[from_edge] + turn_cost, (from_edge, onto_edge)), (size, size))
    least = dijkstra(steps)[origin, goal]
    edges_of_paths = np.split(paths.edge, paths.bounds[1:-1])
    found = [steps.toarray()[edges[:-1], edges[1:]].sum() if len(edges) else np.inf for edges in edges_of_paths]
    assert found == pytest.approx(np.where(least - edge_cost[origin] < 3000, least, np.inf), abs=2)
    assert 50 < np.isfinite(found).sum() < 200


def test_a_goal_behind_the_origin_is_reached_round_the_block_unless_that_passes_the_limit():
    town = DrawnTown(
        "A----B\n|    |\nD----C", cell_m=100, **{way: {"oneway": "yes"} for way in ("AB", "BC", "CD", "DA")}
    )
    roads = town.roads
    edge = town.names(roads.edge_id).index("AB")
    lawful_m = np.where(roads.wrong_way, np.inf, roads.length_m)
    graph = build_graph(roads, np.ones(len(lawful_m), bool), lawful_m, np.zeros(len(roads.turns.onto)))
    origins = EdgePositions(np.full(3, edge), np.array([300.0, 300, 300]))
    goals = EdgePositions(np.full(3, edge), np.array([400.0, 200, 200]))
    paths = cheapest_paths(graph, roads.length_m, origins, goals, np.array([np.inf, np.inf, 500]), 1)
    assert paths.totals() == pytest.approx([100, 1300, np.inf], abs=1)
