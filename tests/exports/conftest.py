"""A warehouse of a small town's people, written without the flow."""

import shutil

import pandas as pd
import pytest

from tests.projects import Sandbox
from tripmill import detect_stops, detect_trips, find_pois
from tripmill.simulator import make_town, simulate_people
from tripmill.warehouse import Writer, formats
from tripmill.warehouse.connection import connect

ODD_NAMES = ["=1+1", "007", "<script>", "<r><t>x</t></r>", "[1]", 'Zoë "北", Jr', "http://a.example"]


def write(project, run, **tables):
    """Make the frames the project's tables, as a run of that number would."""
    now = pd.Timestamp("2024-06-01", tz="UTC")
    record = {"started_at": now, "finished_at": now, "status": "published", "code": ""}
    with connect(project.project.warehouse) as connection:
        if run == 1:
            formats.create(connection)
        writer = Writer(connection, run)
        writer.append("runs", pd.DataFrame([record]).assign(settings=project.project.settings().model_dump_json()))
        for table, rows in tables.items():
            writer.replace(table, rows)


@pytest.fixture(scope="package")
def original(tmp_path_factory):
    fixes = simulate_people(make_town(blocks=10), people=12, days=2, interval_s=60).fixes
    fixes = fixes.replace({"subject": dict(zip(fixes.subject.unique(), ODD_NAMES, strict=False))})
    stops = detect_stops(fixes)
    trips = detect_trips(fixes, stops)
    project = Sandbox(tmp_path_factory.mktemp("exports") / "project")
    places = find_pois(fixes, stops, trips)._asdict()
    write(project, 1, fixes=fixes.assign(day=fixes.time.dt.date), stops=stops, trips=trips, **places)
    return project


@pytest.fixture
def town(original, project):
    shutil.copy(original.project.warehouse, project.project.warehouse)
    return project
