"""Changing the warehouse: one writer at a time, on a private copy, published by an atomic rename."""

import logging
import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from threading import Thread

import duckdb
from filelock import FileLock, Timeout

from tripmill.errors import TripmillError
from tripmill.project import Project
from tripmill.warehouse import formats
from tripmill.warehouse.connection import Database, connect
from tripmill.warehouse.schema import TABLES

log = logging.getLogger("tripmill")
SPARE_BYTES = 50_000_000  # room for a small night beyond the copy itself


@contextmanager
def locked(project: Project, wait_s: float) -> Iterator[None]:
    """Hold the project, and an empty scratch folder. The system frees the lock when its holder dies."""
    lock, holder = FileLock(project.folder / ".lock"), project.scratch / "holder"
    for timeout in (0, wait_s):
        try:
            lock.acquire(timeout)
            break
        except Timeout:
            held = f"the project is locked by {holder.read_text() if holder.exists() else 'another run'}"
            if timeout == wait_s:
                raise TripmillError(f"{held}; try again later, or raise run.wait_s") from None
            log.warning("%s; waiting up to %.0f s", held, wait_s)
    try:
        shutil.rmtree(project.scratch, ignore_errors=True)
        project.scratch.mkdir(mode=0o700)
        holder.write_text(f"process {os.getpid()} on {socket.gethostname()} since {datetime.now(UTC):%F %T} UTC")
        yield
    finally:
        shutil.rmtree(project.scratch, ignore_errors=True)
        lock.release()


def draft_path(project: Project) -> Path:
    """Where the lock's holder keeps its private copy."""
    return project.scratch / project.warehouse.name


class Draft(Database):
    """A private copy of the warehouse, or a new one, in the present format."""

    def __init__(self, project: Project, *, empty: bool = False) -> None:
        self.published, self.path = project.warehouse, draft_path(project)
        self.original = self._state_of_published()
        for stale in (self.path, _log_of(self.path)):
            stale.unlink(missing_ok=True)
        if self.original:
            self._require_space()
        if self.original and not empty:
            shutil.copyfile(self.published, self.path)
            Thread(target=_flush, args=[os.open(self.path, os.O_RDONLY)], daemon=True).start()  # while the run works
        try:
            super().__init__(connect(self.path))
        except duckdb.Error as error:
            raise TripmillError(
                f"{self.published} is damaged; restore it, or move it away to rebuild ({error})"
            ) from None
        try:
            self.execute("warehouse/draft")
            (formats.migrate if self.original and not empty else formats.create)(self.connection)
            refuse_foreign_tables(self)
        except BaseException:
            self.connection.close()
            raise

    def publish(self) -> None:
        """Put the copy in the warehouse's place. Whoever has the old file open keeps reading it."""
        self.connection.execute("CHECKPOINT").close()
        _flush(os.open(self.path, os.O_RDONLY))
        if self._state_of_published() != self.original:
            raise TripmillError(f"{self.published} was written to during the run; open it read-only, and run again")
        if self.original:
            shutil.copymode(self.published, self.path)
        self.path.replace(self.published)

    def _state_of_published(self) -> tuple[int, int] | None:
        if _log_of(self.published).exists():
            raise TripmillError(
                f"{_log_of(self.published)} holds someone's unsaved changes, which a run would lose. Close the "
                "program that has the warehouse open for writing, or open and close the file once with DuckDB"
            )
        return (self.published.stat().st_size, self.published.stat().st_mtime_ns) if self.published.exists() else None

    def _require_space(self) -> None:
        needed, free = self.published.stat().st_size + SPARE_BYTES, shutil.disk_usage(self.path.parent).free
        if free < needed:
            raise TripmillError(
                f"a run works on a copy of the warehouse and needs {needed / 1e6:,.0f} MB, "
                f"but the disk has {free / 1e6:,.0f} MB free"
            )


def refuse_foreign_tables(database: Database) -> None:
    """Stop rather than lose what an analyst has saved in the warehouse."""
    if foreign := database.execute("warehouse/foreign", tables=list(TABLES)).fetchall():
        names = ", ".join(name for (name,) in foreign)
        raise TripmillError(
            f"the warehouse holds {names}, which tripmill did not write; move that to a file of your own"
        )


def _flush(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")
