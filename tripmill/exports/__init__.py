"""The warehouse's tables as files for other tools, and as frames for a notebook."""

from pathlib import Path

import pandas as pd

from tripmill.errors import UsageError
from tripmill.exports.anonymise import anonymised
from tripmill.exports.destination import draft_of, refuse_inputs
from tripmill.exports.formats import WRITERS
from tripmill.exports.selection import CODEBOOK, CRS, select, table_named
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
    project, file, wanted = Project.at(project), Path(file).expanduser().resolve(), table_named(table)
    if file.suffix.lower() not in WRITERS:
        raise UsageError(f"{file.name} must end in one of {', '.join(WRITERS)}, which sets the format")
    with reading(project, run) as database:
        refuse_inputs(file, project, database)
        selection = select(database, wanted)
        if anonymise and wanted is not CODEBOOK:
            selection = anonymised(selection, project)
        with draft_of(file) as draft:
            database.connection.execute("SET temp_directory = ?", [str(draft.with_name("sorting"))])
            database.connection.execute("SET memory_limit = ?", [SORT_MEMORY])
            WRITERS[file.suffix.lower()](selection, draft)
            return selection.count()


def open_table(project: Project | Path | str, table: str, *, run: int | None = None) -> pd.DataFrame:
    """A table as a GeoDataFrame in longitude and latitude, or as a plain frame if it has no positions."""
    with reading(project, run) as database:
        selection = select(database, table_named(table))
        frame = as_frame(selection.rows(drawn=True).read_all())
    if not selection.geometry:
        return frame
    import geopandas as gpd

    shapes = {name: gpd.GeoSeries.from_wkb(frame[name], crs=CRS) for name in selection.shapes or ["geometry"]}
    return gpd.GeoDataFrame(frame.assign(**shapes), geometry=selection.geometry)
