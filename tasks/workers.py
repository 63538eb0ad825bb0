"""Computing batches beside the writer: in a thread of this process, or on Dask through Prefect's task runner."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from tripmill.errors import UsageError
from tripmill.kernels import cores
from tripmill.settings.run import RunSettings

Output = TypeVar("Output")
Inputs = Iterable[Mapping[str, Any]]


@contextmanager
def cluster(settings: RunSettings) -> Iterator[None]:
    """Keep the cluster that `run.dask` asks for, if any, as Dask's default."""
    if not settings.dask:
        yield
        return
    try:
        from prefect_dask import DaskTaskRunner
    except ImportError:
        raise UsageError("run.dask needs tripmill's `dask` extra: pip install '.[dask]' in its checkout") from None
    local = {"cluster_kwargs": local_options(cores(settings.threads))}
    options: dict[str, Any] = local if settings.dask == "local" else {"address": settings.dask}
    with DaskTaskRunner(**options) as runner, runner.client.as_current():
        yield


def local_options(workers: int) -> dict[str, Any]:
    """A cluster on this machine that listens on loopback alone. Dask's own default is every interface."""
    return {
        "n_workers": workers,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }


def computed(compute: Callable[..., Output], inputs: Inputs, settings: RunSettings) -> Iterator[Output]:
    """The result of `compute` on each batch's keyword arguments, in order. It must pickle."""
    return _on_workers(compute, inputs) if settings.dask else _in_background(compute, inputs)


def _in_background(compute: Callable[..., Output], inputs: Inputs) -> Iterator[Output]:
    """Each batch is computed while the caller stores the one before it, and reads the one after."""
    previous: Future[Output] | None = None
    with ThreadPoolExecutor(1) as pool:
        for arguments in inputs:
            current = pool.submit(compute, **arguments)
            if previous:
                yield previous.result()
            previous = current
        if previous:
            yield previous.result()


def _on_workers(compute: Callable[..., Output], inputs: Inputs) -> Iterator[Output]:
    """Each worker has one batch in hand. Dask repeats what a lost worker held."""
    from distributed import Client

    client = Client.current()
    # `compute` may hold a road map. So it is sent once and unpickled on the cluster, where every batch refers to it.
    remote_compute = client.submit(pickle.loads, pickle.dumps(compute), pure=False)
    pending: deque[Any] = deque()
    for frames in inputs:
        pending.append(client.submit(_apply, remote_compute, pickle.dumps(frames, protocol=5), pure=False))
        if len(pending) > len(client.nthreads()):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _apply(compute: Callable[..., Output], frames: bytes) -> Output:
    return compute(**pickle.loads(frames))
