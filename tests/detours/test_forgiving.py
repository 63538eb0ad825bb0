"""The review's reading of a track: the cheapest path near its fixes."""

import numpy as np
import pytest

from tests.streets import DrawnTown
from tripmill import learn_costs, match
from tripmill.detours.comparison import RouteComparison
from tripmill.detours.forgiving import match_forgivingly
from tripmill.detours.route_scorer import RouteScorer
from tripmill.roads.paths import EdgePaths
from tripmill.tracks import ordered


def forgiven(town, fixes):
    """The edges of the forgiving path at nominal speeds, or None if there is none."""
    roads = town.roads
    scorer = RouteScorer(roads, learn_costs(match(fixes[:0], roads), roads), avoids_rare_roads=True)
    edge = np.array([town.names(roads.edge_id).index(name) for name in ("AB", "BC", "CD")])
    direct = scorer.measure(EdgePaths(np.array([0, 3]), edge, np.zeros(3), roads.length_m[edge]), np.zeros(1, int))
    found = match_forgivingly(ordered(fixes).tracks, RouteComparison(direct, direct, direct.length_m), scorer, 1)
    return town.names(roads.edge_id[found.paths.edge]) if len(found.track) else None


def with_side_road(depth_m):
    places = {"A": (0, 0), "B": (1000, 0), "C": (2000, 0), "D": (3000, 0), "E": (1000, -depth_m), "F": (2000, -depth_m)}
    places |= {"1": (100, 0), "2": (800, 0), "3": (2200, 0), "4": (2900, 0)}
    places |= {"x": (1300, -depth_m), "y": (1500, -depth_m), "z": (1700, -depth_m)}
    return DrawnTown(places, "AB", "BC", "CD", "BE", "EF", "FC")


@pytest.mark.parametrize(
    ("depth_m", "strays", "is_followed"),
    [(150, "x", True), (400, "x", False), (400, "xy", True), (700, "xy", False), (1500, "xyz", True)],
)
def test_up_to_two_fixes_are_skipped_if_each_saves_80_seconds(depth_m, strays, is_followed):
    """At 25 km/h, 80 s are 555 m, and the side road adds twice its depth and no U-turn."""
    town = with_side_road(depth_m)
    path = forgiven(town, town.fixes(f"12{strays}34", 200))
    assert path == (["AB", "BE", "EF", "FC", "CD"] if is_followed else ["AB", "BC", "CD"])


def test_a_track_that_no_path_can_follow_is_left_out():
    town = with_side_road(1500)
    assert forgiven(town, town.fixes("14", 5)) is None
