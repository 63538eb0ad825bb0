"""Writing a file whole or not at all, and never over what the project reads."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from tripmill.errors import TripmillError, UsageError
from tripmill.project import Project, flattened
from tripmill.warehouse import Database

_PATTERN_SETTINGS = ("input.gps", "input.diary")  # these may be folders or globs, in which a new file is an input too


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
    inputs = {project.warehouse}
    for (ingested,) in database.connection.sql("SELECT DISTINCT file FROM history.files").fetchall():
        inputs.add(project.path(ingested))
    patterns: set[Path] = set()
    for name, value in _settings_ever_used(project, database):
        if name in _PATTERN_SETTINGS:
            patterns.update(project.path(pattern) for pattern in value)
        elif isinstance(value, str):  # any text may be the name of a file
            inputs.add(project.path(value))

    is_input = any(_is_same_file(file, path) for path in inputs)
    would_be_input = any(_leads_to(pattern, file) for pattern in patterns)
    if is_input or would_be_input:
        raise UsageError(f"{file} is, or would become, an input of the project; export to another place")


def _settings_ever_used(project: Project, database: Database) -> Iterator[tuple[str, Any]]:
    """The name and value of each setting, as it is today and as it was in each run."""
    yield from flattened(project.settings().model_dump()).items()
    for (as_json,) in database.connection.sql("SELECT DISTINCT settings FROM history.runs").fetchall():
        yield from flattened(json.loads(as_json)).items()


def _leads_to(pattern: Path, file: Path) -> bool:
    """Whether a file, folder or glob leads to the file, or would once that exists."""
    glob = str(pattern.resolve())
    glob_of_no_folder = glob.replace("**/", "")  # `Path.match` takes `**` for exactly one folder
    return any(
        _is_same_file(pattern, path) or path.match(glob) or path.match(glob_of_no_folder)
        for path in (file, *file.parents)
    )


def _is_same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)
