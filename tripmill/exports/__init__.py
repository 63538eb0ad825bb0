"""The warehouse's tables as files for other tools, and as frames for a notebook."""

from contextlib import ExitStack
from numbers import Integral
from os import PathLike
from pathlib import Path

import pandas as pd

from tripmill.errors import UsageError
from tripmill.exports.anonymise import release_rule, select_release
from tripmill.exports.codebook import CODEBOOK
from tripmill.exports.conditions import checked_condition, narrowed, set_apart
from tripmill.exports.destination import draft_of, refuse_inputs
from tripmill.exports.formats import WRITERS
from tripmill.exports.matrix import SUFFIXES as MATRIX_SUFFIXES
from tripmill.exports.matrix import flow_matrix, write_matrix
from tripmill.exports.selection import CRS, select_table, table_in_run, table_named
from tripmill.project import Project
from tripmill.warehouse import reading
from tripmill.warehouse.connection import as_frame

SORT_MEMORY = "1GB"  # a larger table is sorted on disk, beside the file


def export(
    project: Project | Path | str,
    table: str,
    file: Path | str,
    *,
    run: int | None = None,
    anonymise: bool = False,
    where: str | None = None,
    matrix: bool = False,
    cells: str | None = None,
) -> int:
    """Write a table, or `codebook`, in the format of the file's extension, and return the number of rows.

    `run` reads the table as it stood after that run. `anonymise` gives the form for release. `where` is a condition in
    SQL on the rows that would otherwise be written. `matrix` lays out flows as a square of their column `cells`.
    """
    project = _checked_project(project)
    run = _checked_run(run)
    wanted = table_named(table)
    file = Path(file).expanduser().resolve()
    suffixes = MATRIX_SUFFIXES if matrix else tuple(WRITERS)
    if file.suffix.lower() not in suffixes:
        raise UsageError(f"{file.name} must end in one of {', '.join(suffixes)}, which sets the format")
    if matrix and wanted.name not in ("flows", "tracked_flows"):
        raise UsageError(f"--matrix is for the table flows, and not for {wanted.name}")
    if cells and not matrix:
        raise UsageError("--cells goes with --matrix")
    rule = release_rule(wanted) if anonymise and wanted is not CODEBOOK else None
    condition = None if where is None else checked_condition(where, is_release=anonymise)

    with reading(project, run) as database, ExitStack() as stack:
        refuse_inputs(file, project, database)
        draft = stack.enter_context(draft_of(file))
        database.connection.execute("SET temp_directory = ?", [str(draft.with_name("sorting"))])
        database.connection.execute("SET memory_limit = ?", [SORT_MEMORY])
        if rule is None:
            whole = select_table(database, wanted, run)
        else:
            whole = select_release(database, table_in_run(database, wanted, run), rule, project)
        if anonymise and condition:
            whole = stack.enter_context(set_apart(whole, draft.with_name("release.duckdb")))
        chosen = narrowed(whole, condition) if condition else whole

        if matrix:
            square = flow_matrix(whole, chosen, cells, is_release=anonymise)
            write_matrix(square, draft)
            return len(square)
        WRITERS[file.suffix.lower()](chosen, draft)
        return chosen.count()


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
