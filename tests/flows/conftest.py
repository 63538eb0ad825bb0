"""A small town's data, and projects that have run on it once."""

import shutil

import pytest

from tests.projects import Sandbox
from tripmill.simulator import make_town, simulate_people, simulate_taxis


@pytest.fixture(scope="session")
def town():
    return make_town(seed=3, blocks=12)


@pytest.fixture(scope="session")
def inputs(town):
    people = simulate_people(town, people=4, days=3, interval_s=15)
    taxis = simulate_taxis(town, taxis=5, hours=8, days=2)
    return {"people": {"gps": people.fixes, "diary": people.diary}, "fleet": {"gps": taxis.fixes}}


@pytest.fixture(scope="session")
def prepare(town, tmp_path_factory):
    """Makes a project with the town's roads and no other input."""
    roads = tmp_path_factory.mktemp("town") / "roads.osm.pbf"
    town.save_osm(roads)

    def prepared(profile):
        project = Sandbox(tmp_path_factory.mktemp(profile))
        project.configure(profile, f"[roads]\npath = '{roads}'\n")
        return project

    return prepared


@pytest.fixture(scope="session")
def loaded(prepare, inputs):
    """Gives a copy of a project that has loaded all of a profile's input in one run."""
    originals = {}

    def copy(profile):
        if profile not in originals:
            originals[profile] = prepare(profile)
            for role, rows in inputs[profile].items():
                originals[profile].put(f"{role}/all.csv", rows)
            originals[profile].run_flow()
        project = prepare(profile)
        shutil.copytree(originals[profile].folder, project.folder, dirs_exist_ok=True)
        return project

    return copy
