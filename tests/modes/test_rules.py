"""The quick code against plain statements of its rules."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.modes.journeys import TURN, journey
from tripmill import Settings
from tripmill.geodesy import distance_m
from tripmill.modes.labels import seconds_by_mode
from tripmill.modes.pieces import TrackedTrips
from tripmill.modes.steps import MAX_FIX_ERROR_M, MAX_SPEED_ERROR_MPS, StretchFixes, take_steps
from tripmill.modes.walks import likeliest_states
from tripmill.spans import Spans
from tripmill.tracks import read_only_tracks

quick = settings(max_examples=60, deadline=None, derandomize=True)


@quick
@given(st.lists(st.lists(st.integers(-6, 6), min_size=1, max_size=7), min_size=1, max_size=3), st.integers(0, 8))
def test_viterbi_finds_the_best_of_all_paths(stretches, cost):
    def worth(states, evidence):
        return np.dot(states, evidence) - cost * np.count_nonzero(np.diff(states))

    bounds = np.cumsum([0, *map(len, stretches)])
    states = likeliest_states(bounds, np.concatenate(stretches, dtype=float), float(cost))
    for evidence, found in zip(stretches, np.split(states, bounds[1:-1]), strict=True):
        assert worth(found, evidence) == max(worth(path, evidence) for path in product([0, 1], repeat=len(evidence)))


@quick
@given(st.lists(st.tuples(st.integers(1, 40), st.sampled_from([0, 5, 60, 900])), max_size=30), st.sampled_from([0, 10]))
def test_a_step_ends_at_the_first_fix_that_is_late_and_sharp_enough(fixes, step_s):
    pause_s, error_m = np.array([(0, 0), *fixes, (1, 0)], float).T.copy()
    time_s = pause_s.cumsum()
    lat, lon = np.random.default_rng(len(fixes)).normal(50, 0.01, (2, len(time_s)))
    kept = [0]
    for i in range(1, len(time_s) - 1):
        late = time_s[i] - time_s[kept[-1]] >= max(step_s, error_m[[i, kept[-1]]].max() / MAX_SPEED_ERROR_MPS)
        if late and error_m[i] <= MAX_FIX_ERROR_M and time_s[-1] - time_s[i] >= step_s / 2:
            kept.append(i)
    kept.append(len(time_s) - 1)

    points, zero = np.column_stack([time_s, lat, lon]), np.zeros(1, np.int64)
    inner = StretchFixes(zero, zero + 1, zero + len(time_s) - 1, points[:1], points[-1:])
    steps = take_steps(read_only_tracks(np.array([0, len(lat)]), time_s, lat, lon), error_m, inner, step_s)
    assert list(zip(steps.start_s, steps.end_s, strict=True)) == list(pairwise(time_s[kept]))
    assert list(steps.length_m) == pytest.approx(
        [distance_m(lat[i], lon[i], lat[j], lon[j]) for i, j in pairwise(kept)]
    )


intervals = st.lists(
    st.tuples(st.integers(0, 1), st.integers(0, 20), st.integers(1, 9), st.integers(0, 2)), min_size=1, max_size=6
)


@quick
@given(intervals, intervals)
def test_shared_time_is_the_count_of_shared_seconds(own, others):
    def spans(rows):
        subject, start, length, _ = np.array(rows).T
        return Spans.of(subject, start, start + length)

    shared = seconds_by_mode(spans(own), spans(others), np.array(others)[:, 3])
    taken = {
        (subject, second, mode) for subject, start, length, mode in others for second in range(start, start + length)
    }
    for (subject, start, length, _), found in zip(own, shared, strict=True):
        assert list(found[:3]) == [sum((subject, start + s, mode) in taken for s in range(length)) for mode in range(3)]


def published_pieces(*spells):
    fixes, rules = journey(spells, every_s=10, noise_m=0).assign(trip="a"), Settings(preset="published")
    return TrackedTrips.of(fixes, None, None, rules, 1).measured(rules.modes)


def test_a_turning_point_is_slow_and_straight():
    assert list(published_pieces((100, 1.4), (10, 0.5), (200, 10)).distance_m.round(-2)) == [100, 2000]
    assert len(published_pieces((100, 1.4), (10, 0.5, TURN), (200, 10))) == 1
    assert len(published_pieces((100, 1.4), (200, 10))) == 1


def test_alike_pieces_are_congestion_and_are_joined():
    piece = published_pieces((50, 9), (50, 9, TURN), (10, 0.5), (50, 10), (50, 10, TURN)).squeeze()
    assert piece.speed_mps == pytest.approx(1905 / 210, rel=0.01)
    assert piece.mean_turn_deg == pytest.approx(180 / 21, rel=0.01)
    assert len(published_pieces((50, 9), (50, 9, TURN), (10, 0.5), (100, 10))) == 2
