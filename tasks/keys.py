"""Digests of all that a stage's output depends on, apart from its tables. A new digest means stale rows."""

import hashlib
from pathlib import Path
from typing import Any

from tripmill.digests import digest
from tripmill.project import Project
from tripmill.tasks.graph import StageGraph
from tripmill.tasks.run import Run
from tripmill.tasks.stage import Stage
from tripmill.warehouse import Database

_SHAPEFILE_PARTS = (".dbf", ".prj", ".cpg", ".DBF", ".PRJ", ".CPG")


def stage_key(stage: Stage, run: Run, warehouse: Database) -> str:
    """A digest of the stage's version, and of the settings, files and models that it declared."""
    values = run.flat_settings
    lists_of_paths = [values[name] if isinstance(values[name], list) else [values[name]] for name in stage.files]
    paths = [path for some in lists_of_paths for path in some]
    files = [(path, content_digest(run.project.path(path))) if path else None for path in paths]
    models = [warehouse.record("warehouse/model", name=name).get("version") for name in stage.models]
    return digest(_configuration(stage, run), files, models)


def lineage(stage: Stage, graph: StageGraph, run: Run) -> str:
    """A digest of the versions and settings of a stage and of all that feed it."""
    return digest([_configuration(each, run) for each in (*graph.ancestors(stage), stage)])


def content_digest(path: Path) -> str:
    """A digest of a file with the companions of a shapefile, or of a folder's files. A missing file has one too."""
    if path.is_dir():
        return digest([content_digest(file) for file in sorted(path.rglob("*")) if file.is_file()])
    companions = map(path.with_suffix, _SHAPEFILE_PARTS) if path.suffix.lower() == ".shp" else ()
    digests = []
    for part in filter(Path.is_file, [path, *companions]):
        with part.open("rb") as file:
            digests.append(hashlib.file_digest(file, "blake2b").hexdigest())
    return digest(digests)


def _configuration(stage: Stage, run: Run) -> list[Any]:
    """The stage's version, and the settings and suites by which it works."""
    settings = {
        name: value
        for name, value in run.flat_settings.items()
        if _is_among(name, stage.settings) and not _is_among(name, stage.consults)
    }
    return [stage.version, settings, _suite_digests(run.project) if stage.uses_suites else None]


def _is_among(setting: str, declared: tuple[str, ...]) -> bool:
    group = setting.partition(".")[0]
    return setting in declared or group in declared


def _suite_digests(project: Project) -> dict[str, str]:
    return {file.name: content_digest(file) for file in project.suites.glob("*.json")}
