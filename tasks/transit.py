"""The transit stage, and the lines that it hands to later stages."""

from pathlib import Path

from tripmill.errors import TripmillError
from tripmill.osm_files import is_osm_file
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work
from tripmill.transit import Transit, read_transit

TRANSIT_TABLES = ("transit_lines", "transit_stops")


@stage(
    version=1,
    rebuilds_on=("edges",),
    writes=TRANSIT_TABLES,
    settings=("modes.fixed",),
    files=("transit.paths", "roads.path"),
)
def transit(work: Work) -> Result:
    """Read the lines and stops of public transport, and the motorways."""
    paths = [_existing(work, path) for path in work.settings.transit.paths]
    if not paths and work.settings.modes.fixed != "none":
        return Result(skipped="no modes to infer")
    roads_path = work.settings.roads.path
    if roads_path and is_osm_file(work.project.path(roads_path)):
        paths.append(work.file("roads.path", roads_path))
    known = read_transit(dict.fromkeys(paths)).with_motorways(work.query("transit/roads"))
    if known.is_empty:
        return Result(skipped="no transit lines")
    figures = {"lines": len(known.lines), "stops": len(known.stops)}
    work.replace("transit_stops", known.stops)
    return Result(rows=work.replace("transit_lines", known.lines), figures=figures)


def transit_of(work: Work) -> Transit:
    """The project's lines and stops, of which there may be none. The stage must declare `TRANSIT_TABLES`."""
    return Transit(work.read("transit_lines"), work.read("transit_stops"))


def _existing(work: Work, path: str) -> Path:
    """A file, or the folder of a GTFS feed."""
    found = work.project.path(path)
    if not found.exists():
        raise TripmillError(f"transit.paths names {path}, but there is no such file")
    return found
