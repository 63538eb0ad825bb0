"""Changing the warehouse: one writer at a time, on a private copy, published by an atomic rename."""

import logging
import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from threading import Thread
from typing import Self

import duckdb
import pyarrow as pa
from filelock import BaseFileLock, FileLock, Timeout

from tripmill.errors import TripmillError
from tripmill.project import Project
from tripmill.warehouse import formats
from tripmill.warehouse.connection import Database, connect
from tripmill.warehouse.schema import TABLES
from tripmill.warehouse.standby import catch_up, drop_standby, keep_standby, take_standby

log = logging.getLogger("tripmill")
SPARE_BYTES = 50_000_000  # room for a small night beyond the copy itself
_MOST_UNWRITTEN_BYTES = 100_000_000


@contextmanager
def locked(project: Project, wait_s: float) -> Iterator[None]:
    """Hold the project, and an empty scratch folder. The system frees the lock when its holder dies."""
    lock = FileLock(project.folder / ".lock")
    holder_file = project.scratch / "holder"
    _acquire(lock, holder_file, wait_s)
    try:
        shutil.rmtree(project.scratch, ignore_errors=True)
        project.scratch.mkdir(mode=0o700)
        holder_file.write_text(f"process {os.getpid()} on {socket.gethostname()} since {datetime.now(UTC):%F %T} UTC")
        yield
    finally:
        shutil.rmtree(project.scratch, ignore_errors=True)
        lock.release()


def draft_path(project: Project) -> Path:
    """Where the lock's holder keeps its private copy."""
    return project.scratch / project.warehouse.name


def next_run_id(project: Project, warehouse: Database) -> int:
    """Take a number for a run. It is written down at once, so that a run which leaves no record still uses it up."""
    last_recorded = warehouse.record("warehouse/last_run")["run_id"]
    run_id = max(last_recorded, _last_begun_run(project)) + 1
    new_file = project.scratch / project.last_run_file.name
    new_file.write_text(f"{run_id}\n")
    new_file.replace(project.last_run_file)
    return run_id


class Draft(Database):
    """A private copy of the warehouse, or else an `empty` one, in the present format."""

    def __init__(self, project: Project, *, empty: bool = False) -> None:
        self.published = project.warehouse
        self.path = draft_path(project)
        self._published_stamp = self._stamp_of_published()
        self._project = project
        is_copy = self._published_stamp is not None and not empty
        self._remove_file()
        if not (is_copy and self._open_standby()):
            drop_standby(project)
            self._open_fresh_file(is_copy=is_copy)
        try:
            # A migration changes rows in place, which a standby could not follow.
            self._only_adds = is_copy and formats.stored_format(self.connection) == formats.FORMAT
            if is_copy:
                formats.migrate(self.connection)
            else:
                formats.create(self.connection)
            refuse_foreign_tables(self)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def free_memory(self) -> None:
        """Give back Arrow's spare memory, and write out the rows that DuckDB still holds, if they are many."""
        pa.default_memory_pool().release_unused()
        unwritten = _write_ahead_log(self.path)
        if unwritten.exists() and unwritten.stat().st_size > _MOST_UNWRITTEN_BYTES:
            self.connection.execute("CHECKPOINT")

    def publish(self) -> None:
        """Put the copy in the warehouse's place. Whoever has the old file open keeps reading it."""
        formats.renew_subjects_view(self.connection)
        self.connection.execute("CHECKPOINT")
        self.close()
        try:
            self._replace_published()
        except Exception:
            self._connect()  # the run can still tell of its failure
            raise

    def _replace_published(self) -> None:
        _flush(os.open(self.path, os.O_RDONLY))
        if self._stamp_of_published() != self._published_stamp:
            raise TripmillError(f"{self.published} was written to during the run; open it read-only, and run again")
        if self._published_stamp:
            shutil.copymode(self.published, self.path)
        if self._only_adds:
            keep_standby(self._project, self.path)
        self.path.replace(self.published)

    def _open_standby(self) -> bool:
        """Make the standby this draft, if there is one and it can be brought up to date."""
        if not take_standby(self._project, self.path):
            return False
        self._require_space(self.published.stat().st_size - self.path.stat().st_size)
        with suppress(duckdb.Error, TripmillError):  # a copy will serve, or fail with the true cause
            self._connect()
            if catch_up(self.connection, self.published):
                return True
        if hasattr(self, "connection"):
            self.close()
        self._remove_file()
        return False

    def _open_fresh_file(self, *, is_copy: bool) -> None:
        if self._published_stamp:
            self._require_space(self.published.stat().st_size)
        if is_copy:
            shutil.copyfile(self.published, self.path)
            # The copy reaches the disk while the run works, so that publishing has little left to wait for.
            descriptor = os.open(self.path, os.O_RDONLY)
            Thread(target=_flush, args=[descriptor], daemon=True).start()
        self._connect()

    def _remove_file(self) -> None:
        for file in (self.path, _write_ahead_log(self.path)):
            file.unlink(missing_ok=True)

    def _connect(self) -> None:
        try:
            self.connection = connect(self.path)
        except duckdb.Error as error:
            advice = "restore it, or move it away to rebuild"
            raise TripmillError(f"{self.published} is damaged; {advice} ({error})") from None
        self.execute("warehouse/draft")

    def _stamp_of_published(self) -> tuple[int, int] | None:
        """The size and time of change of the published file, if there is one."""
        unsaved_changes = _write_ahead_log(self.published)
        if unsaved_changes.exists():
            raise TripmillError(
                f"{unsaved_changes} holds someone's unsaved changes, which a run would lose. Close the "
                "program that has the warehouse open for writing, or open and close the file once with DuckDB"
            )
        if not self.published.exists():
            return None
        status = self.published.stat()
        return status.st_size, status.st_mtime_ns

    def _require_space(self, copied_bytes: int) -> None:
        needed = copied_bytes + SPARE_BYTES
        free = shutil.disk_usage(self.path.parent).free
        if free < needed:
            raise TripmillError(
                f"a run works on a copy of the warehouse and needs {needed / 1e6:,.0f} MB, "
                f"but the disk has {free / 1e6:,.0f} MB free"
            )


def refuse_foreign_tables(database: Database) -> None:
    """Stop rather than lose what an analyst has saved in the warehouse."""
    foreign = database.execute("warehouse/foreign", tables=list(TABLES), own=list(formats.OWN_TABLES)).fetchall()
    if foreign:
        names = ", ".join(name for (name,) in foreign)
        raise TripmillError(
            f"the warehouse holds {names}, which tripmill did not write; move that to a file of your own"
        )


def _last_begun_run(project: Project) -> int:
    """The number that `next_run_id` last wrote down, or 0."""
    if not project.last_run_file.exists():
        return 0
    text = project.last_run_file.read_text().strip()
    return int(text) if text.isdecimal() else 0


def _acquire(lock: BaseFileLock, holder_file: Path, wait_s: float) -> None:
    """Try at once, and then say who holds the lock and wait."""
    if _try_to_acquire(lock, 0):
        return
    if wait_s:
        log.warning("the project is locked by %s; waiting up to %.0f s", _holder(holder_file), wait_s)
        if _try_to_acquire(lock, wait_s):
            return
    raise TripmillError(f"the project is locked by {_holder(holder_file)}; try again later, or raise run.wait_s")


def _try_to_acquire(lock: BaseFileLock, wait_s: float) -> bool:
    with suppress(Timeout):
        lock.acquire(wait_s)
    return lock.is_locked


def _holder(holder_file: Path) -> str:
    return holder_file.read_text() if holder_file.exists() else "another run"


def _flush(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _write_ahead_log(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")
