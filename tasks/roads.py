"""The roads stage, and the map that it hands to later stages."""

from functools import lru_cache
from pathlib import Path

import pandas as pd

from tripmill.digests import digest
from tripmill.roads import Roads, download_roads, read_roads
from tripmill.roads.store import load_roads, save_roads
from tripmill.tasks.keys import content_digest
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work


@stage(version=1, writes=("edges", "road_map"), settings=("roads",), always=True)
def roads(work: Work) -> Result:
    """Prepare the road map, unless the cache holds it already."""
    if not (work.settings.roads.path or work.settings.roads.place):
        return Result(skipped="no road map")
    cache_file = work.project.cache / f"roads-{_source_digest(work)}.npz"
    stored = work.record("roads/map")
    edges = 0
    if work.rebuild or stored.get("cache_file") != cache_file.name or not cache_file.exists():
        edges = _store(work, cache_file)
    road_map = work.record("roads/map")
    figures = {name: road_map[name] for name in ("edges", "road_km", "banned_turns")}
    return Result(rows=edges, figures=figures, notes=[f"map {road_map['version']}"])


def roads_of(work: Work) -> Roads | None:
    """The project's road map, or None if it has none. The stage must declare the table `road_map`."""
    road_map = work.record("roads/map")
    if not road_map:
        return None
    return _loaded(work.project.cache / road_map["cache_file"], road_map["version"])


@lru_cache(maxsize=1)
def _loaded(cache_file: Path, version: str) -> Roads:
    """`version` only tells the cache that the file has other content."""
    return load_roads(cache_file)


def _source_digest(work: Work) -> str:
    source = work.settings.roads
    content = content_digest(work.file("roads.path", source.path)) if source.path else source.place
    return digest(work.stage.version, content)


def _store(work: Work, cache_file: Path) -> int:
    """Fill the stage's tables, and count the edges."""
    prepared = load_roads(cache_file) if cache_file.exists() else _prepare(work, cache_file)
    road_map = {
        "version": prepared.version,
        "cache_file": cache_file.name,
        "edges": len(prepared.edge_id),
        "road_km": round(prepared.length_m.sum() / 2 / 1000, 3),  # each road has an edge for either direction
        "banned_turns": int(prepared.turns.banned.sum()),
    }
    work.replace("road_map", pd.DataFrame([road_map]))
    return work.replace("edges", prepared.edges)


def _prepare(work: Work, cache_file: Path) -> Roads:
    """Read or download the map, and make it the only one in the cache."""
    source = work.settings.roads
    prepared = read_roads(work.project.path(source.path)) if source.path else download_roads(str(source.place))
    cache_file.parent.mkdir(exist_ok=True)
    for stale in cache_file.parent.glob("roads-*"):
        stale.unlink()
    save_roads(prepared, cache_file)
    return prepared
