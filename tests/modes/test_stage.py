"""The stage, through the flow."""

import pandas as pd

from tests.modes.journeys import BUS, STAY, WALK, at, journey


def test_a_correction_reaches_legs_and_main_modes_and_survives_a_night(project):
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


def test_diaries_train_a_model_that_stays_frozen(project, people, odd_diary):
    project.put("gps/town.csv", people.fixes)
    project.put("diary/town.csv", odd_diary[["subject", "started_at", "finished_at", "mode"]])
    project.run()
    metrics, models, legs = project.metrics(), project.table("models").query("name == 'modes'"), project.table("legs")
    assert metrics["modes.adopted"] and metrics["modes.held_out_accuracy"] > metrics["modes.built_in_accuracy"]

    project.put("gps/ann.csv", journey(STAY, WALK, BUS, WALK, STAY))
    project.run()
    assert list(project.table("models").query("name == 'modes'").version) == list(models.version)
    pd.testing.assert_frame_equal(project.table("legs").query("subject != 'ann'").reset_index(drop=True), legs)
