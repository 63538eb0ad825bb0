"""The roads stage, and the map that it hands to later stages."""

from functools import lru_cache
from pathlib import Path

import pandas as pd

from tripmill.digests import digest
from tripmill.matching.selection import needs_paths
from tripmill.quality.road_map import attribute_checks
from tripmill.roads import Roads, read_roads
from tripmill.roads.classes import PATHS
from tripmill.roads.store import load_roads, save_download, save_edges, save_roads
from tripmill.tasks.keys import content_digest
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work


@stage(
    version=3,
    writes=("edges", "road_map"),
    settings=("roads",),
    consults=("match.modes", "match.vehicle", "modes.fixed"),
    always=True,
)
def roads(work: Work) -> Result:
    """Prepare the road map, unless the cache holds it already."""
    settings = work.settings.roads
    if not (settings.path or settings.place):
        return Result(skipped="no road map")
    source = work.file("roads.path", settings.path) if settings.path else _downloaded(work, str(settings.place))
    has_paths = needs_paths(work.settings)
    cache_file = work.project.cache / f"roads-{digest(work.stage.version, content_digest(source), has_paths)}.npz"
    stored = work.record("roads/map")
    edges = 0
    if work.rebuild or stored.get("cache_file") != cache_file.name or not cache_file.exists():
        prepared = load_roads(cache_file) if cache_file.exists() else _prepare(source, cache_file, paths=has_paths)
        edges = _store(work, prepared, cache_file)

    road_map = work.record("roads/map")
    notes = [f"map {road_map['version']}"]
    if has_paths and settings.place and source.suffix == ".parquet":
        notes.append("this download is from before tripmill read footways; delete the folder `cache` to renew it")
    return Result(
        rows=edges,
        figures={name: road_map[name] for name in ("edges", "road_km", "banned_turns")},
        notes=notes,
        checks=attribute_checks(work.query("roads/classes", paths=PATHS)),
    )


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


def _downloaded(work: Work, place: str) -> Path:
    """The file in the cache that holds a place's roads as they were downloaded. No upgrade makes it stale.

    tripmill 0.1.0 kept only the prepared map. The table `edges` then stands in for the download.
    """
    cache = work.project.cache
    cache.mkdir(exist_ok=True)
    graph_file = cache / f"download-{digest(place)}.graphml"
    edges_file = graph_file.with_suffix(".parquet")
    for file in (graph_file, edges_file):
        if file.exists():
            return file
    stored = work.record("roads/map")
    if stored.get("place") == place and (cache / stored["cache_file"]).exists():
        save_edges(work.read("edges"), edges_file)
        return edges_file
    save_download(place, graph_file)
    return graph_file


def _store(work: Work, prepared: Roads, cache_file: Path) -> int:
    """Fill the stage's tables, and count the edges."""
    road_map = {
        "version": prepared.version,
        "cache_file": cache_file.name,
        "place": work.settings.roads.place,
        "edges": len(prepared.edge_id),
        "road_km": round(prepared.length_m.sum() / 2 / 1000, 3),  # each road has an edge for either direction
        "banned_turns": int((prepared.turns.banned != 0).sum()),
    }
    work.replace("road_map", pd.DataFrame([road_map]))
    return work.replace("edges", prepared.edges)


def _prepare(source: Path, cache_file: Path, *, paths: bool) -> Roads:
    """Read the map, and make it the only prepared one in the cache."""
    prepared = read_roads(source, paths=paths)
    cache_file.parent.mkdir(exist_ok=True)
    for stale in cache_file.parent.glob("roads-*"):
        stale.unlink()
    save_roads(prepared, cache_file)
    return prepared
