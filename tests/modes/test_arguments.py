"""A wrong argument gets a plain message."""

import pandas as pd
import pytest

from tests.modes.journeys import BUS, STAY, WALK, at, journey
from tripmill import Settings, TripmillError, detect_stops, detect_trips, infer_modes, train_modes
from tripmill.modes import ModeModel

DIARY = pd.DataFrame({"subject": ["ann"], "started_at": at(2100), "finished_at": at(2890), "mode": "bus"})


@pytest.fixture(scope="module")
def frames():
    fixes = journey(STAY, WALK, BUS, WALK, STAY)
    return {"fixes": fixes, "stops": detect_stops(fixes), "trips": detect_trips(fixes)}


@pytest.mark.parametrize("function", [infer_modes, lambda **given: train_modes(diary=DIARY, **given)])
@pytest.mark.parametrize(
    ("name", "spoil", "complaint"),
    [
        ("fixes", lambda _: "fixes.csv", "`fixes` must be a pandas frame"),
        ("stops", lambda _: Settings(), "`stops` must be a pandas frame"),
        ("stops", lambda rows: rows.assign(lat="north"), "in `stops`, the column lat must hold numbers"),
        ("trips", lambda rows: rows.drop(columns="trip_id"), "`trips` has no column trip_id"),
        ("trips", lambda rows: rows.assign(origin_lat=None), "`trips` have no origin_lat"),
        ("trips", lambda rows: rows.assign(started_at=rows.started_at.dt.tz_localize(None)), "carry no zone"),
        ("trips", lambda rows: rows.assign(finished_at=at(0)), "finish before they start"),
        ("settings", lambda _: {"profile": "fleet"}, "`settings` must be made by"),
        ("threads", lambda _: 0, "`threads` must be a whole number"),
    ],
)
def test_a_wrong_argument_is_named(frames, function, name, spoil, complaint):
    with pytest.raises(TripmillError, match=complaint):
        function(**frames | {name: spoil(frames.get(name))})


def test_a_wrong_model_or_diary_is_named(frames):
    with pytest.raises(TripmillError, match="from_json, but it is a dict"):
        infer_modes(**frames, model={"shares": []})
    with pytest.raises(TripmillError, match=r"tripmill\.read_transit, but it is a str"):
        infer_modes(**frames, transit="gtfs.zip")
    with pytest.raises(TripmillError, match="make a new one with train_modes"):
        ModeModel.from_json({"shares": [], "trust": []})
    with pytest.raises(TripmillError, match="`diary` must be a pandas frame"):
        train_modes(frames["fixes"], None)
    with pytest.raises(TripmillError, match="`diary` has no column mode"):
        train_modes(frames["fixes"], DIARY.drop(columns="mode"))


def test_tables_that_were_saved_as_text_give_the_same_legs(frames):
    as_text = {name: frames[name].astype({"started_at": "str", "finished_at": "str"}) for name in ("stops", "trips")}
    assert infer_modes(frames["fixes"], **as_text).equals(infer_modes(**frames))
