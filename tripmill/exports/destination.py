"""Writing a file whole or not at all, and never over what the project reads."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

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
    except OSError as error:
        raise TripmillError(f"{file} could not be written: {error.strerror or error}") from error


def refuse_inputs(file: Path, project: Project, database: Database) -> None:
    """Raise if the file is the warehouse, or an input by today's settings or by those of any run."""
    used = database.connection.sql("SELECT DISTINCT settings FROM history.runs").fetchall()
    if _same(file, project.warehouse):
        raise UsageError(f"{file} is the project's warehouse; export to another file")
    for settings in (project.settings().model_dump(), *(json.loads(text) for (text,) in used)):
        for name, value in flattened(settings).items():
            paths = [project.path(text) for text in (value if name in _WATCHED else [value]) if isinstance(text, str)]
            if any(_holds(path, file) if name in _WATCHED else _same(path, file) for path in paths):
                raise UsageError(
                    f"{file} is, or would become, an input of the project ({name}); export to another place"
                )


def _holds(pattern: Path, file: Path) -> bool:
    places = (file, *file.parents)
    return any(_same(pattern, place) or fnmatch(str(place), str(pattern.resolve())) for place in places)


def _same(a: Path, b: Path) -> bool:
    return a.exists() and b.exists() and a.samefile(b)
