"""The kernels, against their rules stated by brute force."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from tests.survey.journeys import Track, erratic
from tripmill.geodesy import distance_m, distances_m
from tripmill.spans import Spans
from tripmill.stops.circles import CircleRule, find_circles
from tripmill.stops.merging import MergeRule, merged
from tripmill.tracks import ordered


def radius_m(tracks, first, last):
    lat, lon = (np.array(axis[first : last + 1]) for axis in (tracks.lat, tracks.lon))
    return distances_m(np.full_like(lat, lat.mean()), np.full_like(lon, lon.mean()), lat, lon).max()


def runs_by_brute_force(tracks, rule):
    time_s = tracks.time_s
    first = 0
    while first < len(time_s):
        last = first
        while (
            last + 1 < len(time_s)
            and time_s[last + 1] - time_s[last] <= rule.max_step_s
            and radius_m(tracks, first, last + 1) <= rule.radius_m
        ):
            last += 1
        if time_s[last] - time_s[first] > rule.min_duration_s:
            yield first, last
        elif rule.retry_s:
            last = np.flatnonzero(time_s // rule.retry_s == time_s[first] // rule.retry_s)[-1]
        first = last + 1


@pytest.mark.parametrize("rule", [CircleRule(60, 300), CircleRule(45, 150, 2000, 40)])
@pytest.mark.parametrize("seed", range(4))
def test_runs_are_the_longest_that_keep_within_the_radius(seed, rule):
    tracks = ordered(erratic(seed, acts=16).fixes).tracks
    expected = list(runs_by_brute_force(tracks, rule))
    assert expected
    assert find_circles(tracks, rule)[["first", "last"]].tolist() == expected


@pytest.mark.parametrize("seed", range(4))
def test_merging_leaves_no_neighbours_and_centres_on_all_their_fixes(seed):
    tracks = ordered(erratic(seed).fixes).tracks
    runs = find_circles(tracks, CircleRule(25, 60))
    stops = merged(tracks, runs, MergeRule(100, 800))
    assert len(stops) < len(runs)
    for one, other in pairwise(stops):
        apart_m = distance_m(one["lat"], one["lon"], other["lat"], other["lon"])
        assert apart_m >= 100 or other["start_s"] - one["end_s"] >= 800
    for stop in stops:
        parts = runs[(runs["first"] >= stop["first"]) & (runs["last"] <= stop["last"])]
        rows = np.concatenate([np.arange(part["first"], part["last"] + 1) for part in parts])
        assert distance_m(stop["lat"], stop["lon"], tracks.lat[rows].mean(), tracks.lon[rows].mean()) < 0.01


def test_runs_never_pass_from_one_subject_to_the_next():
    fixes = pd.concat([Track(name, hour).stay(1000).fixes for hour, name in enumerate("abc")])
    assert find_circles(ordered(fixes).tracks, CircleRule(60, 300), threads=2)["track"].tolist() == [0, 1, 2]


def test_arithmetic_on_spans_agrees_with_sets_of_seconds():
    rng = np.random.default_rng(0)

    def as_sets(spans):
        rows = zip(spans.track, spans.start_s.astype(int), spans.end_s.astype(int), strict=True)
        return [{(track, second) for second in range(start_s, end_s)} for track, start_s, end_s in rows]

    for _ in range(30):
        edges = np.sort(rng.choice(np.arange(-50.0, 50), (2, 8), replace=False))
        own = Spans.of(np.repeat([0, 1], 4), edges[:, ::2].ravel(), edges[:, 1::2].ravel())
        start_s = rng.integers(-50, 50, 6) * 1.0
        others = Spans.of(rng.integers(3, size=6), start_s, start_s + rng.integers(1, 30, 6))
        mine = as_sets(own)
        theirs = as_sets(others)
        assert set().union(*as_sets(own.without(others))) == set().union(*mine) - set().union(*theirs)
        assert own.shared_s(others).tolist() == [sum(len(a & b) for b in theirs) for a in mine]
        assert own.meet(others).tolist() == [any(a & b for a in mine) for b in theirs]
