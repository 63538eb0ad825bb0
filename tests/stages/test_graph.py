"""A stage reaches only what it declares, and Prefect is told what it waits for."""

import duckdb
import pytest
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.client.schemas.sorting import FlowRunSort

from tests.quality.tracks import track
from tripmill.flows.graph import GRAPH
from tripmill.tasks.graph import StageGraph
from tripmill.tasks.models import stored_model
from tripmill.tasks.opening import opened
from tripmill.tasks.run import Request
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import opened_for


@stage(version=1, reads=("stops",), writes=("trips",), settings=("trips", "stops.radius_m"))
def curious(work):
    return Result()


@pytest.fixture
def work(project):
    with opened(project.project, Request()) as (run, draft):
        draft.connection.execute("INSERT INTO history.models VALUES ('costs', 'a', 1, 'b', '{}', 1, NULL)")
        with opened_for(curious, run, rebuild=False, lineage="") as work:
            yield work


def test_a_stage_can_use_only_the_tables_models_and_settings_that_it_declares(work):
    assert work.count("stops") == work.count("trips") == 0
    assert "purpose" not in work.read("stops")  # a later stage adds it
    for query in ("FROM anchors", "FROM history.anchors", "FROM main.anchors"):
        with pytest.raises(duckdb.CatalogException):
            work.connection.execute(query)
    with pytest.raises(KeyError, match="does not declare"):
        work.retire("stops")
    assert stored_model(work, "costs") is None
    assert work.settings.stops.radius_m > 0
    for group, setting in (("stops", "min_duration_s"), ("modes", "fixed")):
        with pytest.raises(AttributeError):
            getattr(getattr(work.settings, group), setting)


def test_a_stage_cannot_come_before_what_it_reads():
    with pytest.raises(ValueError, match="no stage before curious makes stops"):
        StageGraph((curious, *GRAPH.stages))


def test_prefect_shows_the_declared_dependencies(project):
    project.put("gps/a.csv", track())
    project.run_flow()
    with get_client(sync_client=True) as client:
        flow_runs = client.read_flow_runs(sort=FlowRunSort.START_TIME_DESC, limit=50)
        (ours,) = (run for run in flow_runs if run.parameters.get("project") == str(project.folder))
        tasks = client.read_task_runs(flow_run_filter=FlowRunFilter(id=FlowRunFilterId(any_=[ours.id])))
    names = {task.id: task.name.split("-")[0] for task in tasks}
    waits_for = {names[task.id]: {names[parent.id] for parent in task.task_inputs["after"]} for task in tasks}
    assert waits_for["ingest"] == set()
    assert waits_for["stops"] == {"clean", "corrections", "transit"}
    assert "pois" in waits_for["survey"]
    assert "survey" not in waits_for["evaluate"]
