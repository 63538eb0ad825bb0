"""A project: one folder with its settings, warehouse and reports."""

import json
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tripmill.digests import digest
from tripmill.errors import UsageError
from tripmill.settings import Settings, no_such_setting


@dataclass(frozen=True)
class Project:
    """Where everything of a project is."""

    folder: Path

    @classmethod
    def at(cls, folder: "str | Path | Project") -> "Project":
        """The project in a folder that `tripmill init` has prepared."""
        project = folder if isinstance(folder, Project) else cls(Path(folder).expanduser().resolve())
        if not project.settings_file.is_file():
            raise UsageError(f"{folder} is not a project: it has no tripmill.toml. Make one with `tripmill init`")
        return project

    @property
    def label(self) -> str:
        """A plain name that tells the project from any other on this machine."""
        return f"{''.join(filter(str.isalnum, self.folder.name))}-{digest(self.folder)[:4]}"

    @property
    def settings_file(self) -> Path:
        return self.folder / "tripmill.toml"

    @property
    def warehouse(self) -> Path:
        return self.folder / "warehouse.duckdb"

    @property
    def reports(self) -> Path:
        return self.folder / "reports"

    @property
    def suites(self) -> Path:
        """The project's own suites of expectations."""
        return self.folder / "expectations"

    @property
    def last_run_file(self) -> Path:
        """Holds the number of the last run that began, so that no number is used twice."""
        return self.folder / ".last-run"

    @property
    def cache(self) -> Path:
        """Prepared maps. It may be deleted at any time."""
        return self.folder / "cache"

    @property
    def standby(self) -> Path:
        """Holds the warehouse as it was one run ago. It may be deleted whenever no run is under way."""
        return self.folder / ".standby"

    @property
    def scratch(self) -> Path:
        """The private files of whoever holds the project's lock."""
        return self.folder / ".work"

    def path(self, setting: str) -> Path:
        """The file that a setting names. A relative path starts at the project."""
        return self.folder / Path(setting).expanduser()

    def settings(self, changes: Iterable[str] = ()) -> Settings:
        """The project's settings, with changes of the form `group.name=value`."""
        try:
            given = tomllib.loads(self.settings_file.read_text("utf-8-sig"))
        except ValueError as error:
            raise UsageError(f"{self.settings_file} is not valid TOML: {error}") from None
        for change in changes:
            _apply(change, given)
        return Settings(**given)


def flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    """Grouped settings under the names that `--set` takes."""
    groups = Settings.groups()
    loose = {name: value for name, value in values.items() if name not in groups}
    return loose | {f"{group}.{name}": value for group in groups for name, value in values.get(group, {}).items()}


def as_toml(value: object) -> str:
    """A number, flag, text or list, as it is written in the settings file."""
    return json.dumps(value, ensure_ascii=False)


def _apply(change: str, given: dict[str, Any]) -> None:
    name, equals, text = (part.strip() for part in change.partition("="))
    if not equals:
        raise UsageError(f"{change!r} is not of the form KEY=VALUE, such as preset=published")
    *groups, key = name.split(".")
    for group in groups:
        given = given.setdefault(group, {})
        if not isinstance(given, dict):
            raise UsageError(no_such_setting(name))
    try:
        given[key] = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:  # a bare word is text, and nothing at all unsets the value
        given[key] = text or None
