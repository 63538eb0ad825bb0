"""A simulated fleet, through the library and through the flow."""

from types import SimpleNamespace

import pandas as pd
import pytest

from tripmill import Settings, detect_trips, learn_costs, learn_peers, match, read_roads, score_detours
from tripmill.detours.evaluation import agreement
from tripmill.simulator import make_town, simulate_taxis
from tripmill.simulator.scores import verdicts_on

FLEET = Settings(profile="fleet")


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    town = make_town(seed=3)
    path = tmp_path_factory.mktemp("town") / "roads.osm"
    town.save_osm(path)
    taxis = simulate_taxis(town, seed=3, taxis=48)
    roads = read_roads(path)
    trips = detect_trips(taxis.fixes, settings=FLEET)
    costs = learn_costs(match(taxis.fixes, roads, trips, FLEET), roads, FLEET)
    peers = learn_peers(taxis.fixes, trips, FLEET)
    anomalies = score_detours(taxis.fixes, roads, trips, FLEET, costs=costs, peers=peers, threads=1)
    return SimpleNamespace(
        **taxis._asdict(), path=path, roads=roads, trips=trips, costs=costs, peers=peers, anomalies=anomalies
    )


def test_detours_are_found_and_honest_oddities_are_not_accused(fleet):
    rides = verdicts_on(fleet.rides, fleet.anomalies)
    shares = agreement(rides.is_detour, rides.kind == "detour")
    assert shares["precision"] > 0.95
    assert rides.reason[rides.kind == "detour"].isin(["detour", "multi_stop"]).mean() > 0.7  # some of them double back
    assert not rides.is_detour[rides.kind.isin(["jam", "round_trip", "errand"])].any()
    rides = rides.merge(fleet.anomalies[["trip_id", "pattern"]])
    usual = rides.pattern.fillna(rides.reason).groupby(rides.kind).agg(lambda words: words.mode()[0])
    assert usual[["detour", "jam", "round_trip", "errand"]].tolist() == ["detour", "delay", "round_trip", "errand"]


def test_no_ride_is_accused_for_its_stray_fixes(fleet):
    rides = verdicts_on(fleet.rides, fleet.anomalies)
    assert not rides.is_detour[rides.kind == "glitch"].any()


def test_the_published_method_accuses_more_honest_rides(fleet):
    published = score_detours(fleet.fixes, fleet.roads, fleet.trips, Settings(profile="fleet", preset="published"))
    rides = verdicts_on(fleet.rides, published)
    assert rides.is_detour[rides.kind == "detour"].mean() > 0.5
    assert rides.is_detour[rides.kind == "round_trip"].mean() > 0.5


def test_a_verdict_does_not_depend_on_other_trips_their_order_or_threads(fleet):
    some = fleet.trips.sample(frac=0.4, random_state=0)
    found = score_detours(
        fleet.fixes.sample(frac=1, random_state=0),
        fleet.roads,
        some,
        FLEET,
        costs=fleet.costs,
        peers=fleet.peers,
        threads=3,
    )
    expected = fleet.anomalies[fleet.anomalies.trip_id.isin(some.trip_id)].reset_index(drop=True)
    assert found.is_detour.any()
    pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_costs_stay_frozen_and_verdicts_survive_the_next_night(project, fleet):
    project.configure("fleet", f"[roads]\npath = '{fleet.path}'")
    project.put("gps/first.csv", fleet.fixes[fleet.fixes.subject <= "t012"])
    project.run()
    first = project.table("anomalies")
    figures = project.metrics()
    assert figures["evaluate.costs_held_out_learned_error_s"] < figures["evaluate.costs_held_out_road_class_error_s"]

    cases = first.trip_id[first.is_detour].tolist()
    cleared = first.trip_id[first.reason == "direct"].tolist()
    words = {cases[0]: "Detour", cases[1]: "honest", cases[2]: "unsure", "gone": "detour"} | dict.fromkeys(
        cleared[:3], "detour"
    )
    project.put(
        "verdicts.csv", pd.DataFrame({"trip_id": list(words), "verdict": words.values(), "note": 'it\'s, "so"'})
    )
    project.put("gps/second.csv", fleet.fixes[fleet.fixes.subject == "t013"])
    project.run()
    second = project.table("anomalies")
    figures = project.metrics()
    assert project.outcomes()["costs"] == project.outcomes()["peers"] == "reused"
    assert second.set_index("trip_id").verdict[cases[:3]].tolist() == ["detour", "honest", "unsure"]
    judgements = first.columns.drop(["verdict", "note"])
    pd.testing.assert_frame_equal(second[judgements][: len(first)], first[judgements])
    assert "t013" in set(project.table("vehicle_rates").subject)
    assert set(project.table("verdicts").note) == {'it\'s, "so"'}
    assert (figures["evaluate.detours_precision"], figures["evaluate.detours_recall"]) == (1 / 2, 1 / 4)
    assert figures["verdicts.verdicts_without_trip"] == 1
