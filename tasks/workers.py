"""Computing batches beside the writer: in a thread of this process, or on Dask through Prefect's task runner."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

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
        import dask
        from prefect_dask import DaskTaskRunner
    except ImportError:
        raise UsageError("run.dask needs tripmill's `dask` extra: pip install '.[dask]' in its checkout") from None
    local = {"cluster_kwargs": local_options(cores(settings.threads)), "client_kwargs": {"direct_to_workers": True}}
    options: dict[str, Any] = local if settings.dask == "local" else {"address": settings.dask}
    # The workers share no disk with the run, so each batch has to travel in its task.
    batches_may_be_large = dask.config.set({"distributed.admin.large-graph-warning-threshold": "10GB"})
    with batches_may_be_large, DaskTaskRunner(**options) as runner, runner.client.as_current():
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
    """Each worker has one batch in hand, and one more batch waits."""
    workers = Workers()
    pending: deque[Future[Output]] = deque()
    for arguments in inputs:
        pending.append(workers.submit(compute, **arguments))
        if len(pending) > workers.count:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


class Workers(Executor):
    """The run's Dask cluster. Dask repeats what a lost worker held."""

    def __init__(self) -> None:
        from distributed import Client

        self._client = Client.current()
        self._executor = self._client.get_executor(pure=False)
        self._sent_functions: dict[Callable[..., Any], Any] = {}
        self.count = max(1, len(self._client.nthreads()))

    def submit(self, function: Callable[..., Output], /, *args: Any, **kwargs: Any) -> Future[Output]:
        """A function may hold a road map, so it is sent only once."""
        if function not in self._sent_functions:
            self._sent_functions[function] = self._client.submit(_Parcel.opened, _Parcel(function), pure=False)
        future: Future[Output] = self._executor.submit(_apply, self._sent_functions[function], _Parcel((args, kwargs)))
        return future


class _Parcel:
    """Something pickled, which Dask neither searches nor unpickles on its way. Its arrays travel without a copy."""

    def __init__(self, content: object) -> None:
        buffers: list[pickle.PickleBuffer] = []
        outline = pickle.dumps(content, protocol=5, buffer_callback=buffers.append)
        parts = [memoryview(outline), *(buffer.raw() for buffer in buffers)]
        self._parts = [np.frombuffer(part, np.uint8) for part in parts]

    def opened(self) -> Any:
        outline, *buffers = self._parts
        return pickle.loads(outline.data, buffers=buffers)


def _apply(function: Callable[..., Output], arguments: _Parcel) -> Output:
    args, kwargs = arguments.opened()
    return function(*args, **kwargs)
