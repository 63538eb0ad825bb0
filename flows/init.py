"""`tripmill init`: write a project's settings file, and show how its files will be read."""

from pathlib import Path

from tripmill.errors import InputError, UsageError
from tripmill.project import Project, as_toml
from tripmill.settings import Settings

_HEAD = "# The settings of this tripmill project. docs/settings.md lists them all; `--set` changes one for a run."


def initialise(
    folder: Path,
    *,
    profile: str,
    gps: list[str],
    diary: list[str] | None = None,
    roads: str | None = None,
    transit: list[str] | None = None,
    subjects: str | None = None,
    timezone: str | None = None,
    columns: str | None = None,
) -> str:
    """Make the project, and say what was found. Nothing is written if an argument is wrong.

    If no fix can be read, this raises `InputError`, but the settings file is there to be mended.
    """
    from tripmill.readers import preview

    project = Project(folder.expanduser().resolve())
    if project.settings_file.exists():
        raise UsageError(f"{project.settings_file} exists already; edit it, or choose another folder")
    for option, path in {"--roads": roads, "--subjects": subjects}.items():
        if path and not Path(path).expanduser().is_file():
            raise UsageError(f"{option} names {path}, but there is no such file")
    for source in transit or []:
        if not Path(source).expanduser().exists():
            raise UsageError(f"--transit names {source}, but there is no such file")
    groups: dict[str, dict[str, object]] = {
        "input": {
            "gps": [_anchored(path, project) for path in gps],
            "diary": [_anchored(path, project) for path in diary or []],
            "timezone": timezone,
            "columns": [name.strip() for name in columns.split(",")] if columns else [],
        },
        "subjects": {"path": subjects and _anchored(subjects, project)},
        "roads": {"path": roads and _anchored(roads, project)},
        "transit": {"paths": [_anchored(path, project) for path in transit or []]},
    }
    given = {name: {key: value for key, value in group.items() if value} for name, group in groups.items()}
    first_rows = preview(Settings(profile=profile, **given), project.folder)
    project.folder.mkdir(parents=True, exist_ok=True)
    project.settings_file.write_text(_settings_text(profile, given), "utf-8")
    if first_rows.is_all_unreadable:
        raise InputError(
            f"no GPS file can be read yet. {first_rows.text}\n\n"
            f"Wrote {project.settings_file}. Mend the files, or the settings under [input] there. "
            f"Then: tripmill run {folder}"
        )
    return f"{first_rows.text}\n\nWrote {project.settings_file}. Next: tripmill run {folder}"


def _anchored(path: str, project: Project) -> str:
    """A path that holds wherever the command is run from, and moves with the project if it lies inside."""
    whole = Path(path).expanduser().resolve()
    return str(whole.relative_to(project.folder) if whole.is_relative_to(project.folder) else whole)


def _settings_text(profile: str, given: dict[str, dict[str, object]]) -> str:
    examples: dict[str, dict[str, object]] = {
        "input": {"diary": ["diaries/"], "timezone": "Europe/Paris"},
        "subjects": {"path": "subjects.csv"},
        "roads": {"path": "roads.osm.pbf"},
        "transit": {"paths": ["gtfs.zip"]},
    }
    schedule = Settings().run.model_dump(include={"cron", "cron_timezone"})
    lines = [_HEAD, f"profile = {as_toml(profile)}"]
    for name, offered in (examples | {"run": schedule}).items():
        lines += ["", f"[{name}]"]
        chosen = given.get(name, {})
        for key, value in (chosen | {key: offered[key] for key in offered if key not in chosen}).items():
            meaning = " ".join(str(Settings.groups()[name].model_fields[key].description).split())
            lines += [f"# {meaning}", f"{'' if key in chosen else '# '}{key} = {as_toml(value)}"]
    return "\n".join([*lines, ""])
