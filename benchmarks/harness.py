"""What every benchmark needs: the data sets, projects made from them, the scorer, the peers and a stopwatch."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import pandas as pd

SHANGHAI = "--columns subject,time,lon,lat,speed_kmh,-,occupied --timezone Asia/Shanghai"
SETS = {
    "geolife": "--profile people --gps geolife/labelled.zip --gps geolife/unlabelled.zip",
    "bayarea": "--profile people --gps bayarea/gps.csv.gz",
    "ships": "--profile ships --gps ships/ais.csv.gz --timezone UTC",
    "harbour": "--profile ships --gps harbour/ais.csv.gz --timezone UTC",
    "shanghai": f"--profile fleet --gps shanghai/taxis.zip --roads shanghai/roads.osm.pbf {SHANGHAI}",
    "sanfrancisco": "--profile fleet --gps sanfrancisco/cabs.parquet --roads sanfrancisco/streets.shp",
    "detours": "--profile fleet --gps detours/gps.csv.gz --roads detours/roads.osm.pbf",
    **{
        f"routes-{rate}s": f"--profile fleet --gps routes/gps-{rate}s.csv.gz --roads routes/roads.osm.pbf"
        for rate in (1, 10, 30, 60)
    },
}
# A process's peak memory starts at its parent's. So a small process starts each command, and prints what it took.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:])
print(f"\\n{time.perf_counter() - start} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}")
sys.exit(status)
"""


class Table(NamedTuple):
    """One table of the page of figures."""

    title: str
    method: str
    rows: list[dict[str, Any]]


class Cost(NamedTuple):
    """What a command took, and what it printed."""

    seconds: float
    peak_gb: float
    output: str


def fastest(work: Callable[[], object], repeat: int = 3) -> float:
    """The least seconds that `work` took in some tries."""

    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(repeat))


def command(*words: object, cwd: Path | None = None) -> Cost:
    """Run a command to its end. Its memory is that of its largest process."""
    launch = [sys.executable, "-c", STOPWATCH, *map(str, words)]
    finished = subprocess.run(launch, cwd=cwd, stdout=subprocess.PIPE, text=True, check=False)
    if finished.returncode:
        raise RuntimeError(f"{words} failed:\n{finished.stdout}")
    output, _, figures = finished.stdout.rstrip().rpartition("\n")
    seconds, peak_kb = map(float, figures.split())
    return Cost(seconds, peak_kb / 1e6, output)


def tripmill(*words: object) -> Cost:
    """Run the command line."""
    return command(sys.executable, "-m", "tripmill", *words)


@dataclass(frozen=True)
class Bench:
    """`data` holds the sets, with the scorer and the peers' drivers in `tools` beside it."""

    data: Path
    scratch: Path
    peers_python: Path

    def project(self, name: str, *settings: str) -> Path:
        """A project that has run once on the set, with `KEY=VALUE` settings. Later calls find it ready."""
        return self.first_run(self.scratch / "-".join([name, *settings]), self.init_words(name), *settings)

    def init_words(self, name: str) -> list:
        """The arguments of `tripmill init` for a set."""
        return [self.data / word if (self.data / word).is_file() else word for word in SETS[name].split()]

    def first_run(self, project: Path, init_words: list, *settings: str) -> Path:
        """Make a project and run it, unless that is done."""
        if not (project / "cost.json").exists():
            shutil.rmtree(project, ignore_errors=True)
            tripmill("init", project, *init_words)
            cost = tripmill("run", project, *(f"--set={setting}" for setting in settings))
            (project / "cost.json").write_text(json.dumps(cost))
        return project

    def cost(self, project: Path) -> Cost:
        """What the project's first run took."""
        return Cost(*json.loads((project / "cost.json").read_text()))

    def query(self, project: Path, sql: str) -> pd.DataFrame:
        """Ask the project's warehouse."""
        with duckdb.connect(project / "warehouse.duckdb", read_only=True) as warehouse:
            return warehouse.execute("SET TimeZone = 'UTC'").execute(sql).df()

    def score(self, kind: str, result: pd.DataFrame | Path, name: str) -> dict[str, float]:
        """The scorer's figures for a frame, or for a project's export, against the truth of a set."""
        file = self.scratch / "result.parquet"
        if isinstance(result, Path):
            tripmill("export", result, {"modes": "legs"}.get(kind, kind), file)
        else:
            result.to_parquet(file)
        scorer = self.data.parent / "tools/score.py"
        return json.loads(command(sys.executable, scorer, kind, file, self.data / name / "truth").output)

    def peer(self, tool: str, *words: object) -> dict[str, float]:
        """The figures that a peer's driver, such as `peer_match.py`, prints."""
        output = command(self.peers_python, self.data.parent / "tools" / tool, *words).output
        return json.loads(output.splitlines()[-1])
