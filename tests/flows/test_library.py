"""The library gives what the pipeline gives, and says plainly what is wrong with a call."""

import pandas as pd
import pytest

import tripmill
from tripmill.readers import read_corrections
from tripmill.simulator import simulate_ships
from tripmill.warehouse import TABLES
from tripmill.warehouse.connection import connect, fetched
from tripmill.warehouse.versions import with_wkb

OF_A_PROJECT = {
    *("transit_lines", "transit_stops"),
    *("files", "admissions", "quarantine", "forgotten", "findings", "models", "road_map", "edges"),
    *("raw_fixes", "raw_diary", "retained_fixes", "retained_diary", "corrections", "verdicts", "stop_points"),
    *("moorings", "passages", "turnarounds", "heard_spans", "coast", "features"),
    *("diarist_slots", "poi_cells", "placed_trips", "vehicle_hours"),
}


def as_stored(rows, table):
    """A frame in the table's columns, types and order."""
    with connect() as connection:
        connection.register("given", with_wkb(rows))
        columns = [column for column in TABLES[table].public_columns if column.name in rows]
        casts = ", ".join(f'"{column.name}"::{column.type} AS "{column.name}"' for column in columns)
        return fetched(connection.sql(f"SELECT {casts} FROM given ORDER BY ALL"))


def assert_library_agrees(project, **more):
    settings = project.project.settings()
    tables = tripmill.process(
        tripmill.read_fixes(project.folder / "gps"),
        settings,
        roads=settings.roads.path and tripmill.read_roads(settings.roads.path),
        **more,
    )
    for name, table in TABLES.items():
        if table.is_log or table.extends or name in (*OF_A_PROJECT, "fixes", "rejects"):
            continue
        published = project.table(name)
        if not published.empty:
            ours = as_stored(tables[name], name)
            if name == "subjects":  # it has a column more for each attribute
                attributes = published.columns.difference(ours.columns)
                assert tables.subjects[attributes].to_csv() == published[attributes].to_csv()
                published = published[ours.columns]
            assert published.drop(columns=ours.columns).isna().all(axis=None), name
            pd.testing.assert_frame_equal(ours, as_stored(published[ours.columns], name), obj=name)
    return tables


def test_people_with_a_diary_corrections_and_a_map(loaded):
    project = loaded("people")
    leg = project.table("legs").iloc[3]
    lines = [f"{leg.subject},{leg.started_at.isoformat()},{action}" for action in ("set_mode,car", "exclude_day,")]
    project.put("corrections.csv", "\n".join(["subject,started_at,action,value", *lines]))
    project.run("survey.corrections=corrections.csv")
    diary = tripmill.read_diary(project.folder / "diary")
    tables = assert_library_agrees(
        project, diary=diary, corrections=read_corrections(project.folder / "corrections.csv")
    )
    assert tables.trips.main_mode.notna().all()


def test_a_fleet_with_a_frozen_receiver_and_a_shared_id(prepare, inputs):
    project, fixes = prepare("fleet"), inputs["fleet"]["gps"]
    first = fixes[fixes.subject == fixes.subject.iloc[0]]
    far_twin = first.assign(time=first.time + pd.Timedelta("7s"), lat=first.lat + 0.1)
    frozen = first.assign(subject="frozen", lat=first.lat.iloc[0], lon=first.lon.iloc[0])
    project.put("gps/all.csv", pd.concat([fixes, pd.concat([first, far_twin]).assign(subject="shared"), frozen]))
    project.run()
    tables = assert_library_agrees(project)
    assert set(tables.coverage.health) == {"ok", "frozen", "shared_id"}
    assert set(tables.trips.subject) == set(fixes.subject)


def test_ships(project):
    project.configure("ships")
    project.put("gps/all.csv", simulate_ships(ships=4, ports=3, days=6, interval_s=600).fixes)
    project.run()
    assert len(assert_library_agrees(project).voyages) > 0


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tripmill.Settings(stops={"radius": 50}), "did you mean stops.radius_m"),
        (lambda: tripmill.Settings(profile="taxi"), "setting profile"),
        (lambda: tripmill.Settings(stops={"radius_m": -1}), "setting stops.radius_m"),
        (lambda: tripmill.process("gps.csv"), "must be a pandas frame"),
        (lambda: tripmill.process(pd.DataFrame(), {"profile": "fleet"}), "tripmill.Settings"),
        (lambda: tripmill.process(pd.DataFrame(), threads=0), "`threads`"),
    ],
)
def test_a_wrong_argument_or_setting_is_explained(call, words):
    with pytest.raises(tripmill.TripmillError, match=words):
        call()
