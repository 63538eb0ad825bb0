"""Dask's workers give the same tables as threads."""

import os
import signal

import psutil
import pytest
from distributed import LocalCluster

from tests.projects import assert_same_results
from tripmill.settings.run import RunSettings
from tripmill.tasks import workers


@pytest.mark.slow
def test_two_workers_give_the_tables_of_threads_though_one_is_killed(prepare, loaded, inputs, monkeypatch):
    project, killed = prepare("fleet"), []
    project.put("gps/all.csv", inputs["fleet"]["gps"])

    def killing_once(compute, batches, settings):
        for number, result in enumerate(workers.computed(compute, batches, settings)):
            if number == 1 and not killed:  # the stage's later batches are with the workers now
                killed.append(cluster.workers[0].pid)
                os.kill(killed[0], signal.SIGKILL)
            yield result

    monkeypatch.setattr("tripmill.tasks.batches.computed", killing_once)
    with LocalCluster(**workers.local_options(2)) as cluster:
        project.run_flow(f"run.dask={cluster.scheduler_address}", "run.batch_fixes=2000")
    assert killed
    assert_same_results(project.results(), loaded("fleet").results())


def test_a_local_cluster_listens_on_loopback_alone():
    settings, batches = RunSettings(dask="local", threads=1), [{"batch": 1}, {"batch": 2}]
    with workers.cluster(settings):
        assert list(workers.computed(dict, batches, settings)) == batches
        ours = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [socket for process in ours if process.status() != "zombie" for socket in process.net_connections()]
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}
