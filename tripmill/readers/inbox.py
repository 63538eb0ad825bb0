"""Finding the files under some paths, folders, globs and zip archives."""

# This file uses `os` and `glob` on plain text. `pathlib` is slow over thousands of files, and `resolve` follows links.
# ruff: noqa: PTH100, PTH110, PTH111, PTH112, PTH116, PTH117, PTH118, PTH123, PTH206, PTH207

import glob
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from tripmill.errors import InputError
from tripmill.project import Project
from tripmill.readers import limits
from tripmill.readers.problems import explained
from tripmill.readers.sources import Role, Source, open_zip_member
from tripmill.readers.subjects import takeout_folder
from tripmill.settings import Settings

_SHAPEFILE_COMPANIONS = (".dbf", ".shx", ".prj", ".cpg")
_CLUTTER = re.compile(
    r"""
    (^|/) (\.[^/.][^/]* | __MACOSX) (/|$)                                          # hidden, or in such a folder
    | (^|/) (readme[^/.]* | licen[cs]e | changelog) (\.txt)? $                      # notes
    | (^|/) (~\$[^/]* | thumbs\.db | _SUCCESS | Settings\.json) $                      # left by programs
    | (^|/) (Encrypted\ Backups\.txt | Tombstones\.csv) $                           # left by Takeout
    | \.(md|rst|pdf|docx?|pptx?|html?|png|jpe?g|gif|svg|wav|py|ipynb|r|sh|toml|ya?ml|ini) $  # documents and code
    | (\.(lock|bak|tmp|part|crdownload|duckdb|wal|gpkg-wal|gpkg-shm) | ~) $         # unfinished, or a database's
    | \.(pbf|graphml|osm(\.gz|\.bz2)?) $                                            # road maps
    | \.(dbf|shx|prj|cpg|qix|qmd|sbn|sbx|shp\.xml) $                                # read with their shapefile
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Inbox:
    """Finds the files under some paths. `missing` then lists the paths that led to nothing.

    Relative paths start at `project`. A file is named by its path from there, unless it lies outside and an
    absolute path led to it. Archives within archives are unpacked under `scratch`. The files and folders in
    `skip` are passed over, unless a path names them outright.
    """

    def __init__(self, project: Path, scratch: Path, skip: Iterable[Path] = ()) -> None:
        self.missing: list[str] = []
        self._project = os.path.abspath(project)
        self._scratch = scratch
        self._skip = {self._absolute(path) for path in skip}
        self._named: set[str] = set()
        self._by_location: dict[str, Source] = {}
        self._archive_paths: dict[str, str] = {}
        self._cached_archive = lru_cache(maxsize=limits.ARCHIVE_DEPTH)(ZipFile)

    def find(self, gps: Iterable[str] = (), diary: Iterable[str] = ()) -> list[Source]:
        """The files in order of name, with each archive's members in its place."""
        return self.unpacked(self.on_disk(gps, diary))

    def on_disk(self, gps: Iterable[str] = (), diary: Iterable[str] = ()) -> list[Source]:
        """The files, with no archive opened. One that several paths lead to is found once, by the last of them."""
        self._by_location = {}
        for pattern in gps:
            self._add_pattern(pattern, "gps")
        for pattern in diary:
            self._add_pattern(pattern, "diary")
        return self._without_summaries()

    def unpacked(self, files: Iterable[Source]) -> list[Source]:
        """Some of the files `on_disk` in order of name, with each archive's members in its place."""
        self._by_location = {}
        for source in files:
            if path := self._archive_paths.get(source.location):
                self._add_archive(source, path, depth=1, packed_bytes=source.size)
            else:
                self._add(source)
        return sorted(self._without_summaries(), key=lambda source: source.name)

    def _without_summaries(self) -> list[Source]:
        """The files, less the parts of a Takeout that only sum up the `Records.json` beside them."""
        with_records = {
            path.removesuffix("Records.json") for path in self._by_location if path.endswith("Records.json")
        }
        return [
            source
            for path, source in self._by_location.items()
            if not with_records or takeout_folder(path) not in with_records or self._absolute(path) in self._named
        ]

    def require_all(self) -> None:
        """Raise `InputError` if a path led to nothing."""
        if self.missing:
            raise InputError(f"there is no file or folder at {' or '.join(self.missing)}")

    def _absolute(self, path: str | Path) -> str:
        return os.path.normpath(os.path.join(self._project, path))

    def _add_pattern(self, pattern: str, role: Role) -> None:
        pattern = os.path.expanduser(pattern)
        walked_folders: set[str] = set()
        for match in self._matches(pattern):
            for path in self._files_under(match, walked_folders):
                self._add_file(path, role, by_relative_path=not os.path.isabs(pattern))

    def _matches(self, pattern: str) -> list[str]:
        """The files and folders that a path or glob stands for. One that is named outright is never passed over."""
        if os.path.exists(os.path.join(self._project, pattern)):
            self._named.add(self._absolute(pattern))
            return [self._absolute(pattern)]
        matches = sorted(glob.glob(pattern, root_dir=self._project, recursive=True))
        if not matches:
            self.missing.append(pattern)
        return [self._absolute(match) for match in matches if self._is_wanted(self._absolute(match), match)]

    def _is_wanted(self, path: str, name: str) -> bool:
        """Whether to look at a file or folder that was found as `name`, in a folder or by a glob."""
        if any(path == skipped or path.startswith(skipped + os.sep) for skipped in self._skip):
            return False
        parts = name.split(os.sep)
        if parts[-1].startswith("."):
            return False
        # A glob enters a hidden folder only if it names it, so such a folder is no reason to pass a file over.
        visible_parts = [part for part in parts if not part.startswith(".")]
        return not _CLUTTER.search("/".join(visible_parts))

    def _files_under(self, path: str, walked_folders: set[str]) -> Iterator[str]:
        """A folder that may not be read is given as a file, so that it is reported as unreadable."""
        if not os.path.isdir(path) or not os.access(path, os.R_OK):
            yield path
            return
        real_path = os.path.realpath(path)
        if real_path in walked_folders:  # links can lead in a circle
            return
        walked_folders.add(real_path)
        for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
            if (entry.is_file() or entry.is_dir()) and self._is_wanted(entry.path, entry.name):
                yield from self._files_under(entry.path, walked_folders)

    def _add_file(self, path: str, role: Role, *, by_relative_path: bool) -> None:
        try:
            source = self._source(path, role, by_relative_path)
        except FileNotFoundError:  # it was moved away since it was listed
            return
        if path.lower().endswith(".zip"):
            self._archive_paths[source.location] = path
        companions = filter(os.path.exists, _shapefile_companions(path))
        self._add(source, tuple(self._source(companion, role, by_relative_path) for companion in companions))

    def _source(self, path: str, role: Role, by_relative_path: bool) -> Source:
        status = os.stat(path)
        # A program can set the time of modification back, but not the time at which the inode last changed.
        stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        location = path.removeprefix(self._project + os.sep)
        is_outside = location == path
        name = os.path.relpath(path, self._project) if is_outside and by_relative_path else location
        return Source(
            _as_text(name), role, stamp, status.st_size, lambda: open(path, "rb"), location=_as_text(location)
        )

    def _add(self, source: Source, companions: tuple[Source, ...] = ()) -> None:
        if companions:
            stamps = dict.fromkeys(part.stamp for part in (source, *companions))  # an archive's members share one
            source = replace(source, companions=companions, stamp="+".join(stamps))
        self._by_location[source.location] = source

    def _add_archive(self, archive: Source, path: str | None, *, depth: int, packed_bytes: int) -> int:
        """Add an archive's members, or else the archive itself with its problem. Returns the bytes that it unpacks to.

        An archive within another has no `path`. `packed_bytes` is the size of the outermost archive.
        """
        try:
            members = self._members(archive, path or self._copy_of_inner_archive(archive, depth))
            return self._add_members(members, depth=depth, packed_bytes=packed_bytes)
        except Exception as error:
            inside = archive.location + "/"
            for location in [location for location in self._by_location if location.startswith(inside)]:
                del self._by_location[location]
            self._add(replace(archive, problem=explained(error)))
            return 0

    def _add_members(self, members: dict[str, Source], *, depth: int, packed_bytes: int) -> int:
        unpacked_bytes = sum(member.size for member in members.values())
        limits.check_expansion(packed_bytes, unpacked_bytes)
        for name, member in members.items():
            if _CLUTTER.search(name):
                continue
            if name.lower().endswith(".zip"):
                unpacked_bytes += self._add_archive(member, None, depth=depth + 1, packed_bytes=packed_bytes)
                limits.check_expansion(packed_bytes, unpacked_bytes)
            else:
                self._add(member, tuple(members[other] for other in _shapefile_companions(name) if other in members))
        return unpacked_bytes

    def _copy_of_inner_archive(self, archive: Source, depth: int) -> str:
        if depth > limits.ARCHIVE_DEPTH:
            raise InputError(f"archives are nested more than {limits.ARCHIVE_DEPTH} deep; unpack the outer ones")
        with archive.open_packed() as stream, tempfile.NamedTemporaryFile(dir=self._scratch, delete=False) as copy:
            shutil.copyfileobj(stream, copy)
        return copy.name

    def _members(self, archive: Source, path: str) -> dict[str, Source]:
        """The files in an archive, by their names within it."""
        members = {}
        for member in self._cached_archive(path).infolist():
            if member.is_dir():
                continue
            name = member.filename.replace("\\", "/").removeprefix("./")
            members[name] = Source(
                name=f"{archive.name}/{name}",
                role=archive.role,
                stamp=archive.stamp,
                size=member.file_size,
                open_packed=partial(self._open_member, path, member.filename),
                crc=member.CRC,
                location=f"{archive.location}/{name}",
            )
        return members

    def _open_member(self, path: str, name: str) -> IO[bytes]:
        return open_zip_member(self._cached_archive(path), name)


def own_files(settings: Settings) -> list[Path]:
    """What an `Inbox` should skip: the project's outputs, and the files that its other settings name."""
    project = Project(Path())
    other_groups = settings.model_dump(exclude={"input", "profile", "preset"}).values()
    setting_values = [value for group in other_groups for value in group.values()]
    named_files = [project.path(value) for value in setting_values if isinstance(value, str) and "." in value]
    return [project.reports, project.cache, *named_files]


def _as_text(path: str) -> str:
    """A path with forward slashes, and with escapes for any bytes that are not UTF-8."""
    return os.fsencode(path.replace(os.sep, "/")).decode(errors="backslashreplace")


def _shapefile_companions(name: str) -> list[str]:
    """The names that the other files of a shapefile would have. Any other file has none."""
    if name.endswith(".shp"):
        return [name.removesuffix(".shp") + suffix for suffix in _SHAPEFILE_COMPANIONS]
    if name.endswith(".SHP"):
        return [name.removesuffix(".SHP") + suffix.upper() for suffix in _SHAPEFILE_COMPANIONS]
    return []
