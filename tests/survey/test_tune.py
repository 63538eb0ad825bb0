import tomllib

import pandas as pd
import pytest

from tests.survey.journeys import Track, at
from tripmill.errors import UsageError
from tripmill.flows.tune import tune


def test_tune_prints_settings_that_find_what_the_diaries_report(project):
    project.only("evaluate")
    """Everyone halts for six minutes in each ride, and nobody takes that for a stop."""
    tracks, legs = [], []
    for number, name in enumerate(["ann", "bob", "cy"]):
        tracks.append(Track(name, step_s=30, lat=48 + number / 10))
        for hour in (8, 10, 12):
            tracks[-1].until(hour).go(720, east=9000).stay(360).go(720, north=9000)
            legs.append({"subject": name, "started_at": at(hour), "finished_at": at(hour + 0.5), "mode": "car"})
    project.put("gps/fixes.csv", pd.concat(track.fixes for track in tracks))
    project.run()
    with pytest.raises(UsageError, match="diary"):
        tune(project.folder)

    project.put("diary/legs.csv", pd.DataFrame(legs))
    project.run()
    assert project.metrics()["evaluate.stops_precision"] == pytest.approx(2 / 5)
    stops, turning_points = tune(project.folder).split("\n\n")
    assert "6 cases from 3 people" in stops
    assert "1.000 with searched ones" in stops
    assert tomllib.loads(stops.split("tripmill.toml:")[1])["stops"]["min_duration_s"] == 450
    assert "Too few" in turning_points
