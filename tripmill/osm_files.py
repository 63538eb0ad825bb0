"""Telling an OSM file from other maps."""

from pathlib import Path

_SUFFIXES = (".pbf", ".osm", ".osm.gz", ".osm.bz2", ".xml", ".xml.gz", ".xml.bz2", ".o5m")


def is_osm_file(path: Path) -> bool:
    """Whether the file's name is that of OSM data, as PBF or XML."""
    return path.name.lower().endswith(_SUFFIXES)
