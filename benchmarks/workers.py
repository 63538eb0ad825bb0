"""How much of a run's work stays with the one writer under Dask, which is the ceiling of a cluster."""

import shutil
import sys

from benchmarks.harness import Bench, Table, command, tripmill

# `tripmill run`, which then prints the CPU seconds that its own process spent in the stages.
TIMED_RUN = """
import sys, time
from tripmill.flows.launch import launch, session
from tripmill.project import Project
with session(checks=True):
    started = time.process_time()
    launch(Project.at(sys.argv[1]), sys.argv[2:])
    print(time.process_time() - started)
"""


def under_dask(bench: Bench) -> Table:
    import psutil
    from distributed import LocalCluster

    from tripmill.tasks.workers import local_options

    project = bench.scratch / "dask"
    with LocalCluster(**local_options(2)) as cluster:
        processes = {"workers": [psutil.Process(worker.pid) for worker in cluster.workers.values()]}
        processes["scheduler"] = [psutil.Process()]

        def cpu_s(role: str) -> float:
            return sum(sum(process.cpu_times()[:2]) for process in processes[role])

        for name in ("detours", "shanghai"):  # the first lets the workers load their libraries
            shutil.rmtree(project, ignore_errors=True)
            tripmill("init", project, *bench.init_words(name))
            before = {role: cpu_s(role) for role in processes}
            cost = command(sys.executable, "-c", TIMED_RUN, project, f"run.dask={cluster.scheduler_address}")
            spent = {role: cpu_s(role) - before[role] for role in processes}
    writer_s = float(cost.output.split()[-1])
    records = int(bench.query(project, "SELECT count(*) AS n FROM raw_fixes").n[0])
    row = {
        "seconds": cost.seconds,
        "writer's CPU s": writer_s,
        "workers' CPU s": spent["workers"],
        "scheduler's CPU s": spent["scheduler"],
        "writer's share": writer_s / (writer_s + sum(spent.values())),
        "records for each CPU second of the writer": round(records / writer_s),
    }
    method = (
        "A first run on the Shanghai day, with two Dask workers and their scheduler on the same machine. The writer is "
        "the run's own process, timed from its first stage to its report."
    )
    return Table("Under Dask", method, [row])
