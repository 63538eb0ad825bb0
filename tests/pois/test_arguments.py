"""A wrong argument gets a plain message."""

import pandas as pd
import pytest

from tests.pois.scenes import MONDAY, NO_FIXES, stops_of, trips_between
from tripmill import Settings, TripmillError, find_pois

STOPS = stops_of([("a", 0, 8, 50, 0), ("a", 9, 17, 50, 0.1)])
PLACES = pd.DataFrame({"name": ["pier"], "lat": 50.0, "lon": 0.0})
CORRECTION = pd.DataFrame({"subject": ["a"], "started_at": MONDAY, "action": "exclude_day"})


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [
        ({"fixes": [1, 2]}, "`fixes` must be a pandas frame"),
        ({"stops": Settings(profile="ships")}, "`stops` must be a pandas frame"),
        ({"stops": STOPS.drop(columns="stop_id")}, "`stops` has no column stop_id"),
        ({"stops": STOPS.assign(lat=[50, None])}, "`stops` have no lat"),
        ({"trips": STOPS}, "`trips` has no column trip_id"),
        ({"settings": "ships"}, "`settings` must be made by"),
        ({"threads": "all"}, "`threads` must be a whole number"),
        ({"names": "ports.csv"}, "`names` must be a frame"),
        ({"names": PLACES.drop(columns="name")}, "`names` cannot be used.*pois.name_column"),
        ({"names": PLACES.assign(lat="north")}, "`names` cannot be used.*north"),
        ({"zones": PLACES}, "must hold polygons"),
        ({"corrections": "corrections.csv"}, "`corrections` must be a pandas frame"),
        ({"corrections": CORRECTION.assign(action="drop")}, "not 'drop'"),
        ({"corrections": CORRECTION.assign(action="set_mode", value="broom")}, "not 'broom'"),
        ({"corrections": CORRECTION.assign(day="Monday")}, "must hold dates"),
    ],
)
def test_a_wrong_argument_is_named(wrong, complaint):
    with pytest.raises(TripmillError, match=complaint):
        find_pois(**{"fixes": NO_FIXES, "stops": STOPS, "trips": trips_between(STOPS)} | wrong)
