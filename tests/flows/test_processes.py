"""A run as a process of its own: what it connects to, what Prefect keeps of it, and what a kill leaves."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from tests.flows.processes import Machine, eventually
from tests.projects import assert_same_results
from tripmill.flows.graph import GRAPH
from tripmill.project import Project
from tripmill.warehouse import reading


def test_the_demo_attempts_no_outside_connection_and_prefect_records_all_of_it(tmp_path):
    machine = Machine(tmp_path)
    printed = machine.run("tripmill", "demo", tmp_path / "demo")
    assert machine.outside_hosts() == set()

    projects = [Project(file.parent) for file in (tmp_path / "demo").glob("*/tripmill.toml")]
    with closing(sqlite3.connect(machine.home / "prefect.db")) as prefect:
        tasks = prefect.execute("SELECT name, state_type FROM task_run").fetchall()
        artifacts = prefect.execute("SELECT key, data FROM artifact").fetchall()
        said = str([artifacts, *prefect.execute("SELECT message FROM log"), *prefect.execute("SELECT * FROM flow_run")])
    assert len(projects) == 2
    expected = [(stage, "COMPLETED") for stage in (*GRAPH.names, "publish")]
    assert sorted((name.split("-")[0], state) for name, state in tasks) == sorted(expected * 2)
    assert [key for key, _ in artifacts].count("tripmill-metrics") == 2
    assert [key for key, _ in artifacts].count("tripmill-quality") == 2
    for project in projects:
        assert str(project.reports / "run-1.html") in printed
        with reading(project) as database:
            assert all(name in said for name in database.read("metrics").query("name not in ('seconds', 'rows')").name)
            assert not any(subject in said for subject in database.read("subjects").subject)


@pytest.mark.slow
def test_a_killed_run_leaves_the_last_good_warehouse_and_a_rerun_finishes_its_work(loaded, inputs, tmp_path):
    killed, calm, fixes = loaded("fleet"), loaded("fleet"), inputs["fleet"]["gps"]
    for project in (killed, calm):
        project.put("gps/next.csv", fixes.assign(time=fixes.time + pd.Timedelta(days=7)))
    before = killed.project.warehouse.read_bytes()
    with Machine(tmp_path).running("tripmill", "run", killed.folder):
        eventually(lambda: killed.project.last_run_file.read_text().strip() == "2")
    assert killed.project.warehouse.read_bytes() == before
    assert killed.run().run_id == 3
    calm.run()
    assert_same_results(killed.results(), calm.results())
