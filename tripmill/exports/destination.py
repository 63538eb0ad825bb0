"""Writing a file whole or not at all, and never over what the project reads."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from tripmill.errors import TripmillError, UsageError
from tripmill.project import Project, flattened
from tripmill.warehouse import Database

_WATCHED = ("input.gps", "input.diary")  # these may be folders or globs, in which a new file is an input too


@contextmanager
def draft_of(file: Path) -> Iterator[Path]:
    """A path in a private folder beside the file. What is written there becomes the file if all goes well."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".export-", dir=file.parent) as folder:
            draft = Path(folder) / file.name
            yield draft
            draft.replace(file)
    except (OSError, duckdb.IOException, duckdb.OutOfMemoryException) as error:
        raise TripmillError(f"{file} could not be written: {error}") from error


def refuse_inputs(file: Path, project: Project, database: Database) -> None:
    """Raise if the file is the warehouse, or an input by today's settings or by those of any run."""
    used = [
        json.loads(text) for (text,) in database.connection.sql("SELECT DISTINCT settings FROM history.runs").fetchall()
    ]
    values = [item for settings in (project.settings().model_dump(), *used) for item in flattened(settings).items()]
    watched = {project.path(pattern) for name, value in values if name in _WATCHED for pattern in value}
    read = [name for (name,) in database.connection.sql("SELECT DISTINCT file FROM history.files").fetchall()]
    named = {project.path(text) for text in (*read, *(value for _, value in values)) if isinstance(text, str)}
    if any(_same(file, path) for path in (project.warehouse, *named)) or any(_holds(path, file) for path in watched):
        raise UsageError(f"{file} is, or would become, an input of the project; export to another place")


def _holds(pattern: Path, file: Path) -> bool:
    """Whether a file, folder or glob leads to the file, or would once that exists."""
    places = (file, *file.parents)
    forms = {str(pattern.resolve()), str(pattern.resolve()).replace("**/", "")}  # `match` takes `**` for one folder
    return any(_same(pattern, place) or any(map(place.match, forms)) for place in places)


def _same(a: Path, b: Path) -> bool:
    return a.exists() and b.exists() and a.samefile(b)
