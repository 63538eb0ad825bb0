"""`tripmill serve` and prefect.yaml, with the real server, the real UI and a real worker."""

import json
import shutil
import signal
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.flows.processes import Machine, eventually, free_port

OFTEN = "* * * * * */10"  # every ten seconds


class Served:
    def __init__(self, machine, project, process, port):
        self.machine, self.project, self.process = machine, project, process
        self.address = f"http://127.0.0.1:{port}"
        self.password = eventually(
            lambda: (file := project.folder / "ui-password").exists() and file.read_text()
        ).strip()
        self.api = httpx.Client(
            base_url=f"{self.address}/api",
            auth=tuple(self.password.split(":")),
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

    def fires_once(self, deployment):
        """Let a schedule start one run, and see it through."""
        begun = {"state": {"type": {"not_any_": ["SCHEDULED"]}}}
        wanted = {"deployments": {"id": {"any_": [deployment]}}, "flow_runs": begun}
        eventually(lambda: self.api.post("/flow_runs/filter", json=wanted).json())
        self.api.post(f"/deployments/{deployment}/pause_deployment").raise_for_status()
        run = self.finished(deployment)
        assert (run["auto_scheduled"], run["state_name"]) == (True, "Completed")


def test_serve(loaded, tmp_path):
    """One story, since the server is slow to start."""
    project, machine, port = loaded("fleet"), Machine(tmp_path), free_port()
    with project.project.settings_file.open("a") as settings:
        settings.write(f"[run]\ncron = '{OFTEN}'\ncron_timezone = 'Asia/Tokyo'\n")
    with machine.running("tripmill", "serve", project.folder, "--port", port) as process:
        served = Served(machine, project, process, port)
        served.fires_once(served.deployment("nightly"))
        strangers_are_kept_out(served)
        a_rerun_starts_from_the_form(served)
        a_worker_runs_the_schedule_of_prefect_yaml(served, tmp_path)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
    with pytest.raises(httpx.ConnectError):
        httpx.get(served.address)
    assert machine.outside_hosts() == set()


def strangers_are_kept_out(served):
    assert httpx.post(f"{served.address}/api/deployments/filter").status_code == 401
    asked = served.api.post("/deployments/filter", headers={"Origin": "http://elsewhere.example"})
    assert "access-control-allow-origin" not in asked.headers
    assert (served.project.folder / "ui-password").stat().st_mode & 0o077 == 0


def a_rerun_starts_from_the_form(served):
    rerun, requests = served.deployment("rerun"), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(served.address)
        page.locator("input[type=password]").fill(served.password)
        page.keyboard.press("Enter")
        page.wait_for_url("**/dashboard*")
        page.goto(f"{served.address}/v2/deployments/deployment/{rerun}/run")
        page.get_by_role("spinbutton", name="min_fare_m").fill("1234")
        page.get_by_role("button", name="Submit").click()
        run = served.finished(rerun)
        assert run["state_name"] == "Completed"
        page.goto(f"{served.address}/v2/runs/flow-run/{run['id']}")
        page.get_by_role("tab", name="Artifacts").click()
        expect(page.get_by_text("tripmill-metrics").first).to_be_visible(timeout=120_000)
    assert all(url.startswith((served.address, "data:", "blob:")) for url in requests)
    changed = [json.loads(settings)["trips"]["min_fare_m"] for settings in served.project.table("runs").settings]
    assert changed.count(1234) == 1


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
