"""`tripmill serve` and prefect.yaml, with the real server, the real UI and a real worker."""

import json
import re
import signal
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.browsers import watched_page
from tests.flows.processes import Machine, eventually, free_port, listener

SELDOM = "0 2 29 2 *"  # in leap years
OFTEN = "* * * * * */10"  # every ten seconds


class Served:
    def __init__(self, machine, project, process, port):
        self.machine, self.project, self.process = machine, project, process
        self.address = f"http://127.0.0.1:{port}"
        self.password = eventually(
            lambda: (file := project.folder / "ui-password").exists() and file.read_text()
        ).strip()
        self.api_auth = tuple(self.password.split(":"))
        self.api = httpx.Client(
            base_url=f"{self.address}/api",
            auth=self.api_auth,
            timeout=240,
            transport=httpx.HTTPTransport(retries=5),
        )

    def deployment(self, name):
        def named():
            every = self.api.post("/deployments/filter").json()
            return [found["id"] for found in every if found["name"].startswith(name)]

        return eventually(named)[0]

    def finished(self, deployment):
        """The first run of a deployment to end."""
        ended = {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}}
        wanted = {"deployments": {"id": {"any_": [deployment]}}, "flow_runs": ended}
        return eventually(lambda: self.api.post("/flow_runs/filter", json=wanted).json())[0]

    def warnings(self, run):
        """The run's log, from warnings up."""
        wanted = {"logs": {"flow_run_id": {"any_": [run["id"]]}, "level": {"ge_": 30}}}
        return [line["message"] for line in self.api.post("/logs/filter", json=wanted).json()]

    def fires_once(self, deployment):
        """Let a schedule start one run, and see it through."""
        begun = {"state": {"type": {"not_any_": ["SCHEDULED"]}}}
        wanted = {"deployments": {"id": {"any_": [deployment]}}, "flow_runs": begun}
        eventually(lambda: self.api.post("/flow_runs/filter", json=wanted).json())
        self.api.post(f"/deployments/{deployment}/pause_deployment").raise_for_status()
        run = self.finished(deployment)
        assert (run["auto_scheduled"], run["state_name"]) == (True, "Quarantined")


@pytest.mark.slow
def test_serve(loaded, tmp_path):
    """One story, since the server is slow to start."""
    project, machine, port = loaded("fleet"), Machine(tmp_path), free_port()
    project.put("known.csv", "name,lat,lon\nDepot,48,11\n")
    project.put("gps/broken.csv", "no,columns\nof,use\n")
    with project.project.settings_file.open("a") as settings:
        settings.write(f"[pois]\nnames = 'known.csv'\n[run]\ncron = '{SELDOM}'\ncron_timezone = 'Asia/Tokyo'\n")
    with (
        machine.running("tripmill", "serve", project.folder, "--port", port) as process,
        listener() as (address, heard),
    ):
        served = Served(machine, project, process, port)
        [schedule] = served.api.get(f"/deployments/{served.deployment('nightly')}/schedules").json()
        assert (schedule["schedule"]["cron"], schedule["schedule"]["timezone"]) == (SELDOM, "Asia/Tokyo")
        strangers_are_kept_out(served)
        ask_to_be_told(served, address)
        with watched_page(http_credentials=dict(zip(("username", "password"), served.api_auth, strict=True))) as page:
            a_verdict_is_given_by_a_key_and_applied_by_the_button(served, page)
            a_rerun_from_the_form_names_a_missing_file(served, page)
            assert all(url.startswith(served.address) for url in page.requests)
            page.faults.clear()  # Prefect's own pages log their failed requests
        eventually(lambda: "Quarantined" in str(heard) and "Failed" in str(heard))
        a_worker_runs_the_schedule_of_prefect_yaml(served, tmp_path)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
    with pytest.raises(httpx.ConnectError):
        httpx.get(served.address)
    assert machine.outside_hosts() == set()


def strangers_are_kept_out(served):
    assert httpx.post(f"{served.address}/api/deployments/filter").status_code == 401
    assert httpx.get(f"{served.address}/tripmill/").status_code == 401
    asked = served.api.post("/deployments/filter", headers={"Origin": "http://elsewhere.example"})
    assert "access-control-allow-origin" not in asked.headers
    assert (served.project.folder / "ui-password").stat().st_mode & 0o077 == 0
    assert "prefect" in served.api.get("/collections/views/aggregate-worker-metadata").json()  # and GitHub is not asked


def ask_to_be_told(served, address):
    """The automation that the manual describes."""
    kind = served.api.get("/block_types/slug/custom-webhook").json()["id"]
    [schema] = served.api.post(
        "/block_schemas/filter", json={"block_schemas": {"block_type_id": {"any_": [kind]}}}
    ).json()
    webhook = {"name": "night", "url": address, "json_data": {"text": "{{body}}"}}
    block = {"name": "night", "block_type_id": kind, "block_schema_id": schema["id"], "data": webhook}
    block_id = served.api.post("/block_documents/", json=block).raise_for_status().json()["id"]
    manual = (Path(__file__).parents[2] / "docs/operations.md").read_text()
    trigger = {"type": "event", "expect": re.findall(r"`(prefect\.flow-run\.\w+)`", manual), "posture": "Reactive"}
    action = {"type": "send-notification", "block_document_id": block_id, "body": "{{ flow_run.state.name }}"}
    served.api.post("/automations/", json={"name": "night", "trigger": trigger, "actions": [action]}).raise_for_status()


def a_verdict_is_given_by_a_key_and_applied_by_the_button(served, page):
    page.goto(f"{served.address}/tripmill/cases")
    page.get_by_label("Edits are signed by").fill("Zoë")
    page.locator("tbody a").first.click()
    page.wait_for_url("**/trip?*")
    trip_id = httpx.URL(page.url).params["trip"]
    page.keyboard.press("h")
    expect(page.get_by_text("The ride before is marked honest")).to_be_visible()
    page.get_by_role("button", name="Run now").click()
    expect(page.get_by_text("A run is under way")).to_be_visible()
    page.goto("about:blank")

    run = served.finished(served.deployment("nightly"))
    assert served.project.table("anomalies").query("verdict == 'honest'").trip_id.tolist() == [trip_id]
    assert "Zoë" in (served.project.folder / "verdicts.csv").read_text("utf-8")
    assert run["state_name"] == "Quarantined" and run["name"].endswith(" run 2")
    [warning] = eventually(lambda: served.warnings(run))
    assert warning.startswith("1 file in quarantine")
    assert "Run 2" in httpx.get(warning.split()[-1], auth=served.api_auth).text


def a_rerun_from_the_form_names_a_missing_file(served, page):
    rerun = served.deployment("rerun")
    page.goto(served.address)
    page.locator("input[type=password]").fill(served.password)
    page.keyboard.press("Enter")
    page.wait_for_url("**/dashboard*")
    page.goto(f"{served.address}/v2/deployments/deployment/{rerun}/run")
    expect(page.get_by_role("spinbutton", name="min_fare_m")).to_have_value("300")
    page.get_by_role("spinbutton", name="min_fare_m").fill("1234")
    page.get_by_role("tab", name="None").click()
    page.get_by_role("button", name="Add item").click()
    page.locator("textarea:enabled").first.fill("survey.corrections=secret.csv")
    page.get_by_role("button", name="Submit").click()
    page.wait_for_url(lambda url: not url.endswith("/run"))
    page.goto("about:blank")

    run = served.finished(rerun)
    assert run["state"]["message"].endswith("the setting survey.corrections names a file that does not exist")
    assert not any("Traceback" in line for line in eventually(lambda: served.warnings(run)))
    ran_with = json.loads(served.project.table("runs").settings.iloc[-1])
    assert (ran_with["trips"]["min_fare_m"], ran_with["pois"]["names"]) == (1234, None)


def a_worker_runs_the_schedule_of_prefect_yaml(served, folder):
    deployments = (Path(__file__).parents[2] / "prefect.yaml").read_text()
    (folder / "prefect.yaml").write_text(deployments.replace("0 2 * * *", OFTEN))
    variables = {
        "PREFECT_API_URL": f"{served.address}/api",
        "PREFECT_API_AUTH_STRING": served.password,
        "PREFECT_WORKER_QUERY_SECONDS": "1",
        "TRIPMILL_PROJECT": str(served.project.folder),
        "DO_NOT_TRACK": "1",
    }
    worker = ["prefect", "worker", "start", "--pool", "tripmill", "--type", "process", "--limit", 1]
    with served.machine.running(*worker, **variables):
        eventually(lambda: served.api.get("/work_pools/tripmill").is_success)
        served.machine.run("prefect", "--no-prompt", "deploy", "--all", cwd=folder, **variables)
        served.fires_once(served.api.get("/deployments/name/tripmill/nightly").json()["id"])
    assert served.api.get("/deployments/name/tripmill-rerun/rerun").is_success
    assert served.api.get("/deployments/name/tripmill-quality-report/quality-report").is_success
