"""What the commands that start a run print about it. This may name files and subjects, so Prefect never sees it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tripmill.errors import TripmillError
from tripmill.project import Project

if TYPE_CHECKING:
    from tripmill.tasks.publish import Ended

_MOST_NAMED = 10


@contextmanager
def explaining_failure() -> Iterator[None]:
    """Turn a failed run into an error that gives its cause."""
    from tripmill.tasks.failures import RunFailed

    try:
        yield
    except RunFailed as failure:
        if failure.report:
            print(f"Report: {failure.report}")
        raise TripmillError(f"the run failed, and no table has changed: {failure.explain}") from None


def announce(project: Project, ended: "Ended") -> int:
    """Print the verdict on a published run, and give the command's exit status."""
    if ended.quarantined:
        _name_quarantined(project)
    print(f"{ended.headline}.")
    print(f"Run {ended.run_id} is published. Report: {ended.report}")
    return int(ended.quarantined > 0)


def _name_quarantined(project: Project) -> None:
    from tripmill.warehouse import reading

    with reading(project) as database:
        quarantine = database.read("quarantine").sort_values("file")
    for row in quarantine.head(_MOST_NAMED).itertuples():
        print(f"tripmill: quarantined {row.file}: {row.reason}", file=sys.stderr)
    if len(quarantine) > _MOST_NAMED:
        more = len(quarantine) - _MOST_NAMED
        print(f"tripmill: and {more:,} more files; see the `quarantine` table", file=sys.stderr)
