import json

import numpy as np
import pandas as pd
import pytest

from tests.streets import DrawnTown
from tripmill import Settings, TripmillError, learn_costs, match
from tripmill.detours import RoadCosts
from tripmill.detours.costs import fit_costs
from tripmill.detours.periods import PERIODS, periods_at

TOWN = DrawnTown("A-B-C-D", "AB", "BC", "CD", cell_m=250)  # edges of 500 m, which take 72 s at the nominal 25 km/h
EDGE = dict(zip(TOWN.names(TOWN.roads.edge_id), TOWN.roads.edge_id, strict=True))
PEAK = "2024-05-06 08:00+02:00"
NOON = "2024-05-06 12:00+02:00"


def traversals(edge, seconds, at=NOON, confidence=0.9):
    entered = pd.Timestamp(at).tz_convert("UTC")
    left = entered + pd.to_timedelta(seconds, unit="s")
    columns = {
        "mode": "car",
        "edge_id": EDGE[edge],
        "entered_at": entered,
        "left_at": left,
        "partial": False,
        "confidence": confidence,
    }
    return pd.DataFrame(columns)


def learned(*parts, **settings):
    costs = fit_costs(pd.concat(parts, ignore_index=True), TOWN.roads, Settings(**settings).costs, "car")
    frame = costs.frame(TOWN.roads)
    return frame.assign(edge=TOWN.names(frame.edge_id)).set_index(["edge", "period"]).sort_index()


def test_parked_taxis_and_weak_matches_do_not_count():
    costs = learned(traversals("AB", [80] * 20 + [1800] * 3), traversals("AB", [5] * 10, confidence=0.1))
    assert costs.travel_time_s["AB", "midday"] == pytest.approx(80, abs=1)
    assert costs.samples["AB", "midday"] == 20


def test_few_samples_are_drawn_toward_the_class_and_many_are_not():
    costs = learned(traversals("AB", [80] * 1000), traversals("BC", [160]), traversals("CD", [160] * 100)).travel_time_s
    assert costs["BC", "midday"] < 100 < 150 < costs["CD", "midday"]


def test_an_edge_that_is_slow_in_the_peak_is_slow_only_then():
    usual = [traversals(edge, [80] * 200, at) for edge in ("AB", "CD") for at in (PEAK, NOON)]
    costs = learned(*usual, traversals("BC", [200] * 200, PEAK), traversals("BC", [80] * 200)).travel_time_s
    assert costs["BC", "morning_peak"] > 180
    assert max(costs["BC", "midday"], costs["AB", "morning_peak"]) < 90


def test_the_published_cost_is_the_plain_mean_of_the_pieces():
    costs = learned(
        traversals("AB", [60, 90], PEAK), traversals("AB", [1800]), traversals("BC", [10]), preset="published"
    )
    assert costs.cost["AB", "all"] == pytest.approx(0.9 * 500 + 0.1 * 650, abs=0.1)


def test_the_model_is_the_same_in_any_order_and_survives_json():
    rng = np.random.default_rng(0)
    rows = pd.concat([traversals(edge, rng.lognormal(4.5, 0.6, 300), at) for edge in EDGE for at in (PEAK, NOON)])
    one, other = (fit_costs(rows.sample(frac=1, random_state=n), TOWN.roads, Settings().costs, "car") for n in (1, 2))
    assert one.version == other.version == RoadCosts.from_json(json.loads(json.dumps(one.to_json()))).version


def test_periods_follow_the_local_clock():
    friday_23_utc = np.full(3, pd.Timestamp("2024-05-10 23:30Z").timestamp())
    periods = periods_at(friday_23_utc, np.array([31.2, 51.5, 37.8]), np.array([121.5, -0.1, -122.4]))
    assert [PERIODS[period] for period in periods] == ["weekend", "night", "evening_peak"]


def test_trips_matched_to_another_map_are_refused():
    with pytest.raises(TripmillError, match="another map"):
        learn_costs(match(TOWN.drive("AD", 10), TOWN.roads), DrawnTown("A--B", "AB").roads)


def test_only_the_newest_traversals_are_learned_from(monkeypatch):
    slow = TOWN.drive("AD", 10, speed_mps=5, subject="early")
    quick = TOWN.drive("AD", 10, speed_mps=10, subject="late")
    quick["time"] += pd.Timedelta(hours=1)
    monkeypatch.setattr("tripmill.detours.costs.MOST_TRAVERSALS", 3)
    from_both = learn_costs(match(pd.concat([slow, quick]), TOWN.roads), TOWN.roads)
    from_quick = learn_costs(match(quick, TOWN.roads), TOWN.roads)
    assert from_both.samples.sum() > 0
    assert from_both.version == from_quick.version
