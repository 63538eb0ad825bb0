"""The roads stage, and the map that it hands to later stages."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path

import pandas as pd

from tripmill.errors import InputError
from tripmill.roads import Roads, download_roads, read_roads
from tripmill.roads.store import load_roads, save_roads
from tripmill.tasks.run import code_version, digest
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work

_MODEL = pd.DataFrame({"name": ["roads"]})
_SHAPEFILE_PARTS = (".dbf", ".prj", ".cpg")


@Stage(writes=("edges",), settings=("roads",), always=True)
def roads(work: Work) -> None:
    """Prepare the road map, unless the cache holds it already.

    The model `roads` names the map's version and its file in the cache. A stage that uses the map depends on that
    model rather than on `edges`, which does not show a change in turn restrictions.
    """
    if not (work.settings.roads.path or work.settings.roads.place):
        work.skip("no road map")
        work.retire("models", within=_MODEL)
        return
    file, stored = work.project.cache / f"roads-{_source_digest(work)}.npz", work.stored_model("roads")
    if work.rebuild or not stored or stored.content["file"] != file.name or not file.exists():
        _store(work, file)
    if model := work.stored_model("roads"):
        work.metrics(model.content["figures"])
        work.notes.append(f"map {model.version}")


def roads_of(work: Work) -> Roads | None:
    """The run's road map, or None if the project has none. Declare `models=("roads",)` to follow its changes."""
    model = work.stored_model("roads")
    return _loaded(work.project.cache / model.content["file"], model.version) if model else None


@lru_cache(maxsize=1)
def _loaded(file: Path, version: str) -> Roads:
    return load_roads(file)


def _source_digest(work: Work) -> str:
    if not work.settings.roads.path:
        return digest(code_version(), work.settings.roads.place)
    path = work.project.path(work.settings.roads.path)
    if not path.is_file():
        raise InputError(f"roads.path names {work.settings.roads.path}, but there is no such file")
    contents = []
    for part in filter(Path.is_file, [path, *map(path.with_suffix, _SHAPEFILE_PARTS)]):
        with part.open("rb") as file:
            contents.append(hashlib.file_digest(file, "blake2b").hexdigest())
    return digest(code_version(), contents)


def _store(work: Work, file: Path) -> None:
    prepared = load_roads(file) if file.exists() else _prepared(work, file)
    work.replace("edges", prepared.edges)
    figures = {
        "edges": len(prepared.edge_id),
        "road_km": round(prepared.length_m.sum() / 2000, 3),
        "banned_turns": int(prepared.turns.banned.sum()),
    }
    content = json.dumps({"file": file.name, "figures": figures})
    model = _MODEL.assign(version=prepared.version, training_size=0.0, lineage=work.lineage, content=content)
    work.replace("models", model, within=_MODEL)


def _prepared(work: Work, file: Path) -> Roads:
    """Read or download the map, and make it the only one in the cache."""
    source = work.settings.roads
    prepared = read_roads(work.project.path(source.path)) if source.path else download_roads(str(source.place))
    file.parent.mkdir(exist_ok=True)
    for stale in file.parent.glob("roads-*"):
        stale.unlink()
    save_roads(prepared, file)
    return prepared
