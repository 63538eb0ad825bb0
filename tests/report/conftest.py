"""Two small projects that have run."""

import pandas as pd
import pytest

from tests.projects import Sandbox
from tripmill.simulator import make_town, simulate_people, simulate_taxis

MARKUP = "</script><img src=x onerror=alert(1)>\"'{{ 7 }}"


@pytest.fixture(scope="session")
def people(tmp_path_factory):
    """Far north, on the 180th meridian, with no roads, and with markup for names."""
    simulated = simulate_people(make_town(lat=68, lon=180, zone="Asia/Anadyr", blocks=12), people=3, days=2)
    project = Sandbox(tmp_path_factory.mktemp("report") / "people")
    project.configure("people", '[pois]\nnames = "names.csv"\n')
    project.put("names.csv", pd.DataFrame({"name": MARKUP, "lat": simulated.anchors.lat, "lon": simulated.anchors.lon}))
    for name, rows in {"gps/secret.csv": simulated.fixes, "diary/diary.csv": simulated.diary}.items():
        project.put(name, rows.assign(subject=MARKUP + rows.subject))
    project.put("gps/secret-and-broken.csv", "no,columns\nof,use\n")
    project.report = project.run_flow().report
    return project


@pytest.fixture(scope="session")
def taxis(tmp_path_factory):
    town, project = make_town(), Sandbox(tmp_path_factory.mktemp("report") / "taxis")
    town.save_osm(project.folder / "town.osm")
    project.configure("fleet", '[roads]\npath = "town.osm"\n')
    project.put("gps/taxis.csv", simulate_taxis(town, taxis=10, hours=4).fixes)
    project.report = project.run_flow().report
    return project
