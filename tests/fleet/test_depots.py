"""A depot is no hot spot."""

import pandas as pd

from tests.pois.scenes import places_from, stops_of, trips_between

DEPOT, RANK, SUBURB = (48.0, 11.0), (48.05, 11.0), (48.1, 11.0)


def test_a_depot_ranks_last_and_a_rank_where_some_drivers_sleep_is_still_a_hot_spot():
    rows = []
    for cab in range(12):
        for midnight in range(0, 120, 24):
            night_at = RANK if cab < 2 else DEPOT
            waits = [(cab, midnight + hour, midnight + hour + 0.1, *RANK) for hour in range(11, 14)]
            rows += [(cab, midnight, midnight + 10, *night_at), *waits]
    stops = stops_of(rows)
    from_the_rank = trips_between(stops).query(f"origin_lat == {RANK[0]}").assign(status="paid")
    fares = from_the_rank.assign(finished_at=from_the_rank.started_at + pd.Timedelta(minutes=10))
    scattered = fares.assign(destination_lat=SUBURB[0] + 0.01 * pd.RangeIndex(len(fares)))
    pois = places_from(stops, scattered, "fleet", evidence="fares").pois
    assert pois.lat.round(2).tolist() == [RANK[0], DEPOT[0]] and pois.evidence.is_monotonic_increasing
    assert pois[["rank", "importance"]].values.tolist() == [[1, "high"], [2, "low"]]
    assert pois.kind.fillna("hot spot").tolist() == ["hot spot", "depot"]
