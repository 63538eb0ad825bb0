"""The searches against plain statements of what they should find."""

from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from tests.streets import Town
from tripmill import Settings, learn_costs, match, read_roads
from tripmill.detours import waypoints
from tripmill.detours.options import WIDTH, lay_out
from tripmill.detours.paths import Spots, middles, owners, totals
from tripmill.detours.referee import Referee
from tripmill.detours.routing import best_routes, new_router
from tripmill.roads.shapes import Stretches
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
    rng, edges = np.random.default_rng(seed), len(roads.edge_id)
    cost = roads.length_m * rng.lognormal(0, 0.5, (3, edges)) * [[1], [2], [0.5]]
    router = new_router(roads, cost, np.zeros(len(roads.turns.onto)), hub=seed)
    cost = np.where(roads.wrong_way, np.inf, router.edge_cost)
    origin, goal = rng.choice(np.flatnonzero(~roads.wrong_way), (2, 200))
    period, start = rng.integers(3, size=200), np.zeros(200)

    paths = best_routes(
        router._replace(edge_cost=cost), period, Spots(origin, start), Spots(goal, start), start + np.inf, 2
    )

    least = np.array([between_edges(roads.turns, each, 0) for each in cost])[period, origin, goal]
    per_metre = cost[period[owners(paths.bounds)], paths.edge] / roads.length_m[paths.edge]
    assert totals(paths, per_metre) == pytest.approx(least, rel=1e-4)


def test_a_goal_behind_the_origin_is_reached_round_the_block_unless_that_passes_the_limit():
    town = Town("A----B\n|    |\nD----C", cell_m=100, **{way: {"oneway": "yes"} for way in ("AB", "BC", "CD", "DA")})
    roads, edge = town.roads, town.names(town.roads.edge_id).index("AB")
    router = new_router(roads, roads.length_m[None].copy(), np.zeros(len(roads.turns.onto)), edge)
    router = router._replace(edge_cost=np.where(roads.wrong_way, np.inf, router.edge_cost))
    origins, goals = (Spots(np.full(3, edge), np.array(offsets)) for offsets in ([300.0] * 3, [400.0, 200, 200]))
    paths = best_routes(router, np.zeros(3, int), origins, goals, np.array([np.inf, np.inf, 500]), 1)
    assert totals(paths) == pytest.approx([100, 1300, np.inf], abs=1)


@pytest.mark.parametrize("seed", range(12))
def test_the_walk_is_the_cheapest_choice_of_options_and_skips(roads, seed, monkeypatch):
    """Four fixes near junctions, an hour apart so that time forbids nothing, against every way to read them."""
    rng, town = np.random.default_rng(seed), Town("A-B", "AB", at=(48.3, 11.2))
    fixes = town.fixes_at(rng.integers(-1, 2, (4, 2)) * 280 + [[0, 0], [0, 900], [900, 900], [900, 0]], every_s=3600)
    monkeypatch.setattr(waypoints, "CREDITED", 1e-9)
    referee = Referee(roads, learn_costs(match(fixes[:0], roads), roads, Settings(costs={"alpha": 0})), lenient=True)
    layers, router = lay_out(ordered(fixes).tracks, roads), referee.driver
    every_edge = np.flatnonzero(~roads.wrong_way)
    matched = Stretches(np.array([0, len(every_edge)]), every_edge, 0.0 * every_edge, roads.length_m[every_edge])

    chosen = waypoints.find_waypoints(layers, referee.measure(matched, np.zeros(1, int)), middles(matched), referee, 1)

    least, edge = between_edges(roads.turns, router.edge_cost[0], router.turn_cost), layers.options["edge"]
    into = router.edge_cost[0, edge] * layers.options["offset_m"] / roads.length_m[edge]

    def cost(walk):
        kept = [option for option in walk if option >= 0]
        steps = least[edge[kept[:-1]], edge[kept[1:]]].sum() + into[kept[-1]] - into[kept[0]]
        return steps + waypoints.SKIP_S * (len(walk) - len(kept))

    options = [[k for k in range(n * WIDTH, (n + 1) * WIDTH) if edge[k] >= 0] for n in range(len(layers.fixes))]
    first, last = ([k for k in end if not roads.wrong_way[edge[k]]] for end in (options[0], options[-1]))
    cheapest = min(map(cost, product(first, *([*inner, -1] for inner in options[1:-1]), last)))
    assert cost(chosen) == pytest.approx(cheapest, abs=0.1)
