"""The warehouse's tables as files for other tools, and as frames for a notebook."""

from numbers import Integral
from os import PathLike
from pathlib import Path

import pandas as pd

from tripmill.errors import UsageError
from tripmill.exports.anonymise import release_rule, select_release
from tripmill.exports.codebook import CODEBOOK
from tripmill.exports.destination import draft_of, refuse_inputs
from tripmill.exports.formats import WRITERS
from tripmill.exports.selection import CRS, select_table, table_in_run, table_named
from tripmill.project import Project
from tripmill.warehouse import reading
from tripmill.warehouse.connection import as_frame

SORT_MEMORY = "1GB"  # a larger table is sorted on disk, beside the file


def export(
    project: Project | Path | str, table: str, file: Path | str, *, run: int | None = None, anonymise: bool = False
) -> int:
    """Write a table, or `codebook`, in the format of the file's extension, and return the number of rows.

    `run` reads the table as it stood after that run. `anonymise` gives the form for release.
    """
    project = _checked_project(project)
    run = _checked_run(run)
    wanted = table_named(table)
    file = Path(file).expanduser().resolve()
    write = WRITERS.get(file.suffix.lower())
    if write is None:
        raise UsageError(f"{file.name} must end in one of {', '.join(WRITERS)}, which sets the format")
    rule = release_rule(wanted) if anonymise and wanted is not CODEBOOK else None

    with reading(project, run) as database:
        refuse_inputs(file, project, database)
        with draft_of(file) as draft:
            database.connection.execute("SET temp_directory = ?", [str(draft.with_name("sorting"))])
            database.connection.execute("SET memory_limit = ?", [SORT_MEMORY])
            if rule is None:
                selection = select_table(database, wanted, run)
            else:
                selection = select_release(database, table_in_run(database, wanted, run), rule, project)
            write(selection, draft)
            return selection.count()


def open_table(project: Project | Path | str, table: str, *, run: int | None = None) -> pd.DataFrame:
    """A table as a GeoDataFrame in longitude and latitude, or as a plain frame if it has no positions.

    `project` is the project's folder. `run` reads the table as it stood after that run.
    """
    project = _checked_project(project)
    run = _checked_run(run)
    wanted = table_named(table)
    with reading(project, run) as database:
        selection = select_table(database, wanted, run)
        frame = as_frame(selection.rows_with_geometry().read_all())
    if selection.main_geometry is None:
        return frame
    import geopandas as gpd

    for name in selection.geometries:
        frame[name] = gpd.GeoSeries.from_wkb(frame[name], crs=CRS)
    return gpd.GeoDataFrame(frame, geometry=selection.main_geometry)


def _checked_project(project: object) -> Project:
    if isinstance(project, Project | str):
        return Project.at(project)
    if isinstance(project, PathLike):
        return Project.at(Path(project))
    raise UsageError(f"`project` must be the path of a project's folder, but it is a {type(project).__name__}")


def _checked_run(run: object) -> int | None:
    if run is None:
        return None
    if isinstance(run, bool) or not isinstance(run, Integral):
        raise UsageError(f"`run` must be the number of a run, or None for the latest, but it is {run!r}")
    return int(run)
