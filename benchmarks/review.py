"""The review pages: how long each takes to answer, and how long an edit takes to show."""

import re
import shutil
import time
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from types import SimpleNamespace

from fastapi.testclient import TestClient

from benchmarks.harness import Bench, Table
from tripmill.project import Project
from tripmill.review.addresses import address
from tripmill.review.app import review_app
from tripmill.review.previews import warm_up

LISTS = {
    "geolife": ["runs", "findings", "days", "subjects", "places"],
    "sanfrancisco": ["runs", "cases", "vehicles", "places", "roads"],
}
SAMPLE = 8


def measure(bench: Bench) -> Iterator[Table]:
    method = (
        f"The server's time for each list, for the first {SAMPLE} pages of each kind that the lists lead to, and for "
        f"edits on the {SAMPLE} days with most fixes or the first {SAMPLE} cases. An edit includes the page after it. "
        "The browser's drawing is left out."
    )
    rows = []
    for name in LISTS:
        for page, seconds in _timings(bench, name).items():
            rows.append({"set": name, "page": page, "mean, s": sum(seconds) / len(seconds), "slowest, s": max(seconds)})
    yield Table("Time to answer", method, rows)


def _timings(bench: Bench, name: str) -> dict[str, list[float]]:
    project = _copy(bench.project(name), bench.scratch / "reviewed")
    client = TestClient(review_app(project, "a:b", SimpleNamespace(unfinished_run=lambda: None)))
    client.auth = ("a", "b")
    warm_up(project)
    timings: dict[str, list[float]] = {}

    def ask(label: str, link: str, form: dict | None = None) -> str:
        start = time.perf_counter()
        response = client.post(link, data=form) if form else client.get(link)
        timings.setdefault(label, []).append(time.perf_counter() - start)
        return response.raise_for_status().text

    listed = unescape("".join(ask(page, address(page, page=number)) for page in LISTS[name] for number in (1, 9999)))
    links = {kind: re.findall(rf'"(/tripmill/{kind}\?[^"]+)"', listed) for kind in ("subject", "day", "place", "trip")}
    for kind, found in links.items():
        for link in list(dict.fromkeys(found))[:SAMPLE]:
            ask(f"one {kind}", link)
    for link in links["trip"][:SAMPLE]:
        ask("a verdict", link, {"verdict": "honest"})

    fullest = "SELECT subject, day::VARCHAR AS day FROM coverage WHERE health = 'ok' ORDER BY -fixes"
    for day in bench.query(project.folder, fullest).head(SAMPLE).to_dict("records"):
        link = address("day", **day)
        start_s, end_s = re.findall(r'data-episode="leg \d+" data-span="(\S+) (\S+)"', ask("a full day", link))[0]
        ask("an edit of a day", link, {"action": "set_mode", "value": "bus", "start_s": start_s, "end_s": end_s})
    return timings


def _copy(original: Path, folder: Path) -> Project:
    """A project to edit, which reads the original's warehouse."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(original, folder, ignore=shutil.ignore_patterns("warehouse.duckdb"))
    (folder / "warehouse.duckdb").symlink_to(original / "warehouse.duckdb")
    return Project.at(folder)
