"""The analyst's own files: a bad line is set aside and named, and a changed file takes effect."""

import geopandas
import pandas as pd
import shapely

import tripmill
from tests.quality.tracks import track


def configure(project, more):
    project.put("tripmill.toml", project.project.settings_file.read_text() + more)


def named_lines(project, name):
    return project.findings(name).line.tolist()


def test_bad_and_idle_corrections_and_missing_weights_are_named_and_the_night_publishes(loaded):
    project = loaded("people")
    leg = project.table("legs").iloc[0]
    when = (leg.started_at + pd.Timedelta("1s")).isoformat()
    lines = [
        "subject,started_at,action,value",
        f"{leg.subject},{when},set_mod,bike",
        f'{leg.subject},{when},set_purpose,"shop',
        f"{leg.subject},{when},set_mode,other",
        f"{leg.subject},2020-01-01T00:00Z,set_mode,bike",
        f"{leg.subject},noon,remove_stop,",
    ]
    project.put("corrections.csv", "\n".join(lines))
    people = project.table("subjects").subject.tolist()
    project.put("weights.csv", f"subject,weight\n{people[0]},2\n{people[1]},heavy\n")
    configure(project, '[survey]\ncorrections = "corrections.csv"\nweights = "weights.csv"\n')
    assert project.run_flow().headline == "Usable, with 4 warnings"
    assert project.table("legs").iloc[0]["mode"] == "other"
    assert sorted(named_lines(project, "readable_corrections")) == [2, 3, 6]
    assert named_lines(project, "corrections_apply") == [5]
    assert named_lines(project, "readable_weights") == [3]
    assert sorted(project.findings("people_weighted").subject) == people[1:]

    project.put("gps/brief.csv", track(subject="brief"))
    project.run("survey.corrections=", "survey.weights=")
    assert project.findings() == {"valid_days", "days_observed", "on_the_map"}
    assert project.findings("valid_days").subject.tolist() == ["brief"]


def test_bad_and_idle_verdicts_are_named_and_the_others_count(loaded):
    project = loaded("fleet").only("verdicts")
    trips = project.table("anomalies").trip_id
    lines = [
        "trip_id,verdict,note",
        f'{trips[0]},honest,"road works',
        f"{trips[1]},guilty,",
        f'{trips[2]},detour,"first line',
        'second, and last"',
        "gone,honest,",
        f'{trips[3]},honest,5" of snow',
    ]
    project.put("verdicts.csv", "\n".join(lines))
    project.run()
    notes = project.table("verdicts").set_index("trip_id").note.to_dict()
    assert notes == {trips[2]: "first line second, and last", trips[3]: '5" of snow'}
    assert sorted(named_lines(project, "readable_verdicts")) == [2, 3]
    assert named_lines(project, "verdicts_match") == [6]


def test_a_change_in_the_attributes_of_a_shapefile_renames_the_zones(loaded):
    project = loaded("fleet")
    configure(project, '[pois]\nzones = "zones.shp"\n')
    for name in ("old", "new"):
        zones = geopandas.GeoDataFrame({"name": [name]}, geometry=[shapely.box(-180, -80, 180, 80)], crs=4326)
        zones.to_file(project.folder / "zones.shp")
        project.run()
        assert set(project.table("flows").origin) == {name}


def test_the_columns_of_a_register_join_the_subjects(project):
    project.only("clean", "attributes").configure("ships", '[subjects]\npath = "register.csv"')
    project.put("gps/a.csv", pd.concat([track(subject="007"), track(subject="008", lon=12)]))
    project.put("register.csv", "MMSI;Ship's Name;crew;zip;days\n007;O'Hara;12;01234;1.5\n007;twice;;;\n009;;3;;\n")
    project.run()
    subjects = tripmill.open_table(project.folder, "subjects").set_index("subject")
    assert subjects.loc["007", "ship_s_name":].tolist() == ["O'Hara", 12, "01234", 1.5]
    assert subjects.loc["008", "ship_s_name":].isna().all()
    assert named_lines(project, "readable_subjects") == [3]
    project.run("subjects.path=")
    assert "crew" not in project.table("subjects") and "given_days" in project.table("subjects", run=1)


def test_mended_labels_bring_a_refit(loaded, inputs):
    project, diary = loaded("people"), inputs["people"]["diary"]
    project.put("diary/all.csv", diary.replace({"mode": {"walk": "bike", "bike": "walk"}}))
    project.run()
    before, after = (project.table("models", run).set_index("name").loc["modes"] for run in (1, 2))
    assert before.training_size == after.training_size
    assert before.version != after.version
