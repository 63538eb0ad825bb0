"""The addresses of the review pages."""

import os
from urllib.parse import urlencode

from tripmill.project import Project

ROOT = "/tripmill"
ORIGIN_VARIABLE = "TRIPMILL_ORIGIN"
"""The variable in which `tripmill serve` tells its runs its own address, such as `http://127.0.0.1:4200`."""


def address(page: str, /, **query: object) -> str:
    """The address of a page on this server. Ids go in the query, since they may be any text."""
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{ROOT}/{page}?{urlencode(given)}" if given else f"{ROOT}/{page}"


def report_address(project: Project, run_id: int) -> str:
    """Where a run's report is served. The label keeps the server of another project from showing its own run."""
    return os.environ.get(ORIGIN_VARIABLE, "") + address(f"runs/{run_id:d}", project=project.label)
