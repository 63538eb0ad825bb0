"""The two files in which a project keeps its reviewers' edits."""

from pathlib import Path

import pandas as pd
import tomlkit
from filelock import FileLock

from tripmill.errors import UsageError
from tripmill.project import Project
from tripmill.readers.side_files import BadLines
from tripmill.readers.survey_files import read_corrections, read_verdicts
from tripmill.review.edit_files import EditFile

NEW_CORRECTIONS = "corrections.csv"


def corrections_file(project: Project) -> EditFile | None:
    """The file that `survey.corrections` names, if it names one."""
    settings = project.settings()
    if not settings.survey.corrections:
        return None

    def read(path: Path, bad_lines: BadLines) -> pd.DataFrame:
        return read_corrections(path, settings.input, bad_lines)

    path = project.path(settings.survey.corrections).resolve()
    return EditFile(path, ("subject", "started_at", "action"), ("finished_at", "value"), settings.input.encoding, read)


def started_corrections_file(project: Project) -> EditFile:
    """The same. A project that has none is given an empty one, and its settings then name that."""
    with FileLock(project.folder / f".{project.settings_file.name}.lock"):
        if not project.settings().survey.corrections:
            _start_corrections(project)
    file = corrections_file(project)
    assert file is not None
    return file


def verdicts_file(project: Project) -> EditFile:
    """The file that `detours.verdicts` names."""
    path = project.path(project.settings().detours.verdicts).resolve()
    return EditFile(path, ("trip_id", "verdict"), ("note",), "utf-8", read_verdicts)


def last_edit_s(project: Project) -> float:
    """When either file last changed, in seconds since 1970, or 0."""
    files = [file.path for file in (corrections_file(project), verdicts_file(project)) if file]
    return max((path.stat().st_mtime for path in files if path.exists()), default=0)


def _start_corrections(project: Project) -> None:
    """The file comes first, so that the settings never name one that does not exist."""
    path = project.path(NEW_CORRECTIONS)
    header = "subject,started_at,finished_at,action,value,edited_by,edited_at\n"
    if path.exists() and path.read_bytes() != header.encode():
        advice = "name it as survey.corrections in tripmill.toml, or move it away"
        raise UsageError(f"the project has a {NEW_CORRECTIONS} that its settings do not use; {advice}")
    path.write_text(header, "utf-8")

    settings_file = project.settings_file.resolve()
    document = tomlkit.parse(settings_file.read_text("utf-8-sig"))
    document.setdefault("survey", tomlkit.table())["corrections"] = NEW_CORRECTIONS
    draft = settings_file.with_name(f".draft-{settings_file.name}")
    draft.write_text(tomlkit.dumps(document), "utf-8")
    draft.chmod(settings_file.stat().st_mode)
    draft.replace(settings_file)
