"""The stage, through the flow."""

import pandas as pd

from tests.modes.journeys import BUS, CAR, STAY, WALK, at, journey
from tests.projects import Sandbox


def test_a_correction_reaches_legs_and_main_modes_and_survives_a_night(project):
    project.only("modes")
    project.put("gps/ann.csv", journey(STAY, WALK, BUS, WALK, STAY))
    project.put("corrections.csv", f"subject,started_at,finished_at,action,value\nann,{at(2400)},,set_mode,car\n")
    project.configure("people", '[survey]\ncorrections = "corrections.csv"\n')
    project.run()
    project.put("gps/bob.csv", journey(STAY, WALK, BUS, WALK, STAY, subject="bob"))
    project.run()

    legs = project.table("legs").sort_values(["subject", "started_at"])
    assert project.outcomes()["modes"] == "updated"
    assert " ".join(legs["mode"]) == "walk car walk walk bus walk"
    assert " ".join(legs.inferred_mode) == "walk bus walk walk bus walk"
    assert list(project.table("trips").main_mode) == ["car", "bus"]


def test_a_correction_across_two_trips_gives_the_same_legs_in_a_night_as_in_a_rebuild(tmp_path):
    """It spans the first drive, the stop after it, and under half of the second drive, which holds its middle."""
    fixes = journey(STAY, CAR, STAY, CAR * 16, STAY)
    is_late = fixes.time == at(11_000)
    nightly, rebuilt = Sandbox(tmp_path / "nightly").only("modes"), Sandbox(tmp_path / "rebuilt").only("modes")
    for project, first in ((nightly, fixes[~is_late]), (rebuilt, fixes)):
        project.put("gps/first.csv", first)
        line = f"ann,{at(1750)},{at(7500)},set_mode,bike"
        project.put("corrections.csv", f"subject,started_at,finished_at,action,value\n{line}\n")
        project.configure("people", '[survey]\ncorrections = "corrections.csv"\n')
        project.run()
    nightly.put("gps/late.csv", fixes[is_late])
    nightly.run()

    assert nightly.outcomes()["modes"] == "updated"
    assert list(rebuilt.table("legs").sort_values("started_at")["mode"]) == ["bike", "car"]
    for table in ("legs", "trip_modes"):
        pd.testing.assert_frame_equal(nightly.results()[table], rebuilt.results()[table], check_exact=True)


def test_diaries_train_a_model_that_stays_frozen(project, people, odd_diary):
    project.only("modes")
    project.put("gps/town.csv", people.fixes)
    project.put("diary/town.csv", odd_diary[["subject", "started_at", "finished_at", "mode"]])
    project.run()
    metrics, models, legs = project.metrics(), project.table("models").query("name == 'modes'"), project.table("legs")
    assert metrics["modes.adopted"] and metrics["modes.held_out_accuracy"] > metrics["modes.built_in_accuracy"]

    project.put("gps/ann.csv", journey(STAY, WALK, BUS, WALK, STAY))
    project.run()
    assert list(project.table("models").query("name == 'modes'").version) == list(models.version)
    pd.testing.assert_frame_equal(project.table("legs").query("subject != 'ann'").reset_index(drop=True), legs)
