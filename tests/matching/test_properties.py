import pickle
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
import shapely
from pandas.testing import assert_frame_equal
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from tests.streets import DrawnTown
from tripmill import Settings, detect_trips, match, read_roads
from tripmill.geodesy import METRES_PER_DEGREE, distance_m
from tripmill.matching import workers
from tripmill.simulator import make_town, simulate_taxis
from tripmill.warehouse import TABLES

RESULTS = ("routes", "traversals", "matched_fixes")


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    town = make_town(seed=1, blocks=12)
    folder = tmp_path_factory.mktemp("city")
    town.save_osm(folder / "town.osm.pbf")
    town.save_graphml(folder / "town.graphml")
    return folder, simulate_taxis(town, seed=1, taxis=6, hours=2)


@pytest.fixture
def roads(city):
    return read_roads(city[0] / "town.osm.pbf")


@pytest.fixture
def fixes(city):
    return city[1].fixes


def assert_same(one, other, **options):
    for name in RESULTS:
        assert_frame_equal(getattr(one, name), getattr(other, name), check_exact=True, **options)


def test_simulated_rides_are_found_again(city, roads, fixes):
    routes = match(fixes, roads).routes
    assert len(routes) == pytest.approx(len(city[1].rides), rel=0.05)
    assert routes.length_m.sum() == pytest.approx(city[1].rides.distance_m.sum(), rel=0.1)


def test_frames_have_the_columns_of_their_tables(roads, fixes):
    for matched in (match(fixes, roads), match(fixes[:0], roads), match(fixes[:1].assign(trip="1"), roads)):
        for name in RESULTS:
            assert list(getattr(matched, name)) == list(TABLES[name].names)
    assert list(roads.edges) == list(TABLES["edges"].names)


def test_traversals_join_up_in_space_and_time(roads, fixes):
    matched = match(fixes, roads)
    traversals = matched.traversals
    lines = shapely.from_wkb(roads.edges.geometry)[roads.rows_of(traversals.edge_id)]
    follows = traversals.duplicated(["trip_id", "piece"]).to_numpy()[1:]
    assert (traversals.entered_at.array[1:] == traversals.left_at.array[:-1])[follows].all()
    assert (traversals.left_at >= traversals.entered_at).all()
    assert shapely.equals(shapely.get_point(lines[:-1], -1), shapely.get_point(lines[1:], 0))[follows].all()
    assert traversals.length_m.sum() == pytest.approx(matched.routes.length_m.sum())
    assert matched.matched_fixes.error_m.median() < 10


@pytest.mark.parametrize("preset", ["default", "published"])
def test_results_do_not_depend_on_the_threads_or_earlier_calls(roads, fixes, preset):
    settings = Settings(preset=preset)
    expected = match(fixes, roads, settings=settings, threads=1)
    for threads in (1, 3, 4):
        assert_same(match(fixes, roads, settings=settings, threads=threads), expected)


def test_a_trip_does_not_depend_on_row_order_or_on_other_subjects(roads, fixes):
    own = fixes[fixes.subject == fixes.subject.max()].sample(frac=1, random_state=0)
    untouched = own.copy()
    alone = match(own, roads).traversals
    together = match(fixes, roads).traversals
    together = together[together.subject == own.subject.iloc[0]].reset_index(drop=True)
    assert_frame_equal(alone.astype(object), together.astype(object), check_exact=True)
    assert_frame_equal(own, untouched)


def test_given_trip_values_are_the_trips_of_detect_trips(roads, fixes):
    labelled = fixes.drop(columns="occupied").assign(trip=(np.arange(len(fixes)) // 17 % 3).astype(str))
    assert_same(match(labelled, roads), match(labelled, roads, detect_trips(labelled)))


def test_graphml_and_osm_give_the_same_routes(city, roads, fixes):
    from_graphml = match(fixes, read_roads(city[0] / "town.graphml")).routes
    assert_frame_equal(from_graphml, match(fixes, roads).routes)


def test_a_map_pickles_without_its_graphs(roads, fixes):
    size = len(pickle.dumps(roads))
    expected = match(fixes, roads)
    assert len(pickle.dumps(roads)) == size
    assert_same(match(fixes, pickle.loads(pickle.dumps(roads))), expected)


def test_a_track_that_outgrows_its_working_memory_stays_one_route(monkeypatch):
    town = DrawnTown("A-1--B\n|    |\nD----C", "AB", "BC", "CD", "DA", cell_m=50)
    fixes = town.drive("1" + "BCDA" * 20 + "1", 3, noise_m=2)
    expected = match(fixes, town.roads).traversals
    monkeypatch.setattr(workers, "LATTICE_SIZE", 100)
    monkeypatch.setattr(workers, "_FIRST_TRAVERSAL_ROOM", 3)
    monkeypatch.setattr(workers, "_FIRST_PATH_ROOM", 1)
    found = match(fixes, town.roads).traversals
    assert found.edge_id.tolist() == expected.edge_id.tolist()
    assert (len(found), found.piece.max()) == (81, 0)


def paper_candidates(roads, lines, lat, lon, radius_m):
    """Rows of edge, offset and distance, by Shapely on a plane around the fix."""
    scale = METRES_PER_DEGREE * np.array([np.cos(np.radians(lat)), 1])
    flat = shapely.transform(lines, lambda points: (points - (lon, lat)) * scale)
    origin = shapely.Point(0, 0)
    distances = shapely.distance(flat, origin)
    near = np.flatnonzero((distances <= radius_m) & ~roads.wrong_way)
    offsets = shapely.line_locate_point(flat[near], origin, normalized=True) * roads.length_m[near]
    return list(zip(near, offsets, distances[near], strict=True))


@pytest.mark.parametrize("seed", range(6))
def test_the_papers_matcher_maximises_its_sum_over_all_sequences(roads, fixes, seed):
    settings = Settings(preset="published", match={"radius_m": 40})
    rides = fixes[fixes.occupied.astype(bool)].groupby([fixes.subject, (~fixes.occupied.astype(bool)).cumsum()])
    ride = [rows for _, rows in rides if len(rows) >= 4][seed][:4].assign(trip="1")
    legal = ~roads.wrong_way[roads.turns.onto]
    arcs = (roads.turns.from_edges()[legal], roads.turns.onto[legal])
    start_to_start = dijkstra(csr_array((roads.length_m[arcs[0]], arcs), (len(roads.length_m),) * 2))
    positions = list(zip(ride.lat, ride.lon, strict=True))

    def total(sequence):
        observed = [np.exp(-((distance / settings.match.noise_m) ** 2) / 2) for _, _, distance in sequence]
        score = observed[0]
        for k, ((edge, offset_m, _), (onto, onto_m, _)) in enumerate(pairwise(sequence)):
            road_m = start_to_start[edge, onto] + onto_m - offset_m
            if road_m <= -settings.match.noise_m:
                return -np.inf
            score += observed[k + 1] * min(1, distance_m(*positions[k], *positions[k + 1]) / max(road_m, 1e-9))
        return score

    lines = shapely.from_wkb(roads.edges.geometry)
    best = max(map(total, product(*(paper_candidates(roads, lines, *place, 40) for place in positions))))
    found = match(ride, roads, settings=settings).matched_fixes
    chosen = list(zip(roads.rows_of(found.edge_id), found.offset_m, found.error_m, strict=True))
    assert total(chosen) == pytest.approx(best, abs=0.01)


def test_legs_of_one_trip_are_numbered_as_its_pieces():
    town = DrawnTown("A1-2-3-4-5-6B", "AB", cell_m=50)
    fixes = town.fixes("123456")
    legs = pd.DataFrame({"subject": "car", "trip_id": "t", "started_at": fixes.time[::3].array})
    matched = match(fixes, town.roads, legs.assign(finished_at=fixes.time[2::3].array))
    assert matched.traversals[["piece", "sequence"]].to_numpy().tolist() == [[0, 0], [1, 1]]


def test_a_fix_that_two_legs_share_is_listed_once_and_one_that_two_trips_share_twice():
    town = DrawnTown("A1-2-3-4-5B", "AB", cell_m=50)
    fixes = town.fixes("12345")
    halves = pd.DataFrame(
        {"subject": "car", "started_at": fixes.time[[0, 2]].array, "finished_at": fixes.time[[2, 4]].array}
    )
    as_legs = match(fixes, town.roads, halves.assign(trip_id="t")).matched_fixes
    as_trips = match(fixes, town.roads, halves.assign(trip_id=["t", "u"])).matched_fixes
    assert as_legs.time.tolist() == fixes.time.tolist()
    assert as_trips.time.tolist() == fixes.time[[0, 1, 2, 2, 3, 4]].tolist()


def test_confidence_falls_as_fixes_grow_noisier_and_fewer():
    drawing = """
    A1--B---C---D
        |   |   |
        E---F---G
        |   |   |
        H---I---J--2K
    """
    town = DrawnTown(drawing, "ABCD", "EFG", "HIJK", "BEH", "CFI", "DGJ", cell_m=50)
    drives = (town.drive("1BEFIJ2", every_s, noise_m=noise_m) for every_s, noise_m in ((1, 2), (60, 2), (60, 30)))
    sure, sparse, noisy = (match(fixes, town.roads).routes.confidence.item() for fixes in drives)
    assert 1 > sure > 0.9 > sparse > noisy > 0
