"""What `kill -9` leaves of a night."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

from benchmarks.harness import Bench, Table, command, tripmill
from tripmill.flows.server import prefect_server
from tripmill.simulator import make_town, simulate_taxis
from tripmill.warehouse import TABLES, reading

ROUNDS = 50
KILLS_IN_A_ROUND = 2
# The project is small, so that the rounds are quick. This lets it keep a standby as a large one does.
RUN_WITH_STANDBY = """
import sys
from tripmill.flows.cli import main
from tripmill.warehouse import standby
standby.SMALLEST_BYTES, standby.MOST_GROWTH_SHARE = 0, 1
sys.exit(main(["run", sys.argv[1]]))
"""


def killed_nights(bench: Bench) -> Table:
    start = bench.scratch / "kills/start"
    with patch.dict(os.environ, PREFECT_HOME=str(bench.scratch / "kills-prefect")), prefect_server():
        _third_night_waiting(start)
        before = _contents(start)
        with ThreadPoolExecutor(2) as pool:
            (span_s, after), _ = pool.map(_undisturbed, [start] * 2, range(2))
            rounds = pool.map(lambda seed: _round(start, seed, span_s, before, after), range(ROUNDS))
            counts = sum(rounds, Counter())
    method = (
        "`kill -9` at a random moment from lock to exit of a simulated fleet's third night, which works on the "
        "standby. The run that follows is killed too, and the one after that is left to finish. Every table but the "
        "logs is compared with an undisturbed project's."
    )
    names = ["kills", "left the night before", "left the night itself", "left anything else", "reruns", "reruns right"]
    return Table("Kills", method, [{name: counts[name] for name in names}])


def _third_night_waiting(project: Path) -> None:
    shutil.rmtree(project.parent, ignore_errors=True)
    inbox = project / "inbox"
    inbox.mkdir(parents=True)
    town = make_town()
    roads = project / "roads.osm.pbf"
    town.save_osm(roads)
    fixes = simulate_taxis(town, taxis=40, days=2).fixes
    night = fixes.time.rank(pct=True).gt(0.6).astype(int) + fixes.time.rank(pct=True).gt(0.8)
    fixes[night == 0].to_csv(inbox / "0.csv", index=False)
    tripmill("init", project, "--profile", "fleet", "--gps", inbox, "--roads", roads)
    for following in (1, 2):
        command(*_running(project))
        fixes[night == following].to_csv(inbox / f"{following}.csv", index=False)
    assert any((project / ".standby").iterdir())


def _undisturbed(start: Path, number: int) -> tuple[float, dict]:
    """The seconds from lock to exit, and the tables."""
    project = shutil.copytree(start, start.with_name(f"calm-{number}"))
    with _until_writing(project):
        locked_at = time.perf_counter()
    return time.perf_counter() - locked_at, _contents(project)


def _round(start: Path, seed: int, span_s: float, before: dict, after: dict) -> Counter:
    project = shutil.copytree(start, start.with_name(f"round-{seed}"))
    rng = random.Random(seed)
    counts = Counter(reruns=1)
    while counts["kills"] < KILLS_IN_A_ROUND:
        with _until_writing(project) as process:
            time.sleep(rng.uniform(0, span_s))
            os.killpg(process.pid, signal.SIGKILL)
        if process.returncode != -signal.SIGKILL:  # it had ended, so this was no kill
            shutil.rmtree(project)
            shutil.copytree(start, project)
            continue
        left = _contents(project)
        outcome = "the night before" if left == before else "the night itself" if left == after else "anything else"
        counts.update(["kills", f"left {outcome}"])
    command(*_running(project))
    counts["reruns right"] = int(_contents(project) == after)
    shutil.rmtree(project)
    return counts


def _running(project: Path) -> list[str]:
    return [sys.executable, "-c", RUN_WITH_STANDBY, str(project)]


def _until_writing(project: Path) -> subprocess.Popen:
    """Start a run, and return when it has the project's lock."""
    process = subprocess.Popen(
        _running(project), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    )
    while f"process {process.pid} " not in _holder(project) and process.poll() is None:
        time.sleep(0.005)
    return process


def _holder(project: Path) -> str:
    try:
        return (project / ".work/holder").read_text()
    except FileNotFoundError:
        return ""


def _contents(project: Path) -> dict[str, list]:
    """A digest of each table, but for the logs and for when each file arrived."""
    with reading(project) as database:
        columns = "COLUMNS(lambda name: name NOT IN ('arrived_run', 'arrived_at', 'stamp'))"
        digest = f"SELECT count(*), sum(hash(whole)) FROM (SELECT {columns} FROM {{}}) AS whole"
        tables = [name for name, table in TABLES.items() if not table.is_log]
        return {name: database.connection.sql(digest.format(name)).fetchall() for name in tables}
