"""What `tripmill serve` does around Prefect: resuming after a stop, the form, and requests that find it busy."""

import time

import pytest
from fastapi import FastAPI, Request, Response
from fastapi.testclient import TestClient
from prefect.client.orchestration import get_client
from prefect.runner import Runner
from prefect.states import Running

from tripmill import Settings
from tripmill.flows.deployments import Deployments
from tripmill.flows.form import USUAL_SETTINGS, changes_in, form_schema
from tripmill.flows.gateway import Gateway
from tripmill.flows.pipeline import rerun


def test_a_killed_run_is_crashed_and_a_missed_night_runs_once(project):
    project.configure("ships", "[run]\ncron = '0 2 29 2 *'")
    deployments = Deployments(project.project)
    assert not deployments.resume(Runner()) and deployments.unfinished_run() is None
    killed = deployments.start_run()
    assert deployments.start_run() == killed
    with get_client(sync_client=True) as client:
        client.set_flow_run_state(killed, Running(), force=True)
        assert not deployments.resume(Runner())
        assert client.read_flow_run(killed).state.is_crashed()

        project.configure("ships", "[run]\ncron = '* * * * * *'")
        time.sleep(1)
        assert deployments.resume(Runner())
        made_up = client.read_flow_run(deployments.unfinished_run())
        client.delete_deployment(made_up.deployment_id)


@pytest.mark.parametrize("profile", USUAL_SETTINGS)
def test_the_form_opens_on_the_present_values_which_change_nothing(profile):
    present = Settings(profile=profile, stops={"min_duration_s": 444})
    fields = form_schema(rerun.parameters.model_dump_for_openapi(), present)["properties"]["settings"]["properties"]
    values = {name: field["default"] for name, field in fields.items()}
    assert values["stops.min_duration_s"] == 444 and changes_in(values, present) == ()


def test_none_in_the_form_leaves_a_survey_unweighted(project):
    project.configure("people", "[survey]\nweights = 'weights.csv'")
    for form in ({"survey.weights": None}, {"survey": {"weights": None}}):
        assert project.project.settings(changes_in(form, project.project.settings())).survey.weights is None


def test_a_request_that_finds_prefect_busy_is_repeated_whole():
    prefect, bodies = FastAPI(), []

    @prefect.post("/api/runs")
    async def create(request: Request):
        bodies.append(await request.body())
        if len(bodies) < 3:
            raise OSError("database is locked")
        return "started"

    prefect.exception_handler(Exception)(lambda *_: Response(status_code=503))
    response = TestClient(Gateway(prefect, FastAPI())).post("/api/runs", content=b"the form")
    assert response.json() == "started" and bodies == [b"the form"] * 3
    assert "default-src 'self'" in response.headers["content-security-policy"]
