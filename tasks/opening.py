"""The start of a run: the project's lock, a private copy of the warehouse, and a number."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from tripmill.kernels import cores
from tripmill.project import Project
from tripmill.tasks.failures import StageFailed, record_failure
from tripmill.tasks.run import Request, Run
from tripmill.tasks.workers import cluster
from tripmill.warehouse.publishing import Draft, locked, next_run_id
from tripmill.warehouse.rewriting import copy_without_subject


@contextmanager
def opened(project: Project, request: Request) -> Iterator[tuple[Run, Draft]]:
    """Begin a run. Should a stage fail, the warehouse gains the run's record and nothing else."""
    settings = project.settings(request.changes)
    with locked(project, settings.run.wait_s), Draft(project, empty=request.forgetting is not None) as draft:
        draft.execute("warehouse/limits", memory=f"{settings.run.duckdb_gb}GB", threads=cores(settings.run.threads))
        if request.forgetting is None:
            run_id = next_run_id(project, draft)
        else:
            run_id = copy_without_subject(project, draft, request.forgetting)
        run = Run(project, run_id, datetime.now(UTC), settings, request)
        try:
            with cluster(settings.run):
                yield run, draft
        except StageFailed as failure:
            raise record_failure(run, draft, failure) from None
