"""The small rules behind the pages."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from tripmill.report import words
from tripmill.report.scenes import Box
from tripmill.report.timeline import Timeline
from tripmill.settings.report import ReportSettings


@given(st.floats(-180, 180), st.lists(st.floats(0, 100), min_size=1))
def test_a_box_holds_its_positions_the_short_way_round(start, offsets):
    lon = (start + np.array(offsets) + 180) % 360 - 180
    box = Box.around(np.column_stack([lon, np.zeros(len(lon))]))
    assert ((lon - box.west) % 360 <= box.east - box.west).all()
    assert box.east - box.west <= 1.2 * np.ptp(offsets) + 0.01


def test_one_far_place_does_not_shrink_a_city():
    city = np.random.default_rng(0).normal((116.3, 40), 0.05, (50, 2))
    box = Box.around_most(np.vstack([city, (-122.3, 47.6)]))
    assert 116 < box.west < box.east < 117


@pytest.mark.parametrize("hours", [23, 23.5, 24, 25])
def test_a_timeline_spans_any_day_and_widens_its_travel(hours):
    timeline = Timeline.of(0, hours * 3600, [(8.2 * 3600, 8.4 * 3600)])
    assert (timeline.place(-1), timeline.place(hours * 3600)) == (0, 100)
    assert timeline.place(9 * 3600) - timeline.place(8 * 3600) > 25
    assert {8 * 3600, 9 * 3600} <= set(timeline.labelled)


def test_a_share_is_never_rounded_to_all_or_nothing():
    shares = [0, 1e-6, 0.024, 0.5, 0.996, 0.99999, 1]
    assert [words.percent(share) for share in shares] == ["0%", "<0.1%", "2.4%", "50%", "99.6%", ">99.9%", "100%"]


@pytest.mark.parametrize("tiles", ["tiles.example.org/{z}/{x}/{y}", "https://a; script-src */{z}", "https://a.org/"])
def test_a_tile_address_cannot_widen_the_policy(tiles):
    with pytest.raises(ValidationError):
        ReportSettings(tiles=tiles)
