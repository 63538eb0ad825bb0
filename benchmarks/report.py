"""The report: its size and its share of a run, and its size against the number of fixes."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import odd
from benchmarks.harness import Bench, Table

SUBJECTS, SPAN_S = 20, 86_400
INTERVALS_S = (20, 5, 1)


def measure(bench: Bench) -> Iterator[Table]:
    method = (
        "A first run through the command line. The seconds are those of the `publish` stage up to the rename: "
        "the page, Prefect's artifacts and the last checkpoint. About 4.7 MB of each page is plotly.js."
    )
    sets = [{"set": name, **_report(bench, bench.project(name))} for name in ("shanghai", "geolife", "ships")]
    yield Table("Size and share of the run", method, sets)

    method = f"{SUBJECTS} simulated subjects for a day, sampled ever more often."
    rows = [{"interval, s": each, **_report(bench, _sampled(bench, each))} for each in INTERVALS_S]
    yield Table("Size against the number of fixes", method, rows)


def _report(bench: Bench, project: Path) -> dict[str, float]:
    spent = "SELECT value FROM metrics WHERE run_id = 1 AND stage = 'publish' AND name = 'seconds'"
    seconds = float(bench.query(project, spent).value[0])
    return {
        "fixes": int(bench.query(project, "SELECT count(*) AS fixes FROM fixes").fixes[0]),
        "MB": (project / "reports/run-1.html").stat().st_size / 1e6,
        "seconds": seconds,
        "share of the run": seconds / bench.cost(project).seconds,
    }


def _sampled(bench: Bench, interval_s: int) -> Path:
    """The same movements at one rate of sampling."""
    project = bench.scratch / f"sampled-{interval_s}s"
    odd.wanderers(SUBJECTS, SPAN_S, 1)[::interval_s].to_parquet(file := project.with_suffix(".parquet"))
    return bench.first_run(project, ["--profile", "people", "--gps", file])
