"""A wrong argument to `match`, `learn_costs` or `score_detours` is refused in words that name it."""

from types import SimpleNamespace

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests.streets import DrawnTown
from tripmill import Settings, TripmillError, detect_trips, learn_costs, match, score_detours

TOWN = DrawnTown("A1--B--C--2D", "AB", "BC", "CD", cell_m=100)
FIXES = TOWN.drive("12", 10)


@pytest.fixture(scope="module")
def trips():
    return detect_trips(FIXES)


@pytest.fixture(scope="module")
def matched():
    return match(FIXES, TOWN.roads)


@pytest.mark.parametrize("function", [match, score_detours])
@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"fixes": "gps.csv"}, "`fixes` must be a pandas frame"),
        ({"fixes": FIXES.drop(columns="lat")}, "`fixes` has no column lat"),
        ({"fixes": FIXES.assign(accuracy_m="good")}, "accuracy_m"),
        ({"roads": "roads.osm.pbf"}, "`roads` must be the result of tripmill.read_roads"),
        ({"trips": Settings()}, "`trips` must be a pandas frame"),
        ({"trips": FIXES}, "`trips` has no column trip_id"),
        ({"settings": {"profile": "fleet"}}, "`settings` must be"),
        ({"settings": {}}, "`settings` must be"),
        ({"threads": 0}, "`threads` must be"),
        ({"threads": "2"}, "`threads` must be"),
    ],
)
def test_a_wrong_argument_is_named(function, wrong, words):
    with pytest.raises(TripmillError, match=words):
        function(**{"fixes": FIXES, "roads": TOWN.roads} | wrong)


@pytest.mark.parametrize("function", [match, score_detours])
@pytest.mark.parametrize("started_at", [pd.NaT, "soon", 5, pd.Timestamp("2024-05-06 09:00"), "2030-01-01 00:00Z"])
def test_a_trip_must_start_at_a_time_with_a_zone_and_before_it_finishes(function, trips, started_at):
    with pytest.raises(TripmillError, match="started_at"):
        function(FIXES, TOWN.roads, trips.assign(started_at=started_at))


def test_trips_read_back_from_text_give_the_same_result(trips):
    as_text = trips.astype({"started_at": "str", "finished_at": "str"})
    assert_frame_equal(score_detours(FIXES, TOWN.roads, as_text), score_detours(FIXES, TOWN.roads, trips))


def test_matches_and_costs_of_the_wrong_kind_are_refused(matched):
    with pytest.raises(TripmillError, match="`matched` must be the result of"):
        score_detours(FIXES, TOWN.roads, matched=matched.routes)
    with pytest.raises(TripmillError, match="`costs` must be the result of"):
        score_detours(FIXES, TOWN.roads, costs=learn_costs(matched, TOWN.roads).frame(TOWN.roads))


def test_a_wrong_argument_of_learn_costs_is_named(matched):
    without_times = SimpleNamespace(routes=matched.routes, traversals=matched.traversals.drop(columns="left_at"))
    with pytest.raises(TripmillError, match="`matched` must be the result of"):
        learn_costs(matched.traversals, TOWN.roads)
    with pytest.raises(TripmillError, match="has no column left_at"):
        learn_costs(without_times, TOWN.roads)
    with pytest.raises(TripmillError, match="`roads` must be"):
        learn_costs(matched, "roads.osm.pbf")
    with pytest.raises(TripmillError, match="`settings` must be"):
        learn_costs(matched, TOWN.roads, "fleet")
