from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from tripmill.geodesy import distances_m
from tripmill.simulator import make_town, simulate_people, simulate_ships, simulate_taxis


@pytest.fixture(scope="module")
def town():
    return make_town()


def test_a_seed_gives_the_same_world_and_another_seed_another(town):
    first, again, other = (simulate_taxis(town, seed=seed, taxis=2).fixes for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first, again)
    assert not first.equals(other)


def test_stops_and_legs_fill_each_life_without_overlap(town):
    people = simulate_people(town, days=7)
    life = pd.concat([people.stops, people.legs]).sort_values(["subject", "started_at", "finished_at"])
    previous = life.groupby("subject").finished_at.shift()
    assert (previous.isna() | (previous == life.started_at)).all()
    assert 0 < len(people.diary) < len(people.legs)


def test_each_mode_has_a_believable_speed(town):
    legs = simulate_people(town).legs
    kmh = (
        (3.6 * legs.distance_m / (legs.finished_at - legs.started_at).dt.total_seconds()).groupby(legs["mode"]).median()
    )
    believable = {"walk": (4, 6), "bike": (11, 18), "bus": (12, 25), "car": (18, 40), "rail": (40, 70)}
    assert all(low < kmh[mode] < high for mode, (low, high) in believable.items()), kmh


def test_taxis_keep_to_one_way_streets_and_have_every_kind_of_ride(town):
    rides, graph = simulate_taxis(town).rides, town.graph()
    assert set(rides.kind) == {"direct", "detour", "jam", "glitch", "round_trip", "errand"}
    assert all(graph.has_edge(*pair) for nodes in rides.nodes for pair in pairwise(nodes))


@pytest.mark.parametrize(("lat", "lon"), [(0, 0), (70, 25), (-17, 180)])
def test_streets_keep_their_length_anywhere_on_earth(lat, lon):
    town = make_town(lat=lat, lon=lon, blocks=10)
    tail, head = (town.junctions.iloc[town.edges[end]] for end in ("tail", "head"))
    metres = distances_m(*(np.array(end[axis]) for end in (tail, head) for axis in ("lat", "lon")))
    assert metres == pytest.approx(town.edges.length.to_numpy(), rel=0.002)


def test_ships_call_at_every_port():
    ships = simulate_ships()
    assert set(ships.calls.port) == set(ships.ports.port)
