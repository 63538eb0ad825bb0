"""The searches against plain statements of what they should find."""

from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from tests.streets import DrawnTown
from tripmill import Settings, learn_costs, match, read_roads
from tripmill.detours import path_ends, waypoints
from tripmill.detours.candidates import build_lattice, candidates_of
from tripmill.detours.comparison import RouteComparison
from tripmill.detours.route_scorer import RouteScorer
from tripmill.detours.routing import cheapest_paths, new_landmark_router
from tripmill.ragged import group_of_items
from tripmill.roads.edges import NONE
from tripmill.roads.paths import EdgePaths, EdgePositions
from tripmill.simulator import make_town
from tripmill.tracks import ordered


def between_edges(turns, edge_cost, turn_cost):
    """The least cost from the start of each edge to the start of each other."""
    weights = edge_cost[turns.origins()] + turn_cost
    return dijkstra(csr_array((weights, (turns.origins(), turns.onto)), shape=(len(edge_cost),) * 2))


@pytest.fixture(scope="module")
def roads(tmp_path_factory):
    path = tmp_path_factory.mktemp("town") / "town.osm"
    make_town(blocks=10).save_osm(path)
    return read_roads(path)


@pytest.mark.parametrize("seed", range(4))
def test_landmarks_never_change_the_least_cost(roads, seed):
    rng = np.random.default_rng(seed)
    cost = roads.length_m * rng.lognormal(0, 0.5, (3, len(roads.edge_id))) * [[1], [2], [0.5]]
    router = new_landmark_router(roads, cost, np.zeros(len(roads.turns.onto)), hub=seed)
    cost = np.where(roads.wrong_way, np.inf, router.edge_cost)
    origin, goal = rng.choice(np.flatnonzero(~roads.wrong_way), (2, 200))
    period = rng.integers(3, size=200)
    origins = EdgePositions(origin, np.zeros(200))
    goals = EdgePositions(goal, np.zeros(200))

    paths = cheapest_paths(router._replace(edge_cost=cost), period, origins, goals, np.full(200, np.inf), 2)

    least = np.array([between_edges(roads.turns, each, 0) for each in cost])[period, origin, goal]
    per_metre = cost[period[group_of_items(paths.bounds)], paths.edge] / roads.length_m[paths.edge]
    assert paths.totals(per_metre) == pytest.approx(least, rel=1e-4)


def test_a_goal_behind_the_origin_is_reached_round_the_block_unless_that_passes_the_limit():
    town = DrawnTown(
        "A----B\n|    |\nD----C", cell_m=100, **{way: {"oneway": "yes"} for way in ("AB", "BC", "CD", "DA")}
    )
    roads = town.roads
    edge = town.names(roads.edge_id).index("AB")
    router = new_landmark_router(roads, roads.length_m[None].copy(), np.zeros(len(roads.turns.onto)), edge)
    router = router._replace(edge_cost=np.where(roads.wrong_way, np.inf, router.edge_cost))
    origins = EdgePositions(np.full(3, edge), np.array([300.0, 300, 300]))
    goals = EdgePositions(np.full(3, edge), np.array([400.0, 200, 200]))
    paths = cheapest_paths(router, np.zeros(3, int), origins, goals, np.array([np.inf, np.inf, 500]), 1)
    assert paths.totals() == pytest.approx([100, 1300, np.inf], abs=1)


@pytest.mark.parametrize("seed", range(12))
def test_the_waypoints_are_the_cheapest_choice_of_candidates_and_skips(roads, seed, monkeypatch):
    """Four fixes near junctions, an hour apart so that time forbids nothing, against every way to read them."""
    rng = np.random.default_rng(seed)
    town = DrawnTown("A-B", "AB", at=(48.3, 11.2))
    fixes = town.fixes_at(rng.integers(-1, 2, (4, 2)) * 280 + [[0, 0], [0, 900], [900, 900], [900, 0]], every_s=3600)
    monkeypatch.setattr(path_ends, "CREDITED_SHARE", 1e-9)
    nominal_costs = learn_costs(match(fixes[:0], roads), roads, Settings(costs={"alpha": 0}))
    scorer = RouteScorer(roads, nominal_costs, avoids_rare_roads=True)
    lattice = build_lattice(ordered(fixes).tracks, roads)
    every_edge = np.flatnonzero(~roads.wrong_way)
    long_path = EdgePaths(np.array([0, len(every_edge)]), every_edge, 0.0 * every_edge, roads.length_m[every_edge])
    matched = scorer.measure(long_path, np.zeros(1, int))

    chosen = waypoints.find_waypoints(lattice, RouteComparison(matched, matched, matched.length_m), scorer, 1)

    router = scorer.lenient_router
    least = between_edges(roads.turns, router.edge_cost[0], router.turn_cost)
    edge = lattice.candidates["edge"]
    into_edge = router.edge_cost[0, edge] * lattice.candidates["offset_m"] / roads.length_m[edge]

    def cost(choice):
        kept = [row for row in choice if row != NONE]
        steps = least[edge[kept[:-1]], edge[kept[1:]]].sum() + into_edge[kept[-1]] - into_edge[kept[0]]
        return steps + waypoints.SKIP_S * (len(choice) - len(kept))

    layers = [[row for row in candidates_of(n, n + 1) if edge[row] != NONE] for n in range(len(lattice.layers))]
    starts = [row for row in layers[0] if not roads.wrong_way[edge[row]]]
    middles = [[*rows, NONE] for rows in layers[1:-1]]
    ends = [row for row in layers[-1] if not roads.wrong_way[edge[row]]]
    cheapest = min(map(cost, product(starts, *middles, ends)))
    assert cost(chosen) == pytest.approx(cheapest, abs=0.1)
