"""The standby: the file that was published before the present one, kept so that a run need not copy the warehouse.

Runs only append rows and mark rows as retired. So the standby becomes equal to the published file by taking over what
the last run appended and retired, which costs what that run's data costs.
"""

import fcntl
import os
import shutil
import signal
from pathlib import Path

from tripmill.digests import digest
from tripmill.project import Project
from tripmill.warehouse.connection import Connection, attach
from tripmill.warehouse.schema import TABLES
from tripmill.warehouse.sparse import add_columns_of

SMALLEST_BYTES = 200_000_000  # a smaller file is copied in less time than it takes to look at every table
MOST_GROWTH_SHARE = 1 / 8  # to take over rows costs about eight times as much as to copy their bytes


def keep_standby(project: Project, successor: Path) -> None:
    """Give the published file a second name, under which it outlasts its replacement by `successor`.

    None is kept where a copy of the successor would be quicker.
    """
    drop_standby(project)
    size = project.warehouse.stat().st_size
    successor_size = successor.stat().st_size
    if size < SMALLEST_BYTES or successor_size - size > MOST_GROWTH_SHARE * successor_size:
        return
    project.standby.mkdir(mode=0o700)
    try:
        os.link(project.warehouse, _standby_path(project, project.warehouse, successor))
    except OSError:  # the file system has no hard links, so the next run copies
        drop_standby(project)


def take_standby(project: Project, destination: Path) -> bool:
    """Move the standby to `destination`, if it is the published file's predecessor and nobody else has it."""
    for file in project.standby.glob("*.duckdb"):
        if file == _standby_path(project, file, project.warehouse) and _is_ours_alone(file):
            file.replace(destination)
    drop_standby(project)
    return destination.exists()


def drop_standby(project: Project) -> None:
    """Delete the standby, if there is one."""
    if project.standby.exists():
        shutil.rmtree(project.standby)


def catch_up(connection: Connection, published: Path) -> bool:
    """Make an open standby equal to the published file. False if it cannot be, and the file is then of no use."""
    attach(connection, published, "published")
    [(last_run,)] = connection.execute("SELECT coalesce(max(run_id), 0) FROM history.runs").fetchall()
    add_columns_of(connection, "published")
    has_caught_up = all(_catch_up_table(connection, name, last_run) for name in TABLES)
    connection.execute("DROP TABLE IF EXISTS temp.retired; DETACH published")
    return has_caught_up


def _catch_up_table(connection: Connection, name: str, last_run: int) -> bool:
    """A row has the same `rowid` in both files, since rows are appended in the same order and none is deleted."""
    own = f"history.{name}"
    newer = f"published.history.{name}"
    own_rows = _count(connection, own)
    newer_rows = _count(connection, newer)
    past_the_count = f"""
        SELECT 1 FROM {own} WHERE rowid >= {own_rows} UNION SELECT 1 FROM {newer} WHERE rowid >= {newer_rows}
    """
    if connection.execute(past_the_count).fetchall():  # someone has deleted rows, so the numbers may differ
        return False

    retired = f"SELECT rowid AS row_id, retired_run FROM {newer} WHERE retired_run > {last_run} AND rowid < {own_rows}"
    connection.execute(f"CREATE OR REPLACE TEMP TABLE retired AS {retired}")
    [(first_retired,)] = connection.execute("SELECT min(row_id) FROM retired").fetchall()
    if first_retired is not None:
        is_retired = f"own.rowid = row_id AND own.rowid >= {first_retired}"  # the bound passes over older nights
        connection.execute(f"UPDATE {own} AS own SET retired_run = retired.retired_run FROM retired WHERE {is_retired}")
    if newer_rows > own_rows:
        added = f"FROM {newer} WHERE rowid >= {own_rows} AND added_run > {last_run}"
        own_rows += connection.execute(f"INSERT INTO {own} BY NAME {added}").fetchall()[0][0]
    return own_rows == newer_rows


def _count(connection: Connection, table: str) -> int:
    return int(connection.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0])


def _standby_path(project: Project, standby: Path, successor: Path) -> Path:
    """The name holds the size and the time of both files, so it no longer fits once either is changed or replaced."""
    stamps = [(status.st_size, status.st_mtime_ns) for status in (standby.stat(), successor.stat())]
    return project.standby / f"{digest(stamps)}.duckdb"


def _is_ours_alone(file: Path) -> bool:
    """Whether the file has no other name, as in a backup made of links, and no program has it open.

    Linux grants a lease for writing only on a file that is open nowhere else. Other systems cannot tell.
    """
    if file.stat().st_nlink > 1 or not hasattr(fcntl, "F_SETLEASE"):
        return False
    try:
        with file.open("rb") as stream:
            fcntl.fcntl(stream, fcntl.F_SETSIG, signal.SIGURG)  # the usual signal for a broken lease would kill us
            fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_WRLCK)
    except OSError:
        return False
    return True
